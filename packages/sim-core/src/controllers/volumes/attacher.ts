// The attach/detach controller. The scheduler knows nothing of attachments, so a pod can be bound and never start.

import { isNodeReady } from "../../api/node-state.ts";
import { holdsNode, isActive } from "../../api/pod/state.ts";
import { makeRef, nameOfRef, nodeRef, type Ref, refOf } from "../../api/ref.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { PersistentVolumeClaim } from "../../api/shapes/storage.ts";
import { CLAIM, claimRefsOf, isBound, usesClaims } from "../../api/storage/claims.ts";
import type { Change, Component } from "../../engine/component.ts";
import { giveNotice } from "../../engine/notices.ts";
import type { World } from "../../engine/world.ts";
import { claimsOf } from "../../scheduler/plugins/volumes/claims.ts";
import { groupBy } from "../../support/collections.ts";
import { MINUTE_MS } from "../../support/duration.ts";
import { hasKubelet, isOutOfService } from "../nodes/liveness.ts";
import { attachedNodes, isExclusive, otherNodesAttached, podsAwaitingVolumes, usersOn } from "./attachments.ts";
import { volumeBlockers } from "./why-not-attached.ts";

const ATTACH = "attach";
/** Its keys are a claim's reference and a node's name, joined by a slash. */
const DETACH = "detach";
/** How long the controller waits for a dead node to unmount a volume that no pod there wants any more. */
const FORCE_DETACH_AFTER_MS = 6 * MINUTE_MS;

export function awaitVolumes(world: World, pod: Ref): void {
  if (!podsAwaitingVolumes.get(world, pod)) podsAwaitingVolumes.set(world, pod, { warned: false });
  world.wake(ATTACH, pod);
}

function waitersFor(world: World, claim: Ref): Pod[] {
  const waiting = podsAwaitingVolumes.rows(world).map(([ref]) => world.store.get<Pod>(ref)!);
  return waiting.filter((pod) => claimRefsOf(pod).includes(claim));
}

function attach(world: World, claim: Ref, nodeName: string): void {
  const nodes = attachedNodes.get(world, claim) ?? [];
  if (!nodes.includes(nodeName)) attachedNodes.set(world, claim, [...nodes, nodeName]);
}

function warnOfMultiAttach(world: World, pod: Ref, claim: PersistentVolumeClaim, otherNodes: readonly string[]): void {
  if (podsAwaitingVolumes.get(world, pod)!.warned) return;
  podsAwaitingVolumes.set(world, pod, { warned: true });
  const holders = otherNodes
    .flatMap((nodeName) => usersOn(world, refOf(claim), nodeName))
    .map(({ metadata }) => metadata.name);
  const why =
    holders.length > 0
      ? `Volume is already used by pod(s) ${holders.sort().join(", ")}`
      : "Volume is already exclusively attached to one node and can't be attached to another";
  const message = `Multi-Attach error for volume "${claim.spec.volumeName}" ${why}`;
  world.report({ type: "Warning", reason: "FailedAttachVolume", object: pod, message });
}

/** Each volume is attached by itself, so two pods can end up with one each of the two that both need. */
function tryToAttach(world: World, ref: Ref, pod: Pod, claimRef: Ref): boolean {
  const claim = world.store.get<PersistentVolumeClaim>(claimRef);
  // A pod that a dump shows accepted by its kubelet had its claim, whether or not the dump has.
  if (!claim) return pod.status.startTime !== undefined;
  if (!isBound(claim)) return false;
  if (!isExclusive(world, claim)) return true;
  const otherNodes = otherNodesAttached(world, claimRef, pod.spec.nodeName!);
  if (otherNodes.length > 0) warnOfMultiAttach(world, ref, claim, otherNodes);
  else attach(world, claimRef, pod.spec.nodeName!);
  return otherNodes.length === 0;
}

