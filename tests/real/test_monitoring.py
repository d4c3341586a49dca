"""The timer's service and the alert rules, judged by promtool and systemd-analyze."""

import json
import os
import re
import shlex

from support.commands import BUILD, MIB, TOP, need, run, tool
from support.monitoring import promtool

MONITORING = TOP / "tools/programs/status/monitoring"
RULES = MONITORING / "alerts.yml"


def test_metrics_of_each_process():
    text = run(tool("status"), "--format=prometheus", os.getpid()).stdout
    assert "hugealign_heap_bytes" in text
    promtool("check", "metrics", input=text)


def test_units_are_valid():
    need("systemd-analyze")
    done = run("systemd-analyze", "verify", "--man=no", *MONITORING.glob("hugealign-status.*"))
    assert "hugealign-status" not in done.stderr


def test_commands_of_the_service_write_the_file(tmp_path):
    (tmp_path / "precious").write_text("kept")
    for name in "hugealign.new", "hugealign.prom":
        (tmp_path / name).symlink_to("precious")
    unit = (MONITORING / "hugealign-status.service").read_text()
    for command in re.findall(r"^ExecStart=(.*)", unit, re.M):
        run(*shlex.split(command), cwd=tmp_path, env={"PATH": f"{BUILD}/tools:/usr/bin:/bin"})
    assert sorted(path.name for path in tmp_path.iterdir()) == ["hugealign.prom", "precious"]
    assert (tmp_path / "precious").read_text() == "kept"
    text = (tmp_path / "hugealign.prom").read_text()
    promtool("check", "metrics", input=text)
    for metric in set(re.findall(r"hugealign_\w+", RULES.read_text())):
        assert f"\n{metric}{{" in text


def test_alerts(tmp_path):
    promtool("check", "rules", RULES)
    values = {'node_textfile_mtime_seconds{file="/var/lib/hugealign.prom"}': 20 * 60}
    for unit, huge, missing, unreadable, enabled in [
        ("healthy", 500, 0, 0, 1),
        ("some-split", 500, 100, 0, 1),
        ("stopped", 0, 0, 0, 1),
        ("lacking", 2, 100, 0, 1),
        ("closed", 0, 0, 3, 1),
        ("closed-and-not-ours", 0, 0, 3, 0),
    ]:
        values |= {
            f'hugealign_unit_huge_bytes{{unit="{unit}",memory="heap"}}': huge * MIB,
            f'hugealign_unit_missing_bytes{{unit="{unit}",memory="heap"}}': missing * MIB,
            f'hugealign_unit_processes{{unit="{unit}",state="unreadable"}}': unreadable,
            f'hugealign_unit_enabled{{unit="{unit}"}}': enabled,
        }
    lasting = [
        '{alertname="HugePagesMissing",unit="lacking"}',
        '{alertname="HugePagesUnreadable",unit="closed"}',
    ]
    firing = {"10m": [], "40m": lasting, "55m": [*lasting, '{alertname="HugePagesMetricsStale"}']}
    test = {
        "interval": "1m",
        "input_series": [{"series": s, "values": f"{v}+0x60"} for s, v in values.items()],
        "promql_expr_test": [
            {
                "expr": 'count by (alertname, unit) (ALERTS{alertstate="firing"})',
                "eval_time": time,
                "exp_samples": [{"labels": labels, "value": 1} for labels in alerts],
            }
            for time, alerts in firing.items()
        ],
    }
    (tmp_path / "test.yml").write_text(json.dumps({"rule_files": [str(RULES)], "tests": [test]}))
    promtool("test", "rules", tmp_path / "test.yml")
