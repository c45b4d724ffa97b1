apiVersion: simsched/v1
kind: Scenario
name: immediate-binding
description: >-
  Three replicas that must be on different nodes get zonal disks before the scheduler has seen them. Zone b has one
  node, so a second disk there strands its pod (kubernetes/kubernetes#49906).

nodes:
  - { name: a, count: 2, cpu: 4, memory: 8Gi, zone: a }
  - { name: b, cpu: 4, memory: 8Gi, zone: b }

objects:
  - apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata: { name: disk }
    provisioner: pd.csi.storage.gke.io
    volumeBindingMode: Immediate

workloads:
  - name: db
    kind: StatefulSet
    replicas: 3
    cpu: 1
    memory: 2Gi
    pod:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - { topologyKey: kubernetes.io/hostname, labelSelector: { matchLabels: { app: db } } }
    spec:
      volumeClaimTemplates:
        - metadata: { name: data }
          spec:
            storageClassName: disk
            accessModes: [ReadWriteOnce]
            resources: { requests: { storage: 10Gi } }

expect:
  - name: all-run
    placed: { target: statefulset/db, nodeSelector: topology.kubernetes.io/zone, atLeast: 3 }

sometimesViolates: [all-run]

variants:
  - name: wait-for-first-consumer
    description: Each disk is made where its pod has been placed.
    objects:
      - &waiting-class
        apiVersion: storage.k8s.io/v1
        kind: StorageClass
        metadata: { name: disk }
        provisioner: pd.csi.storage.gke.io
        volumeBindingMode: WaitForFirstConsumer

  - name: too-late
    description: Two disks are in zone b already. Replacing the class and the stranded pod moves neither.
    sameFixAs: wait-for-first-consumer
    objects:
      - apiVersion: storage.k8s.io/v1
        kind: StorageClass
        metadata: { name: disk }
        provisioner: pd.csi.storage.gke.io
        volumeBindingMode: Immediate
        allowedTopologies:
          - matchLabelExpressions: [{ key: topology.kubernetes.io/zone, values: [b] }]
    timeline:
      - { at: 5m, delete: storageclass/disk }
      - { at: 5m1s, apply: [*waiting-class] }
      - { at: 6m, delete: pod/db-1 }
    violates: [all-run]

  - name: new-claim
    description: Recovery costs the stranded replica its disk. With the claim deleted, it gets a new one in zone a.
    extends: too-late
    timeline:
      - { at: 10m, delete: pvc/data-db-1 }
      - { at: 10m1s, delete: pod/db-1 }
