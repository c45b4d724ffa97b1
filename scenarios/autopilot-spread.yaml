apiVersion: simsched/v1
kind: Scenario
name: autopilot-spread
description: >-
  Two small replicas should run on two nodes of GKE Autopilot, which bills what pods request and adds a node only for
  a pod that fits nowhere. Pod anti-affinity would do it, but Autopilot refuses that below 0.5 vCPU.

settings:
  autopilot:
    zones: [a]
    prices: { perClusterHour: 0 } # The fee is the same in every variant, and would hide the difference.

workloads:
  - &api
    name: api
    replicas: 2
    cpu: 50m
    memory: 128Mi
    pod:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - { topologyKey: kubernetes.io/hostname, labelSelector: { matchLabels: { app: api } } }

until: 24h
expect:
  - name: runs
    from: 10m
    available: { target: deployment/api, atLeast: 2 }
  - name: on-two-nodes
    spread: { target: deployment/api, topologyKey: kubernetes.io/hostname, maxSkew: 1, minDomains: 2 }
violates: [runs, on-two-nodes]

variants:
  - name: anti-affinity-at-minimum
    description: It is admitted and works, at more than eight times the price.
    workloads: [{ <<: *api, cpu: 500m }]
    expect: &cheap [{ name: cheap, cost: { atMost: 0.2 } }]
    violates: [cheap]

  - name: soft-spread
    description: A preference adds no node, so both replicas share the first.
    workloads: [{ <<: *api, pod: {}, spread: { whenUnsatisfiable: ScheduleAnyway } }]
    expect: *cheap
    violates: [on-two-nodes]

  - name: hard-spread
    description: With one node there is one domain, and one domain has no skew.
    workloads: [{ <<: *api, pod: {}, spread: { whenUnsatisfiable: DoNotSchedule } }]
    expect: *cheap
    violates: [on-two-nodes]

  - name: hard-spread-min-domains
    description: The second replica waits until there is a second domain, and that brings a second node.
    workloads: [{ <<: *api, pod: {}, spread: { minDomains: 2 } }]
    expect: *cheap
