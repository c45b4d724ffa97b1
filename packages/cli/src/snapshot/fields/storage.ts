// Volumes and claims. Drivers' parameters and attributes can hold credentials, and have no rule here.
import { nodeSelector, quantities, reference, resources, selector } from "./common.ts";
import { allOf, fields, key, name, presence } from "./rules.ts";

export const volumeSources = {
  ...allOf(presence, "nfs cephfs glusterfs fc flexVolume gitRepo azureFile portworxVolume vsphereVolume"),
  ...allOf(fields("type", { path: name }), "hostPath local"),
  ...allOf(fields("readOnly", { volumeID: name }), "awsElasticBlockStore cinder"),
  csi: fields("readOnly", allOf(name, "driver volumeHandle")),
  gcePersistentDisk: fields("readOnly", { pdName: name }),
  azureDisk: fields("readOnly", allOf(name, "diskName diskURI")),
  iscsi: fields("readOnly", { iqn: name }),
  rbd: fields("readOnly", allOf(name, "monitors pool image")),
};

export const claimSpec = fields("accessModes volumeMode", {
  ...allOf(name, "storageClassName volumeName"),
  resources,
  selector,
});

export const claimStatus = fields("phase accessModes", { capacity: quantities });

export const volumeSpec = fields("accessModes volumeMode persistentVolumeReclaimPolicy", {
  ...volumeSources,
  capacity: quantities,
  claimRef: reference,
  nodeAffinity: fields("", { required: nodeSelector }),
  storageClassName: name,
});

export const allowedTopologies = fields("", { matchLabelExpressions: fields("", { key, values: name }) });
