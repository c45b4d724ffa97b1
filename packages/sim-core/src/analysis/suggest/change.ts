// A candidate fix, written as a user would write it, in its two forms: in place from the start, and applied later.

import type { Ref } from "../../api/ref.ts";
import { isMap, type JsonMap } from "../../support/json.ts";

export type Patch = { target: Ref } & ({ merge: JsonMap } | { json: JsonMap[] });

/** Keys of a variant. */
export interface Edits {
  objects?: JsonMap[];
  nodeGroups?: JsonMap[];
  patch?: Patch[];
}

export interface ProposedChange {
  /** What to do, as an imperative. */
  title: string;
  /** What it gives up, if the figures do not show that. */
  tradeOff?: string;
  edits: Edits;
  larger?: ProposedChange;
}

function combined(all: readonly Edits[]): Edits {
  const groups = all.flatMap(({ nodeGroups = [] }) => nodeGroups);
  const objects = all.flatMap(({ objects = [] }) => objects);
  const lists = {
    objects: [...new Map(objects.map((object) => [JSON.stringify(object), object])).values()],
    nodeGroups: [...new Map(groups.map((group) => [group.name, group])).values()],
    patch: all.flatMap(({ patch = [] }) => patch),
  };
  return Object.fromEntries(Object.entries(lists).filter(([, list]) => list.length > 0));
}

export const together = (changes: readonly ProposedChange[]): ProposedChange => ({
  title: changes.map(({ title }, at) => (at === 0 ? title : title[0]!.toLowerCase() + title.slice(1))).join(", and "),
  tradeOff: [...new Set(changes.flatMap(({ tradeOff }) => tradeOff ?? []))].join(" ") || undefined,
  edits: combined(changes.map(({ edits }) => edits)),
});

const fieldsIn = (value: unknown, path: string): string[] =>
  isMap(value) ? Object.entries(value).flatMap(([key, inner]) => fieldsIn(inner, `${path}/${key}`)) : [path];

/** One of them merges a field that another does, and so undoes it. */
export function overwriteEachOther(changes: readonly ProposedChange[]): boolean {
  const patches = changes.flatMap(({ edits }) => edits.patch ?? []);
  const fields = patches.flatMap((patch) => ("merge" in patch ? fieldsIn(patch.merge, patch.target) : []));
  return new Set(fields).size < fields.length;
}

/** Forms of one change, smallest first. Each is tried only if the one before was not enough. */
export const escalating = (forms: readonly ProposedChange[]): ProposedChange[] =>
  forms.reduceRight<ProposedChange[]>(([larger], form) => [{ ...form, larger }], []);

/** No change at all when there is nothing to patch. */
export const patching = (title: string, patch: Patch[], tradeOff?: string): ProposedChange[] =>
  patch.length > 0 ? [{ title, tradeOff, edits: { patch } }] : [];

export const asTimelineActions = ({ objects, nodeGroups = [], patch = [] }: Edits): JsonMap[] => [
  ...(objects ? [{ apply: objects }] : []),
  ...nodeGroups.map(({ name, max }) => ({ resizeGroup: { group: name, max } })),
  ...patch.map((entry) => ({ patch: entry })),
];
