// From the aftermath of a move to the problems that it caused.

import { kindOfRef, type Ref } from "../../api/ref.ts";
import { isWorkload, traitsOf } from "../../api/workload.ts";
import { servingPods } from "../../controllers/nodes/serving.ts";
import { desiredPods } from "../../controllers/workloads.ts";
import type { Blocker } from "../../engine/blocker.ts";
import type { World } from "../../engine/world.ts";
import { runsToCompletion } from "../../expectations/target-pods.ts";
import { lossesIn } from "../../simulation/judgement/losses.ts";
import { secondsOf } from "../../simulation/result/result.ts";
import { waitOf } from "../../simulation/result/waits.ts";
import { countOf, groupBy } from "../../support/collections.ts";
import { formatDuration } from "../../support/duration.ts";
import { counted } from "../../support/phrases.ts";
import type { Dip } from "./availability-recorder.ts";
import { withCauses } from "./groups/causes.ts";
import type { PlannedDisruption } from "./planned-disruption.ts";
import type { DrillProblem, Finding } from "./result.ts";
import { newBlockers, type SettledCluster, type TrialEnd } from "./settled-cluster.ts";

export type TrialFinding = Omit<Finding, "trial" | "disruption" | "after" | "signature">;

type Harm = Omit<TrialFinding, "cause" | "safeguards">;

const NOT_REPLACED = "No controller owns this pod, so nothing replaces it.";

function desiredOf(world: World, before: World, ref: Ref): number {
  const workload = world.store.get(ref);
  return workload && isWorkload(workload) ? desiredPods(world.store, workload) : servingPods(before, ref);
}

/** A pod that is refused, or never starts, is as much without a place as one that no node takes. */
function problemOf({ problem }: Blocker, isRollingOut: boolean): DrillProblem {
  if (problem !== "refused" && problem !== "notReady") return problem;
  return isRollingOut ? "rolloutStalled" : "stranded";
}

/** Two replicas are meant to prevent an outage, so say what defeated them. */
function whyAllAtOnce(before: World, ref: Ref, { nodes, rollouts, kind }: PlannedDisruption): string {
  const pods = servingPods(before, ref);
  if (pods === 1) return "It has only one Ready pod.";
  if (rollouts.includes(ref)) return `Its rollout stops all ${pods} pods before a new one is Ready.`;
  const isAllThere = before.store
    .podsOf(ref)
    .every(({ spec }) => spec.nodeName === undefined || nodes.includes(`Node/${spec.nodeName}`));
  if (!isAllThere) return `All ${counted(pods, "pod")} are evicted before a replacement is Ready.`;
  const unguarded = kind === "drain node" ? ", and no disruption budget keeps one running" : "";
  return `All ${pods} of its pods are ${kind === "fail zone" ? "in that zone" : "on that node"}${unguarded}.`;
}

/** What took most of its pods at once. */
function whyMostAtOnce(before: World, ref: Ref, { nodes, rollouts, kind }: PlannedDisruption, { usual, fewest }: Dip) {
  const most = `${usual - fewest} of its ${usual} pods`;
  if (rollouts.includes(ref)) return `Its rollout stops ${most} before a new one is Ready.`;
  const there = countOf(before.store.podsOf(ref), ({ spec }) => nodes.includes(`Node/${spec.nodeName}`));
  if (there < usual - fewest || !/ (?:node|zone)$/.test(kind))
    return `${most} are evicted before a replacement is Ready.`;
  const unguarded = kind === "drain node" ? ", and no disruption budget holds them back" : "";
  return `${there} of its ${usual} pods are ${kind === "fail zone" ? "in that zone" : "on that node"}${unguarded}.`;
}

/** A Job that has failed waits for nothing, so no blocker tells of it. */
function failedJobs(before: World, world: World): TrialFinding[] {
  const earlier = new Set(lossesIn(before).map(({ workload }) => workload));
  return lossesIn(world)
    .filter(({ workload }) => runsToCompletion(workload) && world.store.get(workload) && !earlier.has(workload))
    .map(({ workload, summary: detail }) => {
      return {
        workload,
        problem: "rolloutStalled",
        detail,
        lasting: true,
        desired: 1,
        ready: 0,
        rules: [],
        causes: [],
        cause: { type: "unknown", of: workload },
        safeguards: [],
      };
    });
}

