// The record of which rule wrote which field.

import type { Write } from "../api/admission.ts";
import { controllerRefOf, type Ref, refOf } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import { isPod, templatePathOf } from "../api/workload.ts";
import type { EventLog, LoggedEvent } from "../engine/event-log.ts";
import { detailOf } from "../engine/event-log.ts";
import { Table } from "../engine/state/table.ts";
import type { World } from "../engine/world.ts";
import { changesBetween, correspondingValue } from "../support/changes.ts";
import { groupBy } from "../support/collections.ts";
import { type FieldPath, formatPath } from "../support/input-error.ts";
import { deepEqual } from "../support/json.ts";
import { memoByIdentity } from "../support/memo.ts";
import { listed } from "../support/phrases.ts";
import { type Draft, ROUTINE_RULES } from "./draft.ts";
import { subjectOf } from "./refusal.ts";

const notedTemplates = new Table<true>("noted-mutations", { fingerprint: false });

const notableOf = memoByIdentity((writes: readonly Write[]) => {
  const notable = writes.filter(({ rule }) => !ROUTINE_RULES.has(rule));
  if (notable.length === 0) return undefined;
  const object = writes[0]!.before;
  const subject = subjectOf(object);
  const revision = object.metadata.labels?.["controller-revision-hash"];
  const isReplica = isPod(object) && controllerRefOf(object) !== undefined;
  return { notable, subject, template: isReplica && [subject, revision, ...notable.map(({ rule }) => rule)].join(" ") };
});

function describeWrite({ rule, before, after }: Write): string {
  return `${rule} set ${listed(changesBetween(before, after).map(({ path }) => formatPath(path)))}`;
}

/** Once for all the replicas that the same rules changed. */
export function noteMutations(world: World, outcome: Draft): void {
  const found = outcome.writes.length > 0 && notableOf(outcome.writes);
  if (!found) return;
  const { notable, subject, template } = found;
  if (template && notedTemplates.get(world, template)) return;
  if (template) notedTemplates.set(world, template, true);
  const detail = { writes: outcome.writes };
  const message = () => (template ? "In its pods, " : "") + notable.map(describeWrite).join("; ");
  world.report({ type: "Note", reason: "Mutated", object: subject, message, detail });
}

const notesByLog = new WeakMap<EventLog, { length: number; bySubject: Map<Ref, LoggedEvent[]> }>();

/** Newest first. A report asks about each stuck workload, so the log is read once for all of them. */
function notesOn({ log }: World, subject: Ref): LoggedEvent[] {
  if (notesByLog.get(log)?.length !== log.length) {
    const notes = log.all().filter(({ reason }) => reason === "Mutated");
    notesByLog.set(log, { length: log.length, bySubject: groupBy(notes.reverse(), ({ object }) => object) });
  }
  return notesByLog.get(log)!.bySubject.get(subject) ?? [];
}

function lastWriteOf(world: World, subject: Ref, object: KubeObject, path: FieldPath): Write | undefined {
  const valueIn = (version: KubeObject) => correspondingValue(version, object, path);
  for (const note of notesOn(world, subject)) {
    const write = detailOf(note, "Mutated")!.writes.findLast(
      ({ before, after }) => after.kind === object.kind && !deepEqual(valueIn(before), valueIn(after)),
    );
    if (write && deepEqual(valueIn(write.after), valueIn(object))) return write;
  }
  return undefined;
}

/**
 * The rule that last changed this field or something in it, if admission did. For a pod it also looks at what was
 * done to the template of its workload. It reads the whole log, so it is for explanations only.
 */
export function ruleBehind(
  world: World,
  object: KubeObject,
  path: FieldPath,
): Pick<Write, "rule" | "source"> | undefined {
  let write = lastWriteOf(world, subjectOf(object), object, path);
  const seen = new Set([refOf(object)]);
  let owner = isPod(object) ? world.store.get(controllerRefOf(object) ?? "") : undefined;
  while (!write && owner && !seen.has(refOf(owner))) {
    seen.add(refOf(owner));
    const prefix = templatePathOf(owner.kind);
    const asTemplate = prefix.reduceRight<object>((inner, key) => ({ [key]: inner }), object);
    write = lastWriteOf(world, refOf(owner), { ...owner, ...asTemplate }, [...prefix, ...path]);
    owner = world.store.get(controllerRefOf(owner) ?? "");
  }
  return write && { rule: write.rule, source: write.source };
}
