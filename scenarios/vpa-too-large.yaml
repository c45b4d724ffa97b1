apiVersion: simsched/v1
kind: Scenario
name: vpa-too-large
description: >-
  After a leak the VPA recommends more memory than any node has. Its updater evicts a replica, its webhook gives the
  replacement that size, and neither asks whether it fits.

nodes:
  - { name: worker, count: 2, cpu: 4, memory: 15Gi }
workloads:
  - { name: cache, replicas: 2, cpu: 500m, memory: 4Gi, runningOn: [worker-1, worker-2] }
objects:
  - apiVersion: autoscaling.k8s.io/v1
    kind: VerticalPodAutoscaler
    metadata: { name: cache }
    spec:
      targetRef: { apiVersion: apps/v1, kind: Deployment, name: cache }
      updatePolicy: { updateMode: Recreate }
    status:
      recommendation:
        containerRecommendations:
          - { containerName: cache, target: { cpu: 500m, memory: 4Gi } }

until: 30m
timeline:
  - { at: 5m, recommend: { target: vpa/cache, memory: 20Gi } }

expect:
  - name: comes-back
    scheduled: { target: deployment/cache, within: 1m }
  - name: one-keeps-serving
    available: { target: deployment/cache, atLeast: 1 }
violates: [comes-back]

variants:
  - name: max-allowed
    description: Capped at what a node can hold, both replicas are replaced in turn.
    patch:
      - &cap
        target: vpa/cache
        merge:
          spec:
            resourcePolicy:
              containerPolicies: [{ containerName: "*", maxAllowed: { memory: 12Gi } }]

  - name: max-allowed-too-late
    description: The updater does not see pods without a node, so the one that is already Pending keeps its size.
    sameFixAs: max-allowed
    timeline:
      - { at: 10m, patch: *cap }
    violates: [comes-back]

  - name: in-place
    description: Resizing in place is no way out. The kubelet calls it infeasible, and the updater evicts after all.
    patch:
      - { target: vpa/cache, merge: { spec: { updatePolicy: { updateMode: InPlaceOrRecreate } } } }
    violates: [comes-back]
