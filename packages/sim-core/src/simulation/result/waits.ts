// Blockers as reports give them.
import { ruleBehind } from "../../admission/mutations.ts";
import type { FieldOfObject } from "../../api/admission.ts";
import { kindOfRef, type Ref } from "../../api/ref.ts";
import { templatePathOf } from "../../api/workload.ts";
import { sourceFieldOf } from "../../controllers/operators/source-field.ts";
import type { BlockedAs, Blocker } from "../../engine/blocker.ts";
import type { World } from "../../engine/world.ts";
import type { Locate } from "../../scenario/scenario.ts";
import type { FieldPath, SourceLocation } from "../../support/input-error.ts";
import type { Holder } from "./holders.ts";
import { holderRows, holdersOf } from "./holders.ts";

export interface WaitField {
  object: Ref;
  path: FieldPath;
  /** The admission rule that gave the pod this field's value, and where that rule is if the user wrote it. */
  setBy?: { rule: string; object?: Ref; path?: FieldPath };
  /** Of the rule if there is one, else of the field. */
  location?: SourceLocation;
}

/** One link of what waits for what at the end of a run. */
export interface Wait {
  workload: Ref;
  problem: BlockedAs;
  /** The node being drained. */
  node?: Ref;
  /** What the user asked to do to the workload, where that is what is refused. */
  request?: "create" | "change" | "delete" | "scale";
  /** The kinds of cause, such as `NodeResourcesFit` or `PodDisruptionBudget`. */
  kinds: string[];
  summary: string;
  details: string[][];
  fields: WaitField[];
  /** What has the room that it lacks, on the nodes that come nearest or in the quota. Largest first. */
  holders: Holder[];
  /** The nodes that are down, where that is part of the cause. */
  downNodes: string[];
  /** The input, left alone, is blocked in the same way. */
  inInput: boolean;
}

function withAuthor(world: World, podRef: Ref | undefined, field: FieldOfObject): WaitField {
  const pod = podRef === undefined ? undefined : world.store.get(podRef);
  const prefix = templatePathOf(kindOfRef(field.object));
  if (!pod || !prefix.every((step, at) => field.path[at] === step)) return field;
  const author = ruleBehind(world, pod, field.path.slice(prefix.length));
  return author ? { ...field, setBy: { rule: author.rule, ...author.source } } : field;
}

export function waitOf(world: World, blocker: Blocker, inInput: boolean): Wait {
  const { workload, problem, node, request, kinds, summary, details = [], fields = [], pods, downNodes = [] } = blocker;
  const holders = holdersOf(world, blocker);
  return {
    workload,
    problem,
    node,
    request,
    kinds,
    summary,
    details: [...details, ...holderRows(holders, workload)],
    holders,
    downNodes,
    fields: fields.map((field) => ({ ...withAuthor(world, pods?.[0], field), ...sourceFieldOf(world, field) })),
    inInput,
  };
}

function locateField(field: WaitField, locate: Locate): WaitField {
  const { object, path } = field.setBy?.object ? field.setBy : field;
  return { ...field, location: locate(object!, path) };
}

export const locateWaits = (waits: readonly Wait[], locate: Locate): Wait[] =>
  waits.map((wait) => ({ ...wait, fields: wait.fields.map((field) => locateField(field, locate)) }));

/** A verdict's detail ends with what blocks the run, which a report that lists the waits need not say twice. */
export function withoutSummaries(detail: string, summaries: Iterable<string>): string {
  let text = detail;
  for (const summary of summaries) text = text.replaceAll(`. ${summary}`, ".");
  return text === detail ? detail : text.replace(/\.$/, "");
}
