// A candidate fix, written as a user would write it, in its two forms: in place from the start, and applied later.
import type { JsonMap } from "../../objects/json.ts";
import type { Ref } from "../../objects/ref.ts";

export type Patch = { target: Ref } & ({ merge: JsonMap } | { json: JsonMap[] });

/** Keys of a variant. */
export interface Edits {
  objects?: JsonMap[];
  nodeGroups?: JsonMap[];
  patch?: Patch[];
}

export interface Change {
  /** What to do, as an imperative. */
  title: string;
  /** What it gives up, if the figures do not show that. */
  tradeOff?: string;
  edits: Edits;
}

export function combined(all: readonly Edits[]): Edits {
  const keys = ["objects", "nodeGroups", "patch"] as const;
  const lists = keys.map((key) => [key, all.flatMap((edits): unknown[] => edits[key] ?? [])] as const);
  return Object.fromEntries(lists.filter(([, list]) => list.length > 0));
}

/** No change at all when there is nothing to patch. */
export const patching = (title: string, patch: Patch[], tradeOff?: string): Change[] =>
  patch.length > 0 ? [{ title, tradeOff, edits: { patch } }] : [];

export const asTimelineActions = ({ objects, nodeGroups = [], patch = [] }: Edits): JsonMap[] => [
  ...(objects ? [{ apply: objects }] : []),
  ...nodeGroups.map(({ name, max }) => ({ resizeGroup: { group: name, max } })),
  ...patch.map((entry) => ({ patch: entry })),
];
