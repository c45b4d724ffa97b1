// A claim and a volume as they are once bound to each other.

import { withSpec } from "../../api/edits.ts";
import { makeRef, refOf } from "../../api/ref.ts";
import { matchesNodeSelector } from "../../api/selector.ts";
import type { KubeObject, Labels, Requirement } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { CSINode, PersistentVolume, PersistentVolumeClaim, StorageClass } from "../../api/shapes/storage.ts";
import { defaultClassAmong, storageClassNameOf, VOLUME } from "../../api/storage/claims.ts";
import { driverOf, NO_PROVISIONER } from "../../api/storage/drivers.ts";
import { reservedFor, tightestFits } from "../../api/storage/volume-matching.ts";
import { BIND_COMPLETED_ANNOTATION, HOSTNAME_LABEL } from "../../api/well-known.ts";
import { groupBy } from "../../support/collections.ts";
import { hashText } from "../../support/hash.ts";
import { memoByIdentity } from "../../support/memo.ts";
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

const storageIn = memoByIdentity((objects: readonly KubeObject[]) => {
  const volumes = objects.filter((object): object is PersistentVolume => object.kind === VOLUME);
  const storage = [...volumes, ...objects.filter(({ kind }) => kind === "StorageClass" || kind === "CSINode")];
  return {
    byRef: new Map(storage.map((object) => [refOf(object), object])),
    defaultClass: defaultClassAmong(storage.filter((object): object is StorageClass => object.kind === "StorageClass")),
    /** Free volumes are under `undefined`, and move to their claim as they are handed out. */
    byClaim: groupBy(volumes, reservedFor),
  };
});

function givenVolume(
  claim: PersistentVolumeClaim,
  node: Node,
  objects: readonly KubeObject[],
): PersistentVolume | undefined {
  const { byRef, byClaim } = storageIn(objects);
  const { volumeName } = claim.spec;
  if (volumeName) return byRef.get(makeRef(VOLUME, undefined, volumeName)) as PersistentVolume | undefined;
  const reserved = byClaim.get(refOf(claim))?.[0];
  if (reserved) return reserved;
  const free = byClaim.get(undefined) ?? [];
  const [volume] = tightestFits(
    claim,
    free.filter(({ spec }) => matchesNodeSelector(spec.nodeAffinity?.required, node)),
  );
  if (volume) byClaim.set(refOf(claim), free.splice(free.indexOf(volume), 1));
  return volume;
}

/**
 * For the claim of a pod that is already running on the node: a volume of the input that suits it there, or else
 * the one that would have been made for it. Pass the same `objects` each time, so that no volume is given twice.
 */
export function boundVolumeFor(given: PersistentVolumeClaim, node: Node, objects: readonly KubeObject[]): Binding {
  const { byRef, defaultClass } = storageIn(objects);
  const storageClassName = storageClassNameOf(given) ?? defaultClass?.metadata.name;
  const claim = withSpec(given, { storageClassName });
  const volume = givenVolume(claim, node, objects);
  if (volume) return bind(claim, volume);

  const storageClass = byRef.get(`StorageClass/${storageClassName}`) as StorageClass | undefined;
  const csiNode = byRef.get(`CSINode/${node.metadata.name}`) as CSINode | undefined;
  const place = placeOf(node, storageClass && topologyKeysOf(storageClass, csiNode));
  return bind(claim, newVolume(claim.spec.volumeName ?? volumeNameFor(claim), claim, storageClass, place));
}
