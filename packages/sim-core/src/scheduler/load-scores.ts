// The scores that depend on a node's load alone are kept, and worked out again only when that node has changed.
import { memoByIdentity } from "../support/memo.ts";
import type { Catalog } from "./cluster/catalog.ts";
import { contentId } from "./cluster/content-id.ts";
import type { Fitting } from "./fitting.ts";
import type { Profile } from "./profile.ts";
import { scratch } from "./scratch.ts";

/** By slot: the stamp that the node had, and the score that it got. */
interface Memory {
  stamps: Int32Array;
  scores: Int32Array;
}

const MOST_REMEMBERED_SCORES = 200_000;

const staleBuffer = scratch();

/** By profile, then by demand. */
const memoriesOf = memoByIdentity((_lineage: Catalog) => memoByIdentity((_: Profile) => new Map<number, Memory>()));

function memoryFor({ subject: { cluster, demand }, profile }: Fitting): Memory {
  const memories = memoriesOf(cluster.catalog)(profile);
  const { length } = cluster.stamps;
  const known = memories.get(contentId(demand));
  if (known && known.stamps.length >= length) return known;
  const isFull = memories.size * length > MOST_REMEMBERED_SCORES;
  const spare = isFull ? takeOldest(memories) : undefined;
  // Memory that has been used before is much quicker to touch than fresh pages are.
  const memory =
    spare && spare.stamps.length >= length
      ? { stamps: spare.stamps.fill(0), scores: spare.scores }
      : { stamps: new Int32Array(length), scores: new Int32Array(length) };
  memories.set(contentId(demand), memory);
  return memory;
}

function takeOldest(memories: Map<number, Memory>): Memory {
  const [demand, memory] = memories.entries().next().value!;
  memories.delete(demand);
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
  fitting: Fitting,
  slots: Int32Array,
  score: (stale: Int32Array) => Int32Array,
): Int32Array {
  const { stamps } = fitting.subject.cluster;
  const memory = memoryFor(fitting);
  const buffer = staleBuffer(slots.length);
  const count = staleAmong(slots, memory.stamps, stamps, buffer);
  if (count > 0) {
    const stale = buffer.subarray(0, count);
    remember(memory, stale, stamps, score(stale));
  }
  return memory.scores;
}
