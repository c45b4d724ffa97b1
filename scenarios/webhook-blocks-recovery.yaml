apiVersion: simsched/v1
kind: Scenario
name: webhook-blocks-recovery
description: >-
  A fail-closed webhook covers every namespace, and its only pod is drained away. Nothing can be created any more,
  not even that pod's replacement (kyverno/kyverno#2962).

include: [policies/webhook-blocks-recovery/]

nodes:
  - { name: worker, count: 3, cpu: 4, memory: 8Gi }

workloads:
  - { name: kyverno, namespace: kyverno, replicas: 1, cpu: 200m, memory: 512Mi, runningOn: [worker-1] }
  - { name: shop, replicas: 2, cpu: 500m, memory: 1Gi, runningOn: [worker-2, worker-3] }

settings:
  admission:
    installs:
      kyverno: { backend: deployment/kyverno/kyverno, excludeNamespaces: [] }

timeline:
  - { at: 1m, drain: node/worker-1 }
  - { at: 3m, scale: { target: deployment/shop, replicas: 3 } }

expect:
  - name: kyverno-returns
    scheduled: { target: deployment/kyverno/kyverno, within: 1m }
  - name: shop-scales
    available: { target: deployment/shop, atLeast: 3 }
    from: 4m

violates: [kyverno-returns, shop-scales]

variants:
  - name: exempt-own-namespace
    description: With its own namespace left out of the webhook, Kyverno can always come back.
    settings:
      admission: { installs: { kyverno: { excludeNamespaces: [kube-system, kyverno] } } }

  - name: two-replicas
    description: The second pod admits the replacement of the first.
    workloads:
      - { name: kyverno, namespace: kyverno, replicas: 2, cpu: 200m, memory: 512Mi, runningOn: [worker-1, worker-2] }

  - name: both-replicas-lost
    description: Draining both at once is still final, unless a replacement is admitted between the two evictions.
    extends: two-replicas
    timeline:
      - { at: 1m, drain: node/worker-2 }
    sometimesViolates: [kyverno-returns, shop-scales]

  - name: fail-open
    description: Nothing is blocked, and nothing is checked while Kyverno is away.
    settings:
      admission: { installs: { kyverno: { failurePolicy: Ignore } } }