export function findingsOf(origin: SettledCluster, disruption: PlannedDisruption, trialEnd: TrialEnd): TrialFinding[] {
  const [before, { world }] = [origin.simulation.world, trialEnd.simulation];
  const fresh = groupBy(newBlockers(origin, trialEnd), ({ workload }) => workload);
  // A Job serves nobody, and a daemon only its own node.
  const canBeDown = (ref: Ref) =>
    !runsToCompletion(ref) && (!traitsOf(ref)?.runsOnEachNode || disruption.rollouts.includes(ref));
  const outages = new Map(
    [...trialEnd.touched].filter(
      ([ref, { downAtMs, downtimeMs }]) =>
        (downAtMs !== undefined || downtimeMs > 0) && canBeDown(ref) && servingPods(before, ref) > 0,
    ),
  );

  const dips = new Map(
    [...trialEnd.touched].flatMap(([ref, { dip }]) => (dip && canBeDown(ref) && !outages.has(ref) ? [[ref, dip]] : [])),
  );
  const failed =
    disruption.kind === "apply" ? failedJobs(before, world).filter(({ workload }) => !fresh.has(workload)) : [];

  function harmsTo(workload: Ref, blockers: readonly Blocker[]): Harm[] {
    const causes = blockers.map((blocker) => waitOf(world, blocker, false));
    const rules = [...new Set(blockers.flatMap((blocker) => blocker.rules.slice(0, 1)))].sort();
    const standing = { desired: desiredOf(world, before, workload), ready: servingPods(world, workload) };
    const isRollingOut = disruption.rollouts.includes(workload);
    const tell = (own: readonly Blocker[]) => [...new Set(own.map(({ summary }) => summary))].join(" ");
    const harms = [...groupBy(blockers, (blocker) => problemOf(blocker, isRollingOut))].map(([problem, own]): Harm => {
      const detail = tell(problem === "rolloutStalled" ? blockers : own);
      return { workload, problem, detail, lasting: true, ...standing, rules, causes };
    });

    const dip = dips.get(workload);
    if (dip && standing.desired > 0) {
      const why = whyMostAtOnce(before, workload, disruption, dip);
      const low = { workload, problem: "degraded", ...standing, fewestReady: dip.fewest, why } as const;
      const only = `Only ${dip.fewest} of ${dip.usual} pods ${dip.fewest === 1 ? "is" : "are"} Ready`;
      if (dip.sinceAtMs !== undefined && blockers.length > 0)
        return [...harms, { ...low, detail: `${only}, and it does not recover. ${why}`, lasting: true, rules, causes }];
      const lowMs = dip.pastMs + world.nowMs - (dip.sinceAtMs ?? world.nowMs);
      const detail = `${only} at worst, and under half for ${formatDuration(lowMs)}; then it recovers. ${why}`;
      if (lowMs > 0) harms.push({ ...low, detail, lasting: false, downtime: secondsOf(lowMs), rules: [], causes: [] });
    }
    const outage = outages.get(workload);
    if (!outage || standing.desired === 0) return harms;
    const down = { workload, problem: "outage", ...standing } as const;
    // A cluster that never rests may be caught between two pods.
    const { downAtMs } = outage;
    if (downAtMs !== undefined && (trialEnd.isAtRest || blockers.length > 0 || !world.store.get(workload))) {
      const why = tell(blockers) || (kindOfRef(workload) === "Pod" ? NOT_REPLACED : "");
      return [
        {
          ...down,
          detail: `No pod is Ready, and it does not recover. ${why}`.trim(),
          why,
          lasting: true,
          rules,
          causes,
        },
        ...harms,
      ];
    }
    const downtimeMs = outage.downtimeMs + world.nowMs - (downAtMs ?? world.nowMs);
    const why = whyAllAtOnce(before, workload, disruption);
    const detail = `No pod is Ready for ${formatDuration(downtimeMs)}, then it recovers. ${why}`;
    return [...harms, { ...down, detail, lasting: false, downtime: secondsOf(downtimeMs), why, rules: [], causes: [] }];
  }

  const others = [...new Set([...fresh.keys(), ...outages.keys(), ...dips.keys()])].flatMap((workload) => {
    const blockers = fresh.get(workload) ?? [];
    // A rollout may stall for what held its pods up before the trial.
    const isOnlyStalled = blockers.length > 0 && blockers.every(({ problem }) => problem === "rolloutStalled");
    const behind = isOnlyStalled ? trialEnd.blockers.filter((blocker) => blocker.workload === workload) : blockers;
    return withCauses({ before, world, disruption }, harmsTo(workload, blockers), behind);
  });
  return [...failed, ...others];
}
