apiVersion: simsched/v1
kind: Scenario
name: scale-from-zero
description: >-
  The nodes of a group get a label when they boot, but the provider's description of the group lacks it. While the
  group is empty the autoscaler has only that description, so a pod that selects the label never gets a node.

nodes:
  - { name: system, cpu: 2, memory: 8Gi, costPerHour: 0.1 }
nodeGroups:
  - name: batch
    max: 3
    costPerHour: 0.4
    node: { cpu: 8, memory: 32Gi, labels: { workload: batch } }
    template: { labels: {} }
workloads:
  - name: renderer
    replicas: 0
    cpu: 4
    memory: 8Gi
    pod: { nodeSelector: { workload: batch } }

until: 1h
timeline:
  - { at: 30m, scale: { target: deployment/renderer, replicas: 3 } }

expect:
  - name: gets-nodes
    scheduled: { target: deployment/renderer, within: 3m }
violates: [gets-nodes]

variants:
  - name: label-in-template
    description: Tell the provider about the label, as with the node-template tags of an AWS Auto Scaling group.
    nodeGroups:
      - name: batch
        max: 3
        costPerHour: 0.4
        node: { cpu: 8, memory: 32Gi, labels: { workload: batch } }

  - name: keep-one-node
    description: Give the autoscaler a real node to copy. It works, and the node is paid for while idle.
    nodeGroups:
      - name: batch
        min: 1
        max: 3
        costPerHour: 0.4
        node: { cpu: 8, memory: 32Gi, labels: { workload: batch } }
        template: { labels: {} }
