// What a result says of its own reliability, as reports give it.

import type { Ref } from "../../api/ref.ts";
import { distinctNotices, type Notice } from "../../engine/notices.ts";
import type { Judgement } from "../../expectations/check.ts";
import { groupBy } from "../../support/collections.ts";
import { listed } from "../../support/phrases.ts";

export interface UnmodelledEntry {
  id: string;
  message: string;
  object?: Ref;
  assumed: boolean;
  /** The expectations that it makes inconclusive. With none, it is only a notice. */
  affects: string[];
}

export interface Doubts {
  unmodelled: UnmodelledEntry[];
  /** Assumptions, races and warnings. */
  notices: Notice[];
}

/** By the name of an expectation, the notices that could change its verdict. */
export type Affected = ReadonlyMap<string, readonly Notice[]>;

export const idsOf = (entries: readonly { id: string }[]): string[] => [...new Set(entries.map(({ id }) => id))];

export const notAssumed = (notices: readonly Notice[], assume: readonly string[]): Notice[] =>
  notices.filter(({ kind, id }) => kind === "unmodelled" && !assume.includes(id));

export function doubtsOf(notices: readonly Notice[], assume: readonly string[], affected: Affected): Doubts {
  const namesById = groupBy(
    [...affected].flatMap(([name, own]) => idsOf(own).map((id) => ({ id, name }))),
    ({ id }) => id,
  );
  const decisive = new Set([...affected.values()].flat());
  const doubts: Doubts = { unmodelled: [], notices: [] };
  for (const [id, alike] of groupBy(notices, (notice) => notice.id)) {
    const notice = alike.find((one) => decisive.has(one)) ?? alike[0]!;
    const { kind, message, object } = notice;
    const affects = namesById.get(id)?.map(({ name }) => name) ?? [];
    if (kind === "unmodelled") doubts.unmodelled.push({ id, message, object, assumed: assume.includes(id), affects });
    else doubts.notices.push(notice);
  }
  return doubts;
}

/** Of several runs or shards, the same in whatever order they came. */
export function joinDoubts(parts: readonly Doubts[]): Doubts {
  const entries = groupBy(
    parts.flatMap(({ unmodelled }) => unmodelled),
    ({ id }) => id,
  );
  const unmodelled = [...entries.values()].map((alike) => {
    const decisive = alike.filter(({ affects }) => affects.length > 0);
    const affects = [...new Set(decisive.flatMap((entry) => entry.affects))].sort();
    return { ...distinctNotices(decisive.length > 0 ? decisive : alike)[0]!, affects };
  });
  return { unmodelled: distinctNotices(unmodelled), notices: distinctNotices(parts.flatMap(({ notices }) => notices)) };
}

/** The ids to list under `assume` for a conclusive result. */
export const idsToAssume = (results: readonly Pick<Doubts, "unmodelled">[]): string[] =>
  idsOf(results.flatMap(({ unmodelled }) => unmodelled.filter(({ affects }) => affects.length > 0)));

export const notModelled = (ids: readonly string[]): string =>
  `${listed(ids)} ${ids.length > 1 ? "are" : "is"} not modelled`;

/** What the simulation found, and why that settles nothing. */
export const doubted = ({ verdict, detail }: Judgement, reason: string): Judgement => ({
  verdict: "inconclusive",
  detail: `${verdict} in the simulation (${detail.replace(/\.$/, "")}), but ${reason}`,
});
