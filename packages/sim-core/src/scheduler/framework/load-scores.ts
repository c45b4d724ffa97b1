// The scores that depend on a node's load alone are kept, and worked out again only when that node has changed.
import { memoByIdentity } from "../../support/memo.ts";
import { contentId } from "../cache/content-id.ts";
import type { PodGroups } from "../cache/pod-groups.ts";
import type { CycleState } from "./cycle-state.ts";
import type { Profile } from "./plugin.ts";
import { scratch } from "./scratch.ts";

/** By slot: the stamp that the node had, and the score that it got. */
interface Memory {
  stamps: Int32Array;
  scores: Int32Array;
}

const MOST_REMEMBERED_SCORES = 200_000;

const staleBuffer = scratch();

/** By profile, then by demand. */
const memoriesOf = memoByIdentity((_podGroups: PodGroups) => memoByIdentity((_: Profile) => new Map<number, Memory>()));

function memoryFor({ context: { cache, requests }, profile }: CycleState): Memory {
  const memories = memoriesOf(cache.podGroups)(profile);
  const { length } = cache.stamps;
  const known = memories.get(contentId(requests));
  if (known && known.stamps.length >= length) return known;
  const isFull = memories.size * length > MOST_REMEMBERED_SCORES;
  const spare = isFull ? takeOldest(memories) : undefined;
  // Memory that has been used before is much quicker to touch than fresh pages are.
  const memory =
    spare && spare.stamps.length >= length
      ? { stamps: spare.stamps.fill(0), scores: spare.scores }
      : { stamps: new Int32Array(length), scores: new Int32Array(length) };
  memories.set(contentId(requests), memory);
  return memory;
}

function takeOldest(memories: Map<number, Memory>): Memory {
  const [requests, memory] = memories.entries().next().value!;
  memories.delete(requests);
  return memory;
}

function staleAmong(slots: Int32Array, known: Int32Array, current: Int32Array, stale: Int32Array): number {
  let count = 0;
  for (let at = 0, end = slots.length; at < end; at++) {
    const slot = slots[at]!;
    if (known[slot] !== current[slot]) stale[count++] = slot;
  }
  return count;
}

function remember({ stamps, scores }: Memory, slots: Int32Array, current: Int32Array, fresh: Int32Array): void {
  for (let at = 0, end = slots.length; at < end; at++) {
    const slot = slots[at]!;
    stamps[slot] = current[slot]!;
    scores[slot] = fresh[at]!;
  }
}

/** By slot, and true for those slots only. */
export function loadScoresOn(
  state: CycleState,
  slots: Int32Array,
  score: (stale: Int32Array) => Int32Array,
): Int32Array {
  const { stamps } = state.context.cache;
  const memory = memoryFor(state);
  const buffer = staleBuffer(slots.length);
  const count = staleAmong(slots, memory.stamps, stamps, buffer);
  if (count > 0) {
    const stale = buffer.subarray(0, count);
    remember(memory, stale, stamps, score(stale));
  }
  return memory.scores;
}
