// DefaultPreemption: where evicting pods of lower priority would make room, and which of those nodes loses least.

import { disruptionOf, isTerminating } from "../api/pod/state.ts";
import { refOf } from "../api/ref.ts";
import type { PodDisruptionBudget } from "../api/shapes/cluster.ts";
import type { World } from "../engine/world.ts";
import { groupBy } from "../support/collections.ts";
import { compareText } from "../support/json.ts";
import type { PodInfo } from "./cluster/cluster.ts";
import { nominatedNodeOf } from "./cluster/cluster-index.ts";
import type { Fitting } from "./fitting.ts";
import { kinOf } from "./likeness.ts";
import { type Rejection, unresolvable } from "./plugin.ts";
import { addTo, type Tally } from "./search.ts";
import type { Verdicts } from "./verdicts.ts";
import { byImportance, type Candidate, lesserPodsOn, NO_VICTIMS, selectVictims, startOf } from "./victims.ts";

export type Preemption =
  | { outcome: "found"; candidate: Candidate }
  | { outcome: "ineligible"; why: string }
  | { outcome: "futile"; tally: Tally };

const NOT_HELPFUL = unresolvable("DefaultPreemption", "Preemption is not helpful for scheduling");

function whyIneligible(fitting: Fitting): string | undefined {
  const { pod, priority, cluster } = fitting.subject;
  if (pod.spec.preemptionPolicy === "Never") return "not eligible due to preemptionPolicy=Never.";
  const slot = cluster.slotOf(nominatedNodeOf(pod) ?? "");
  if (slot === undefined || fitting.veto || !fitting.check(slot)?.preemptionMayHelp) return undefined;
  const isMakingWay = (other: PodInfo) =>
    other.priority < priority && isTerminating(other.pod) && disruptionOf(other.pod) === "PreemptionByScheduler";
  return cluster.residents[slot]!.some(isMakingWay)
    ? "not eligible due to a terminating pod on the nominated node."
    : undefined;
}

const lessHarmFirst = (a: Candidate, b: Candidate) =>
  a.violations - b.violations ||
  a.victims[0]!.priority - b.victims[0]!.priority ||
  a.harm - b.harm ||
  a.victims.length - b.victims.length ||
  compareText(startOf(b.victims[0]!), startOf(a.victims[0]!));

function candidatesWanted({ subject: { args } }: Fitting, nodeCount: number): number {
  const { minCandidateNodesPercentage = 10, minCandidateNodesAbsolute = 100 } = args.DefaultPreemption ?? {};
  return Math.max(Math.floor((nodeCount * minCandidateNodesPercentage) / 100), minCandidateNodesAbsolute);
}

/** Upstream leaves the order of equally important pods to chance, so any of them may be the last, and be evicted. */
function withTiesDrawn(world: World, fitting: Fitting, found: Candidate): Candidate {
  let remaining = lesserPodsOn(fitting, found.slot);
  const drawn: PodInfo[] = [];
  while (remaining.length > 0) {
    const equals = remaining.filter((other) => byImportance(other, remaining[0]!) === 0);
    remaining = remaining.slice(equals.length);
    const doomed = equals.filter((other) => found.victims.includes(other)).length;
    const last: PodInfo[] = [];
    while (last.length < doomed && doomed < equals.length + last.length) {
      const kinds = groupBy(equals, ({ pod }) => kinOf(pod));
      const options = [...kinds.values()].map((alike) => alike.at(-1)!).reverse();
      const next = world.choose("preemption", refOf(fitting.subject.pod), options, ({ pod }) => refOf(pod));
      last.unshift(...equals.splice(equals.indexOf(next), 1));
    }
    drawn.push(...equals, ...last);
  }
  const budgets = world.store.list<PodDisruptionBudget>("PodDisruptionBudget");
  const redone = selectVictims(fitting, found.slot, drawn, budgets);
  return "victims" in redone && redone.victims.length > 0 ? redone : found;
}

const isCandidate = (result: Candidate | Rejection): result is Candidate =>
  "victims" in result && result.victims.length > 0;

/** On a large cluster, only so many from a random node on, though one of them must keep every budget if any can. */
function sampleCandidates(world: World, verdicts: Verdicts, hopeful: readonly number[]): Candidate[] {
  const { cluster, pod } = verdicts.fitting.subject;
  const wanted = candidatesWanted(verdicts.fitting, hopeful.length);
  const drawFirst = () => world.choose("preemption", refOf(pod), hopeful, (slot) => cluster.nameOf(slot));
  const start = wanted < hopeful.length ? hopeful.indexOf(drawFirst()) : 0;
  const candidates: Candidate[] = [];
  let oneKeepsBudgets = false;
  for (let visited = 0; visited < hopeful.length && !(oneKeepsBudgets && candidates.length >= wanted); visited++) {
    const result = verdicts.dryRunOn(hopeful[(start + visited) % hopeful.length]!);
    if (!isCandidate(result)) continue;
    candidates.push(result);
    oneKeepsBudgets ||= result.violations === 0;
  }
  return candidates;
}

export function planPreemption(world: World, verdicts: Verdicts, hopeful: readonly number[]): Preemption {
  const { fitting } = verdicts;
  const why = whyIneligible(fitting);
  if (why) return { outcome: "ineligible", why };
  const { cluster, priority, pod } = fitting.subject;
  const mayHaveVictims = cluster.hasPodBelow(priority);
  if (!mayHaveVictims || !hopeful.some((slot) => isCandidate(verdicts.dryRunOn(slot)))) {
    const tally: Tally = new Map();
    addTo(tally, NOT_HELPFUL, cluster.order.length - hopeful.length);
    for (const slot of hopeful) {
      const result = mayHaveVictims ? verdicts.dryRunOn(slot) : NO_VICTIMS;
      if ("reasons" in result) addTo(tally, result);
    }
    return { outcome: "futile", tally };
  }

  const candidates = sampleCandidates(world, verdicts, hopeful);
  const least = candidates.reduce((best, candidate) => (lessHarmFirst(candidate, best) < 0 ? candidate : best));
  const equals = candidates.filter((candidate) => lessHarmFirst(candidate, least) === 0);
  const chosen = world.choose("preemption", refOf(pod), equals, ({ slot }) => cluster.nameOf(slot));
  return { outcome: "found", candidate: withTiesDrawn(world, fitting, chosen) };
}
