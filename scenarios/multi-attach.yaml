apiVersion: simsched/v1
kind: Scenario
name: multi-attach
description: >-
  One replica with a ReadWriteOnce disk is restarted by a rolling update. If the new pod lands on the other node,
  it waits for the disk, and the old pod waits for it (harvester/vm-import-controller#23).

nodes:
  - { name: worker, count: 2, cpu: 4, memory: 8Gi, zone: a }

objects:
  - apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata: { name: longhorn }
    provisioner: driver.longhorn.io
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: { name: imports }
    spec:
      storageClassName: longhorn
      accessModes: [ReadWriteOnce]
      resources: { requests: { storage: 200Gi } }

workloads:
  - name: importer
    replicas: 1
    cpu: 500m
    memory: 2Gi
    pod:
      volumes: [{ name: imports, persistentVolumeClaim: { claimName: imports } }]

timeline:
  - { at: 1m, restart: deployment/importer }

expect:
  - name: rolls-out
    rolledOut: { target: deployment/importer, within: 2m }
  - name: no-multi-attach
    event: { reason: FailedAttachVolume, atMost: 0 }
  - name: gets-a-node
    scheduled: { target: deployment/importer, within: 10s }

# The scheduler prefers the emptier node, and knows nothing of attachments: the pod is placed and never starts.
violates: [rolls-out, no-multi-attach]

variants:
  - name: recreate
    description: The old pod lets go of the disk first, at the price of a few seconds without service.
    patch:
      - target: deployment/importer
        merge: { spec: { strategy: { type: Recreate } } }

  - name: no-surge
    description: The new pod may wait a moment for the disk, but the old one no longer waits for the new.
    patch:
      - target: deployment/importer
        merge: { spec: { strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } } } }
    replace: [expect]
    expect:
      - name: rolls-out
        rolledOut: { target: deployment/importer, within: 2m }

  - name: same-node
    description: ReadWriteOnce means one node, so two pods side by side can share the disk, if the application can.
    patch:
      - target: deployment/importer
        merge:
          spec:
            template:
              spec:
                affinity:
                  podAffinity:
                    requiredDuringSchedulingIgnoredDuringExecution:
                      - { topologyKey: kubernetes.io/hostname, labelSelector: { matchLabels: { app: importer } } }
