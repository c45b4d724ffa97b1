apiVersion: simsched/v1
kind: Scenario
name: placeholder-pods
description: >-
  A placeholder pod keeps a node's worth of room, so that a real pod can preempt it and start at once. At priority -15
  it is below the autoscaler's cutoff of -10: once preempted it brings no node, and the next real pod waits for a boot.

nodeGroups:
  - { name: pool, min: 2, max: 6, bootTime: 2m, costPerHour: 0.2, node: { cpu: 4, memory: 16Gi } }
objects:
  - { apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: { name: placeholder }, value: -15 }
workloads:
  - { name: web, cpu: 3, memory: 4Gi, runningOn: [pool-1] }
  - name: placeholder
    cpu: 3
    memory: 4Gi
    runningOn: [pool-2]
    pod: { priorityClassName: placeholder, terminationGracePeriodSeconds: 0 }

until: 30m
timeline:
  - { at: 1m, scale: { target: deployment/web, replicas: 2 } }
  - { at: 10m, scale: { target: deployment/web, replicas: 3 } }

expect:
  - name: starts-at-once
    scheduled: { target: deployment/web, within: 10s }
  - name: room-is-restored
    scheduled: { target: deployment/placeholder, within: 3m }
violates: [starts-at-once, room-is-restored]

variants:
  - name: above-the-cutoff
    description: At -1 it still yields to every real pod, and the autoscaler buys a node for it.
    patch:
      - { target: priorityclass/placeholder, merge: { value: -1 } }
