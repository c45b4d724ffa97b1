// Weighs the plugins' scores and finds the best nodes.
import { entryOf } from "../objects/collections.ts";
import { memoByIdentity } from "../objects/memo.ts";
import type { Catalog } from "./cluster/catalog.ts";
import { contentId } from "./cluster/content-id.ts";
import type { Fitting } from "./fitting.ts";
import type { Subject } from "./plugin.ts";
import type { Profile } from "./profile.ts";
import { scratch } from "./scratch.ts";

/** Per plugin that had an opinion, each node's weighted score. */
export type ScoreSheet = Map<string, number[]>;

type Scorers = Profile["scorers"];

/** Below this, remembering scores costs more than working them out. */
const FEWEST_NODES_TO_REMEMBER = 32;
const MOST_REMEMBERED_SCORES = 4_000_000;

const scoresBuffer = scratch(Int32Array);
const totalsBuffer = scratch(Int32Array);
const staleBuffer = scratch(Int32Array);
const stalePositionsBuffer = scratch(Int32Array);
const bestBuffer = scratch(Int32Array);
const freshBuffer = scratch(Int32Array);

/** By profile and demand; for each slot, the stamp that it had and the score that it got. */
const loadScoresOf = memoByIdentity((_lineage: Catalog) => new Map<string, Int32Array>());

const splitOf = memoByIdentity((scorers: Scorers) => ({
  byLoad: scorers.filter(({ plugin }) => plugin.scoresByLoad),
  others: scorers.filter(({ plugin }) => !plugin.scoresByLoad),
}));

function addScores(
  subject: Subject,
  scorers: Scorers,
  slots: Int32Array,
  totals: Int32Array,
  sheet?: ScoreSheet,
): void {
  const buffer = scoresBuffer(slots.length);
  for (const { plugin, weight } of scorers) {
    const scores = plugin.score!(subject, slots, buffer);
    if (scores === undefined) continue;
    // A score that all nodes share cannot change which is best.
    if (typeof scores !== "number") addWeighted(totals, scores, weight, slots.length);
    sheet?.set(
      plugin.name,
      Array.from(slots, (_, at) => (typeof scores === "number" ? scores : scores[at]!) * weight),
    );
  }
}

function addWeighted(totals: Int32Array, scores: Int32Array, weight: number, count: number): void {
  for (let at = 0; at < count; at++) totals[at]! += Math.imul(scores[at]!, weight);
}

/** Works out again only the nodes that have changed since a pod of this size last saw them. */
function setLoadScores({ subject, profile }: Fitting, slots: Int32Array, totals: Int32Array): void {
  const { stamps, catalog } = subject.cluster;
  const memories = loadScoresOf(catalog);
  if (memories.size * stamps.length > MOST_REMEMBERED_SCORES) memories.clear();
  const key = `${profile.name} ${contentId(subject.demand)} ${stamps.length}`;
  const known = entryOf(memories, key, () => new Int32Array(stamps.length * 2));
  const stale = staleBuffer(slots.length);
  const stalePositions = stalePositionsBuffer(slots.length);
  let staleCount = 0;
  for (let at = 0; at < slots.length; at++) {
    const slot = slots[at]!;
    totals[at] = known[slot * 2 + 1]!;
    if (known[slot * 2] === stamps[slot]) continue;
    stalePositions[staleCount] = at;
    stale[staleCount++] = slot;
  }
  const fresh = freshBuffer(staleCount);
  if (staleCount > 0) addScores(subject, splitOf(profile.scorers).byLoad, stale.subarray(0, staleCount), fresh);
  for (let at = 0; at < staleCount; at++) {
    const slot = stale[at]!;
    known[slot * 2] = stamps[slot]!;
    known[slot * 2 + 1] = fresh[at]!;
    totals[stalePositions[at]!] = fresh[at]!;
  }
}

function highestOf(slots: Int32Array, totals: Int32Array): Int32Array {
  let highest = 0;
  let count = 0;
  const best = bestBuffer(slots.length);
  for (let at = 0; at < slots.length; at++) {
    const total = totals[at]!;
    if (total < highest) continue;
    if (total > highest) count = 0;
    highest = total;
    best[count++] = slots[at]!;
  }
  return best.subarray(0, count);
}

/** The slots with the highest total, in the order given. With a sheet to fill in, nothing remembered is used. */
export function bestOf(fitting: Fitting, slots: Int32Array, sheet?: ScoreSheet): Int32Array {
  const { scorers } = fitting.profile;
  const totals = totalsBuffer(slots.length);
  const remembers = !sheet && slots.length >= FEWEST_NODES_TO_REMEMBER;
  if (remembers) setLoadScores(fitting, slots, totals);
  addScores(fitting.subject, remembers ? splitOf(scorers).others : scorers, slots, totals, sheet);
  return highestOf(slots, totals);
}
