// A claim and a volume as they are once bound to each other.
import { storageClassNameOf } from "../../admission/builtin/default-storage-class.ts";
import { hashText } from "../../objects/hash.ts";
import { memoByIdentity } from "../../objects/memo.ts";
import { makeRef, refOf } from "../../objects/ref.ts";
import type { KubeObject, Labels, Requirement } from "../../objects/shapes/meta.ts";
import type { Node } from "../../objects/shapes/node.ts";
import type { CSINode, PersistentVolume, PersistentVolumeClaim, StorageClass } from "../../objects/shapes/storage.ts";
import { BIND_COMPLETED_ANNOTATION, HOSTNAME_LABEL } from "../../objects/well-known.ts";
import { isDefaultClass } from "./claims.ts";
import { driverOf, NO_PROVISIONER } from "./drivers.ts";
import { placeOf, topologyKeysOf } from "./topology.ts";

export interface Binding {
  claim: PersistentVolumeClaim;
  volume: PersistentVolume;
}

export const boundTo = (claim: PersistentVolumeClaim, volumeName: string): PersistentVolumeClaim => ({
  ...claim,
  metadata: { ...claim.metadata, annotations: { ...claim.metadata.annotations, [BIND_COMPLETED_ANNOTATION]: "yes" } },
  spec: { ...claim.spec, volumeName },
  status: { ...claim.status, phase: "Bound" },
});

export function bind(claim: PersistentVolumeClaim, volume: PersistentVolume): Binding {
  const { name, namespace = "default" } = claim.metadata;
  return {
    claim: boundTo(claim, volume.metadata.name),
    volume: { ...volume, spec: { ...volume.spec, claimRef: { name, namespace } }, status: { phase: "Bound" } },
  };
}

/** Upstream names it after the claim's uid, which differs between runs. The hash keeps `a-b/c` and `a/b-c` apart. */
export const volumeNameFor = ({ metadata: { namespace, name } }: PersistentVolumeClaim): string =>
  `pvc-${namespace}-${name}-${hashText(`${namespace}/${name}`).toString(16).slice(-4)}`;

/** A volume that nodes with the labels of `place` can reach. */
export function newVolume(
  name: string,
  claim: PersistentVolumeClaim,
  storageClass: StorageClass | undefined,
  place: Labels,
): PersistentVolume {
  const { accessModes, resources, volumeMode } = claim.spec;
  const matchExpressions = Object.entries(place).map(
    ([key, value]): Requirement => ({ key, operator: "In", values: [value] }),
  );
  const driver = driverOf(storageClass?.provisioner ?? "unknown");
  const isLocal = driver === NO_PROVISIONER && Object.hasOwn(place, HOSTNAME_LABEL);
  return {
    apiVersion: "v1",
    kind: "PersistentVolume",
    metadata: { name },
    spec: {
      ...(isLocal ? { hostPath: { path: `/mnt/${name}` } } : { csi: { driver, volumeHandle: name } }),
      accessModes,
      volumeMode,
      capacity: { storage: resources?.requests?.storage ?? "0" },
      storageClassName: storageClassNameOf(claim),
      persistentVolumeReclaimPolicy: storageClass?.reclaimPolicy ?? "Delete",
      nodeAffinity:
        matchExpressions.length > 0 ? { required: { nodeSelectorTerms: [{ matchExpressions }] } } : undefined,
    },
  };
}

const STORAGE_KINDS = new Set(["StorageClass", "CSINode", "PersistentVolume"]);

const storageIn = memoByIdentity((objects: readonly KubeObject[]) => {
  const storage = objects.filter(({ kind }) => STORAGE_KINDS.has(kind));
  return {
    byRef: new Map(storage.map((object) => [refOf(object), object])),
    defaultClass: storage.find(isDefaultClass),
  };
});

/**
 * For the claim of a pod that is already running on the node: the volume that the claim names, or else the one
 * that would have been made for it there. Pass the same `objects` each time; they are indexed once.
 */
export function boundVolumeFor(claim: PersistentVolumeClaim, node: Node, objects: readonly KubeObject[]): Binding {
  const { byRef, defaultClass } = storageIn(objects);
  const named = <T extends KubeObject>(kind: T["kind"], name = "") =>
    byRef.get(makeRef(kind, undefined, name)) as T | undefined;
  const given = named<PersistentVolume>("PersistentVolume", claim.spec.volumeName);
  if (given) return bind(claim, given);

  const storageClassName = storageClassNameOf(claim) ?? defaultClass?.metadata.name;
  const storageClass = named<StorageClass>("StorageClass", storageClassName);
  const keys = storageClass && topologyKeysOf(storageClass, named<CSINode>("CSINode", node.metadata.name));
  const classed = { ...claim, spec: { ...claim.spec, storageClassName } };
  return bind(
    classed,
    newVolume(claim.spec.volumeName ?? volumeNameFor(claim), classed, storageClass, placeOf(node, keys)),
  );
}
