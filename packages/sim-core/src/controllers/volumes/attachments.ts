// Which nodes hold the volumes that only one node can hold at a time.

import { holdsNode } from "../../api/pod/state.ts";
import type { Ref } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { CSIDriver, PersistentVolume, PersistentVolumeClaim } from "../../api/shapes/storage.ts";
import { claimRefsOf } from "../../api/storage/claims.ts";
import { driverTraits } from "../../api/storage/drivers.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";

const IN_TREE_DISKS = [
  "awsElasticBlockStore",
  "azureDisk",
  "cinder",
  "fc",
  "gcePersistentDisk",
  "iscsi",
  "rbd",
  "vsphereVolume",
];

/** By claim. There is more than one node only where the input shows it so. */
export const attachedNodes = new Table<string[]>("attached-nodes");

/** Bound pods that cannot start yet, and whether they have been told of a Multi-Attach error. */
export const podsAwaitingVolumes = new Table<{ warned: boolean }>("pods-awaiting-volumes", { followsObject: true });

function needsAttaching(world: World, { spec }: PersistentVolume): boolean {
  if (!spec.csi) return IN_TREE_DISKS.some((source) => Object.hasOwn(spec, source));
  const driver = world.store.find<CSIDriver>("CSIDriver", undefined, spec.csi.driver);
  return driver ? driver.spec.attachRequired !== false : (driverTraits(spec.csi.driver)?.attaches ?? true);
}

/** A volume that is missing from the input is taken to be a disk with its claim's access modes. */
export function isExclusive(world: World, claim: PersistentVolumeClaim): boolean {
  const volume = world.store.find<PersistentVolume>("PersistentVolume", undefined, claim.spec.volumeName!);
  const modes = (volume ?? claim).spec.accessModes ?? [];
  const isShared = modes.length === 0 || modes.includes("ReadWriteMany") || modes.includes("ReadOnlyMany");
  return !isShared && (!volume || needsAttaching(world, volume));
}

/** The nodes that keep the claim's volume from being attached to this one. */
export function otherNodesAttached(world: World, claim: Ref, nodeName: string): readonly string[] {
  const nodes = attachedNodes.get(world, claim) ?? [];
  return nodes.includes(nodeName) ? [] : nodes;
}

export const usersOn = (world: World, claim: Ref, nodeName: string): Pod[] =>
  world.store.podsOn(nodeName).filter((pod) => holdsNode(pod) && claimRefsOf(pod).includes(claim));
