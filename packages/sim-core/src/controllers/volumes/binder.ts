// The persistent volume controller: finds or has made a volume for each claim.

import { withMetadata } from "../../api/edits.ts";
import type { WarningReason } from "../../api/events.ts";
import { nodeRef, type Ref, refOf } from "../../api/ref.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { PersistentVolume, PersistentVolumeClaim, StorageClass } from "../../api/shapes/storage.ts";
import { CLAIM, defaultClassAmong, isBound, isOpen, storageClassNameOf, VOLUME } from "../../api/storage/claims.ts";
import { NO_PROVISIONER } from "../../api/storage/drivers.ts";
import { isFreeFor, isReservedFor, mismatchOf, reservedFor, tightestFits } from "../../api/storage/volume-matching.ts";
import { SELECTED_NODE_ANNOTATION } from "../../api/well-known.ts";
import type { Change, Component } from "../../engine/component.ts";
import { giveNotice } from "../../engine/notices.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { canonicalJson } from "../../support/json.ts";
import { bind, boundTo } from "./bound-volume.ts";
import { provision } from "./provisioner.ts";

const BINDER = "volume-binder";

/** Claims that could bind at once and have found nothing to bind to. */
const unmetClaims = new Table<true>("unmet-claims", { followsObject: true });

const openVolumes = new Table<true>("open-volumes", { followsObject: true });

/** Volumes that differ only in name are no choice. */
function bestFit(
  world: World,
  claim: PersistentVolumeClaim,
  open: readonly PersistentVolume[],
): PersistentVolume | undefined {
  const best = tightestFits(claim, open);
  const distinct = new Map(
    best.map((volume) => [canonicalJson([volume.spec.nodeAffinity, volume.metadata.labels]), volume]),
  );
  return best.length > 0 ? world.choose("tie", refOf(claim), [...distinct.values()], refOf) : undefined;
}

function namedVolume(world: World, ref: Ref, claim: PersistentVolumeClaim): PersistentVolume | undefined {
  const volume = world.store.find<PersistentVolume>(VOLUME, undefined, claim.spec.volumeName!);
  if (!volume || isFreeFor(volume, claim)) return volume;
  if (reservedFor(volume) === ref && volume.status?.phase !== "Released") return volume;
  const { name } = volume.metadata;
  const [reason, message]: [WarningReason, string] = volume.spec.claimRef
    ? ["FailedBinding", `volume "${name}" already bound to a different claim.`]
    : ["VolumeMismatch", `Cannot bind to requested volume "${name}": ${mismatchOf(volume, claim)}`];
  world.report({ type: "Warning", reason, object: ref, message });
  return undefined;
}

function reportNoClass(world: World, object: Ref, className: string | undefined): void {
  if (className) {
    const message = `storageclass.storage.k8s.io "${className}" not found`;
    world.report({ type: "Warning", reason: "ProvisioningFailed", object, message });
  } else {
    const message = "no persistent volumes available for this claim and no storage class is set";
    world.report({ type: "Normal", reason: "FailedBinding", object, message });
  }
  if (className === "" || world.store.count("StorageClass") > 0) return;
  const message =
    "The input has no StorageClass, so no volume can be made for this claim. Include the classes: kubectl get storageclass -o yaml.";
  giveNotice(world, { kind: "warning", id: "volumes/no-storage-class", object, message });
}

/** `deferred` leaves the next move to the scheduler. */
function volumeFor(world: World, ref: Ref, claim: PersistentVolumeClaim): PersistentVolume | "deferred" | undefined {
  if (claim.spec.volumeName) return namedVolume(world, ref, claim);
  const open = openVolumes.rows(world).map(([volume]) => world.store.get<PersistentVolume>(volume)!);
  const reserved = open.find((volume) => isReservedFor(volume, claim));
  if (reserved) return reserved;

  const className = storageClassNameOf(claim);
  const storageClass = className ? world.store.find<StorageClass>("StorageClass", undefined, className) : undefined;
  const waitsForPod = storageClass?.volumeBindingMode === "WaitForFirstConsumer";
  if (waitsForPod && claim.metadata.annotations?.[SELECTED_NODE_ANNOTATION] === undefined) {
    const message = "waiting for first consumer to be created before binding";
    world.report({ type: "Normal", reason: "WaitForFirstConsumer", object: ref, message });
    return "deferred";
  }
  const existing = waitsForPod ? undefined : bestFit(world, claim, open);
  if (existing) return existing;
  if (!storageClass) reportNoClass(world, ref, className);
  else if (storageClass.provisioner !== NO_PROVISIONER) return provision(world, claim, storageClass);
  return undefined;
}

/** For a claim that the input shows Bound, with only the controller's mark missing. Its volume may be missing too. */
function confirmBinding(world: World, claim: PersistentVolumeClaim): void {
  const volume = world.store.find<PersistentVolume>(VOLUME, undefined, claim.spec.volumeName!);
  if (volume) world.write(bind(claim, volume).volume);
  world.write(boundTo(claim, claim.spec.volumeName!));
}

function bindClaim(world: World, ref: Ref, claim: PersistentVolumeClaim): void {
  const volume = volumeFor(world, ref, claim);
  if (volume === undefined) unmetClaims.set(world, ref, true);
  else unmetClaims.delete(world, ref);
  if (typeof volume !== "object") return;
  const binding = bind(claim, volume);
  world.write(binding.volume);
  world.write(binding.claim, ref);
}

function syncClaim(ref: Ref, world: World): void {
  const claim = world.store.get<PersistentVolumeClaim>(ref);
  if (!claim || isBound(claim)) return;
  const { spec, status } = claim;
  // A default class that comes after the claim is still given to it.
  const lateClass =
    storageClassNameOf(claim) === undefined && !spec.volumeName && defaultClassAmong(world.store.list("StorageClass"));
  const { [SELECTED_NODE_ANNOTATION]: selectedNode, ...annotations } = claim.metadata.annotations ?? {};
  const hasLostNode = !spec.volumeName && selectedNode !== undefined && !world.store.get(nodeRef(selectedNode));
  if (hasLostNode) world.write(withMetadata(claim, { annotations }), ref);
  else if (lateClass) world.write({ ...claim, spec: { ...spec, storageClassName: lateClass.metadata.name } }, ref);
  else if (status?.phase === "Bound" && spec.volumeName) confirmBinding(world, claim);
  else bindClaim(world, ref, claim);
}

function retryUnmet(world: World): void {
  for (const [claim] of unmetClaims.rows(world)) world.wake(BINDER, claim);
}

export const binder: Component = {
  name: BINDER,
  immediate: true,
  watches: {
    PersistentVolumeClaim({ ref, after }: Change<PersistentVolumeClaim>, world) {
      if (after && !isBound(after)) world.wake(BINDER, ref);
    },
    PersistentVolume({ ref, after }: Change<PersistentVolume>, world) {
      if (!after || !isOpen(after)) return openVolumes.delete(world, ref);
      openVolumes.set(world, ref, true);
      const claim = reservedFor(after);
      if (claim) world.wake(BINDER, claim);
      retryUnmet(world);
    },
    StorageClass(_change: Change<StorageClass>, world) {
      for (const claim of world.store.list<PersistentVolumeClaim>(CLAIM))
        if (!isBound(claim)) world.wake(BINDER, refOf(claim));
    },
    Node({ before }: Change<Node>, world) {
      if (!before && unmetClaims.size(world) > 0) retryUnmet(world);
    },
  },
  step: syncClaim,
};
