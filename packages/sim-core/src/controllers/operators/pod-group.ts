// The pods that an operator manages itself: which there should be, and which of them a change has outdated.

import { isFinished } from "../../api/pod/state.ts";
import { exactMillis } from "../../api/quantity.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Pod, PodTemplate } from "../../api/shapes/pod.ts";
import type { PersistentVolumeClaim } from "../../api/shapes/storage.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { compareText } from "../../support/json.ts";
import { leaveToOperator } from "../bootstrap/stand-in.ts";
import { templateOfPod } from "../bootstrap/template-of-pod.ts";
import { isSameTemplate } from "../owned/template.ts";
import { carriedOver } from "./carry-over.ts";
import { doubt, podOwnerOf } from "./doubts.ts";
import { type Owner, withOwner } from "./owned-objects.ts";
import type { Member, PrimaryRule, Rendering, WantedPods } from "./rendering.ts";

export const POD_GROUP_CONTROLLER = "operator-pods";

export interface GroupMember extends Member {
  /** It has never had a pod. */
  isNew?: boolean;
  /** Its pod is to be replaced. */
  isOutdated?: boolean;
}

export interface PodGroup {
  resource: Ref;
  requester: string;
  startsInOrder: boolean;
  primary?: PrimaryRule;
  /** Lowest ordinal first. */
  members: GroupMember[];
  /** Those that a lower count has removed, until their pods and claims have been deleted. */
  leaving: Member[];
}

/** By the owner of the pods. */
export const podGroups = new Table<PodGroup>("operator-pod-groups", { followsObject: true });

export const podGroupOwners = (world: World): KubeObject[] =>
  podGroups.rows(world).flatMap(([owner]) => world.store.get(owner) ?? []);

export const nameOf = ({ pod }: Member): string => pod.metadata.name;

export const sizeOf = ({ spec }: PersistentVolumeClaim): bigint => exactMillis(spec.resources?.requests?.storage ?? 0);

export const hasRole = ({ metadata }: Pod, labels: PrimaryRule["labels"]): boolean =>
  Object.entries(labels).some(([key, value]) => metadata.labels?.[key] === value);

const ordinalOf = (member: Member) => Number(/\d+$/.exec(nameOf(member))?.[0] ?? -1);

function liveMembers({ store }: World, owner: Ref, wanted: WantedPods): GroupMember[] {
  const members = store
    .childrenOf<Pod>(owner, "Pod")
    .filter((pod) => pod.status.phase !== "Succeeded")
    .map((pod): GroupMember => {
      const { name, namespace } = pod.metadata;
      const { metadata, spec } = templateOfPod(pod);
      const blank: Pod = {
        apiVersion: "v1",
        kind: "Pod",
        metadata: { ...metadata, name, namespace },
        spec,
        status: {},
      };
      return { pod: blank, claims: wanted.member(name).claims };
    });
  return members.sort((a, b) => ordinalOf(a) - ordinalOf(b) || compareText(nameOf(a), nameOf(b)));
}

function setMembers(world: World, owner: Owner, rendering: Rendering, members: GroupMember[], leaving: Member[]): void {
  const { owner: holder, startsInOrder, primary } = rendering.pods!;
  const [resource, ref] = [refOf(owner.resource), podOwnerOf(refOf(owner.resource), rendering)];
  if (holder && !world.store.get(ref)) world.write(withOwner(holder, owner.resource));
  leaveToOperator(world, ref);
  podGroups.set(world, ref, { resource, requester: owner.requester, startsInOrder, primary, members, leaving });
  world.wake(POD_GROUP_CONTROLLER, ref);
}

/** Each live pod is the template of its own replacement. */
export function adoptPods(world: World, owner: Owner, rendering: Rendering): void {
  const ref = podOwnerOf(refOf(owner.resource), rendering);
  if (rendering.pods) setMembers(world, owner, rendering, liveMembers(world, ref, rendering.pods), []);
}

/** Labels, and annotations other than simsched's own, are changed in place. */
function fixedPartOf({ metadata, spec }: Pod): PodTemplate {
  const annotations = Object.entries(metadata.annotations ?? {}).filter(([key]) => key.startsWith("simsched/"));
  return { metadata: { annotations: Object.fromEntries(annotations) }, spec };
}

function changed(member: GroupMember, last: Member | undefined, next: Member): GroupMember {
  const isOutdated = member.isOutdated || !last || !isSameTemplate(fixedPartOf(last.pod), fixedPartOf(next.pod));
  return { ...member, pod: carriedOver(member.pod, last?.pod, next.pod), claims: next.claims, isOutdated };
}

/** A new member takes after a sibling, which may have what the model does not know of. */
function added(members: readonly GroupMember[], wanted: WantedPods): GroupMember {
  const sibling = members.at(-1);
  const ordinal = Math.max(wanted.firstOrdinal, sibling ? ordinalOf(sibling) + 1 : 0);
  const { pod, claims } = wanted.member(`${wanted.namePrefix}${ordinal}`);
  return {
    pod: sibling ? carriedOver(sibling.pod, wanted.member(nameOf(sibling)).pod, pod) : pod,
    claims,
    isNew: true,
  };
}

function doubtShrinking(world: World, resource: Ref, before: Member, after: Member): void {
  const isSmaller = (claim: PersistentVolumeClaim) =>
    before.claims.some((old) => refOf(old) === refOf(claim) && sizeOf(claim) < sizeOf(old));
  const message = `${resource} asks for smaller volumes than it has, which its operator may refuse.`;
  if (after.claims.some(isSmaller)) doubt(world, resource, message, [{ effect: "add" }]);
}

export function updatePods(world: World, owner: Owner, last: Rendering | undefined, next: Rendering): void {
  const wanted = next.pods;
  if (!wanted) return;
  const resource = refOf(owner.resource);
  const ref = podOwnerOf(resource, next);
  const group = podGroups.get(world, ref);
  const members = (group?.members ?? liveMembers(world, ref, wanted)).map((member) => {
    const updated = changed(member, last?.pods?.member(nameOf(member)), wanted.member(nameOf(member)));
    doubtShrinking(world, resource, member, updated);
    return updated;
  });
  const isPrimary = ({ pod }: Member) => {
    const live = world.store.get<Pod>(refOf(pod));
    return Boolean(wanted.primary && live && !isFinished(live) && hasRole(live, wanted.primary.labels));
  };
  const leaving = [...(group?.leaving ?? [])];
  while (members.length < wanted.replicas) members.push(added(members, wanted));
  while (members.length > wanted.replicas) {
    const highestReplica = members.findLastIndex((member) => !isPrimary(member));
    leaving.push(...members.splice(highestReplica, 1));
  }
  setMembers(world, owner, next, members, leaving);
}

/** As the operator's own restart command. False if no operator manages pods for that owner. */
export function restartPodGroup(world: World, ref: Ref): boolean {
  const group = podGroups.get(world, ref);
  if (!group) return false;
  podGroups.set(world, ref, { ...group, members: group.members.map((member) => ({ ...member, isOutdated: true })) });
  world.wake(POD_GROUP_CONTROLLER, ref);
  return true;
}