function adoptAttachments(world: World): void {
  for (const pod of world.store.list<Pod>("Pod")) {
    if (!usesClaims(pod) || !holdsNode(pod)) continue;
    for (const { name, claim, isEphemeral } of claimsOf(pod, world.store)) {
      if (!claim && !isEphemeral) noteMissingClaim(world, pod, makeRef(CLAIM, pod.metadata.namespace, name));
      if (claim?.spec.volumeName && pod.status.phase !== "Pending" && isExclusive(world, claim)) {
        attach(world, refOf(claim), pod.spec.nodeName!);
      }
    }
  }
}

function noteMissingClaim(world: World, pod: Pod, claim: Ref): void {
  giveNotice(world, {
    kind: "unmodelled",
    id: "volumes/missing-claims",
    object: claim,
    impact: { effect: "change", workload: refOf(pod), preexisting: true },
    message: `Running pods use claims that are not in the input, such as ${nameOfRef(claim)}, so it is unknown which nodes can reach their volumes. Include them: kubectl get pvc,pv,storageclass -A -o yaml.`,
  });
}

function onPodChange({ ref, before, after }: Change<Pod>, world: World): void {
  if (!before?.spec.volumes || !holdsNode(before) || !usesClaims(before)) return;
  if (!after || !isActive(after)) podsAwaitingVolumes.delete(world, ref);
  if (after && holdsNode(after)) return;
  const nodeName = before.spec.nodeName!;
  const staysMounted =
    before.status.phase !== "Pending" &&
    !hasKubelet(world, ref, nodeName) &&
    !isOutOfService(world.store.get<Node>(nodeRef(nodeName)));
  for (const claim of claimRefsOf(before)) {
    if (!attachedNodes.get(world, claim)?.includes(nodeName)) continue;
    world.wakeAt(DETACH, `${claim}/${nodeName}`, world.nowMs + (staysMounted ? FORCE_DETACH_AFTER_MS : 0));
  }
}

/** A node that is back, or declared out of service, need not be waited for. */
function onNodeChange({ before, after }: Change<Node>, world: World): void {
  if (!before || !after || isNodeReady(before)) return;
  if (!isNodeReady(after) && !isOutOfService(after)) return;
  const { name } = after.metadata;
  for (const [claim, nodes] of attachedNodes.rows(world)) {
    if (nodes.includes(name)) world.wakeAt(DETACH, `${claim}/${name}`, world.nowMs);
  }
}

function detach(key: string, world: World): void {
  const nodeName = nameOfRef(key);
  const claim = key.slice(0, -nodeName.length - 1);
  if (usersOn(world, claim, nodeName).length > 0) return;
  const others = attachedNodes.get(world, claim)?.filter((other) => other !== nodeName) ?? [];
  if (others.length > 0) {
    attachedNodes.set(world, claim, others);
    return;
  }
  attachedNodes.delete(world, claim);
  const byNode = [...groupBy(waitersFor(world, claim), (pod) => pod.spec.nodeName!)];
  if (byNode.length === 0) return;
  const [, winners] = world.choose("tie", claim, byNode, ([name]) => name);
  for (const pod of winners) world.wake(ATTACH, refOf(pod));
}

export function attachComponents(startPod: (world: World, ref: Ref, pod: Pod) => void): Component[] {
  const attacher: Component = {
    name: ATTACH,
    immediate: true,
    watches: {
      PersistentVolumeClaim({ ref, before, after }: Change<PersistentVolumeClaim>, world) {
        if (!after) attachedNodes.delete(world, ref);
        else if (isBound(after) && !(before && isBound(before))) {
          for (const pod of waitersFor(world, ref)) world.wake(ATTACH, refOf(pod));
        }
      },
    },
    start: adoptAttachments,
    step(ref, world) {
      if (!podsAwaitingVolumes.get(world, ref)) return;
      const pod = world.store.get<Pod>(ref)!;
      if (
        claimRefsOf(pod)
          .map((claim) => tryToAttach(world, ref, pod, claim))
          .includes(false)
      )
        return;
      podsAwaitingVolumes.delete(world, ref);
      startPod(world, ref, pod);
    },
    blockers: volumeBlockers,
  };
  return [attacher, { name: DETACH, immediate: true, watches: { Pod: onPodChange, Node: onNodeChange }, step: detach }];
}
