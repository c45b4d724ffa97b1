// Gives each of a workload's problems in one trial its cause, and notes what should have prevented it.

import { kindOfRef, nodeRef, type Ref, refOf } from "../../../api/ref.ts";
import { budgetsGuarding } from "../../../controllers/disruption/eviction.ts";
import { serves } from "../../../controllers/nodes/serving.ts";
import type { Blocker } from "../../../engine/blocker.ts";
import type { World } from "../../../engine/world.ts";
import { once } from "../../../support/memo.ts";
import type { PlannedDisruption } from "../planned-disruption.ts";
import type { Finding, Safeguard } from "../result.ts";
import { SAFEGUARDS } from "../result.ts";
import { type FindingCause, isTrueOfEveryCluster } from "./cause.ts";
import { causeOfWaits } from "./causes-of-waits.ts";

type Problem = Pick<Finding, "workload" | "problem" | "lasting" | "desired" | "fewestReady">;

export interface Aftermath {
  before: World;
  world: World;
  disruption: PlannedDisruption;
}

function wasPreempted({ before, world }: Aftermath, workload: Ref): boolean {
  const pods = new Set(before.store.podsOf(workload).map(refOf));
  for (let id = before.log.length; id < world.log.length; id++) {
    const { reason, object } = world.log.get(id)!;
    if (reason === "Preempted" && pods.has(object)) return true;
  }
  return false;
}

/** Why it lost all of its Ready pods at once, or most. */
function causeOfLoss(aftermath: Aftermath, { workload: of, desired, fewestReady = 0 }: Problem): FindingCause {
  const { before, disruption } = aftermath;
  const homes = before.store.podsOf(of).flatMap((pod) => (serves(before, pod) ? nodeRef(pod.spec.nodeName!) : []));
  const taken = homes.filter((node) => disruption.nodes.includes(node));
  const isRollout = disruption.rollouts.includes(of);
  const isTakenAtOnce = taken.length > 0 && taken.length >= homes.length - fewestReady;
  if (!isRollout && !isTakenAtOnce && wasPreempted(aftermath, of)) return { type: "preempted" };
  if (desired <= 1) return { type: "oneReplica" };
  if (homes.length === 1) return { type: "lastReadyPod", of };
  if (isRollout) return { type: "rolloutStrategy", of };
  if (isTakenAtOnce && new Set(taken).size === 1) return { type: "sharedNode", of };
  return { type: isTakenAtOnce && disruption.kind === "fail zone" ? "sharedZone" : "evictedTogether", of };
}

const isLoss = ({ problem }: Problem) => problem === "outage" || problem === "degraded";

/** All that lasts for one workload has one cause. */
function lastingCause(aftermath: Aftermath, problems: readonly Problem[], blockers: readonly Blocker[]): FindingCause {
  const { workload } = problems[0]!;
  if (kindOfRef(workload) === "Pod" && problems.some(isLoss)) return { type: "noController" };
  if (blockers.length === 0) return { type: "unknown", of: workload };
  return causeOfWaits(aftermath.world, blockers, aftermath.disruption);
}

function safeguardsOf(before: World, { workload, desired }: Problem): Safeguard[] {
  const pods = before.store.podsOf(workload);
  const { topologySpreadConstraints = [], affinity } = pods[0]?.spec ?? {};
  const has: Record<Safeguard, boolean> = {
    replicas: desired > 1,
    budget: pods.some((pod) => budgetsGuarding(before, pod).length > 0),
    spread: desired > 1 && (topologySpreadConstraints.length > 0 || affinity?.podAntiAffinity !== undefined),
  };
  return SAFEGUARDS.filter((safeguard) => has[safeguard]);
}

/** The problems and blockers are those of one workload. */
export function withCauses<Found extends Problem>(
  aftermath: Aftermath,
  problems: readonly Found[],
  blockers: readonly Blocker[],
): (Found & Pick<Finding, "cause" | "safeguards">)[] {
  const lasting = once(() => lastingCause(aftermath, problems, blockers));
  // To wait for a lost node is usual, but to have too few replicas elsewhere meanwhile is not.
  const isOfLayout = (problem: Problem) =>
    isLoss(problem) && problem.desired > 1 && isTrueOfEveryCluster({ cause: lasting() });
  return problems.map((problem) => ({
    ...problem,
    cause: problem.lasting && !isOfLayout(problem) ? lasting() : causeOfLoss(aftermath, problem),
    safeguards: safeguardsOf(aftermath.before, problem),
  }));
}
