// Ways to make a run go badly on purpose. Each takes only options that chance could take.

import { requestsOf } from "../../api/pod/traits.ts";
import { controllerRefOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { type Choice, type Random, rounded } from "../../engine/choices/chooser.ts";
import { schedulerCache } from "../../scheduler/cache-index.ts";
import { CycleState } from "../../scheduler/framework/cycle-state.ts";
import { search } from "../../scheduler/framework/search.ts";
import { profileFor, profilesOf } from "../../scheduler/profile.ts";
import { SCHEDULER } from "../../scheduler/queue/scheduling-queue.ts";
import type { Simulation } from "../../simulation/simulation.ts";
import { entryOf } from "../../support/collections.ts";
import { MINUTE_MS } from "../../support/duration.ts";

/** Undefined leaves the choice to the seed. */
export type Pick = (choice: Choice, simulation: Simulation) => number | undefined;

/** `round` counts the earlier samples that had this tactic. */
export type Tactic = (random: Random, round: number) => Pick;

export const bySeed: Tactic = () => () => undefined;

/** Comparing all of a long queue at every turn would cost its square. */
const MOST_COMPARED = 64;

function lowest({ count, label }: Choice, rankOf: (label: string) => number): number {
  let best = { option: 0, rank: Number.POSITIVE_INFINITY };
  for (let option = 0; option < Math.min(count, MOST_COMPARED); option++) {
    const rank = rankOf(label(option));
    if (rank < best.rank) best = { option, rank };
  }
  return best.option;
}

/** The scheduler waits until all pods are there, and then takes the lowest rank first. */
function inOrderOf(rankOf: (pod: Pod, simulation: Simulation) => number): Pick {
  const [ofOwners, ofPods] = [new Map<string, number>(), new Map<string, number>()];
  return (choice, simulation) => {
    const { kind, subject, label } = choice;
    if (kind === "race") return label(0) === SCHEDULER ? 1 : 0;
    if (kind !== "queue" || subject !== SCHEDULER) return undefined;
    const rankOfOwner = (ref: string) => {
      const pod = simulation.world.store.get<Pod>(ref)!;
      return entryOf(ofOwners, controllerRefOf(pod) ?? ref, () => rankOf(pod, simulation));
    };
    return lowest(choice, (ref) => entryOf(ofPods, ref, () => rankOfOwner(ref)));
  };
}

/** Small pods use up the room that a large one needs. Either resource may be the scarce one. */
export const smallPodsFirst: Tactic = (_, round) =>
  inOrderOf(({ spec }) => requestsOf(spec)[round % 3 === 1 ? "cpu" : "memory"] ?? 0);

function countNodesFor(pod: Pod, { world, prepared: { scenario } }: Simulation): number {
  const profile = profileFor(pod, profilesOf(scenario.settings.scheduler, scenario.features));
  return profile
    ? search(new CycleState(pod, profile, world.index(schedulerCache), world.store), 0).feasible.length
    : 0;
}

export const fewestChoicesLast: Tactic = (random) =>
  inOrderOf((pod, simulation) => random() - countNodesFor(pod, simulation));

export const workloadsShuffled: Tactic = (random) => inOrderOf(() => random());

/** Controllers react in full to one change before they see the next. */
export const newestTaskFirst: Tactic =
  () =>
  ({ kind, count }) =>
    kind === "race" && count <= MOST_COMPARED ? count - 1 : undefined;

/** Each task has a rank for the whole run, so some always lag. */
export const tasksRanked: Tactic = (random) => {
  const ranks = new Map<string, number>();
  return (choice) => (choice.kind === "race" ? lowest(choice, (task) => entryOf(ranks, task, random)) : undefined);
};

const longest = ({ count }: Choice) => count - 1;

/** Takes the longest time where `isSlow`, and the shortest elsewhere. */
const slowWhere =
  (isSlow: (choice: Choice) => boolean): Pick =>
  (choice) => {
    if (choice.timed) return isSlow(choice) ? longest(choice) : 0;
    return undefined;
  };

/** Mostly one of the first pods or nodes to start, since the rest then overtake it. Later rounds reach further. */
export const oneSlowStart: Tactic = (random, round) => {
  const slow = Math.floor(random() ** 2 * (round + 2));
  let starts = 0;
  return slowWhere(({ timed }) => (timed === "start" || timed === "boot") && starts++ === slow);
};

export const lateStops: Tactic = () => slowWhere(({ timed }) => timed === "stop" || timed === "run");

/** In the first round all that can be slow is; then all but the stops. */
export const slowStarts: Tactic = (_, round) => slowWhere(({ timed }) => round % 2 === 0 || timed !== "stop");

/** Each time is the shortest, the longest or any between. */
export const scatteredTimes: Tactic = (random) => (choice) => {
  if (!choice.timed) return undefined;
  return rounded(Math.max(0, random() * 2 - 0.5) * choice.count, choice);
};

const SHIFT = { leastMs: 100, mostMs: 5 * MINUTE_MS, shareBefore: 0.25 };

/**
 * A disruption does most harm while something else is under way, which may be seconds in a range of hours. So after
 * both ends of its range it is put near the start, another entry or a timer, at a distance of any order of magnitude.
 */
export const shiftedEntries: Tactic =
  (random, round) =>
  (choice, { world, prepared }) => {
    if (choice.timed !== "entry") return undefined;
    if (round < 2) return round * longest(choice);
    const others = [...prepared.scenario.timeline, ...world.timers.all()].map(({ atMs }) => atMs - world.nowMs);
    const moments = [...new Set([0, ...others.filter((afterMs) => afterMs > 0 && afterMs < choice.count)])];
    const moment = moments[Math.floor(random() * moments.length)]!;
    const shiftMs = SHIFT.leastMs * (SHIFT.mostMs / SHIFT.leastMs) ** random();
    const option = moment + (random() < SHIFT.shareBefore ? -shiftMs : shiftMs);
    return option >= 0 && option < choice.count ? rounded(option, choice) : rounded(random() * choice.count, choice);
  };
