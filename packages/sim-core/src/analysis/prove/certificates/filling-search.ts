// Where counting leaves a pod no node, a search of that slice alone: its nodes, and the pods that can get to them.
//
// The rivals may go wherever they fit alone, whatever the scheduler would prefer, so this covers every order and timing.
// Nodes are closed one after another. Ways that have used the same rivals are merged into the one that has closed most
// nodes: it can do with the other rivals whatever the rest could. Of those that tie, only the most that one has taken of
// each resource on the next node is kept, since one resource is enough to close it.

import type { Amounts } from "../../../api/pod/resources.ts";
import type { Rival } from "./blocking.ts";

export interface PlacedRival extends Rival {
  /** It closes its node, however much room there is. */
  excludes: boolean;
  /** By node. */
  reaches: readonly boolean[];
}

/** About a second's work. */
const MOST_STATES = 2 ** 21;

/** Each of `nodes` is the free room of one that the pod fits on. True also where there are too many rivals to tell. */
export function mayCloseAll(nodes: readonly Amounts[], needs: Amounts, given: readonly PlacedRival[]): boolean {
  const rivals = given.filter(({ reaches }) => reaches.includes(true));
  // A state says how many of each rival are used, as the digits of one number.
  let states = 1;
  const digits = rivals.map(({ count }) => {
    const digit = states;
    states *= count + 1;
    return digit;
  });
  if (nodes.length === 0 || states > MOST_STATES) return true;

  const resources = Object.keys(needs).filter((resource) => needs[resource]! > 0);
  const spare = nodes.map((free) => resources.map((resource) => free[resource]! - needs[resource]!));
  const sizes = rivals.map((rival) =>
    resources.map((resource) => (rival.excludes ? Number.POSITIVE_INFINITY : (rival.needs[resource] ?? 0))),
  );
  const closed = new Int32Array(states);
  const taken = resources.map(() => new Float64Array(states));

  for (let state = 0; state < states; state++) {
    const node = closed[state]!;
    for (const [at, { count, reaches }] of rivals.entries()) {
      if (Math.floor(state / digits[at]!) % (count + 1) === count) continue;
      const next = state + digits[at]!;
      const takenWith = (resource: number) => taken[resource]![state]! + (reaches[node] ? sizes[at]![resource]! : 0);
      const closes = spare[node]!.some((amount, resource) => takenWith(resource) > amount);
      const reached = node + Number(closes);
      if (reached === nodes.length) return true;
      if (reached < closed[next]!) continue;
      for (const [resource, amounts] of taken.entries())
        amounts[next] = Math.max(reached === closed[next] ? amounts[next]! : 0, closes ? 0 : takenWith(resource));
      closed[next] = reached;
    }
  }
  return false;
}
