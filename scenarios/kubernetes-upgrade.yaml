apiVersion: simsched/v1
kind: Scenario
name: kubernetes-upgrade
description: >-
  A chart sets maxUnavailable 2 on a StatefulSet whose three members need a quorum. Kubernetes 1.34 ignores the field.
  After an upgrade to 1.37 it acts, and the next restart stops two members at once.

settings:
  kubernetes: "1.34"

nodes:
  - { name: worker, count: 3, cpu: 4, memory: 8Gi }

objects:
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: { name: broker }
    spec:
      replicas: 3
      serviceName: broker
      podManagementPolicy: Parallel
      updateStrategy: { type: RollingUpdate, rollingUpdate: { maxUnavailable: 2 } }
      selector: { matchLabels: { app: broker } }
      template:
        metadata: { labels: { app: broker } }
        spec:
          containers: [{ name: broker, image: broker:1, resources: { requests: { cpu: 500m, memory: 1Gi } } }]

timeline:
  - { at: 1m, restart: statefulset/broker }

expect:
  - name: keeps-quorum
    available: { target: statefulset/broker, atLeast: 2 }
  - name: rolls-out
    rolledOut: { target: statefulset/broker, within: 5m }

variants:
  - name: upgraded
    description: Nothing has changed but the version.
    sameFixAs: base
    settings: { kubernetes: "1.37" }
    violates: [keeps-quorum]

  - name: early-patch-of-1-35
    description: The field also acts in 1.35.0 to 1.35.3, and was then turned off again.
    sameFixAs: base
    settings: { kubernetes: "1.35.2" }
    violates: [keeps-quorum]

  - name: fixed-first
    description: The default of one pod at a time is safe on every version.
    extends: upgraded
    patch:
      - target: statefulset/broker
        merge: { spec: { updateStrategy: { rollingUpdate: { maxUnavailable: 1 } } } }
