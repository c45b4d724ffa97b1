// A stand-in for every CSI driver's provisioner and attacher. Binding and attaching are left to the real controllers.
import { randomInt } from "node:crypto";
import type { KubeObject } from "@simsched/core/api/shapes/meta";
import type { Node } from "@simsched/core/api/shapes/node";
import type { Pod } from "@simsched/core/api/shapes/pod";
import type {
  CSIDriver,
  CSINode,
  PersistentVolume,
  PersistentVolumeClaim,
  StorageClass,
} from "@simsched/core/api/shapes/storage";
import { SELECTED_NODE_ANNOTATION, ZONE_LABEL } from "@simsched/core/api/well-known";
import { type Api, collectionPath, objectPath } from "../api-client.ts";
import type { Chores } from "./chores.ts";
import type { Mirror } from "./mirror.ts";

const PROVISIONER_ANNOTATION = "volume.kubernetes.io/storage-provisioner";
const PROVISIONED_BY_ANNOTATION = "pv.kubernetes.io/provisioned-by";

type AttachingNode = Node & { status: { volumesAttached?: { name: string }[] } };
type Attachment = KubeObject & { status?: { attached?: boolean } };

function claimsOf({ metadata, spec }: Pod, mirror: Mirror): (PersistentVolumeClaim | undefined)[] {
  const names = (spec.volumes ?? []).flatMap(({ name, ephemeral, persistentVolumeClaim }) =>
    ephemeral ? `${metadata.name}-${name}` : (persistentVolumeClaim?.claimName ?? []),
  );
  return names.map((name) => mirror.find("PersistentVolumeClaim", name, metadata.namespace));
}

export function hasItsVolumes(pod: Pod, mirror: Mirror): boolean {
  const attached = mirror.find<AttachingNode>("Node", pod.spec.nodeName)?.status.volumesAttached ?? [];
  return claimsOf(pod, mirror).every((claim) => {
    if (claim?.status?.phase !== "Bound") return false;
    const csi = mirror.find<PersistentVolume>("PersistentVolume", claim.spec.volumeName)?.spec.csi;
    if (!csi || mirror.find<CSIDriver>("CSIDriver", csi.driver)?.spec.attachRequired === false) return true;
    return attached.some(({ name }) => name === `kubernetes.io/csi/${csi.driver}^${csi.volumeHandle}`);
  });
}

const allows = ({ allowedTopologies = [{}] }: StorageClass, { metadata: { labels = {} } }: Node) =>
  allowedTopologies.some(({ matchLabelExpressions = [] }) =>
    matchLabelExpressions.every(({ key, values }) => values.includes(labels[key] ?? "")),
  );

/** A driver that no CSINode describes makes zonal disks. */
function affinityFor(claim: PersistentVolumeClaim, storageClass: StorageClass, mirror: Mirror) {
  const allowed = mirror.list<Node>("Node").filter((node) => allows(storageClass, node));
  const selected = mirror.find<Node>("Node", claim.metadata.annotations?.[SELECTED_NODE_ANNOTATION]);
  const { name, labels = {} } = (selected ?? allowed[randomInt(allowed.length)]!).metadata;
  const driver = mirror
    .find<CSINode>("CSINode", name)
    ?.spec.drivers?.find((one) => one.name === storageClass.provisioner);
  const keys = (driver ? (driver.topologyKeys ?? []) : [ZONE_LABEL]).filter((key) => key in labels);
  const matchExpressions = keys.map((key) => ({ key, operator: "In", values: [labels[key]] }));
  return keys.length > 0 ? { required: { nodeSelectorTerms: [{ matchExpressions }] } } : undefined;
}

function volumeFor(claim: PersistentVolumeClaim, storageClass: StorageClass, mirror: Mirror): KubeObject {
  const { name, namespace, uid } = claim.metadata;
  return {
    apiVersion: "v1",
    kind: "PersistentVolume",
    metadata: { name: `pvc-${uid}`, annotations: { [PROVISIONED_BY_ANNOTATION]: storageClass.provisioner } },
    spec: {
      capacity: claim.spec.resources?.requests,
      accessModes: claim.spec.accessModes,
      volumeMode: claim.spec.volumeMode,
      claimRef: { apiVersion: "v1", kind: claim.kind, name, namespace, uid },
      storageClassName: storageClass.metadata.name,
      persistentVolumeReclaimPolicy: storageClass.reclaimPolicy,
      csi: { driver: storageClass.provisioner, volumeHandle: uid },
      nodeAffinity: affinityFor(claim, storageClass, mirror),
    },
  };
}

export function tendVolumes(api: Api, mirror: Mirror, chores: Chores): void {
  for (const claim of mirror.list<PersistentVolumeClaim>("PersistentVolumeClaim")) {
    const storageClass = mirror.find<StorageClass>("StorageClass", claim.spec.storageClassName);
    if (!storageClass || claim.spec.volumeName || !claim.metadata.annotations?.[PROVISIONER_ANNOTATION]) continue;
    chores.once(`provision ${claim.metadata.uid}`, 0, async () =>
      api("POST", collectionPath("PersistentVolume"), volumeFor(claim, storageClass, mirror)),
    );
  }
  for (const volume of mirror.list<PersistentVolume>("PersistentVolume")) {
    if (volume.status?.phase !== "Released" || volume.spec.persistentVolumeReclaimPolicy !== "Delete") continue;
    chores.once(`reclaim ${volume.metadata.uid}`, 0, () => api("DELETE", objectPath(volume)));
  }
  for (const attachment of mirror.list<Attachment>("VolumeAttachment")) {
    const attach = () => api("PATCH", `${objectPath(attachment)}/status`, { status: { attached: true } });
    chores.once(`attach ${attachment.metadata.uid}`, 0, attach);
  }
}
