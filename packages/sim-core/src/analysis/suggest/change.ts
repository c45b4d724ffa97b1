// A candidate fix, written as a user would write it, in its two forms: in place from the start, and applied later.

import { mergePatch } from "../../api/patches/merge-patch.ts";
import type { Ref } from "../../api/ref.ts";
import type { Resolved } from "../../scenario/scenario.ts";
import { deepEqual, isMap, type JsonMap } from "../../support/json.ts";

export type Patch = { target: Ref; inTimeline?: true } & ({ merge: JsonMap } | { json: JsonMap[] });

/** Keys of a variant. */
export interface Edits {
  objects?: JsonMap[];
  nodeGroups?: JsonMap[];
  settings?: JsonMap;
  remove?: Ref[];
  patch?: Patch[];
}

export interface ProposedChange {
  /** What to do, as an imperative. */
  title: string;
  /** What it gives up, if the figures do not show that. */
  tradeOff?: string;
  /** It drops a safeguard, at a cost that no figure shows, and so ranks below the changes that keep it. */
  isLastResort?: boolean;
  edits: Edits;
  larger?: ProposedChange;
}

function combined(all: readonly Edits[]): Edits {
  const groups = all.flatMap(({ nodeGroups = [] }) => nodeGroups);
  const objects = all.flatMap(({ objects = [] }) => objects);
  const parts = {
    objects: [...new Map(objects.map((object) => [JSON.stringify(object), object])).values()],
    nodeGroups: [...new Map(groups.map((group) => [group.name, group])).values()],
    settings: all.reduce<JsonMap>((merged, { settings = {} }) => mergePatch(merged, settings), {}),
    remove: [...new Set(all.flatMap(({ remove = [] }) => remove))],
    patch: all.flatMap(({ patch = [] }) => patch),
  };
  return Object.fromEntries(Object.entries(parts).filter(([, part]) => Object.keys(part).length > 0));
}

export const together = (changes: readonly ProposedChange[]): ProposedChange => ({
  title: changes.map(({ title }, at) => (at === 0 ? title : title[0]!.toLowerCase() + title.slice(1))).join(", and "),
  tradeOff: [...new Set(changes.flatMap(({ tradeOff }) => tradeOff ?? []))].join(" ") || undefined,
  isLastResort: changes.some(({ isLastResort }) => isLastResort),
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

export const asLastResort = (changes: readonly ProposedChange[]): ProposedChange[] =>
  changes.map((change) => ({ ...change, isLastResort: true }));

/** Without this, the timeline would undo the change when it applies its own manifest. */
export function reachingTimeline(change: ProposedChange, applied: ReadonlySet<Ref>): ProposedChange {
  const patch = change.edits.patch?.map(
    (entry): Patch => (applied.has(entry.target) ? { ...entry, inTimeline: true } : entry),
  );
  return patch ? { ...change, edits: { ...change.edits, patch } } : change;
}

/** While a scenario plays, no action changes a setting, or more of a node group than its size. */
export const canBeMadeLater = ({ settings, nodeGroups = [] }: Edits, { shorthands }: Resolved): boolean =>
  settings === undefined &&
  nodeGroups.every((group) =>
    shorthands.nodeGroups.some(({ written }) => deepEqual({ ...written, max: group.max }, group)),
  );

export const asTimelineActions = ({ objects, nodeGroups = [], remove = [], patch = [] }: Edits): JsonMap[] => [
  ...(objects ? [{ apply: objects }] : []),
  ...nodeGroups.map(({ name, max }) => ({ resizeGroup: { group: name, max } })),
  ...remove.map((target) => ({ delete: target })),
  ...patch.map(({ inTimeline: _, ...entry }) => ({ patch: entry })),
];
