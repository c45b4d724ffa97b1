// Stands in for controllers that are not simulated (an operator's own kind, or an owner that the input leaves out):
// a pod of theirs that is deleted, evicted or lost comes back as it was.

import { bareKind, kindNamed } from "../../api/kinds.ts";
import { isActive } from "../../api/pod/state.ts";
import { controllerRefOf, kindOfRef, makeRef, nodeRef, type Ref, refOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Deployment } from "../../api/shapes/workloads.ts";
import { isWorkload } from "../../api/workload.ts";
import { workloadKindOf } from "../../api/workload-kind.ts";
import { createObject } from "../../engine/api.ts";
import type { Change, Component } from "../../engine/component.ts";
import { giveNotice, type Notice } from "../../engine/notices.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { targetNodeOf } from "../daemon-set/placement.ts";
import { concludeSync, type RefusedRequest, reportFailedCreate } from "../owned/refusals.ts";
import { templateOfPod } from "./template-of-pod.ts";

const NAME = "stand-in-controller";

/** The replacements that each such owner still owes. Deleting the owner ends its duty. */
const pendingReplacements = new Table<Pod[]>("owed-pods", { followsObject: true });

/** The owners whose pods an operator's model looks after. */
const operated = new Table<true>("operated-owners", { followsObject: true });

export function leaveToOperator(world: World, owner: Ref): void {
  if (!operated.get(world, owner)) operated.set(world, owner, true);
  pendingReplacements.delete(world, owner);
}

/** The last Deployment that the run has stopped. Nothing tells which one is an owner's operator. */
const stopped = new Table<Ref>("stopped-deployment");

function onDeploymentChange({ ref, before, after }: Change<Deployment>, world: World): void {
  const hasOwners = () => world.withoutFootprint(() => pendingReplacements.size(world) + operated.size(world) > 0);
  if (before?.spec.replicas && !after?.spec.replicas && hasOwners()) stopped.set(world, "", ref);
}

function replacementOf(pod: Pod, owner: Ref): Pod {
  const { name, generateName, namespace, ownerReferences } = pod.metadata;
  const { metadata, spec } = templateOfPod(pod);
  const keepsName = generateName === undefined || workloadKindOf(bareKind(kindOfRef(owner)))?.hasStableNames;
  const identity = { name: keepsName ? name : "", generateName, namespace, ownerReferences };
  return { apiVersion: "v1", kind: "Pod", metadata: { ...metadata, ...identity }, spec, status: { phase: "Pending" } };
}

/** A pod has no place left once its namespace is gone, or the one node that it is for. */
function isStillWanted({ store }: World, pod: Pod): boolean {
  const nodeName = targetNodeOf(pod);
  const hasNamespace =
    store.count("Namespace") === 0 || store.get(makeRef("Namespace", undefined, pod.metadata.namespace!));
  return Boolean(hasNamespace && (nodeName === undefined || store.get(nodeRef(nodeName))));
}

function onPodChange({ ref, before, after, object }: Change<Pod>, world: World): void {
  if (before && after && isActive(before) === isActive(after)) return;
  const owner = controllerRefOf(object);
  if (owner === undefined || kindOfRef(owner) === "Node") return;
  const pending = pendingReplacements.get(world, owner);
  if (!before) {
    const controller = world.store.get(owner);
    if (!pending && isActive(object) && !(controller && isWorkload(controller)) && !operated.get(world, owner))
      pendingReplacements.set(world, owner, []);
  } else if (pending && isActive(before) && object.status.phase !== "Succeeded") {
    pendingReplacements.set(world, owner, [...pending, replacementOf(before, owner)]);
    world.wake(NAME, owner);
  } else if (pending?.some((pod) => refOf(pod) === ref)) world.wake(NAME, owner);
}

/** For when a model acts in an operator's place. */
export function doubtStoppedOperator(world: World, owner: Ref): void {
  const deployment = stopped.get(world, "");
  if (!deployment) return;
  const message = `The operator of ${owner} acts here, but the run has stopped ${deployment}, which may be that operator.`;
  const impact = { effect: "delay", workload: owner } as const;
  giveNotice(world, { kind: "unmodelled", id: `operator/${owner}`, object: owner, message, impact });
}

/** What runs to completion may be tried again, given up, or take its siblings with it. */
function noticeOn(owner: Ref, { spec: { restartPolicy = "Always" } }: Pod, stoppedDeployment: Ref | undefined): Notice {
  const kind = kindOfRef(owner);
  const unknown = `${owner} is not simulated, or not in the input.`;
  if (stoppedDeployment && !kindNamed(kind)) {
    const message = `${unknown} Its lost pod is recreated here, but the run has stopped ${stoppedDeployment}, which may be its operator.`;
    return {
      kind: "unmodelled",
      id: `operator/${owner}`,
      object: owner,
      message,
      impact: { effect: "delay", workload: owner },
    };
  }
  if (restartPolicy === "Always") {
    const message = `${unknown} A ${kind}'s pod that is evicted or lost is assumed to be recreated as it was.`;
    return { kind: "assumption", id: `owner/${kind}`, object: owner, message };
  }
  const message = `${unknown} It lost a pod that runs to completion, which is recreated here, but it may fail instead.`;
  const impact = { effect: "change", workload: owner } as const;
  return { kind: "unmodelled", id: `retry/${kind}`, object: owner, message, impact };
}

function recreate(world: World, owner: Ref, pod: Pod): RefusedRequest | undefined {
  giveNotice(world, noticeOn(owner, pod, stopped.get(world, "")));
  const answer = createObject(world, pod, NAME);
  if (!answer.admitted) {
    reportFailedCreate(world, owner, answer, `Error creating: ${answer.message}`);
    return { what: "Its pod", refusal: answer };
  }
  world.report({
    type: "Note",
    reason: "Recreated",
    object: owner,
    message: `Created pod: ${answer.object.metadata.name}`,
  });
  return undefined;
}

function step(owner: Ref, world: World): void {
  const controller = world.store.get(owner);
  if (controller && isWorkload(controller)) pendingReplacements.delete(world, owner);
  const pending = pendingReplacements.get(world, owner);
  let refused: RefusedRequest | undefined;
  const left = pending?.filter((pod) => {
    if (!isStillWanted(world, pod)) return false;
    const predecessor = world.store.get<Pod>(refOf(pod));
    if (predecessor?.status.phase === "Failed") world.erase(refOf(pod));
    else if (predecessor) return true;
    refused ??= recreate(world, owner, pod);
    return refused !== undefined;
  });
  if (left) pendingReplacements.set(world, owner, left);
  concludeSync(world, NAME, owner, refused);
}

export const standInController: Component = {
  name: NAME,
  watches: { Pod: onPodChange, Deployment: onDeploymentChange },
  step,
};
