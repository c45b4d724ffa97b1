// What a program that embeds the simulator can add to the scheduler.

import type { Node } from "../api/shapes/node.ts";
import type { Pod } from "../api/shapes/pod.ts";
import type { World } from "../engine/world.ts";
import type { Attempt } from "./explain/attempt.ts";
import { obstacle, resolvable } from "./framework/filter.ts";
import type { WeightedPlugin } from "./framework/plugin.ts";
import { MAX_SCORE, type SchedulingContext } from "./framework/plugin.ts";
import { podsOnCandidateNodes } from "./framework/read-keys.ts";

/** Its functions must depend on their arguments alone. It runs after the built-in plugins, in every profile. */
export interface CustomPlugin {
  name: string;
  /** Why the pod cannot go there, or undefined if it can. */
  filter?(pod: Pod, node: Node, podsOnNode: Pod[]): string | undefined;
  /** From 0 to 100. */
  score?(pod: Pod, node: Node, podsOnNode: Pod[]): number;
  /** Default 1. */
  weight?: number;
}

export interface SchedulerObserver {
  /** Asked before each attempt; seeing one in full is costly. */
  wants(pod: Pod, world: World): boolean;
  /** Called before the attempt takes effect. It must not change the world. */
  sees(attempt: Attempt, world: World): void;
}

export interface SchedulerExtensions {
  plugins?: readonly CustomPlugin[];
  observer?: SchedulerObserver;
}

const argumentsFor = ({ pod, cache }: SchedulingContext, slot: number): [Pod, Node, Pod[]] => [
  pod,
  cache.nodes[slot]!,
  cache.podsOnNode[slot]!.map((other) => other.pod),
];

export function adaptPlugin(custom: CustomPlugin): WeightedPlugin {
  const { name, weight } = custom;
  const filter = (context: SchedulingContext) => {
    const check = (slot: number) => {
      const reason = custom.filter!(...argumentsFor(context, slot));
      return reason === undefined ? undefined : resolvable(name, reason);
    };
    return { check, explain: (slot: number) => [obstacle(check(slot)!, check(slot)!.reasons[0]!)] };
  };
  const score = (context: SchedulingContext, slots: Int32Array, scores: Int32Array) => {
    for (const [at, slot] of slots.entries()) {
      const value = custom.score!(...argumentsFor(context, slot));
      if (!(value >= 0 && value <= MAX_SCORE)) throw new RangeError(`plugin ${name} scored ${value}, not 0 to 100`);
      scores[at] = value;
    }
    return scores;
  };
  const always = () => true;
  const queueingHints = { podArrived: always, podLeft: always, podChanged: always, nodeChanged: always };
  return {
    weight,
    plugin: {
      name,
      readsWholePod: true,
      preFilter: custom.filter && filter,
      score: custom.score && score,
      reads: podsOnCandidateNodes,
      queueingHints,
    },
  };
}
