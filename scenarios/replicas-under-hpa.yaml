apiVersion: simsched/v1
kind: Scenario
name: replicas-under-hpa
description: >-
  The manifest in Git says replicas 1, the HorizontalPodAutoscaler wants at least 2, and a GitOps controller applies
  the manifest again every three minutes. Each undoes the other's work, without end.

include: [policies/replicas-under-hpa/with-replicas.yaml]
nodes:
  - { name: worker, count: 2, cpu: 4, memory: 8Gi }
objects:
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: { name: web }
    spec:
      scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web }
      minReplicas: 2
      maxReplicas: 5

until: 15m
timeline:
  - { at: 3m, every: 3m, name: sync, apply: [policies/replicas-under-hpa/with-replicas.yaml] }

expect:
  - name: two-keep-serving
    available: { target: deployment/web, atLeast: 2 }
violates: [two-keep-serving]

variants:
  - name: no-replicas-in-git
    description: A manifest that never had the field leaves the count alone.
    include: [policies/replicas-under-hpa/without-replicas.yaml]
    timeline:
      - { at: 3m, every: 3m, name: sync, apply: [policies/replicas-under-hpa/without-replicas.yaml] }
