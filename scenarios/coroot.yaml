# A ClickHouse replica of Coroot is pinned to three fixed "baseline" workers by its cloud volume. Stateless pods,
# which a cost policy draws to the same workers, have filled them. A deploy restarts the replica, the VPA gives it
# more memory than it had, and it fits nowhere. The autoscaler cannot help, and at equal priority nothing makes way.
#
# Where this departs from the report: it has the workers at 87-94% of memory while the replica is stranded. Here
# they are at 94%, 94% and 87% before the deploy, and at 92-94% after it. With more room on any of them, the replica
# or an evicted pod would simply fit there. The report does not give the replica's earlier size or the other pods.
apiVersion: simsched/v1
kind: Scenario
name: coroot
description: A volume-bound replica restarts while stateless pods fill the only nodes it may use.
until: 1h

include: [policies/coroot/cluster/]

nodes:
  - { name: control, count: 3, cpu: 4, memory: 7Gi, taints: [node-role.kubernetes.io/control-plane:NoSchedule] }
  - { name: worker, count: 3, cpu: 8, memory: 15Gi, costPerHour: 0.02 }

nodeGroups:
  - &autoscaled
    name: autoscaled
    min: 0
    max: 3
    size: 1
    bootTime: 90s
    costPerHour: 0.02
    node: { cpu: 8, memory: 15Gi, labels: { ksail.io/autoscaled: "true" } }

workloads:
  - &clickhouse
    name: clickhouse
    namespace: observability
    kind: StatefulSet
    replicas: 2
    cpu: 200m
    memory: 256Mi
    age: 240h
    runningOn: [worker-1, worker-3]
    pod:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - { topologyKey: kubernetes.io/hostname, labelSelector: { matchLabels: { app: clickhouse } } }
    spec:
      volumeClaimTemplates:
        - metadata: { name: data }
          spec: { storageClassName: hcloud, accessModes: [ReadWriteOnce], resources: { requests: { storage: 100Gi } } }

  - { name: kubescape, labels: { tier: stateless }, cpu: 100m, memory: 922Mi, age: 72h, runningOn: [worker-1] }
  - { name: velero, labels: { tier: stateless }, cpu: 100m, memory: 1229Mi, age: 48h, runningOn: [worker-2] }
  # Deployed at the start, to show where a new stateless pod goes.
  - { name: homepage, labels: { tier: stateless }, cpu: 50m, memory: 64Mi }

  # Each of these stands for all the older pods of its node.
  - { name: rest-of-worker-1, cpu: 3, memory: 13260Mi, age: 720h, runningOn: [worker-1] }
  - { name: rest-of-worker-2, cpu: 3, memory: 13220Mi, age: 720h, runningOn: [worker-2] }
  - { name: rest-of-worker-3, cpu: 3, memory: 13060Mi, age: 720h, runningOn: [worker-3] }
  - { name: rest-of-autoscaled, cpu: 1, memory: 3533Mi, age: 720h, runningOn: [autoscaled-1] }

objects:
  - apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata: { name: hcloud }
    provisioner: csi.hetzner.cloud
    volumeBindingMode: WaitForFirstConsumer
  - apiVersion: autoscaling.k8s.io/v1
    kind: VerticalPodAutoscaler
    metadata: { name: clickhouse, namespace: observability }
    spec:
      targetRef: { apiVersion: apps/v1, kind: StatefulSet, name: clickhouse }
      updatePolicy: { updateMode: Initial }
    status:
      recommendation:
        containerRecommendations:
          - { containerName: clickhouse, target: { cpu: 200m, memory: 1331Mi } }

timeline:
  - { at: 5m, restart: statefulset/observability/clickhouse }

expect:
  # 1. A volume-bound pod is scheduled in a bounded time, and the pods that make way run again on autoscaled nodes.
  - name: gets-a-place
    scheduled: { target: statefulset/observability/clickhouse, within: 2m }
  - name: victims-move
    until: 20m
    placed: { target: { evicted: true }, nodeSelector: ksail.io/autoscaled }
  # 2. Stateless pods still prefer the baseline when it has room, as it does until the deploy.
  - name: prefers-baseline
    from: 0s
    until: 4m
    placed: { target: { selector: { tier: stateless } }, nodeSelector: "!ksail.io/autoscaled" }
  # 3. The rollout finishes inside the deploy's gate.
  - name: passes-gate
    rolledOut: { target: statefulset/observability/clickhouse, within: 15m }

violates: [gets-a-place, passes-gate]

variants:
  - name: priority-name-only
    description: >-
      A policy sets only priorityClassName on volume-bound pods. Their priority is 0 by then, so the API server refuses
      them, and the first replica does not come back either.
    include: [policies/coroot/fixes/priority-class.yaml, policies/coroot/fixes/set-priority-name.yaml]
    violates: [gets-a-place, passes-gate]

  - name: priority-class
    description: >-
      A policy gives volume-bound pods a higher priority, by name and by value. The replica preempts a stateless pod,
      which moves to an autoscaled node.
    include: [policies/coroot/fixes/priority-class.yaml, policies/coroot/fixes/set-priority.yaml]
    expect:
      - name: victims-move
        until: 20m
        placed: { target: { evicted: true }, nodeSelector: ksail.io/autoscaled, atLeast: 1 }

  - name: priority-class-scale-up
    description: No autoscaled node is up, so the preempted pod waits for a new one.
    extends: priority-class
    nodeGroups: [{ <<: *autoscaled, size: 0 }]
    remove: [deployment/rest-of-autoscaled]

  - name: idle-node-goes-away
    description: When the baseline has room again, the autoscaler takes that node away.
    extends: priority-class-scale-up
    timeline:
      - { at: 25m, scale: { target: deployment/rest-of-worker-1, replicas: 0 } }
    expect:
      - name: node-goes
        nodes: { group: autoscaled, atMost: 0 }

  - name: fix-applied-while-stranded
    description: Applied during the incident, it does not end it. The Pending pod keeps priority 0 until it is deleted.
    sameFixAs: priority-class
    timeline:
      - { at: 10m, apply: [policies/coroot/fixes/priority-class.yaml, policies/coroot/fixes/set-priority.yaml] }
      - { at: 25m, delete: pod/observability/clickhouse-0 }
    expect:
      - name: recovers
        from: 30m
        available: { target: statefulset/observability/clickhouse, atLeast: 2 }
    violates: [gets-a-place, passes-gate]

  - name: from-the-resource
    description: The same incident without the VPA. A pull request raises ClickHouse's memory in the Coroot resource.
    sameFixAs: base
    include: [policies/coroot/coroot-resource.yaml]
    remove: [statefulset/observability/clickhouse, vpa/observability/clickhouse]
    workloads: [{ <<: *clickhouse, name: coroot-clickhouse-shard-0, labels: { app: clickhouse } }]
    replace: [timeline, expect]
    timeline:
      - at: 5m
        patch:
          target: Coroot/observability/coroot
          merge: { spec: { clickhouse: { resources: { requests: { memory: 1331Mi } } } } }
    expect:
      - name: passes-gate
        rolledOut: { target: statefulset/observability/coroot-clickhouse-shard-0, within: 15m }
    violates: [passes-gate]

  - name: keep-large-pods-off
    description: >-
      A policy keeps large stateless pods off the baseline workers. That makes room today, but they stay away even when
      there is room, and the next workload that grows is stranded again.
    include: [policies/coroot/fixes/keep-large-pods-off.yaml]
    timeline:
      - { at: 1m, restart: deployment/velero }
      - { at: 1m, restart: deployment/kubescape }
    violates: [prefers-baseline]
