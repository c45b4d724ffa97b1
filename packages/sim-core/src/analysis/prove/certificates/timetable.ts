// Upper bounds on how long each thing takes. Controllers take no time and no pod waits for a node, so while anything is
// unfinished some pod is starting or stopping, a node is down, or a drain waits for its next try.

import { isRolling, maxSurgeOf, maxUnavailableOf } from "../../../controllers/deployment/bounds.ts";
import { DRAIN_RETRY_MS } from "../../../controllers/disruption/drain.ts";
import { workloadOf } from "../../../engine/ownership.ts";
import type { World } from "../../../engine/world.ts";
import { groupBy, sumOf } from "../../../support/collections.ts";
import { SECOND_MS } from "../../../support/duration.ts";
import type { TimeRange } from "../../../support/time-range.ts";
import type { Unit } from "./budgets.ts";
import { type Mover, mostEvictedFrom } from "./movers.ts";
import type { NodeStep, Plan, Upgrade } from "./plan.ts";
import { podsThatStay } from "./pods.ts";
import { longest, type PodTimes, type Slowest } from "./timings.ts";

/** A creation, a change, a drain or an upgrade. */
export interface Episode {
  kind: "creation" | "template" | "replicas" | "eviction";
  /** Its workload, or the nodes that it empties. */
  mover?: Mover;
  nodes?: readonly string[];
  at: TimeRange;
  units: readonly Unit[];
  /** With nothing else under way in its units: until a rollout or one node's drain is done, and until all is still. */
  takesMs: number;
  settlesMs: number;
  /** With every wait that it causes taken one after another. */
  workMs: number;
}

export class Timetable {
  readonly episodes: readonly Episode[];
  /** In no run are two episodes under way in one unit. */
  readonly isApart: boolean;
  /** Nothing moves after this, in any run. */
  readonly endMs: number;
  readonly #plan: Plan;
  readonly #times: Map<Mover, PodTimes>;

