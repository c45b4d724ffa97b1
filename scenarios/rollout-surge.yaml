apiVersion: simsched/v1
kind: Scenario
name: rollout-surge
description: >-
  A policy spreads every app over the nodes, and a change makes that a hard rule. The tainted control-plane nodes
  count as empty domains, so no worker may hold two pods of an app, and a rolling update has nowhere to surge.

include:
  - policies/rollout-surge/spread-strict.yaml
  - policies/rollout-surge/anti-affinity.yaml

nodes:
  - { name: control, count: 3, cpu: 4, memory: 8Gi, taints: [node-role.kubernetes.io/control-plane:NoSchedule] }
  - { name: worker, count: 3, cpu: 8, memory: 15Gi }

workloads:
  - { name: web, replicas: 3, cpu: 100m, memory: 256Mi, labels: { app.kubernetes.io/name: web } }

timeline:
  - { at: 1m, restart: deployment/web }

expect:
  - name: rolls-out
    rolledOut: { target: deployment/web, within: 5m }
  - name: nothing-pending
    scheduled: { target: deployment/web, within: 1m }
  - name: keeps-serving
    available: { target: deployment/web, atLeast: 3 }

violates: [rolls-out, nothing-pending]

variants:
  - name: before-the-change
    description: With ScheduleAnyway the surge pod shares a worker for a moment.
    sameFixAs: base
    include: [policies/rollout-surge/spread-soft.yaml]

  - name: workers-only
    description: Strictness alone is no deadlock. With one pod on every node the minimum is 1, and a second fits.
    sameFixAs: base
    remove: [node/control-1, node/control-2, node/control-3]

  - name: per-revision
    description: The change as proposed. New pods count only each other, so each worker takes one.
    include: [policies/rollout-surge/spread-per-revision.yaml]

  - name: per-revision-four-replicas
    description: The limit of one pod per worker is still there, so a fourth replica is Pending for good.
    extends: per-revision
    workloads:
      - { name: web, replicas: 4, cpu: 100m, memory: 256Mi, labels: { app.kubernetes.io/name: web } }
    violates: [rolls-out, nothing-pending]

  - name: per-revision-drain
    description: The author accepts this. The evicted pod is Pending for as long as its worker is cordoned.
    extends: per-revision
    replace: [timeline, expect]
    timeline:
      - { at: 1m, drain: node/worker-1 }
    expect:
      - name: drains
        drained: { node: node/worker-1, within: 1m }
      - name: two-keep-serving
        available: { target: deployment/web, atLeast: 2 }
      - name: nothing-pending
        scheduled: { target: deployment/web, within: 1m }
    violates: [nothing-pending]

  - name: drain-ends
    description: The Pending pod goes back as soon as the worker does.
    extends: per-revision-drain
    timeline:
      - { at: 5m, uncordon: node/worker-1 }
    expect:
      - name: nothing-pending
        scheduled: { target: deployment/web, within: 5m }

  - name: honor-taints
    description: With nodeTaintsPolicy Honor only the workers are domains, and four replicas roll out.
    extends: per-revision-four-replicas
    include: [policies/rollout-surge/spread-honor-taints.yaml]

  - name: single-replica
    description: The author expects single-replica apps to be unaffected. They are.
    extends: per-revision
    workloads:
      - { name: web, replicas: 1, cpu: 100m, memory: 256Mi, labels: { app.kubernetes.io/name: web } }
    expect:
      - name: keeps-serving
        available: { target: deployment/web, atLeast: 1 }

  - name: stateful-set
    description: >-
      The author expects StatefulSets to be unaffected. Their pods have no pod-template-hash, so the key is ignored,
      and they never surge.
    extends: per-revision
    remove: [deployment/web]
    workloads:
      - { name: db, kind: StatefulSet, replicas: 3, cpu: 100m, memory: 256Mi, labels: { app.kubernetes.io/name: db } }
    replace: [timeline, expect]
    timeline:
      - { at: 1m, restart: statefulset/db }
    expect:
      - name: rolls-out
        rolledOut: { target: statefulset/db, within: 5m }
      - name: nothing-pending
        scheduled: { target: statefulset/db, within: 1m }

  - name: stateful-set-four-replicas
    description: That holds only up to the number of workers.
    extends: stateful-set
    workloads:
      - { name: db, kind: StatefulSet, replicas: 4, cpu: 100m, memory: 256Mi, labels: { app.kubernetes.io/name: db } }
    violates: [rolls-out, nothing-pending]

  - name: keda-cold-start
    description: >-
      One app scales to zero with KEDA. When requests wake it, its readiness probe fails while it warms up, and that
      trips a gate on warnings although scheduling has nothing to complain of.
    sameFixAs: per-revision
    extends: per-revision
    workloads:
      - name: web
        replicas: 0
        cpu: 100m
        memory: 256Mi
        labels: { app.kubernetes.io/name: web }
        annotations: { simsched/startup: 45s }
        pod:
          containers: [{ name: web, readinessProbe: { httpGet: { path: /, port: 8080 }, periodSeconds: 10 } }]
    objects:
      - apiVersion: keda.sh/v1alpha1
        kind: ScaledObject
        metadata: { name: web }
        spec:
          scaleTargetRef: { name: web }
          maxReplicaCount: 3
          triggers: [{ type: prometheus, name: requests, metadata: { threshold: "50" } }]
    replace: [timeline, expect]
    timeline:
      - { at: 0s, load: { target: deployment/web, metrics: { requests: 0 } } }
      - { at: 2m, load: { target: deployment/web, metrics: { requests: 5 } } }
    expect:
      - name: no-warnings
        event: { type: Warning, atMost: 0 }
      - name: no-scheduling-warnings
        event: { reason: FailedScheduling, atMost: 0 }
      - name: wakes
        event: { reason: KEDAScaleTargetActivated }
    violates: [no-warnings]
