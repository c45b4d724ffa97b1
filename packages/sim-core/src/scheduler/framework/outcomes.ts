// What the scheduler writes once it has decided.

import { conditionOf, withCondition } from "../../api/conditions.ts";
import { withStatus } from "../../api/edits.ts";
import { isTerminating } from "../../api/pod/state.ts";
import { withTopologyOf } from "../../api/pod/topology-labels.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import { revised } from "../../api/revised.ts";
import type { Condition, Timestamp } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod, PodStatus } from "../../api/shapes/pod.ts";
import { deleteAdmitted, deletionRefusal } from "../../engine/api.ts";
import type { Report } from "../../engine/event-log.ts";
import { detailOf } from "../../engine/event-log.ts";
import { standRefused } from "../../engine/refused-requests.ts";
import { SCHEDULER_USER } from "../../engine/subresources.ts";
import type { World } from "../../engine/world.ts";
import { SECOND_MS } from "../../support/duration.ts";
import { memoOfLast } from "../../support/memo.ts";
import { DEFAULT_SCHEDULER } from "../config.ts";
import type { FitError } from "./failure.ts";
import type { Nomination, Profile, SchedulingContext } from "./plugin.ts";

export const REFUSED_PREEMPTION = "refused-preemption";
const POD_BACKOFF = { firstDelayMs: SECOND_MS, longestDelayMs: 10 * SECOND_MS };

/** Replicas that are bound within one second share it. */
const scheduledStatus = memoOfLast((before: PodStatus, lastTransitionTime: Timestamp): PodStatus => {
  const conditions = withCondition(before.conditions, { type: "PodScheduled", status: "True", lastTransitionTime });
  return before.nominatedNodeName ? { ...before, conditions, nominatedNodeName: undefined } : { ...before, conditions };
});

const assignment = (report: Report) =>
  `Successfully assigned ${report.object.slice("Pod/".length)} to ${detailOf(report, "Scheduled")!.node}`;

export function bind(world: World, ref: Ref, pod: Pod, node: Node, { reserve }: Profile, feasible: number): void {
  const nodeName = node.metadata.name;
  world.cause = world.report({
    type: "Normal",
    reason: "Scheduled",
    object: ref,
    message: assignment,
    detail: { node: nodeName, feasible },
  });
  for (const plugin of reserve) plugin.reserve!(pod, node, world);
  const status = scheduledStatus(pod.status, world.timestamp);
  const metadata = world.features.podTopologyLabels ? withTopologyOf(node, pod.metadata) : pod.metadata;
  // Its other fields are frozen already, so the store need not go through them.
  world.write(revised(pod, metadata, Object.freeze({ ...pod.spec, nodeName }), status), ref);
}

export function markUnscheduled(world: World, pod: Pod, reason: string, message: string, nominated?: string): void {
  const before = conditionOf(pod, "PodScheduled");
  if (before?.reason === reason && before.message === message && pod.status.nominatedNodeName === nominated) return;
  const lastTransitionTime = before?.lastTransitionTime ?? world.timestamp;
  const condition: Condition = { type: "PodScheduled", status: "False", reason, message, lastTransitionTime };
  const conditions = withCondition(pod.status.conditions, condition);
  world.write(withStatus(pod, { conditions, nominatedNodeName: nominated }));
}

function preempt(world: World, { pod, cache, priority }: SchedulingContext, { slot, victims }: Nomination): void {
  const { cause } = world;
  const node = cache.nameOf(slot);
  const outranked = cache.nominatedPods[slot]!.filter((other) => other.priority < priority);
  for (const { pod: victim } of victims) {
    if (isTerminating(victim)) continue;
    const refusal = deletionRefusal(world, refOf(victim), { requester: SCHEDULER_USER });
    if (refusal) {
      standRefused(
        world,
        REFUSED_PREEMPTION,
        refOf(pod),
        { what: `The preemption of ${refOf(victim)}`, refusal },
        POD_BACKOFF,
      );
      continue;
    }
    world.cause = world.report({
      type: "Normal",
      reason: "Preempted",
      object: refOf(victim),
      message: `Preempted by pod ${pod.metadata.uid ?? pod.metadata.name} on node ${node}`,
      detail: { preemptor: refOf(pod), node },
      cause,
    });
    const message = `${pod.spec.schedulerName ?? DEFAULT_SCHEDULER}: preempting to accommodate a higher priority pod`;
    deleteAdmitted(world, refOf(victim), { disruption: { reason: "PreemptionByScheduler", message } });
  }
  world.cause = cause;
  for (const { pod: other } of outranked) {
    world.write(withStatus(other, { nominatedNodeName: undefined }));
  }
}

export function fail(
  world: World,
  ref: Ref,
  context: SchedulingContext,
  { message, detail, nomination }: FitError,
): void {
  const { pod, cache } = context;
  world.cause = world.report({ type: "Warning", reason: "FailedScheduling", object: ref, message, detail });
  const kept = nomination === null ? undefined : pod.status.nominatedNodeName;
  markUnscheduled(world, pod, "Unschedulable", message, nomination ? cache.nameOf(nomination.slot) : kept);
  if (nomination) preempt(world, context, nomination);
}
