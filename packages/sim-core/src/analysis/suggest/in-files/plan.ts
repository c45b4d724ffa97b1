// A fix as edits to the documents that the user wrote. Nothing here sees a file's text.

import { bareKind } from "../../../api/kinds.ts";
import { mergePatch } from "../../../api/patches/merge-patch.ts";
import { type Ref, refOf } from "../../../api/ref.ts";
import type { KubeObject } from "../../../api/shapes/meta.ts";
import { isDumped } from "../../../scenario/manifests/live.ts";
import { originOf } from "../../../scenario/manifests/provenance.ts";
import type { Resolved } from "../../../scenario/scenario.ts";
import type { Origin } from "../../../scenario/text/origin.ts";
import type { JsonMap } from "../../../support/json.ts";
import { deepEqual } from "../../../support/json.ts";
import type { Edits } from "../change.ts";
import { type Difference, itemDifferences } from "../differences.ts";
import { inShortForm } from "./short-form.ts";

/** To the map that is written at `origin`. A difference with an empty path and no value removes the map. */
export interface MapEdit {
  origin: Origin;
  /** For messages. */
  subject: string;
  /** What the map gives as its `kind`, if it is a manifest. */
  kind?: string;
  differences: Difference[];
}

export interface FilePlan {
  edits: MapEdit[];
  /** Objects to add as documents at the end of a file of manifests. */
  appended?: { file: string; objects: JsonMap[] };
}

/** Why a fix cannot be given as a diff. */
export class NoDiff extends Error {}

const REMOVAL: Difference = { path: [], value: undefined };

function editOf(resolved: Resolved, before: KubeObject, after: KubeObject | undefined): MapEdit {
  const [subject, origin] = [refOf(before), originOf(before)];
  if (origin.isFromChart)
    throw new NoDiff(
      `${subject} is rendered from a chart (${origin.file}). Make the change in the chart or its values.`,
    );
  if (isDumped(before))
    throw new NoDiff(`${subject} comes from a dump (${origin.file}). Make the change where it is deployed from.`);
  const differences = after ? itemDifferences(before, after) : [REMOVAL];
  const short = resolved.shorthands.workloads.find(
    (workload) => workload.origin.file === origin.file && deepEqual(workload.origin.path, origin.path),
  );
  return short
    ? { origin, subject, differences: after ? differences.map((one) => inShortForm(short, one)) : differences }
    : { origin, subject, kind: bareKind(before.kind), differences };
}

function editsToObjects(resolved: Resolved, fixed: Resolved, { patch = [], remove = [] }: Edits): MapEdit[] {
  const changed = [...new Set(patch.map(({ target }) => target))].flatMap((target: Ref) => {
    const patched = fixed.manifestsOf(target);
    return resolved
      .manifestsOf(target)
      .flatMap((before, at) => (deepEqual(before, patched[at]) ? [] : editOf(resolved, before, patched[at])));
  });
  const removed = remove.flatMap((target) => editOf(resolved, resolved.manifestsOf(target)[0]!, undefined));
  return [...changed, ...removed];
}

/** `resolved` is the input as it stands, and `fixed` the same with the edits. Throws `NoDiff`. */
export function planFor(resolved: Resolved, fixed: Resolved, edits: Edits): FilePlan {
  const { objects = [], nodeGroups = [], settings, ...toObjects } = edits;
  const changes = editsToObjects(resolved, fixed, toObjects);
  const newGroups: JsonMap[] = [];
  for (const group of nodeGroups) {
    const given = resolved.shorthands.nodeGroups.find(({ entry }) => entry.name === group.name);
    const subject = `node group ${group.name}`;
    if (given?.origin.path.at(-2) === "nodeGroups")
      changes.push({ origin: given.origin, subject, differences: itemDifferences(given.written, group) });
    else newGroups.push(group);
  }

  // A PriorityClass, say, belongs beside the workload that names it.
  const beside = changes.find(({ origin }) => origin.path.length === 0 && /\.ya?ml$/i.test(origin.file ?? ""))?.origin
    .file;
  const isBeside = beside !== undefined && objects.length > 0 && objects.every(({ kind }) => kind !== "Node");
  const appended = isBeside ? { file: beside, objects } : undefined;

  const { value: layer, origin } = resolved.topLayer;
  const withMore = (key: string, more: JsonMap[]) => more.length > 0 && { [key]: [layer[key] ?? [], more].flat() };
  const differences = itemDifferences(layer, {
    ...(settings ? mergePatch(layer, { settings }) : layer),
    ...withMore("nodeGroups", newGroups),
    ...withMore("objects", isBeside ? [] : objects),
  });
  if (differences.length === 0) return { edits: changes, appended };
  if (origin.file === undefined) throw new NoDiff("It adds something that none of your files has a place for.");
  return { edits: [...changes, { origin, subject: "the scenario", differences }], appended };
}
