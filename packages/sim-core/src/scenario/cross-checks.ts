// Mistakes that show only once a variant is put together: names that lead nowhere.

import { controllerRefOf, kindOfRef, nameOfRef, nodeRef, type Ref, refOf } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import { shapeProblems } from "../api/validation/shape.ts";
import { isPod } from "../api/workload.ts";
import { WORKLOAD_KINDS, workloadKindOf, workloadKindsWith } from "../api/workload-kind.ts";
import { NOTHING_STUCK } from "../expectations/check.ts";
import { formatDuration } from "../support/duration.ts";
import { valueAt } from "../support/json.ts";
import { suggestionFor } from "../support/nearest.ts";
import { formatTimeRange } from "../support/time-range.ts";
import { valuesOfField } from "../support/walk.ts";
import type { Findings } from "./findings.ts";
import type { Inventory } from "./inventory.ts";
import type { Layer } from "./layer.ts";
import { MOST_NODES, MOST_REPLICAS } from "./limits.ts";
import { isLive } from "./manifests/live.ts";
import { problemIn } from "./manifests/provenance.ts";
import { isPolicy } from "./manifests/relevance.ts";
import { countPathOf, podsAddedBy, podsAskedBy, USE_FEWER } from "./pod-limit.ts";
import type { Origin } from "./text/origin.ts";
import { objectsAppliedBy, targetOf, timeRangeOf } from "./timeline/actions.ts";
import { invalidAsWritten } from "./timeline/user-request.ts";

/** No controller makes these, so one that the input lacks can never come to be. */
const ONLY_DECLARED = new Set<string>(
  WORKLOAD_KINDS.filter((kind) => !WORKLOAD_KINDS.some((maker) => workloadKindOf(maker)?.makes === kind)),
);
const SELECTING = new Set<string>(workloadKindsWith("statedPods"));

interface Variant {
  layers: readonly Layer[];
  inventory: Inventory;
  hasProvisioner: boolean;
  isModelled(object: KubeObject): boolean;
  timeline: Layer["timeline"];
  expect: Layer["expect"];
  untilMs: number | undefined;
}

const isSpoiled = (layers: readonly Layer[], key: string) => layers.some(({ section }) => section.spoiled.has(key));

function checkVerdictNames({ layers, expect }: Variant, findings: Findings): void {
  const { violates, sometimesViolates } = layers.at(-1)!;
  const unread = layers.flatMap(({ section }) => section.items("expect")).map(({ value }) => valueAt(value, ["name"]));
  const names = [...expect.map(({ value }) => value.name), NOTHING_STUCK];
  const mayExist = (name: string) =>
    names.includes(name) || (isSpoiled(layers, "expect") && (unread.length === 0 || unread.includes(name)));
  const always = new Set(violates.map(({ value }) => value));
  for (const { value, origin } of [...violates, ...sometimesViolates]) {
    if (mayExist(value)) continue;
    const mend = suggestionFor(value, names) ?? "Add it under expect.";
    findings.add(origin.problem(`there is no expectation named ${value}`, mend));
  }
  for (const { value, origin } of sometimesViolates) {
    if (always.has(value))
      findings.add(origin.problem(`${value} is also under violates`, "Keep it in one of the two."));
  }
}

function checkRunningOn({ inventory }: Variant, findings: Findings): void {
  const { workloads, objects } = inventory;
  const nodeNames = () => [...objects.keys()].filter((ref) => kindOfRef(ref) === "Node").map(nameOfRef);
  for (const [ref, { value, origin }] of workloads) {
    for (const [index, name] of value.runningOn?.entries() ?? []) {
      if (objects.has(nodeRef(name)) || !inventory.knowsAll("Node")) continue;
      const mend = suggestionFor(name, nodeNames()) ?? "Add it under nodes.";
      findings.add(origin.at("runningOn", index).problem(`there is no node named ${name}`, mend));
    }
    // It skips admission, but no cluster could be running it if it is invalid.
    for (const problem of value.runningOn ? invalidAsWritten(objects.get(ref)!) : []) findings.add(problem);
    if (value.age === undefined || value.runningOn) continue;
    findings.warn(`age/${ref}`, `${ref} is new, so its age has no effect. Add runningOn.`);
  }
}

