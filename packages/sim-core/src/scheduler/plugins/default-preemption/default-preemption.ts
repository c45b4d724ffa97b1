// DefaultPreemption: where evicting pods of lower priority would make room, and which of those nodes loses least.

import { disruptionOf, isTerminating } from "../../../api/pod/state.ts";
import { refOf } from "../../../api/ref.ts";
import type { World } from "../../../engine/world.ts";
import { groupBy, sumOf } from "../../../support/collections.ts";
import { compareText } from "../../../support/json.ts";
import { nominatedNodeOf } from "../../cache/assignment.ts";
import { replicaKey } from "../../cache/pod-signature.ts";
import type { PodInfo } from "../../cache/scheduler-cache.ts";
import { unresolvable } from "../../framework/filter.ts";
import type { Diagnosis, Filters, Plugin, PostFilterResult } from "../../framework/plugin.ts";
import { podsOnCandidateNodes } from "../../framework/read-keys.ts";
import type { RejectionCounts } from "../../framework/rejection-counts.ts";
import { addTo, describeTally } from "../../framework/rejection-counts.ts";
import { budgetsOver, type DryRuns, dryRunsFor } from "./dry-runs.ts";
import { byImportance, type Candidate, lowerPriorityPodsOn, NO_VICTIMS, selectVictims, startOf } from "./victims.ts";

const NAME = "DefaultPreemption";
const NOT_HELPFUL = unresolvable(NAME, "Preemption is not helpful for scheduling");

function whyIneligible(filters: Filters): string | undefined {
  const { pod, priority, cache } = filters.context;
  if (pod.spec.preemptionPolicy === "Never") return "not eligible due to preemptionPolicy=Never.";
  const slot = cache.slotOf(nominatedNodeOf(pod) ?? "");
  if (slot === undefined || filters.preFilterRejection || !filters.check(slot)?.preemptionMayHelp) return undefined;
  const isMakingWay = (other: PodInfo) =>
    other.priority < priority && isTerminating(other.pod) && disruptionOf(other.pod) === "PreemptionByScheduler";
  return cache.podsOnNode[slot]!.some(isMakingWay)
    ? "not eligible due to a terminating pod on the nominated node."
    : undefined;
}

const compareCandidates = (a: Candidate, b: Candidate) =>
  a.pdbViolations - b.pdbViolations ||
  a.victims[0]!.priority - b.victims[0]!.priority ||
  a.prioritySum - b.prioritySum ||
  a.victims.length - b.victims.length ||
  compareText(startOf(b.victims[0]!), startOf(a.victims[0]!));

function candidatesWanted({ context: { args } }: Filters, nodeCount: number): number {
  const { minCandidateNodesPercentage = 10, minCandidateNodesAbsolute = 100 } = args.DefaultPreemption ?? {};
  return Math.max(Math.floor((nodeCount * minCandidateNodesPercentage) / 100), minCandidateNodesAbsolute);
}

/** Upstream leaves the order of equally important pods to chance, so any of them may be the last, and be evicted. */
function breakVictimTies(world: World, filters: Filters, found: Candidate): Candidate {
  let remaining = lowerPriorityPodsOn(filters, found.slot);
  const drawn: PodInfo[] = [];
  while (remaining.length > 0) {
    const equals = remaining.filter((other) => byImportance(other, remaining[0]!) === 0);
    remaining = remaining.slice(equals.length);
    const victimCount = equals.filter((other) => found.victims.includes(other)).length;
    const last: PodInfo[] = [];
    while (last.length < victimCount && victimCount < equals.length + last.length) {
      const replicaGroups = groupBy(equals, ({ pod }) => replicaKey(pod));
      const options = [...replicaGroups.values()].map((alike) => alike.at(-1)!).reverse();
      const next = world.choose("preemption", refOf(filters.context.pod), options, ({ pod }) => refOf(pod));
      last.unshift(...equals.splice(equals.indexOf(next), 1));
    }
    drawn.push(...equals, ...last);
  }
  return selectVictims(filters, found.slot, drawn, budgetsOver(world.store, drawn));
}

/** Starts at a random node, and goes on until there are enough candidates and one of them violates no PDB. */
function sampleCandidates(world: World, diagnosis: Diagnosis, { candidateOn }: DryRuns): Candidate[] {
  const { filters } = diagnosis;
  const potentialNodes = diagnosis.potentialNodes();
  const { cache, pod } = filters.context;
  const wanted = candidatesWanted(filters, potentialNodes.length);
  const drawFirst = () => world.choose("preemption", refOf(pod), potentialNodes, (slot) => cache.nameOf(slot));
  const start = wanted < potentialNodes.length ? potentialNodes.indexOf(drawFirst()) : 0;
  const candidates: Candidate[] = [];
  let hasNonViolatingCandidate = false;
  for (
    let visited = 0;
    visited < potentialNodes.length && !(hasNonViolatingCandidate && candidates.length >= wanted);
    visited++
  ) {
    const result = candidateOn(potentialNodes[(start + visited) % potentialNodes.length]!);
    if (!result) continue;
    candidates.push(result);
    hasNonViolatingCandidate ||= result.pdbViolations === 0;
  }
  return candidates;
}

function postFilter(diagnosis: Diagnosis, world: World): PostFilterResult {
  const { filters, potentialCount } = diagnosis;
  const why = whyIneligible(filters);
  if (why) return { message: `preemption: ${why}` };

  const { cache, priority, pod } = filters.context;
  const dryRuns = cache.hasPodBelow(priority) ? dryRunsFor(diagnosis) : undefined;
  if (!dryRuns || sumOf([...dryRuns.tally.values()], Number) === potentialCount) {
    const tally: RejectionCounts = new Map(dryRuns?.tally);
    if (!dryRuns) addTo(tally, NO_VICTIMS, potentialCount);
    addTo(tally, NOT_HELPFUL, cache.order.length - potentialCount);
    return { nomination: null, message: `preemption: ${describeTally(tally, cache.order.length)}`, tally };
  }

  const candidates = sampleCandidates(world, diagnosis, dryRuns);
  const best = candidates.reduce((one, other) => (compareCandidates(other, one) < 0 ? other : one));
  const equals = candidates.filter((candidate) => compareCandidates(candidate, best) === 0);
  const chosen = world.choose("preemption", refOf(pod), equals, ({ slot }) => cache.nameOf(slot));
  const nomination = breakVictimTies(world, filters, chosen);
  if (!filters.context.features.preemptionNamesItsNode) return { nomination };
  const placement = `on node ${cache.nameOf(nomination.slot)}, preempting ${nomination.victims.length} victims`;
  return { nomination, message: `preemption: found a potential placement for pod ${placement}` };
}

export const defaultPreemption: Plugin = {
  name: NAME,
  postFilter,
  reads(scope) {
    if (!scope.isPostFiltered) return [];
    const { cache, priority } = scope.context;
    return [...podsOnCandidateNodes(scope), ...(cache.hasPodBelow(priority) ? ["PodDisruptionBudget"] : [])];
  },
};
