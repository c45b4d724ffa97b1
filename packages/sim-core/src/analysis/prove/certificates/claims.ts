// What follows for one expectation, once every pod is known to find a node and every budget to free up.

import { scaledValue } from "../../../api/int-or-percent.ts";
import { isMirrorPod } from "../../../api/pod/traits.ts";
import { kindOfRef, nameOfRef } from "../../../api/ref.ts";
import type { IntOrPercent } from "../../../api/shapes/meta.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { isDaemonSetPod } from "../../../api/workload.ts";
import { fewestAvailableOf, isRolling } from "../../../controllers/deployment/bounds.ts";
import { DEFAULT_DEADLINE_SECONDS } from "../../../controllers/deployment/status.ts";
import { maxUnavailableOf } from "../../../controllers/stateful-set/rolling-update.ts";
import type { World } from "../../../engine/world.ts";
import type { CheckName, Expectation } from "../../../expectations/expectation.ts";
import type { Target } from "../../../expectations/target.ts";
import type { Scenario } from "../../../scenario/scenario.ts";
import { sumOf } from "../../../support/collections.ts";
import { formatDuration, SECOND_MS } from "../../../support/duration.ts";
import { counted } from "../../../support/phrases.ts";
import type { Unit } from "./budgets.ts";
import { demand } from "./conditions.ts";
import { type Mover, mostEvictedFrom } from "./movers.ts";
import type { Plan } from "./plan.ts";
import type { Margin } from "./room.ts";
import type { Episode, Timetable } from "./timetable.ts";
import { longest } from "./timings.ts";

export interface Facts {
  scenario: Scenario;
  start: World;
  plan: Plan;
  units: readonly Unit[];
  timetable: Timetable;
  /** Some node goes down or is removed, under its DaemonSet pods. */
  losesNodes: boolean;
  /** Undefined when no pod needs a node. */
  margin: Margin | undefined;
  /** There is that margin only because the changes end before the drains begin. */
  isPhased: boolean;
}

export interface Claim {
  detail: string;
  /** The argument does not use how long pods take, or when the timeline acts. */
  atAnyTiming: boolean;
}

const WHOLE_WORKLOADS = ["Deployment", "StatefulSet", "DaemonSet"];

/** Which pods a name or a selector means can depend on chance; which workloads a reference or `all` means cannot. */
function moversIn({ units }: Facts, target: Target | undefined): Mover[] {
  const movers = units.flatMap((unit) => unit.movers);
  if (!target) return movers;
  if (target.by === "all") return movers.filter(({ ref }) => !target.except.includes(ref));
  demand(
    "target",
    target.by === "ref" && WHOLE_WORKLOADS.includes(kindOfRef(target.ref)),
    "its target is not one workload, or all of them",
  );
  return movers.filter(({ ref }) => ref === target.ref);
}

function checkDaemonsLeftAlone({ losesNodes, start }: Facts, target: Target | undefined): void {
  const mayMeanThem = target?.by !== "ref" || kindOfRef(target.ref) === "DaemonSet";
  const hasThem = start.store.list<Pod>("Pod").some((pod) => isDaemonSetPod(pod) || isMirrorPod(pod));
  demand("target", !(losesNodes && mayMeanThem && hasThem), "DaemonSet pods go down with their node");
}

function withinDeadline(facts: Facts, episodes: readonly Episode[], withinMs: number, what: string): Claim {
  const takesMs = longest(episodes.map((episode) => facts.timetable.takesMs(episode)));
  const [takes, limit] = [takesMs, withinMs].map(formatDuration);
  demand("bound", takesMs <= withinMs, `counting shows only that ${what} takes at most ${takes}`);
  return { detail: `${what} takes at most ${takes} of the ${limit} allowed`, atAnyTiming: false };
}

function rolledOut(facts: Facts, { args }: Expectation): Claim {
  const { timetable } = facts;
  const movers = new Set(moversIn(facts, args.target));
  const episodes = timetable.episodes.filter(({ mover, kind }) => movers.has(mover!) && kind !== "replicas");
  // A rollout that began before the window, or that nothing here counts, is seen in some runs and not in others.
  const opensAtMs = facts.scenario.windowOpensAtMs;
  demand(
    "window",
    episodes.some(({ at }) => at.leastMs >= opensAtMs),
    "no rollout that is counted begins in its window",
  );
  checkDaemonsLeftAlone(facts, args.target);
  for (const episode of episodes) {
    const isResized = episode.mover!.change?.what === "replicas";
    demand("overlap", !isResized || timetable.isApart, `${episode.mover!.ref} may be scaled during its first rollout`);
    const { after, ref } = episode.mover!;
    if (after.kind !== "Deployment") continue;
    const stallMs = timetable.isApart ? timetable.replacementMs(episode.mover!) : timetable.takesMs(episode);
    const deadlineMs = (after.spec.progressDeadlineSeconds ?? DEFAULT_DEADLINE_SECONDS) * SECOND_MS;
    demand("bound", stallMs <= deadlineMs, `${ref} may pass its progress deadline`);
  }
  return withinDeadline(facts, episodes, args.within!, "a rollout");
}

