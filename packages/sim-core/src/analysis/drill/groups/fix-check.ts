// Drills the cluster again with a change. One run can pass only because the change moved the pods out of harm's way.

import type { Ref } from "../../../api/ref.ts";
import { groupBy } from "../../../support/collections.ts";
import { once } from "../../../support/memo.ts";
import type { DrillRunner } from "../drill-runner.ts";
import { nodesOfWorkload } from "../layouts.ts";
import { nameOfTrial, type Trial } from "../plan.ts";
import type { DrillFix, Finding } from "../result.ts";
import { causeKey, isTrueOfEveryCluster } from "./cause.ts";

/** What a fix is to cure. */
export interface Ailment {
  worst: Finding;
  /** All that the cause harms in the worst trial. */
  workloads: ReadonlySet<Ref>;
  /** The kinds of trial to try besides the worst one's. */
  alsoOn: readonly string[];
}

export interface FixCheck extends Pick<DrillFix, "playedOn" | "leaves"> {
  /** A workload with one replica now goes down, where it did not. */
  bringsOutage: boolean;
}

const TRIALS_OF_A_KIND = 2;

/** The worst trial, and a few that reach its workload wherever that runs in this cluster. */
function trialsFor({ plan, cluster }: DrillRunner, { worst, alsoOn }: Ailment): Trial[] {
  const homes = new Set(nodesOfWorkload(cluster.simulation.world, worst.workload));
  const reaching = plan.trials.filter(([position, second]) => {
    const { nodes, rollouts } = plan.moves[position]!;
    return second === undefined && (rollouts.includes(worst.workload) || nodes.some((node) => homes.has(node)));
  });
  const byKind = groupBy(reaching, ([position]) => plan.moves[position]!.kind);
  const own = plan.trials.filter((trial) => nameOfTrial(plan, trial) === worst.trial);
  const others = [worst.signature.on, ...alsoOn].flatMap((kind) => byKind.get(kind)?.slice(0, TRIALS_OF_A_KIND) ?? []);
  return [...new Set([...own, ...others])];
}

/** Undefined if the change does not cure the worst trial's kind, or does new harm. */
export function checkFix(unfixed: DrillRunner, fixed: DrillRunner, ailment: Ailment): FixCheck | undefined {
  const { worst, workloads } = ailment;
  const wasStuck = new Set(unfixed.cluster.blockers.map(({ workload }) => workload));
  if (fixed.cluster.blockers.some(({ workload }) => !wasStuck.has(workload))) return undefined;

  const earlier = once(() => trialsFor(unfixed, ailment).flatMap((trial) => unfixed.play(trial).findings));
  const isNew = ({ cause, signature }: Finding) =>
    !earlier().some((other) => causeKey(other.cause) === causeKey(cause) && other.signature.on === signature.on);
  const isTheSame = (found: Finding) =>
    causeKey(found.cause) === causeKey(worst.cause) ||
    (workloads.has(found.workload) && found.problem === worst.problem);
  // Bystanders stand elsewhere in this cluster, so only what a change can do to them counts.
  const isHarm = ({ workload, lasting, cause: { type } }: Finding) =>
    workloads.has(workload) ? lasting || type === "rolloutStrategy" : type === "noRoom" || type === "preempted";

  const check: FixCheck = { playedOn: [], leaves: [], bringsOutage: false };
  for (const trial of trialsFor(fixed, ailment)) {
    const name = nameOfTrial(fixed.plan, trial);
    const { findings, isConclusive } = fixed.play(trial);
    const weaknesses = findings.filter((found) => !isTrueOfEveryCluster(found));
    const left = weaknesses.filter(isTheSame);
    const isUncured = ({ workload, signature }: Finding) =>
      workloads.has(workload) && signature.on === worst.signature.on;
    if (!isConclusive || left.some(isUncured) || (name === worst.trial && left.length > 0)) return undefined;
    if (weaknesses.some((found) => isHarm(found) && isNew(found))) return undefined;
    check.playedOn.push(name);
    if (left.length > 0) check.leaves.push(name);
    check.bringsOutage ||= findings.some(
      (found) => workloads.has(found.workload) && found.cause.type === "oneReplica" && isNew(found),
    );
  }
  return check.playedOn.length > 0 ? check : undefined;
}
