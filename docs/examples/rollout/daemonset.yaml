# Collapses the dense memory of every pod on each node, and exports hugealign's metrics.
# Build the image from Dockerfile.agent. A pod opts out with HUGEALIGN=off in its environment.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: hugealign
  namespace: kube-system
spec:
  selector:
    matchLabels: {app: hugealign}
  template:
    metadata:
      labels: {app: hugealign}
    spec:
      hostPID: true
      automountServiceAccountToken: false
      containers:
        # The kubelet has one of these two cgroups, depending on its cgroup driver.
        - name: collapse
          image: hugealign-agent
          command: ["hugealign-collapse", "--watch", "--cgroup=/kubepods.slice", "--cgroup=/kubepods"]
          securityContext: {privileged: true, readOnlyRootFilesystem: true}
          # No CPU limit: if it were throttled during a copy, the pod would wait with it.
          resources:
            requests: {cpu: 10m, memory: 16Mi}
          volumeMounts:
            - {name: cgroups, mountPath: /sys/fs/cgroup, readOnly: true}
        - name: metrics
          image: hugealign-agent
          command: ["sh", "-c",
            "cd /metrics && while :; do hugealign-status --all --by unit --format prometheus >hugealign.new && mv hugealign.new hugealign.prom; sleep 60; done"]
          securityContext: {privileged: true, readOnlyRootFilesystem: true}
          resources:
            requests: {cpu: 10m, memory: 32Mi}
          volumeMounts:
            - {name: metrics, mountPath: /metrics}
      volumes:
        - name: cgroups
          hostPath: {path: /sys/fs/cgroup, type: Directory}
        # The folder of the node exporter's textfile collector.
        - name: metrics
          hostPath: {path: /var/lib/prometheus/node-exporter, type: DirectoryOrCreate}
