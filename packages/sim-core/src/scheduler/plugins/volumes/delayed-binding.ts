// Claims that wait for their first consumer: which volume each would get on a node, or whether one can be made there.

import { isTerminating } from "../../../api/pod/state.ts";
import { wholeValue } from "../../../api/quantity.ts";
import { matchesNodeSelector, matchesSelector } from "../../../api/selector.ts";
import type { Node } from "../../../api/shapes/node.ts";
import type {
  CSIDriver,
  CSIStorageCapacity,
  PersistentVolume,
  PersistentVolumeClaim,
  StorageClass,
} from "../../../api/shapes/storage.ts";
import { storageClassNameOf } from "../../../api/storage/claims.ts";
import { NO_PROVISIONER } from "../../../api/storage/drivers.ts";
import { bytesAskedBy, bytesOf, freeVolumesFor, isReservedFor } from "../../../api/storage/volume-matching.ts";
import { SELECTED_NODE_ANNOTATION } from "../../../api/well-known.ts";
import type { StoreReader } from "../../../engine/state/store.ts";
import { compareText, own } from "../../../support/json.ts";
import { classOf } from "./claims.ts";

export interface Binding {
  claim: PersistentVolumeClaim;
  /** An existing volume; without one, a new one is provisioned. */
  volume?: PersistentVolume;
  problem?: { lacks: "volume" | "space"; detail: string };
}

/** Smallest first; a volume that is reserved for the claim is the only choice. */
function volumesFor(claim: PersistentVolumeClaim, store: StoreReader): PersistentVolume[] {
  const usable = store
    .list<PersistentVolume>("PersistentVolume")
    .filter((volume) => storageClassNameOf(volume) === storageClassNameOf(claim) && !isTerminating(volume));
  const reserved = usable.find((volume) => isReservedFor(volume, claim));
  if (reserved) return [reserved];
  return freeVolumesFor(claim, usable).sort(
    (a, b) => bytesOf(a) - bytesOf(b) || compareText(a.metadata.name, b.metadata.name),
  );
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
    const isForClaim = offer.storageClassName === storageClassNameOf(claim);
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
