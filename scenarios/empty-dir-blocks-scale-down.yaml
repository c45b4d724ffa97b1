apiVersion: simsched/v1
kind: Scenario
name: empty-dir-blocks-scale-down
description: >-
  Three nodes each hold one small pod, and one node would do. Each pod has an emptyDir, which the autoscaler takes for
  data that must not be lost, so no node is ever removed.

nodeGroups:
  - { name: pool, min: 1, max: 5, size: 3, costPerHour: 0.2, node: { cpu: 4, memory: 16Gi } }
workloads:
  - name: web
    cpu: 250m
    memory: 512Mi
    runningOn: [pool-1, pool-2, pool-3]
    pod: { volumes: [{ name: cache, emptyDir: {} }] }

until: 2h
expect:
  - name: shrinks
    nodes: { group: pool, atMost: 1 }
  - name: keeps-serving
    available: { target: deployment/web, atLeast: 1 }
violates: [shrinks]

variants:
  - name: safe-to-evict
    description: Say that the pod may be moved.
    patch:
      - target: deployment/web
        merge:
          spec: { template: { metadata: { annotations: { cluster-autoscaler.kubernetes.io/safe-to-evict: "true" } } } }

  - name: safe-volume
    description: Say it of the one volume only, so that disruption budgets still count when nodes are picked.
    patch:
      - target: deployment/web
        merge:
          spec:
            template:
              metadata: { annotations: { cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: cache } }

  - name: flag
    description: Say it of every pod in the cluster.
    settings: { autoscaler: { skip-nodes-with-local-storage: false } }
