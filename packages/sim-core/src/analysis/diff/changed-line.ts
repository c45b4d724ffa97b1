// The changed line that is most likely behind a finding.

import { nameOfRef, namespaceOfRef, type Ref } from "../../api/ref.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { originOf } from "../../scenario/manifests/provenance.ts";
import { changesBetween } from "../../support/changes.ts";
import { type FieldPath, formatPath } from "../../support/input-error.ts";
import { lineageOf } from "./deploy.ts";
import type { Edit } from "./edits.ts";
import type { ChangedLine, DiffFinding } from "./result.ts";

/** Of an object's changed fields, the first that matches the earliest of these is named. */
const LIKELIEST_FIRST = [
  /requests/,
  /resources|affinity|nodeSelector|tolerations|topologySpread|priority|storage|volume/i,
  /replicas|instances|shards|strategy|Unavailable|Available/i,
  /^spec/,
  /./,
];

const overlap = (a: FieldPath, b: FieldPath) => a.every((key, at) => at >= b.length || key === b[at]);

const changedPaths = ({ before, after }: Edit) =>
  before && after ? changesBetween(before, after).map(({ path }) => path) : [];

function lineOf({ object, change, before, after }: Edit, path?: FieldPath): ChangedLine {
  return { object, change, field: path && formatPath(path), location: originOf((after ?? before)!, path).location() };
}

function likeliestLine(edit: Edit, paths = changedPaths(edit)): ChangedLine {
  return lineOf(edit, LIKELIEST_FIRST.flatMap((pattern) => paths.filter((path) => pattern.test(formatPath(path))))[0]);
}

/** `store` is the cluster after the change. */
export function changedLineOf({ workload, causes, detail }: DiffFinding, edits: readonly Edit[], store: StoreReader) {
  const editOf = (ref: Ref) => edits.find(({ object }) => object === ref);
  const fields = causes.flatMap(({ fields }) =>
    fields.flatMap(({ object, path, setBy }) => [
      ...(setBy?.object ? [{ object: setBy.object, path: setBy.path ?? [] }] : []),
      { object, path },
    ]),
  );
  for (const { object, path } of fields) {
    const edit = editOf(object);
    if (edit?.change === "added") return lineOf(edit, path);
    const changed = edit ? changedPaths(edit).filter((other) => overlap(other, path)) : [];
    if (changed.length > 0) return likeliestLine(edit!, changed);
  }
  const words = new Set(detail.match(/\w[\w.-]*\w/g));
  const namespace = namespaceOfRef(workload);
  const isNamed = ({ object }: Edit) =>
    words.has(nameOfRef(object)) && [namespace, undefined].includes(namespaceOfRef(object));
  const [edit] = [
    ...edits.filter((one) => one.change === "removed" && isNamed(one)),
    ...fields.flatMap(({ object }) => (object === workload ? [] : (editOf(object) ?? []))),
    ...lineageOf(store, workload).flatMap((ref) => editOf(ref) ?? []),
    ...edits.filter(isNamed),
    ...(edits.length === 1 ? edits : []),
  ];
  return edit && likeliestLine(edit);
}
