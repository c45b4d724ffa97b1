// A storage class's provisioner. It takes no time, and never runs out of space.

import { nodeRef, refOf } from "../../api/ref.ts";
import { formatSelector } from "../../api/selector-text.ts";
import type { Labels } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { CSINode, PersistentVolume, PersistentVolumeClaim, StorageClass } from "../../api/shapes/storage.ts";
import { driverOf } from "../../api/storage/drivers.ts";
import { SELECTED_NODE_ANNOTATION } from "../../api/well-known.ts";
import { giveNotice } from "../../engine/notices.ts";
import type { World } from "../../engine/world.ts";
import { canonicalJson } from "../../support/json.ts";
import { newVolume, volumeNameFor } from "./bound-volume.ts";
import { noticeAbsentDriver, noticeUsedUpCapacity } from "./provisioning-doubts.ts";
import { listedPlaces, placeOf, topologyKeysOf } from "./topology.ts";

const describePlace = (place: Labels) => formatSelector({ matchLabels: place }) || "anywhere";

function placeFor(world: World, storageClass: StorageClass, node: Node): Labels {
  const keys = topologyKeysOf(storageClass, world.store.find<CSINode>("CSINode", undefined, node.metadata.name));
  if (!keys) {
    giveNotice(world, {
      kind: "assumption",
      id: `provisioner/${storageClass.provisioner}`,
      object: refOf(storageClass),
      message: `Volumes from ${storageClass.provisioner} are assumed to be zonal disks. If they are not, include the CSINode objects, or give the class allowedTopologies.`,
    });
  }
  return placeOf(node, keys);
}

/** Where the driver is registered on some nodes, the others have no say. */
function nodesOfDriver(world: World, { provisioner }: StorageClass): Node[] {
  const runsDriver = ({ spec }: CSINode) => spec.drivers?.some(({ name }) => name === driverOf(provisioner));
  const registered = world.store.list<CSINode>("CSINode").filter(runsDriver);
  const nodes = registered.flatMap(({ metadata }) => world.store.get<Node>(nodeRef(metadata.name)) ?? []);
  return nodes.length > 0 ? nodes : world.store.list<Node>("Node");
}

/** With no pod to go by, any place will do, however the pods are later constrained. */
function anyPlaces(world: World, storageClass: StorageClass): Labels[] {
  const listed = listedPlaces(storageClass);
  const places =
    listed.length > 0 ? listed : nodesOfDriver(world, storageClass).map((node) => placeFor(world, storageClass, node));
  const distinct = new Map(places.map((place) => [canonicalJson(place), place]));
  if (distinct.size > 1) distinct.delete(canonicalJson({}));
  return [...distinct.keys()].sort().map((key) => distinct.get(key)!);
}

/** The volume is not stored yet. Undefined, with a warning, when there is nowhere to put one. */
export function provision(
  world: World,
  claim: PersistentVolumeClaim,
  storageClass: StorageClass,
): PersistentVolume | undefined {
  const object = refOf(claim);
  const nodeName = claim.metadata.annotations?.[SELECTED_NODE_ANNOTATION];
  const node = nodeName === undefined ? undefined : world.store.get<Node>(nodeRef(nodeName));
  const places = node ? [placeFor(world, storageClass, node)] : anyPlaces(world, storageClass);
  if (places.length === 0) {
    const why = "error generating accessibility requirements: no available topology found";
    const message = `failed to provision volume with StorageClass "${storageClass.metadata.name}": ${why}`;
    world.report({ type: "Warning", reason: "ProvisioningFailed", object, message });
    return undefined;
  }
  noticeAbsentDriver(world, claim, storageClass, node);
  noticeUsedUpCapacity(world, claim, storageClass, node);
  const place = world.choose("tie", object, places, describePlace);
  let name = volumeNameFor(claim);
  // A retained volume of an earlier claim with this name may still be there.
  for (let copy = 2; world.store.find("PersistentVolume", undefined, name); copy++)
    name = `${volumeNameFor(claim)}-${copy}`;
  const message = `Successfully provisioned volume ${name}`;
  world.cause = world.report({ type: "Normal", reason: "ProvisioningSucceeded", object, message });
  return newVolume(name, claim, storageClass, place);
}
