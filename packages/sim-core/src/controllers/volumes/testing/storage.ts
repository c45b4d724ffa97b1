export const storageClass = (name, fields) => ({
  apiVersion: "storage.k8s.io/v1",
  kind: "StorageClass",
  metadata: { name },
  provisioner: "ebs.csi.aws.com",
  ...fields,
});

export const claim = (name, { size = "1Gi", annotations, ...spec } = {}) => ({
  apiVersion: "v1",
  kind: "PersistentVolumeClaim",
  metadata: { name, namespace: "default", annotations },
  spec: {
    accessModes: ["ReadWriteOnce"],
    resources: { requests: { storage: size } },
    storageClassName: "disk",
    ...spec,
  },
});

export const volume = (name, { size = "1Gi", labels, ...spec } = {}) => ({
  apiVersion: "v1",
  kind: "PersistentVolume",
  metadata: { name, labels },
  spec: { accessModes: ["ReadWriteOnce"], capacity: { storage: size }, storageClassName: "disk", ...spec },
});
