apiVersion: simsched/v1
kind: Scenario
name: descheduler-loop
description: >-
  One pod takes more than half of whichever node it is on. LowNodeUtilization finds that node overused and the other
  underused, and evicts the pod. It lands on the other node, and the next cycle finds the same again.

include: [policies/descheduler-loop/policy.yaml]
settings:
  descheduler: { interval: 5m }

nodes:
  - { name: worker, count: 2, cpu: 4, memory: 16Gi }
workloads:
  - { name: search, cpu: 1, memory: 10Gi, runningOn: [worker-1] }

until: 30m
expect:
  - name: left-alone
    evictions: { target: deployment/search, atMost: 0 }
violates: [left-alone]

variants:
  - name: higher-target
    description: With the target above the pod's own share, its node is never overused on its account alone.
    patch:
      - target: deschedulerpolicy/default
        json: [{ op: replace, path: /profiles/0/pluginConfig/1/args/targetThresholds/memory, value: 70 }]

  - name: spare-single-replicas
    description: The evictor's minReplicas keeps every plugin away from workloads that have one pod.
    patch:
      - target: deschedulerpolicy/default
        json: [{ op: add, path: /profiles/0/pluginConfig/0/args/minReplicas, value: 2 }]
