// Every volume is provisioned here. These are the signs in the input that a real one might not be.

import { wholeValue } from "../../api/quantity.ts";
import { refOf } from "../../api/ref.ts";
import { matchesSelector } from "../../api/selector.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { CSINode, CSIStorageCapacity, PersistentVolumeClaim, StorageClass } from "../../api/shapes/storage.ts";
import { claimRefsOf } from "../../api/storage/claims.ts";
import { driverOf } from "../../api/storage/drivers.ts";
import { bytesAskedBy } from "../../api/storage/volume-matching.ts";
import { giveNotice, type Impact } from "../../engine/notices.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";

/** By CSIStorageCapacity: the bytes of the volumes that the run has made there. */
const provisionedBytes = new Table<number>("provisioned-bytes", { followsObject: true });

function impactOn(world: World, claim: PersistentVolumeClaim): Impact {
  const pods = world.withoutFootprint(() => world.store.listIn<Pod>("Pod", claim.metadata.namespace));
  const user = pods.find((pod) => claimRefsOf(pod).includes(refOf(claim)));
  return { effect: "delay", workload: user && refOf(user) };
}

/** Only a CSI driver registers on nodes. `node` is the one that the scheduler selected, if it did. */
export function noticeAbsentDriver(
  world: World,
  claim: PersistentVolumeClaim,
  storageClass: StorageClass,
  node: Node | undefined,
): void {
  const { store } = world;
  const driver = driverOf(storageClass.provisioner);
  if (store.count("CSINode") === 0 || !(driver.includes("csi") || store.find("CSIDriver", undefined, driver))) return;
  const selected = node && store.find<CSINode>("CSINode", undefined, node.metadata.name);
  const csiNodes = selected ? [selected] : store.list<CSINode>("CSINode");
  if (csiNodes.some(({ spec }) => spec.drivers?.some(({ name }) => name === driver))) return;
  const where = selected ? `on node ${selected.metadata.name}` : "on any node";
  giveNotice(world, {
    kind: "unmodelled",
    id: `csi-driver/${driver}`,
    message: `${refOf(claim)} needs the driver ${driver}, which is not registered ${where}. Here it gets a volume; without the driver its pod never starts.`,
    object: refOf(storageClass),
    impact: impactOn(world, claim),
  });
}

/** The scheduler checks each claim by itself, and how fast a driver's space shrinks is the driver's own matter. */
export function noticeUsedUpCapacity(
  world: World,
  claim: PersistentVolumeClaim,
  { metadata: { name } }: StorageClass,
  node: Node | undefined,
): void {
  const offer = world.store
    .list<CSIStorageCapacity>("CSIStorageCapacity")
    .find((it) => it.storageClassName === name && (!node || matchesSelector(it.nodeTopology, node.metadata.labels)));
  if (offer?.capacity === undefined) return;
  const bytes = (provisionedBytes.get(world, refOf(offer)) ?? 0) + bytesAskedBy(claim);
  provisionedBytes.set(world, refOf(offer), bytes);
  if (bytes <= wholeValue(offer.capacity)) return;
  giveNotice(world, {
    kind: "unmodelled",
    id: `storage-capacity/${name}`,
    message: `With ${refOf(claim)}, the new volumes of class ${name} need more than the ${offer.capacity} that ${refOf(offer)} offers. Here they are all made; a real driver may run out of space.`,
    object: refOf(offer),
    impact: impactOn(world, claim),
  });
}
