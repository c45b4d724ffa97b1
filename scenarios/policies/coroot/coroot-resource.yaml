# With a status it is already running, and its model takes over the ClickHouse that it finds. Its keepers, server and
# agents are among the older pods of the scenario.
apiVersion: coroot.com/v1
kind: Coroot
metadata: { name: coroot, namespace: observability }
spec:
  storage: { className: hcloud }
  prometheus: { storage: { className: hcloud } }
  clickhouse:
    replicas: 2
    resources: { requests: { cpu: 200m, memory: 256Mi } }
    storage: { className: hcloud }
    affinity:
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          - topologyKey: kubernetes.io/hostname
            labelSelector: { matchLabels: { app: clickhouse } }
    keeper: { storage: { className: hcloud } }
status: { status: OK }
