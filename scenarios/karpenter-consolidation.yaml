apiVersion: simsched/v1
kind: Scenario
name: karpenter-consolidation
description: >-
  A batch job shares a large node with the only replica of an API. When the job's workers are scaled away, Karpenter
  replaces the node with a small one, and the API is down from its eviction until its new pod is Ready.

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
            - { key: karpenter.k8s.aws/instance-family, operator: In, values: [m6i] }
            - { key: topology.kubernetes.io/zone, operator: In, values: [us-east-1a] }
      disruption: { consolidationPolicy: WhenEmptyOrUnderutilized, consolidateAfter: 1m }
workloads:
  - { name: api, cpu: 500m, memory: 1Gi, annotations: { simsched/startup: 40s } }
  - { name: workers, replicas: 2, cpu: 3, memory: 4Gi }

until: 1h
timeline:
  - { at: 10m, scale: { target: deployment/workers, replicas: 0 } }
expect:
  - name: keeps-serving
    available: { target: deployment/api, atLeast: 1 }
  - name: gets-cheaper
    cost: { atMost: 0.15 }
violates: [keeps-serving]

variants:
  - name: do-not-disrupt
    description: The API stays up, and holds the large node for good.
    patch:
      - target: deployment/api
        merge: { spec: { template: { metadata: { annotations: { karpenter.sh/do-not-disrupt: "true" } } } } }
    violates: [gets-cheaper]

  - name: second-replica
    description: Both replicas are on the one node, and are evicted together.
    patch: [{ target: deployment/api, merge: { spec: { replicas: 2 } } }]
    violates: [keeps-serving]

  - name: second-replica-and-budget
    description: The budget lets the second replica go only when the first is Ready on the small node.
    patch: [{ target: deployment/api, merge: { spec: { replicas: 2 } } }]
    objects:
      - apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: { name: api }
        spec: { maxUnavailable: 1, selector: { matchLabels: { app: api } } }
