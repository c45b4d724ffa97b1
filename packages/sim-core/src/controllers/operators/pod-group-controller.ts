// Keeps each member of a group running under its own name, and replaces outdated pods one at a time.

import { withMetadata, withSpec } from "../../api/edits.ts";
import { isActive, isFinished, isServing, isTerminating, isUnscheduled } from "../../api/pod/state.ts";
import { controllerRefOf, type Ref, refOf } from "../../api/ref.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { PersistentVolumeClaim } from "../../api/shapes/storage.ts";
import { deleteObject, updateObject } from "../../engine/api.ts";
import type { Change, Component } from "../../engine/component.ts";
import { giveNotice } from "../../engine/notices.ts";
import type { World } from "../../engine/world.ts";
import { deepEqual } from "../../support/json.ts";
import { doubtStoppedOperator } from "../bootstrap/stand-in.ts";
import { createPod, deletePod } from "../owned/pod-control.ts";
import { changesPodState } from "../owned/pod-counts.ts";
import { concludeSync, type RefusedRequest, together } from "../owned/refusals.ts";
import { createOwned, withOwner } from "./owned-objects.ts";
import type { GroupMember, PodGroup } from "./pod-group.ts";
import { POD_GROUP_CONTROLLER as NAME, podGroups, sizeOf } from "./pod-group.ts";
import { isBeingDrained, keepPrimary, primaryAmong, promote } from "./primary.ts";
import type { Member } from "./rendering.ts";

type Outcome = RefusedRequest | undefined;

const podOf = ({ store }: World, { pod }: Member) => store.get<Pod>(refOf(pod));
const podsOf = (world: World, { members }: PodGroup) => members.map((member) => podOf(world, member));
const isUp = (pod: Pod | undefined): pod is Pod => pod !== undefined && isServing(pod);

/** A dump's pod may not have the volumes that the model expects. */
const claimsOf = ({ pod, claims }: Member) =>
  claims.filter(({ metadata }) =>
    pod.spec.volumes?.some((one) => one.persistentVolumeClaim?.claimName === metadata.name),
  );

function remove(world: World, owner: Ref, { resource, requester }: PodGroup, member: Member): Outcome {
  const pod = podOf(world, member);
  const owned = claimsOf(member)
    .map(refOf)
    .filter((claim) => {
      const live = world.store.get(claim);
      return live && controllerRefOf(live) === resource;
    });
  return together([
    pod && !isTerminating(pod) ? deletePod(world, owner, pod, requester) : undefined,
    ...owned.map((claim) => {
      const refusal = deleteObject(world, claim, { requester });
      return refusal && { what: `The deletion of its ${claim}`, refusal, keepsPods: true };
    }),
  ]);
}

function growClaim(world: World, { requester }: PodGroup, claim: PersistentVolumeClaim): Outcome {
  const live = world.store.get<PersistentVolumeClaim>(refOf(claim));
  if (live?.status?.phase !== "Bound" || sizeOf(claim) <= sizeOf(live)) return undefined;
  const answer = updateObject(world, withSpec(live, { resources: claim.spec.resources }), requester);
  return answer.admitted ? undefined : { what: `The growth of its ${refOf(claim)}`, refusal: answer, keepsPods: true };
}

function create(world: World, owner: Ref, group: PodGroup, member: Member): Outcome {
  const { requester, primary } = group;
  doubtStoppedOperator(world, owner);
  const resource = world.store.get(group.resource)!;
  for (const claim of claimsOf(member)) {
    const refusal = world.store.get(refOf(claim)) ? undefined : createOwned(world, { resource, requester }, claim);
    if (refusal) return { what: `Its claim ${claim.metadata.name}`, refusal };
  }
  const leads = podsOf(world, group).every((pod) => pod === undefined);
  const labels = { ...member.pod.metadata.labels, ...(leads ? primary?.labels : primary?.replicaLabels) };
  const pod = withOwner(withMetadata(member.pod, { labels }), world.store.get(owner)!);
  return createPod(world, owner, { ...pod, status: { phase: "Pending" } }, requester);
}

