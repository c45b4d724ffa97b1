apiVersion: simsched/v1
kind: Scenario
name: karpenter-migration
description: >-
  A cache that needs memory and a service that needs CPU run on one node group of general-purpose machines, which are
  half idle. The variant moves both to Karpenter, which fits the machines to the pods. The cost column has both bills.

nodeGroups:
  - name: general
    min: 0
    max: 6
    size: 2
    costPerHour: 0.384
    node: { cpu: 7910m, memory: 29Gi, zone: us-east-1a, labels: { node.kubernetes.io/instance-type: m6i.2xlarge } }
workloads:
  - { name: cache, cpu: 500m, memory: 18Gi, runningOn: [general-1, general-2] }
  - { name: web, cpu: 1, memory: 1Gi, runningOn: [general-1, general-2] }
objects:
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: { name: cache }
    spec: { maxUnavailable: 1, selector: { matchLabels: { app: cache } } }

until: 8h
expect:
  - name: bill
    from: 0s
    cost: { atMost: 5 }
  - name: keeps-serving
    available: { target: all, atLeast: 1 }
violates: [bill]

variants:
  - name: karpenter
    description: Add a NodePool, stop the group from growing, and drain its nodes one after the other.
    objects:
      - apiVersion: karpenter.sh/v1
        kind: NodePool
        metadata: { name: default }
        spec:
          template:
            spec:
              nodeClassRef: { group: karpenter.k8s.aws, kind: EC2NodeClass, name: default }
              requirements:
                - { key: karpenter.sh/capacity-type, operator: In, values: [on-demand] }
                - { key: karpenter.k8s.aws/instance-family, operator: In, values: [c6i, m6i, r6i] }
          disruption: { consolidationPolicy: WhenEmpty, consolidateAfter: 5m }
    timeline:
      - { at: 5m, resizeGroup: { group: general, max: 0 } }
      - { at: 6m, cordon: node/general-2 }
      - { at: 7m, drain: node/general-1 }
      - { at: 12m, drain: node/general-2 }
