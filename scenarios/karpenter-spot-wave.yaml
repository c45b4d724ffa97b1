apiVersion: simsched/v1
kind: Scenario
name: karpenter-spot-wave
description: >-
  A pool may buy only spot machines of one family. The cloud runs out of spot and takes back every node at once, and
  Karpenter has nothing that it may buy until spot is back, half an hour later.

objects:
  - apiVersion: karpenter.sh/v1
    kind: NodePool
    metadata: { name: default }
    spec:
      template:
        spec:
          nodeClassRef: { group: karpenter.k8s.aws, kind: EC2NodeClass, name: default }
          requirements:
            - { key: karpenter.sh/capacity-type, operator: In, values: [spot] }
            - { key: karpenter.k8s.aws/instance-family, operator: In, values: [c6i] }
            - { key: topology.kubernetes.io/zone, operator: In, values: [us-east-1a] }
      disruption: { consolidationPolicy: WhenEmpty, consolidateAfter: 5m }
workloads:
  - { name: shop, replicas: 2, cpu: 1500m, memory: 2Gi, annotations: { simsched/startup: 20s } }

until: 1h
timeline:
  - { at: 10m, stockOut: { capacityType: spot } }
  - { at: 10m1s, interrupt: { nodes: all } }
  - { at: 40m, restock: { capacityType: spot } }
expect:
  - name: comes-back
    scheduled: { target: deployment/shop, within: 2m }
  - name: keeps-serving
    available: { target: deployment/shop, atLeast: 1 }
violates: [comes-back, keeps-serving]

variants:
  - name: on-demand-fallback
    description: Karpenter is refused spot and buys on-demand, but has evicted both pods by then.
    patch:
      - target: nodepool/default
        json: [{ op: replace, path: /spec/template/spec/requirements/0/values, value: [spot, on-demand] }]
    violates: [keeps-serving]

  - name: fallback-and-budget
    description: The budget keeps one pod on the old machine, and the first replacement is Ready within its two minutes.
    extends: on-demand-fallback
    objects:
      - apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: { name: shop }
        spec: { maxUnavailable: 1, selector: { matchLabels: { app: shop } } }

  - name: slow-start
    description: With a start of 90s, the machine goes before a replacement is Ready, whatever the budget.
    sameFixAs: fallback-and-budget
    extends: fallback-and-budget
    patch:
      [
        {
          target: deployment/shop,
          merge: { spec: { template: { metadata: { annotations: { simsched/startup: 90s } } } } },
        },
      ]
    violates: [keeps-serving]