function checkTargets(
  { layers, hasProvisioner, isModelled, timeline, expect, inventory }: Variant,
  findings: Findings,
): void {
  if (isSpoiled(layers, "apply")) return;
  const nodesAreFixed = !hasProvisioner && !timeline.some(({ value }) => value.action === "upgrade");
  const applied = [...inventory.applied.values(), ...timeline.flatMap(({ value }) => objectsAppliedBy(value))];
  const mayGenerate = [...inventory.objects.values(), ...applied].some(
    (object) => isModelled(object) || (isPolicy(object) && valuesOfField(object.spec, "generate").length > 0),
  );
  const appliedRefs = new Set(applied.map(refOf));
  const check = (target: Ref | undefined, origin: Origin) => {
    if (target === undefined || appliedRefs.has(target) || inventory.objects.has(target)) return;
    const kind = kindOfRef(target);
    const isFixed = kind === "Node" ? nodesAreFixed : ONLY_DECLARED.has(kind) && !mayGenerate;
    if (isFixed && inventory.knowsAll(kind)) findings.add(origin.problem(...inventory.describeMissing(target)));
  };
  for (const { value, origin, written } of timeline) {
    check(
      targetOf(value),
      typeof written[value.action] === "string" ? origin.at(value.action) : origin.at(value.action, "target"),
    );
  }
  for (const { value, origin } of expect) {
    const { target } = value.args;
    // Pods in a dump may name an owner that the dump lacks.
    if (target?.by === "ref" && !hasChildren(inventory, target.ref))
      check(target.ref, origin.at(value.check, "target"));
  }
}

const hasChildren = ({ objects }: Inventory, ref: Ref) =>
  objects.has(ref) || [...objects.values()].some((object) => controllerRefOf(object) === ref);

function checkTimes({ timeline, untilMs = Number.POSITIVE_INFINITY }: Variant, findings: Findings): void {
  const late = timeline.find(({ value }) => timeRangeOf(value).mostMs > untilMs)?.value;
  if (!late) return;
  const [end, due] = [formatDuration(untilMs), formatTimeRange(timeRangeOf(late))];
  findings.warn("timeline/after-the-end", `The run ends at ${end}, before the ${late.action} at ${due}.`);
}

/** What is already there skips validation, but its controller cannot do without a selector. */
function checkSelectors({ inventory }: Variant, findings: Findings): void {
  for (const object of inventory.objects.values()) {
    if (!SELECTING.has(object.kind) || !isLive(object) || valueAt(object, ["spec", "selector"])) continue;
    if (valueAt(object, ["spec", "workloadRef"])) continue;
    const mend = "Add one that matches the labels of its template.";
    findings.add(problemIn(object, { path: ["spec", "selector"], message: "this is missing", mend }));
  }
}

/** A run finds these itself, after policies have had their say. With other mistakes there will be no run. */
function checkValidity({ inventory, timeline }: Variant, findings: Findings): void {
  const given = [...inventory.objects.values(), ...inventory.updates.values(), ...inventory.applied.values()];
  if (findings.problemCount === 0 || given.some(isPolicy)) return;
  const applied = timeline
    .flatMap(({ value }) => objectsAppliedBy(value))
    .filter((object) => shapeProblems(object).length === 0);
  for (const object of [...given, ...applied]) {
    for (const problem of isLive(object) ? [] : invalidAsWritten(object)) findings.add(problem);
  }
}

function checkCounts({ inventory: { objects } }: Variant, findings: Findings): void {
  let [nodes, pods] = [0, 0];
  for (const object of objects.values()) {
    pods += isPod(object) && !object.metadata.ownerReferences ? 1 : podsAddedBy(object);
    if (object.kind === "Node") nodes++;
    if (nodes <= MOST_NODES && Math.max(pods, podsAskedBy(object)) <= MOST_REPLICAS) continue;
    const limit = nodes > MOST_NODES ? `${MOST_NODES} nodes` : `${MOST_REPLICAS} pods`;
    const message = `this takes the scenario past the limit of ${limit}`;
    findings.add(problemIn(object, { message, mend: USE_FEWER, path: countPathOf(object.kind) }));
    return;
  }
}

export function crossCheck(variant: Variant, findings: Findings): void {
  const checks = [
    checkVerdictNames,
    checkTimes,
    checkCounts,
    checkRunningOn,
    checkTargets,
    checkSelectors,
    checkValidity,
  ];
  for (const check of checks) check(variant, findings);
}