  constructor(plan: Plan, start: World, units: readonly Unit[], slowest: Slowest) {
    const movers = units.flatMap((unit) => unit.movers);
    this.#plan = plan;
    this.#times = new Map(movers.map((mover) => [mover, slowest(mover.ref, [...mover.originals, ...mover.forms])]));
    const evicted = units.filter((unit) => this.#evictionsIn(unit) > 0);
    const warmUpMs = () =>
      longest(podsThatStay(plan, start).map((pod) => slowest(workloadOf(start.store, pod), [pod]).startMs));
    this.episodes = [
      ...units.flatMap((unit) => unit.movers.flatMap((mover) => this.#episodesOf(mover, unit))),
      ...plan.drains.map((drain) => this.#drain(drain, evicted)),
      ...(plan.upgrade ? [this.#upgrade(plan.upgrade, evicted, warmUpMs())] : []),
    ];
    const precedes = (a: Episode, b: Episode) => a.at.mostMs + a.settlesMs < b.at.leastMs;
    const sharing = groupBy(
      this.episodes.flatMap((episode) => episode.units.map((unit) => ({ unit, episode }))),
      ({ unit }) => unit,
    );
    this.isApart = [...sharing.values()].every((own) =>
      own.every(({ episode: a }) => own.every(({ episode: b }) => a === b || precedes(a, b) || precedes(b, a))),
    );
    this.endMs = this.isApart
      ? longest(this.episodes.map(({ at, settlesMs }) => at.mostMs + settlesMs))
      : longest(this.episodes.map(({ at }) => at.mostMs)) + sumOf(this.episodes, ({ workMs }) => workMs);
  }

  takesMs({ at, takesMs }: Episode): number {
    return this.isApart ? takesMs : this.endMs - at.leastMs;
  }

  settledAtMs({ at, settlesMs }: Episode): number {
    return this.isApart ? at.mostMs + settlesMs : this.endMs;
  }

  timesOf(mover: Mover): PodTimes {
    return this.#times.get(mover)!;
  }

  /** From a pod's creation until its controller counts it as available. */
  #upMs(mover: Mover): number {
    return this.timesOf(mover).startMs + (mover.after.spec.minReadySeconds ?? 0) * SECOND_MS;
  }

  /** From a pod's deletion until its successor is available. */
  replacementMs(mover: Mover): number {
    return this.timesOf(mover).stopMs + this.#upMs(mover);
  }

  #evictionsIn({ movers }: Unit): number {
    return sumOf(movers, (mover) => mostEvictedFrom(mover, this.#plan));
  }

  /** For one drain to evict all that it can find of the unit, one at a time, and for each to be replaced. */
  #evictionWorkMs({ movers }: Unit): number {
    return sumOf(movers, (mover) => mostEvictedFrom(mover, this.#plan) * (this.replacementMs(mover) + DRAIN_RETRY_MS));
  }

  #stopMs({ movers }: Unit): number {
    return longest(movers.map((mover) => this.timesOf(mover).stopMs));
  }

  #episodesOf(mover: Mover, unit: Unit): Episode[] {
    const { createdAt, change, before, after } = mover;
    const episode = (kind: Episode["kind"], at: TimeRange, pods: number, takesMs: number): Episode => {
      const { stopMs } = this.timesOf(mover);
      const workMs = pods * this.replacementMs(mover) + stopMs;
      return {
        kind,
        mover,
        at,
        units: [unit],
        takesMs,
        settlesMs: takesMs + (kind === "creation" ? 0 : stopMs),
        workMs,
      };
    };
    const [had, wants] = [before.spec.replicas, after.spec.replicas];
    // A StatefulSet may take its pods one at a time.
    const inTurn = (pods: number) => (after.kind === "Deployment" ? 1 : pods);
    const resized = Math.abs(wants - had);
    return [
      ...(createdAt ? [episode("creation", createdAt, had, inTurn(had) * this.#upMs(mover))] : []),
      ...(change?.what === "template" ? [episode("template", change.at, wants, this.#rolloutMs(mover))] : []),
      ...(change?.what === "replicas"
        ? [episode("replicas", change.at, resized, inTurn(resized) * this.replacementMs(mover))]
        : []),
    ];
  }

  /** A rolling Deployment keeps `maxSurge` and `maxUnavailable` pods on their way, and does not wait for old ones to go. */
  #rolloutMs(mover: Mover): number {
    const { after } = mover;
    if (after.kind === "StatefulSet") return after.spec.replicas * this.replacementMs(mover);
    if (!isRolling(after)) return this.replacementMs(mover);
    return (
      Math.ceil(after.spec.replicas / Math.max(1, maxSurgeOf(after) + maxUnavailableOf(after))) * this.#upMs(mover)
    );
  }

  /** Under a budget each eviction may wait for the one before it to be made good. */
  #drain({ nodes, at }: NodeStep, units: readonly Unit[]): Episode {
    const waitMs = (unit: Unit) => (unit.budget && this.#evictionsIn(unit) > 1 ? this.#evictionWorkMs(unit) : 0);
    return {
      kind: "eviction",
      nodes,
      at,
      units,
      takesMs: longest(units.map((unit) => Math.max(waitMs(unit), this.#stopMs(unit)))),
      settlesMs: longest(units.map((unit) => this.#evictionWorkMs(unit))),
      workMs: sumOf(units, (unit) => this.#evictionWorkMs(unit)),
    };
  }

  /** A drain may first wait for the pods that the last one evicted. Drains side by side may each wait on another budget. */
  #upgrade({ nodes, at, atOnce, downtimeMs }: Upgrade, units: readonly Unit[], warmUpMs: number): Episode {
    const worksMs = units.map((unit) => this.#evictionWorkMs(unit));
    const waitsMs = units.map((unit, index) => (unit.budget ? 2 * worksMs[index]! : 0));
    const drainMs =
      longest(units.map((unit) => this.#stopMs(unit))) + (atOnce > 1 ? sumOf(waitsMs, Number) : longest(waitsMs));
    const allMs = nodes.length * (downtimeMs + drainMs);
    return {
      kind: "eviction",
      nodes,
      at,
      units,
      takesMs: atOnce > 1 ? allMs : drainMs,
      settlesMs: allMs + Math.max(longest(worksMs), warmUpMs),
      workMs: nodes.length * (downtimeMs + sumOf(worksMs, Number)) + warmUpMs,
    };
  }
}
