import { isTerminating } from "../../api/pod/state.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { DaemonSet } from "../../api/shapes/workloads.ts";
import type { Change, Component } from "../../engine/component.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { MINUTE_MS, SECOND_MS } from "../../support/duration.ts";
import { NEVER, wakeAtOrNever } from "../owned/availability.ts";
import { createPod, deletePods, writeStatus } from "../owned/pod-control.ts";
import type { RefusedRequest } from "../owned/refusals.ts";
import { together } from "../owned/refusals.ts";
import {
  historyOf,
  podTemplateOf,
  recordRevision,
  revisionHashOf,
  revisionOfPod,
  trimHistory,
} from "../owned/revisions.ts";
import { stalledRollouts } from "../owned/stall.ts";
import { onOwnedPodChange, reconciler, wakeOnSpecChange } from "../owned/watching.ts";
import { allowanceOf, allowsSurge, rollsItself } from "./bounds.ts";
import { type NodeStates, nodeStatesOf } from "./node-states.ts";
import { placementOn, podOn } from "./placement.ts";
import { stallOf } from "./stalled-rollout.ts";

const NAME = "daemon-set-controller";
const LONGEST_BACKOFF_MS = 15 * MINUTE_MS;

/** By DaemonSet and node. It keeps the controller from fighting a kubelet that rejects the pod. */
const failureBackoffs = new Table<{ delayMs: number; endsAtMs: number }>("failed-daemon-pods");

interface Plan {
  createOn: string[];
  remove: Pod[];
  retryAtMs: number;
}

function planFinishedPod(world: World, ref: Ref, nodeName: string, pod: Pod, plan: Plan): void {
  const where = `daemon pod ${pod.metadata.namespace}/${pod.metadata.name} on node ${nodeName}`;
  if (pod.status.phase === "Succeeded") {
    const message = `Found succeeded ${where}, will try to delete it`;
    world.report({ type: "Normal", reason: "SucceededDaemonPod", object: ref, message });
  } else {
    const last = failureBackoffs.get(world, `${ref}/${nodeName}`);
    if (last && last.endsAtMs > world.nowMs) {
      plan.retryAtMs = Math.min(plan.retryAtMs, last.endsAtMs);
      return;
    }
    const isRecent = last && world.nowMs - (last.endsAtMs - last.delayMs) <= 2 * LONGEST_BACKOFF_MS;
    const delayMs = isRecent ? Math.min(2 * last.delayMs, LONGEST_BACKOFF_MS) : SECOND_MS;
    failureBackoffs.set(world, `${ref}/${nodeName}`, { delayMs, endsAtMs: world.nowMs + delayMs });
    const message = `Found failed ${where}, will try to kill it`;
    world.report({ type: "Warning", reason: "FailedDaemonPod", object: ref, message });
  }
  plan.remove.push(pod);
}

/** One pod on each node that should have one, and none elsewhere. */
function planTidying(world: World, ref: Ref, states: NodeStates): Plan {
  const plan: Plan = { createOn: [], remove: [], retryAtMs: NEVER };
  for (const nodeName of states.nodes("untidy")) {
    const { needsPod, surplus, finished } = states.stateOf(nodeName);
    if (needsPod) plan.createOn.push(nodeName);
    plan.remove.push(...surplus);
    for (const pod of finished) planFinishedPod(world, ref, nodeName, pod, plan);
  }
  return plan;
}

/** Kubernetes takes the nodes in the order of a Go map, so any may be next. */
function anyNodes(world: World, ref: Ref, nodeNames: string[], count: number): string[] {
  if (count >= nodeNames.length) return nodeNames;
  return Array.from({ length: count }, () => {
    const chosen = world.choose("tie", ref, nodeNames, String);
    nodeNames.splice(nodeNames.indexOf(chosen), 1);
    return chosen;
  });
}

function planUpdate(world: World, ref: Ref, states: NodeStates): Pick<Plan, "createOn" | "remove"> {
  const desired = states.count("desired");
  const oldPodsOn = (nodeNames: string[]) => nodeNames.map((nodeName) => states.stateOf(nodeName).oldPod!);
  const room = allowanceOf(states.set, desired).nodes - states.count("inFlight");
  const next = states
    .nodes("outdatedAndDown")
    .concat(room > 0 ? anyNodes(world, ref, states.nodes("outdated"), room) : []);
  if (!allowsSurge(states.set)) return { createOn: [], remove: oldPodsOn(next) };
  const spare = Math.max(0, states.count("oldAvailable") + states.count("newAvailable") - desired);
  return { createOn: next, remove: oldPodsOn(anyNodes(world, ref, states.nodes("outdatedAndBarred"), spare)) };
}

function updateStatus(world: World, set: DaemonSet, states: NodeStates): void {
  writeStatus(world, set, {
    desiredNumberScheduled: states.count("desired"),
    currentNumberScheduled: states.count("scheduled"),
    updatedNumberScheduled: states.count("updated"),
    numberReady: states.count("ready"),
    numberAvailable: states.count("available"),
    numberMisscheduled: states.count("misscheduled"),
  });
}

function sync(world: World, set: DaemonSet, ref: Ref): RefusedRequest | undefined {
  if (isTerminating(set)) return undefined;
  const history = historyOf(world.store, set);
  const revision = recordRevision(world, set, history);
  const states = () => nodeStatesOf(world, set, revisionHashOf(revision));
  const carryOut = ({ createOn, remove }: Pick<Plan, "createOn" | "remove">) => {
    const kept = deletePods(world, ref, remove, NAME);
    for (const nodeName of createOn) {
      const refused = createPod(world, ref, podOn(set, podTemplateOf(revision), nodeName), NAME);
      if (refused) return together([refused, kept]);
    }
    return kept;
  };

  const tidying = planTidying(world, ref, states());
  let refused = carryOut(tidying);
  if (!refused && rollsItself(set)) refused = carryOut(planUpdate(world, ref, states()));
  const outcome = states();
  updateStatus(world, set, outcome);
  trimHistory(world, set, history, () => [revisionHashOf(revision), ...world.store.podsOf(ref).map(revisionOfPod)]);
  wakeAtOrNever(world, NAME, ref, Math.min(tidying.retryAtMs, outcome.changesAtMs));
  // Surging beside a pod that is not Ready makes that pod surplus at once.
  if (!refused && tidying.retryAtMs === NEVER && outcome.count("untidy") > 0) world.wake(NAME, ref);
  return refused;
}

export const daemonSetController: Component = {
  name: NAME,
  activatedBy: "DaemonSet",
  watches: {
    DaemonSet: wakeOnSpecChange(NAME),
    Pod: onOwnedPodChange("DaemonSet", (owner, _change, world) => world.wake(NAME, owner)),
    Node({ before, after }: Change<Node>, world) {
      if (
        before &&
        after &&
        before.metadata.labels === after.metadata.labels &&
        before.spec.taints === after.spec.taints
      )
        return;
      for (const set of world.store.list<DaemonSet>("DaemonSet")) {
        const placement = (node: Node | undefined) => (node ? placementOn(set, node) : "none");
        if (placement(before) !== placement(after)) world.wake(NAME, refOf(set));
      }
    },
  },
  step: reconciler(NAME, sync),
  blockers: stalledRollouts("DaemonSet", stallOf),
};