function drained(facts: Facts, { args }: Expectation): Claim {
  const episodes = facts.timetable.episodes.filter(({ nodes }) => nodes?.includes(nameOfRef(args.node!)));
  return withinDeadline(facts, episodes, args.within!, "the drain");
}

function fewestDuringChange({ start }: Facts, { before, after, change }: Mover): number {
  const { replicas } = after.spec;
  if (change?.what !== "template") return Math.min(before.spec.replicas, replicas);
  if (after.kind === "StatefulSet") return replicas - (maxUnavailableOf(start, after) ?? 1);
  return isRolling(after) ? fewestAvailableOf(after) : 0;
}

function fewestDuringEvictions({ plan }: Facts, mover: Mover, { budget }: Unit): number {
  const evicted = plan.emptied.size > 0 ? mostEvictedFrom(mover, plan) : 0;
  const replicas = Math.min(mover.before.spec.replicas, mover.after.spec.replicas);
  return replicas - Math.min(evicted, budget?.mostAllowed ?? evicted);
}

/** A rollout and a budget each keep their own promise, but neither knows of the other. */
function available(facts: Facts, expectation: Expectation): Claim {
  const { scenario, units, timetable } = facts;
  const { target, atLeast } = expectation.args as { target: Target; atLeast: IntOrPercent };
  const movers = new Set(moversIn(facts, target));
  checkDaemonsLeftAlone(facts, target);
  let [atAnyTiming, spare] = [true, Number.POSITIVE_INFINITY];
  for (const unit of units) {
    const episodes = timetable.episodes.filter((episode) => episode.units.includes(unit));
    for (const mover of unit.movers.filter((one) => movers.has(one))) {
      const isSingle = episodes.every(({ kind }) => kind === "eviction") || (episodes.length === 1 && !mover.createdAt);
      demand("overlap", isSingle || timetable.isApart, `two things may disturb ${mover.ref} at once`);
      const creation = episodes.find((episode) => episode.kind === "creation" && episode.mover === mover);
      demand(
        "window",
        !creation || timetable.settledAtMs(creation) < (expectation.fromMs ?? scenario.windowOpensAtMs),
        `${mover.ref} may still be starting in its window`,
      );
      const fewest = Math.max(0, Math.min(fewestDuringChange(facts, mover), fewestDuringEvictions(facts, mover, unit)));
      const needed = scaledValue(atLeast, Math.max(1, mover.before.spec.replicas, mover.after.spec.replicas), "up");
      demand("bound", fewest >= needed, `counting shows only that ${mover.ref} keeps ${fewest} Ready`);
      atAnyTiming &&= isSingle;
      spare = Math.min(spare, fewest - needed);
    }
  }
  const detail = Number.isFinite(spare)
    ? `rollouts and budgets keep enough pods Ready, with ${spare} to spare`
    : "none of its pods moves";
  return { detail, atAnyTiming };
}

function evictions(facts: Facts, { args }: Expectation): Claim {
  const { plan } = facts;
  const { target, atMost } = args as { target?: Target; atMost: number };
  checkDaemonsLeftAlone(facts, target);
  const most = plan.emptied.size * sumOf(moversIn(facts, target), (mover) => mostEvictedFrom(mover, plan));
  demand("bound", most <= atMost, `counting shows only that there are at most ${counted(most, "eviction")}`);
  return { detail: `nothing is preempted, and drains evict at most ${counted(most, "pod")}`, atAnyTiming: true };
}

/**
 * A pod that is deleted in the instant of its creation hands its wait to its successor. A rolling Deployment makes that
 * at once; other workloads may first wait for a pod to stop.
 */
function scheduled(facts: Facts, { args: { target } }: Expectation): Claim {
  const { plan, timetable } = facts;
  // No pod waits, so of a selector it does not matter which pods it means.
  const exposed = moversIn(facts, target!.by === "ref" ? target : undefined).find(
    ({ after, change, createdAt }) =>
      change && (createdAt || plan.emptied.size > 0) && !(after.kind === "Deployment" && isRolling(after)),
  );
  demand("overlap", !exposed || timetable.isApart, `${exposed?.ref} may be changed just as it makes a pod`);
  return { detail: "every pod gets a node at its first try", atAnyTiming: !exposed };
}

const CLAIMS: Partial<Record<CheckName, (facts: Facts, expectation: Expectation) => Claim>> = {
  scheduled,
  rolledOut,
  drained,
  available,
  evictions,
};

export const NOTHING_STUCK_CLAIM: Claim = {
  detail: "every pod gets a node and starts, and every rollout and drain ends",
  atAnyTiming: true,
};

export function claimFor(facts: Facts, expectation: Expectation): Claim {
  const { check, fromMs = 0, untilMs } = expectation;
  const claim = CLAIMS[check];
  demand("check", claim, `a ${check} expectation is not settled by counting`);
  demand(
    "window",
    untilMs === undefined && fromMs <= facts.scenario.windowOpensAtMs,
    "its window covers only a part of the timeline",
  );
  return claim(facts, expectation);
}
