// Which unschedulable pods a change could help, by the plugins that rejected them.

import type { Ref } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Change, Component } from "../../engine/component.ts";
import type { Footprint } from "../../engine/state/footprint.ts";
import type { World } from "../../engine/world.ts";
import { SECOND_MS } from "../../support/duration.ts";
import { assignedNodeOf, isSameForScheduling, nominatedNodeOf } from "../cache/assignment.ts";
import type { Plugin, QueueingHints } from "../framework/plugin.ts";
import { queuedKey } from "../framework/reads.ts";
import { backoffQueueExitMs, entryFor, requeue, unschedulableGroups } from "./scheduling-queue.ts";

export const FLUSH = "scheduler-flush";

const FLUSH_TICK_MS = 30 * SECOND_MS;
/** The flush takes pods that have waited over ten ticks. One that it retries fails just after a tick, so waits eleven. */
const FLUSH_PERIOD_MS = 11 * FLUSH_TICK_MS;

function nextFlushAtMs(failedAtMs: number, nowMs: number): number {
  const tickMs = failedAtMs - (failedAtMs % FLUSH_TICK_MS);
  return tickMs + (Math.floor((nowMs - tickMs) / FLUSH_PERIOD_MS) + 1) * FLUSH_PERIOD_MS;
}

export function retry(world: World, ref: Ref, footprint: Footprint | undefined): void {
  footprint?.writes.add(queuedKey(ref));
  world.cancelTimer(FLUSH, ref);
  const heldUntilMs = world.features.popFromBackoffQueue ? undefined : backoffQueueExitMs(world, ref);
  if (heldUntilMs === undefined) requeue(world, ref);
  else world.wakeAt(FLUSH, ref, heldUntilMs);
}

function awaitFlush(world: World, ref: Ref): void {
  const { failedAtMs } = world.withoutFootprint(() => entryFor(world, ref))!.lastFailure!;
  if (world.timerOf(FLUSH, ref) === undefined) world.wakeAt(FLUSH, ref, nextFlushAtMs(failedAtMs, world.nowMs));
}

/** Upstream retries every unschedulable pod periodically. Here that happens only after a change which could matter. */
export const flush: Component = {
  name: FLUSH,
  step(ref, world) {
    const { footprint } = world;
    world.withoutFootprint(() => retry(world, ref, footprint));
  },
};

type HintName = Exclude<keyof QueueingHints, "ownLabelsChanged">;

type ArgumentsOf<Hint extends HintName> =
  Parameters<Required<QueueingHints>[Hint]> extends [Pod, ...infer Rest] ? Rest : never;

export class Requeuer {
  readonly #plugins: ReadonlyMap<string, Plugin>;

  constructor(plugins: readonly Plugin[]) {
    this.#plugins = new Map(plugins.map((plugin) => [plugin.name, plugin]));
  }

  podChanged({ before, after }: Change<Pod>, world: World): void {
    if (unschedulableGroups(world).size === 0) return;
    const [wasPlaced, isPlaced] = [assignedNodeOf(before) !== undefined, assignedNodeOf(after) !== undefined];
    if (wasPlaced && isPlaced) {
      if (!isSameForScheduling(before!, after!)) this.#runHints(world, "podChanged", [before!, after!]);
    } else if (wasPlaced) this.#runHints(world, "podLeft", [before!]);
    else if (isPlaced) this.#runHints(world, "podArrived", [after!]);
    const nominatedNode = nominatedNodeOf(before);
    if (nominatedNode && nominatedNode !== (nominatedNodeOf(after) ?? assignedNodeOf(after))) {
      this.#runHints(world, "podLeft", [before!]);
    }
  }

  /** The waiting pod's own labels have changed. Without hints, upstream retries on any change to it. */
  podRelabelled(world: World, ref: Ref, footprint: Footprint | undefined): void {
    const { state, lastFailure } = entryFor(world, ref)!;
    const watchesLabels = (name: string) => this.#plugins.get(name)?.queueingHints?.ownLabelsChanged;
    if (
      world.features.queueingHints &&
      state === "unschedulable" &&
      !lastFailure!.unschedulablePlugins.some(watchesLabels)
    )
      awaitFlush(world, ref);
    else retry(world, ref, footprint);
  }

  nodeChanged({ before, after }: Change<Node>, world: World): void {
    this.#runHints(world, "nodeChanged", [before, after]);
    if (before) return;
    // A pod that saw no node at all was rejected by no plugin.
    for (const groups of [...unschedulableGroups(world).values()]) {
      for (const { refs, lastFailure } of [...groups.values()])
        if (lastFailure.unschedulablePlugins.length === 0) this.#retryAll(world, refs);
    }
  }

  objectChanged(change: Change<KubeObject>, world: World): void {
    this.#runHints(world, "objectChanged", [change.object, change]);
  }

  #runHints<Hint extends HintName>(world: World, hint: Hint, change: ArgumentsOf<Hint>): void {
    type Test = (pod: Pod, ...change: unknown[]) => boolean;
    const testsOf = (names: string[], when: "queueingHints" | "flushHints") =>
      names.flatMap((name) => (this.#plugins.get(name)?.[when]?.[hint] as Test | undefined) ?? []);
    for (const groups of [...unschedulableGroups(world).values()]) {
      const { unschedulablePlugins, pluginsAfterPreemption, mayFitIfPodsLeave } = groups.values().next()
        .value!.lastFailure;
      const retryHints = hint === "podLeft" && !mayFitIfPodsLeave ? [] : testsOf(unschedulablePlugins, "queueingHints");
      // Without hints, upstream retries on every deletion of a pod.
      if (hint === "podLeft" && !world.features.queueingHints)
        retryHints.push(...testsOf(unschedulablePlugins, "flushHints"));
      const flushHints = [
        ...testsOf(unschedulablePlugins, "flushHints"),
        ...testsOf(pluginsAfterPreemption, "queueingHints"),
      ];
      if (retryHints.length + flushHints.length === 0) continue;
      for (const { pod, refs } of [...groups.values()]) {
        if (retryHints.some((helps) => helps(pod, ...change))) this.#retryAll(world, refs);
        else if (flushHints.some((helps) => helps(pod, ...change))) for (const ref of refs) awaitFlush(world, ref);
      }
    }
  }

  #retryAll(world: World, refs: ReadonlySet<Ref>): void {
    const { footprint } = world;
    world.withoutFootprint(() => {
      for (const ref of [...refs]) retry(world, ref, footprint);
    });
  }
}
