// DefaultPreemption: where evicting pods of lower priority would make room, and which of those nodes loses least.
import type { World } from "../engine/world.ts";
import { groupBy, sumOf } from "../objects/collections.ts";
import { compareText } from "../objects/json.ts";
import { disruptionOf, isTerminating } from "../objects/pod-state.ts";
import { refOf } from "../objects/ref.ts";
import type { PodDisruptionBudget } from "../objects/shapes/cluster.ts";
import type { PodInfo } from "./cluster/cluster.ts";
import { nominatedNodeOf } from "./cluster/cluster-index.ts";
import type { Fitting } from "./fitting.ts";
import { unresolvable } from "./plugin.ts";
import { addTo, type Tally } from "./search.ts";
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

/** The offset makes each victim count, even one of negative priority. */
const harmOf = ({ victims }: Candidate) => sumOf(victims, ({ priority }) => priority + 2 ** 31);

const lessHarmFirst = (a: Candidate, b: Candidate) =>
  a.violations - b.violations ||
  a.victims[0]!.priority - b.victims[0]!.priority ||
  harmOf(a) - harmOf(b) ||
  a.victims.length - b.victims.length ||
  compareText(startOf(b.victims[0]!), startOf(a.victims[0]!));

function candidatesWanted({ subject: { args } }: Fitting, nodeCount: number): number {
  const { minCandidateNodesPercentage = 10, minCandidateNodesAbsolute = 100 } = args.DefaultPreemption ?? {};
  return Math.max(Math.floor((nodeCount * minCandidateNodesPercentage) / 100), minCandidateNodesAbsolute);
}

/** Upstream leaves the order of equally important pods to chance, so any of them may be the last, and be evicted. */
function withTiesDrawn(world: World, fitting: Fitting, found: Candidate, budgets: PodDisruptionBudget[]): Candidate {
  let remaining = lesserPodsOn(fitting, found.slot);
  const drawn: PodInfo[] = [];
  while (remaining.length > 0) {
    const equals = remaining.filter((other) => byImportance(other, remaining[0]!) === 0);
    remaining = remaining.slice(equals.length);
    const doomed = equals.filter((other) => found.victims.includes(other)).length;
    const last: PodInfo[] = [];
    while (last.length < doomed && doomed < equals.length + last.length) {
      const kinds = groupBy(
        equals,
        ({ pod, group }) => `${group.id} ${pod.metadata.generateName ?? pod.metadata.name}`,
      );
      const options = [...kinds.values()].map((alike) => alike.at(-1)!).reverse();
      const next = world.choose("preemption", refOf(fitting.subject.pod), options, ({ pod }) => refOf(pod));
      last.unshift(...equals.splice(equals.indexOf(next), 1));
    }
    drawn.push(...equals, ...last);
  }
  const redone = selectVictims(fitting, found.slot, drawn, budgets);
  return "victims" in redone && redone.victims.length > 0 ? redone : found;
}

export function planPreemption(world: World, fitting: Fitting, hopeful: readonly number[]): Preemption {
  const why = whyIneligible(fitting);
  if (why) return { outcome: "ineligible", why };
  const { cluster, priority, pod } = fitting.subject;
  const tally: Tally = new Map();
  addTo(tally, NOT_HELPFUL, cluster.order.length - hopeful.length);
  if (!cluster.hasPodBelow(priority)) {
    addTo(tally, NO_VICTIMS, hopeful.length);
    return { outcome: "futile", tally };
  }

  const budgets = world.store.list<PodDisruptionBudget>("PodDisruptionBudget");
  const nameOf = (slot: number) => cluster.nameOf(slot);
  const wanted = candidatesWanted(fitting, hopeful.length);
  const start = wanted < hopeful.length ? hopeful.indexOf(world.choose("preemption", refOf(pod), hopeful, nameOf)) : 0;
  const candidates: Candidate[] = [];
  let oneKeepsBudgets = false;
  for (let visited = 0; visited < hopeful.length && !(oneKeepsBudgets && candidates.length >= wanted); visited++) {
    const slot = hopeful[(start + visited) % hopeful.length]!;
    const result = selectVictims(fitting, slot, lesserPodsOn(fitting, slot), budgets);
    if (!("victims" in result)) addTo(tally, result);
    else if (result.victims.length > 0) {
      candidates.push(result);
      oneKeepsBudgets ||= result.violations === 0;
    }
  }
  if (candidates.length === 0) return { outcome: "futile", tally };

  const least = candidates.reduce((best, candidate) => (lessHarmFirst(candidate, best) < 0 ? candidate : best));
  const equals = candidates.filter((candidate) => lessHarmFirst(candidate, least) === 0);
  const chosen = world.choose("preemption", refOf(pod), equals, ({ slot }) => nameOf(slot));
  return { outcome: "found", candidate: withTiesDrawn(world, fitting, chosen, budgets) };
}
