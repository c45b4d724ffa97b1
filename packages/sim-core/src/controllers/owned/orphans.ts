// A controller lets go of a pod that its selector no longer matches, and takes in an ownerless one that it does.

import { isActive } from "../../api/pod/state.ts";
import { controllerOf, controllerRefOf, ownedBy, type Ref, refOf } from "../../api/ref.ts";
import { matchesSelector } from "../../api/selector.ts";
import type { KubeObject, OwnerReference } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { DaemonSet, ReplicaSet, StatefulSet } from "../../api/shapes/workloads.ts";
import type { Change, Component } from "../../engine/component.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { ordinalOf } from "../stateful-set/pods-and-claims.ts";

const NAME = "orphans";
const CLAIMING_KINDS = ["ReplicaSet", "StatefulSet", "DaemonSet"] as const;

type Claimant = ReplicaSet | StatefulSet | DaemonSet;

/** Ownerless pods with labels, so that a new controller need not list every pod. */
const unclaimed = new Table<true>("unclaimed-pods", { followsObject: true });

export const claims = (claimant: Claimant, pod: Pod): boolean =>
  claimant.metadata.namespace === pod.metadata.namespace &&
  matchesSelector(claimant.spec.selector, pod.metadata.labels) &&
  (claimant.kind !== "StatefulSet" || ordinalOf(claimant, pod) !== undefined);

export function withController<T extends KubeObject>(object: T, controller: OwnerReference | undefined): T {
  const others = object.metadata.ownerReferences?.filter((owner) => !owner.controller) ?? [];
  return {
    ...object,
    metadata: { ...object.metadata, ownerReferences: controller ? [...others, controller] : others },
  };
}

function onNewClaimant({ before, after }: Change<Claimant>, world: World): void {
  if (before || !after) return;
  for (const [ref] of unclaimed.rows(world)) if (claims(after, world.store.get<Pod>(ref)!)) world.wake(NAME, ref);
}

function review(ref: Ref, world: World): void {
  const pod = world.store.get<Pod>(ref);
  if (!pod || !isActive(pod)) return;
  const ownerRef = controllerRefOf(pod);
  if (ownerRef) {
    const owner = world.store.get<Claimant>(ownerRef);
    if (!owner || !CLAIMING_KINDS.includes(owner.kind) || claims(owner, pod)) return;
    world.write(withController(pod, undefined), ref);
    return;
  }
  const claimants = CLAIMING_KINDS.flatMap((kind) =>
    world.store.list<Claimant>(kind).filter((one) => claims(one, pod)),
  );
  if (claimants.length > 0) world.write(withController(pod, ownedBy(world.choose("tie", ref, claimants, refOf))), ref);
}

export const orphans: Component = {
  name: NAME,
  immediate: true,
  watches: {
    ReplicaSet: onNewClaimant,
    StatefulSet: onNewClaimant,
    DaemonSet: onNewClaimant,
    Pod({ ref, before, after }: Change<Pod>, world) {
      if (!after) return;
      const { labels, ownerReferences } = after.metadata;
      if (before && before.metadata.labels === labels && before.metadata.ownerReferences === ownerReferences) return;
      const isUnclaimed = labels !== undefined && !controllerOf(after);
      if (isUnclaimed) unclaimed.set(world, ref, true);
      else if (before) unclaimed.delete(world, ref);
      if (before || isUnclaimed) world.wake(NAME, ref);
    },
  },
  step: review,
};
