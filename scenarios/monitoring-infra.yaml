apiVersion: simsched/v1
kind: Scenario
name: monitoring-infra
description: >-
  The monitoring stack should run on infrastructure nodes, and anywhere else when there are none or they are full.
  A node selector does the first half only: in a cluster without such nodes, every new pod is Pending.

include: [policies/monitoring-infra/node-selector.yaml]

nodes:
  - { name: worker, count: 2, cpu: 8, memory: 16Gi }

objects:
  - apiVersion: monitoring.coreos.com/v1
    kind: Prometheus
    metadata: { name: main, namespace: monitoring }
    spec: { podMetadata: { labels: { app: prometheus } }, resources: { requests: { cpu: 500m, memory: 2Gi } } }
  - apiVersion: monitoring.coreos.com/v1
    kind: Alertmanager
    metadata: { name: main, namespace: monitoring }
    spec: { podMetadata: { labels: { app: alertmanager } }, resources: { requests: { cpu: 100m, memory: 256Mi } } }
  - apiVersion: monitoring.coreos.com/v1
    kind: ThanosRuler
    metadata: { name: main, namespace: monitoring }
    spec: { podMetadata: { labels: { app: thanos-ruler } }, resources: { requests: { cpu: 100m, memory: 256Mi } } }

workloads:
  - { name: thanos-querier, namespace: monitoring, cpu: 100m, memory: 256Mi, runningOn: [worker-2] }
  - { name: kube-state-metrics, namespace: monitoring, cpu: 100m, memory: 256Mi, runningOn: [worker-1] }
  - { name: operator, namespace: monitoring, cpu: 100m, memory: 256Mi, runningOn: [worker-2] }

# The policy reaches the operator's pods as they are made, and the others when they are next replaced.
timeline:
  - { at: 1m, restart: deployment/monitoring/operator }
  - { at: 2m, restart: statefulset/monitoring/prometheus-main }
  - { at: 3m, restart: statefulset/monitoring/alertmanager-main }
  - { at: 4m, restart: statefulset/monitoring/thanos-ruler-main }
  - { at: 5m, restart: deployment/monitoring/thanos-querier }
  - { at: 6m, restart: deployment/monitoring/kube-state-metrics }

expect:
  - name: runs-somewhere
    scheduled: { target: &stack { selector: app, namespace: monitoring }, within: 1m }

violates: [runs-somewhere]

variants:
  - name: spread-without-infra
    description: A ScheduleAnyway constraint on the infra label costs nothing where no node has it.
    include: [policies/monitoring-infra/prefer-infra.yaml]
    expect:
      - name: reaches-every-pod
        from: 7m
        admitted:
          target: *stack
          field: spec.topologySpreadConstraints
          contains: { topologyKey: node-role.kubernetes.io/infra, whenUnsatisfiable: ScheduleAnyway }

  - name: spread-with-infra
    description: Nodes without the label score zero, so the infra node wins although it is smaller and fills up.
    extends: spread-without-infra
    nodes:
      - { name: infra, cpu: 4, memory: 8Gi, labels: { node-role.kubernetes.io/infra: "" } }
    expect:
      - name: on-infra
        placed: { target: *stack, nodeSelector: node-role.kubernetes.io/infra }

  - name: spread-with-full-infra
    description: With no room on the infra node, the stack runs on the workers.
    extends: spread-without-infra
    nodes:
      - { name: infra, cpu: 4, memory: 8Gi, labels: { node-role.kubernetes.io/infra: "" } }
    workloads:
      - { name: router, cpu: 1, memory: 8Gi, runningOn: [infra] }
    expect:
      - name: on-workers
        placed: { target: *stack, nodeSelector: "!node-role.kubernetes.io/infra" }

  - name: selector-with-full-infra
    description: The node selector fails in the same way when the infra node is there and full.
    sameFixAs: base
    nodes:
      - { name: infra, cpu: 4, memory: 8Gi, labels: { node-role.kubernetes.io/infra: "" } }
    workloads:
      - { name: router, cpu: 1, memory: 8Gi, runningOn: [infra] }
    violates: [runs-somewhere]

  - name: toleration
    description: Tolerating the infra node's taint expresses no preference, and the emptier workers win.
    include: [policies/monitoring-infra/toleration.yaml]
    nodes:
      - name: infra
        cpu: 4
        memory: 8Gi
        labels: { node-role.kubernetes.io/infra: "" }
        taints: [node-role.kubernetes.io/infra:NoSchedule]
    expect:
      - name: on-infra
        placed: { target: *stack, nodeSelector: node-role.kubernetes.io/infra }
    violates: [on-infra]

  - name: deployments-only
    description: A policy for Deployments misses the three StatefulSets, and only a check of the pods shows it.
    extends: spread-without-infra
    include: [policies/monitoring-infra/deployments-only.yaml]
    violates: [reaches-every-pod]
