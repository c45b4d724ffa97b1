import type { KubeObject, LabelSelector, Quantity, ResourceList } from "./meta.ts";
import type { NodeSelector } from "./node.ts";

export type AccessMode = "ReadWriteOnce" | "ReadOnlyMany" | "ReadWriteMany" | "ReadWriteOncePod";

/** The sources that both a pod's volume and a PersistentVolume can have. */
export interface VolumeSources {
  csi?: { driver: string; volumeHandle?: string };
  image?: { reference?: string };
  hostPath?: { path: string };
  gcePersistentDisk?: { pdName: string; readOnly?: boolean };
  awsElasticBlockStore?: { volumeID: string; readOnly?: boolean };
  iscsi?: { iqn: string; readOnly?: boolean };
  rbd?: { monitors: string[]; pool?: string; image: string; readOnly?: boolean };
}

export interface ClaimSpec {
  accessModes?: AccessMode[];
  resources?: { requests?: ResourceList };
  selector?: LabelSelector;
  storageClassName?: string;
  volumeMode?: "Filesystem" | "Block";
  volumeName?: string;
}

export interface PersistentVolumeClaim extends KubeObject {
  kind: "PersistentVolumeClaim";
  spec: ClaimSpec;
  status?: { phase?: "Pending" | "Bound" | "Lost" };
}

export interface PersistentVolume extends KubeObject {
  kind: "PersistentVolume";
  spec: VolumeSources & {
    capacity?: ResourceList;
    accessModes?: AccessMode[];
    claimRef?: { name: string; namespace: string };
    nodeAffinity?: { required?: NodeSelector };
    persistentVolumeReclaimPolicy?: "Retain" | "Delete" | "Recycle";
    storageClassName?: string;
    volumeMode?: "Filesystem" | "Block";
  };
  status?: { phase?: "Pending" | "Available" | "Bound" | "Released" | "Failed" };
}

export interface StorageClass extends KubeObject {
  kind: "StorageClass";
  provisioner: string;
  volumeBindingMode?: "Immediate" | "WaitForFirstConsumer";
  reclaimPolicy?: "Retain" | "Delete";
  allowedTopologies?: { matchLabelExpressions?: { key: string; values: string[] }[] }[];
}

export interface CSINode extends KubeObject {
  kind: "CSINode";
  spec: { drivers?: { name: string; topologyKeys?: string[]; allocatable?: { count?: number } }[] };
}

export interface CSIDriver extends KubeObject {
  kind: "CSIDriver";
  spec: { attachRequired?: boolean; storageCapacity?: boolean };
}

export interface CSIStorageCapacity extends KubeObject {
  kind: "CSIStorageCapacity";
  storageClassName: string;
  nodeTopology?: LabelSelector;
  capacity?: Quantity;
  maximumVolumeSize?: Quantity;
}