/** Selectors of budgets and affinities go by the labels that a pod has now. */
function relabel(world: World, { primary }: PodGroup, member: Member, pod: Pod): void {
  const roles = { ...primary?.labels, ...primary?.replicaLabels };
  const own = Object.entries(member.pod.metadata.labels ?? {}).filter(([key]) => !Object.hasOwn(roles, key));
  const labels = { ...pod.metadata.labels, ...Object.fromEntries(own) };
  if (!deepEqual(labels, pod.metadata.labels ?? {})) world.write(withMetadata(pod, { labels }));
}

function keepRunning(world: World, owner: Ref, group: PodGroup, member: GroupMember): Outcome {
  const pod = podOf(world, member);
  if (!pod) {
    const earlier = group.members.slice(0, group.members.indexOf(member));
    const mustWait = member.isNew && group.startsInOrder && !earlier.every((other) => isUp(podOf(world, other)));
    return mustWait ? undefined : create(world, owner, group, member);
  }
  if (isTerminating(pod)) return undefined;
  // An outdated pod that has no node would hold up the change that may give it one.
  if (isFinished(pod) || (member.isOutdated && isUnscheduled(pod)))
    return deletePod(world, owner, pod, group.requester);
  relabel(world, group, member, pod);
  return together(claimsOf(member).map((claim) => growClaim(world, group, claim)));
}

/** Replicas go first, from the highest ordinal down. */
function replaceNext(world: World, owner: Ref, group: PodGroup): Outcome {
  const pods = podsOf(world, group);
  const outdated = pods.filter((_, at) => group.members[at]!.isOutdated);
  if (outdated.length === 0 || !pods.every(isUp)) return undefined;
  const rule = group.primary;
  const primary = rule && primaryAmong(pods, rule);
  const next = outdated.findLast((pod) => pod !== primary) ?? primary!;
  if (next === primary && rule?.onUpdate === "wait") {
    const message = `${group.resource} waits for a manual switchover before it replaces its primary. The simulation makes none.`;
    const impact = { effect: "delay", workload: owner } as const;
    giveNotice(world, { kind: "unmodelled", id: `switchover/${group.resource}`, object: owner, message, impact });
    return undefined;
  }
  const replicas = pods.filter((pod) => pod !== primary);
  if (next === primary && rule?.onUpdate === "switchover")
    promote(world, owner, rule, replicas, "its predecessor is outdated");
  return deletePod(world, owner, next, group.requester);
}

function step(owner: Ref, world: World): void {
  const stored = podGroups.get(world, owner);
  const resource = stored && world.store.get(stored.resource);
  if (!stored || !resource || isTerminating(resource)) return;
  const removals = stored.leaving.map((member) => remove(world, owner, stored, member));
  const members = stored.members.map((member): GroupMember => {
    const pod = podOf(world, member);
    return {
      ...member,
      isNew: member.isNew && !pod,
      isOutdated: member.isOutdated && pod !== undefined && isActive(pod),
    };
  });
  const group = { ...stored, members, leaving: stored.leaving.filter((_, at) => removals[at]) };
  if (!deepEqual(group, stored)) podGroups.set(world, owner, group);
  if (group.primary) keepPrimary(world, owner, group.primary, podsOf(world, group));
  const upkeep = members.map((member) => keepRunning(world, owner, group, member));
  concludeSync(world, NAME, owner, together([...removals, ...upkeep, replaceNext(world, owner, group)]));
}

export const podGroupController: Component = {
  name: NAME,
  watches: {
    Pod({ before, after, object }: Change<Pod>, world) {
      const owner = changesPodState(before, after) ? controllerRefOf(object) : undefined;
      if (owner && podGroups.get(world, owner)) world.wake(NAME, owner);
    },
    Node({ before, after }: Change<Node>, world) {
      if (!before || isBeingDrained(before) === isBeingDrained(after)) return;
      for (const [owner, { primary }] of podGroups.rows(world)) if (primary) world.wake(NAME, owner);
    },
  },
  step,
};
