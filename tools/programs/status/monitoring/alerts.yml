# Prometheus rules for the metrics of hugealign-status.timer. See hugealign-status(1).
groups:
  - name: hugealign
    rules:
      # A busy heap always has some huge pages split, so this goes by the share.
      - alert: HugePagesMissing
        expr: hugealign_unit_missing_bytes > 2^20 and hugealign_unit_missing_bytes > hugealign_unit_huge_bytes
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.unit }}: most of the {{ $labels.memory }} memory that should be huge is not"
          description: "hugealign-status --cgroup, on the unit's cgroup, gives the reason."

      # Without these two, the first would be silent when it cannot know.
      - alert: HugePagesUnreadable
        expr: hugealign_unit_processes{state="unreadable"} > 0 and ignoring (state) hugealign_unit_enabled == 1
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.unit }}: hugealign-status may not read its processes"

      - alert: HugePagesMetricsStale
        expr: time() - node_textfile_mtime_seconds{file=~"(.*/)?hugealign.prom"} > 30 * 60
        labels:
          severity: warning
        annotations:
          summary: "hugealign-status.timer has written nothing for half an hour"
