apiVersion: simsched/v1
kind: Scenario
name: multi-site-admission
description: >-
  One Kyverno install serves two sites that are joined by a tunnel. Where should the policies run, and what happens
  at the edge while the tunnel is down?

include: [policies/multi-site-admission/classic.yaml]

objects:
  - { apiVersion: v1, kind: Namespace, metadata: { name: factory, labels: { site: edge } } }

nodes:
  - { name: central, count: 3, cpu: 16, memory: 64Gi, labels: { site: central } }
  - { name: edge, count: 2, cpu: 4, memory: 8Gi, labels: { site: edge } }

workloads:
  - { name: kyverno, namespace: kyverno, replicas: 2, cpu: 200m, memory: 512Mi, runningOn: [central-1, central-2] }
  - { name: sensors, namespace: factory, replicas: 2, cpu: 500m, memory: 512Mi }

settings:
  admission:
    sites:
      central: {}
      edge: { namespaces: [factory] }
    links:
      tunnel:
        between: [central, edge]
        roundTrip: 50ms
        spikes: { roundTrip: 100ms, every: 30s, lasting: 5s }
    installs:
      central: { site: central, backend: deployment/kyverno/kyverno, timeout: 8s, latency: 5ms }
    # Each of the two policies stands for a set of them. Put the figures from your own metrics here.
    policyCost:
      pin-to-site: 400ms
      require-requests: 900ms
      "*-cel": 20ms

timeline:
  - { at: 1m, restart: deployment/factory/sensors }
  - { at: 5m, cutLink: tunnel }
  - { at: 6m, scale: { target: deployment/factory/sensors, replicas: 4 } }
  - { at: 15m, restoreLink: tunnel }

expect:
  - name: inside-timeout
    admissionLatency: { percentile: 99, atMost: 4s }
    until: 4m
  - name: fast
    admissionLatency: { percentile: 99, atMost: 500ms }
    until: 4m
  - name: survives-outage
    scheduled: { target: deployment/factory/sensors, within: 1m }
  - name: stays-at-edge
    placed: { target: deployment/factory/sensors, nodeSelector: { site: edge } }

# The policies take 1.3s of a request and the tunnel 0.1s. While it is cut, no pod is created at the edge.
violates: [fast, survives-outage]

variants:
  - name: fail-open
    description: Pods are created during the outage, without the policy that keeps them at their site.
    settings:
      admission: { installs: { central: { failurePolicy: Ignore } } }
    violates: [fast, stays-at-edge]

  - name: split
    description: An install at each site saves 50ms a call and rides out the outage. The policies are as slow as before.
    workloads:
      - { name: kyverno-edge, namespace: kyverno, replicas: 1, cpu: 200m, memory: 512Mi, runningOn: [edge-1] }
    settings:
      admission:
        installs:
          central: { serves: [central] }
          edge: { site: edge, serves: [edge], backend: deployment/kyverno/kyverno-edge, timeout: 8s, latency: 5ms }
    violates: [fast]

  - name: split-drifted
    description: The edge's install never got pin-to-site, and nothing complains.
    sameFixAs: split
    extends: split
    settings:
      admission: { installs: { edge: { policies: [require-requests] } } }
    violates: [fast, stays-at-edge]

  - name: kyverno-cel
    description: Kyverno's CEL kinds are quick, but they are still behind its webhook, across the tunnel.
    remove: [clusterpolicy/pin-to-site, clusterpolicy/require-requests]
    include: [policies/multi-site-admission/kyverno-cel.yaml]
    violates: [survives-outage]

  - name: native-cel
    description: Kubernetes' own policy kinds run in the API server, with no hop to fail.
    remove: [clusterpolicy/pin-to-site, clusterpolicy/require-requests]
    include: [policies/multi-site-admission/native-cel.yaml]
