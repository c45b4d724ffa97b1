// Claims that wait for their first consumer: which volume each would get on a node, or whether one can be made there.
import type { StoreReader } from "../../engine/store.ts";
import { compareText, own } from "../../objects/json.ts";
import { isTerminating } from "../../objects/pod-state.ts";
import { wholeValue } from "../../objects/quantity.ts";
import { matchesNodeSelector, matchesSelector } from "../../objects/selector.ts";
import type { Node } from "../../objects/shapes/node.ts";
import type {
  CSIDriver,
  CSIStorageCapacity,
  PersistentVolume,
  PersistentVolumeClaim,
  StorageClass,
} from "../../objects/shapes/storage.ts";
import { SELECTED_NODE_ANNOTATION } from "../../objects/well-known.ts";
import { classNameOf, classOf } from "./claims.ts";

export interface Binding {
  claim: PersistentVolumeClaim;
  /** An existing volume; without one, a new one is provisioned. */
  volume?: PersistentVolume;
  problem?: { lacks: "volume" | "space"; detail: string };
}

const NO_PROVISIONER = "kubernetes.io/no-provisioner";

const bytesAskedBy = ({ spec }: PersistentVolumeClaim) => wholeValue(spec.resources?.requests?.storage ?? 0);
const bytesOf = ({ spec }: PersistentVolume) => wholeValue(spec.capacity?.storage ?? 0);

/** Smallest first; a volume that is reserved for the claim is the only choice. */
function volumesFor(claim: PersistentVolumeClaim, store: StoreReader): PersistentVolume[] {
  const { accessModes = [], selector, volumeMode = "Filesystem" } = claim.spec;
  const usable = store
    .list<PersistentVolume>("PersistentVolume")
    .filter((volume) => classNameOf(volume) === classNameOf(claim) && !isTerminating(volume))
    .filter(
      (volume) => bytesOf(volume) >= bytesAskedBy(claim) && (volume.spec.volumeMode ?? "Filesystem") === volumeMode,
    );
  const { name, namespace } = claim.metadata;
  const reserved = usable.find(({ spec }) => spec.claimRef?.name === name && spec.claimRef.namespace === namespace);
  if (reserved) return [reserved];
  return usable
    .filter(({ spec, status }) => !spec.claimRef && !["Bound", "Released", "Failed"].includes(status?.phase ?? ""))
    .filter(({ metadata }) => !selector || matchesSelector(selector, metadata.labels))
    .filter(({ spec }) => accessModes.every((mode) => spec.accessModes?.includes(mode)))
    .sort((a, b) => bytesOf(a) - bytesOf(b) || compareText(a.metadata.name, b.metadata.name));
}

const allowsTopology = ({ allowedTopologies = [] }: StorageClass, { metadata: { labels } }: Node) =>
  allowedTopologies.length === 0 ||
  allowedTopologies.some(
    ({ matchLabelExpressions: required = [] }) =>
      required.length > 0 && required.every(({ key, values }) => values.some((value) => value === own(labels, key))),
  );

function hasSpace(
  claim: PersistentVolumeClaim,
  { provisioner }: StorageClass,
  node: Node,
  store: StoreReader,
): boolean {
  if (!store.find<CSIDriver>("CSIDriver", undefined, provisioner)?.spec.storageCapacity) return true;
  return store.list<CSIStorageCapacity>("CSIStorageCapacity").some((offer) => {
    const largest = offer.maximumVolumeSize ?? offer.capacity;
    const isLargeEnough = largest !== undefined && wholeValue(largest) >= bytesAskedBy(claim);
    const isForClaim = offer.storageClassName === classNameOf(claim);
    return isForClaim && isLargeEnough && matchesSelector(offer.nodeTopology, node.metadata.labels);
  });
}

function provisioningProblem(claim: PersistentVolumeClaim, node: Node, store: StoreReader): Binding["problem"] {
  const storageClass = classOf(claim, store)!;
  const [claimName, className] = [claim.metadata.name, storageClass.metadata.name];
  if (storageClass.provisioner === NO_PROVISIONER) {
    return { lacks: "volume", detail: `no free volume of class ${className} there suits claim ${claimName}` };
  }
  if (!allowsTopology(storageClass, node)) {
    return { lacks: "volume", detail: `outside the allowedTopologies of class ${className}, for claim ${claimName}` };
  }
  if (hasSpace(claim, storageClass, node, store)) return undefined;
  return { lacks: "space", detail: `class ${className} reports no room there for claim ${claimName}` };
}

export function delayedBinder(claims: PersistentVolumeClaim[], store: StoreReader): (node: Node) => Binding[] {
  const offers = claims
    .toSorted((a, b) => bytesAskedBy(a) - bytesAskedBy(b))
    .map((claim) => ({ claim, volumes: volumesFor(claim, store) }));
  return (node) => {
    const taken = new Set<PersistentVolume>();
    return offers.map(({ claim, volumes }) => {
      const selected = claim.metadata.annotations?.[SELECTED_NODE_ANNOTATION];
      if (selected !== undefined && selected !== node.metadata.name) {
        const detail = `claim ${claim.metadata.name} is being provisioned for ${selected}`;
        return { claim, problem: { lacks: "volume", detail } };
      }
      const isUsable = (volume: PersistentVolume) =>
        !taken.has(volume) && matchesNodeSelector(volume.spec.nodeAffinity?.required, node);
      const volume = selected === undefined ? volumes.find(isUsable) : undefined;
      if (!volume) return { claim, problem: provisioningProblem(claim, node, store) };
      taken.add(volume);
      return { claim, volume };
    });
  };
}
