// `patchStrategicMerge`: the anchors are settled against the object, and what is left is merged as Kustomize does.

import type { KubeObject } from "../../../api/shapes/meta.ts";
import { sumOf } from "../../../support/collections.ts";
import { isMap, type JsonMap, setOwn } from "../../../support/json.ts";
import type { StepBudget } from "../budget.ts";
import { RuleError } from "../faults.ts";
import { entriesOf, fieldOf } from "../values.ts";
import { type Anchor, parseAnchor } from "./anchors.ts";
import { kustomizeMerge } from "./kustomize-merge.ts";
import { matchPattern } from "./pattern.ts";

/** Which kind of anchor did not hold. */
type Miss = "condition" | "global" | undefined;
type AnchorTest = (anchor: Anchor) => boolean;

const TESTING_ORDER = ["global", "condition"] as const;

const isGlobal: AnchorTest = ({ type }) => type === "global";
const isCondition: AnchorTest = ({ type }) => type === "condition" || type === "global";
const isMutationAnchor: AnchorTest = (anchor) => isCondition(anchor) || anchor.type === "addIfAbsent";

export function applyOverlay(object: KubeObject, overlay: unknown, budget: StepBudget): KubeObject {
  if (!isMap(overlay)) throw new RuleError("patchStrategicMerge must be a map");
  const draft = copyOf(budget.weigh(overlay));
  if (settle(draft, object, budget)) return object;
  const unconditional = Object.fromEntries(entriesOf(draft).filter(([key]) => !isCondition(parseAnchor(key))));
  const patch = withoutConditions(unconditional);
  budget.spend(mergeSteps(patch, object));
  return patch === undefined ? object : kustomizeMerge(object, patch);
}

/** Lists merge by comparing each entry with each. */
function mergeSteps(patch: unknown, actual: unknown): number {
  if (isMap(patch)) return sumOf(Object.keys(patch), (key) => mergeSteps(patch[key], fieldOf(actual, key)));
  if (!Array.isArray(patch)) return 0;
  const pairs = patch.length * (patch.length + (Array.isArray(actual) ? actual.length : 0));
  return pairs + sumOf(patch, (entry) => mergeSteps(entry, undefined));
}

function copyOf<Value>(value: Value): Value {
  if (Array.isArray(value)) return value.map(copyOf) as Value;
  if (!isMap(value)) return value;
  const copy: JsonMap = {};
  for (const key in value) if (value[key] !== undefined) setOwn(copy, key, copyOf(value[key]));
  return copy as Value;
}

function contains(node: unknown, test: AnchorTest): boolean {
  if (Array.isArray(node)) return node.some((item) => contains(item, test));
  return isMap(node) && Object.keys(node).some((key) => test(parseAnchor(key)) || contains(node[key], test));
}

/** Turns each `+(key)` into a plain key or drops it, and says whether there were any. */
function settleAdditions(draft: unknown, actual: unknown): boolean {
  if (!isMap(draft)) return false;
  const additions = Object.keys(draft).filter((written) => parseAnchor(written).type === "addIfAbsent");
  for (const written of additions) {
    const { key } = parseAnchor(written);
    if (fieldOf(actual, key) === undefined) setOwn(draft, key, draft[written]);
    delete draft[written];
  }
  return additions.length > 0;
}

/** Conditions see scalars as text. */
const asCompared = (value: unknown) => (typeof value === "object" && value !== null ? value : String(value));

/** Edits the draft in place. */
function settle(draft: unknown, actual: unknown, budget: StepBudget): Miss {
  if (typeof draft !== "object") return undefined;
  budget.spend(1);
  if (Array.isArray(draft)) return settleList(draft, actual, budget);
  if (!isMap(draft)) return undefined;
  settleAdditions(draft, actual);
  const entries = Object.keys(draft).map(parseAnchor);
  for (const miss of TESTING_ORDER) {
    for (const { type, key, written } of entries) {
      if (type !== miss) continue;
      const value = fieldOf(actual, key);
      if (value === undefined) return miss;
      if (settleAdditions(draft[written], value)) continue;
      if (matchPattern(asCompared(value), asCompared(copyOf(draft[written])), budget).result !== "pass") return miss;
    }
  }
  for (const entry of entries) {
    const miss = isCondition(entry) ? undefined : settle(draft[entry.written], fieldOf(actual, entry.written), budget);
    if (miss) return miss;
  }
  return undefined;
}

/** Appends, for each entry of the object that an anchored entry picks, a plain one with that entry's name. */
function settleList(draft: unknown[], actual: unknown, budget: StepBudget): Miss {
  if (!isMap(draft[0])) return undefined;
  for (const anchored of draft.filter((entry) => contains(entry, isMutationAnchor))) {
    const onlyTests = contains(anchored, isGlobal);
    // One copy serves all entries, as in Kyverno: the first entry that a `+()` meets decides it for the rest.
    const shared = copyOf(anchored);
    const misses = (Array.isArray(actual) ? actual : [undefined]).map((entry) => {
      const miss = settle(shared, entry, budget);
      const name = fieldOf(entry, "name");
      const patch = miss || onlyTests || name === undefined ? undefined : withoutConditions(budget.weigh(shared));
      if (isMap(patch)) draft.push({ ...patch, name });
      return miss;
    });
    if (misses.includes("global") && !misses.includes(undefined)) return "global";
  }
  return undefined;
}

/** A copy without what only tests. Undefined when nothing is left, which is also the fate of a written `{}`. */
function withoutConditions(node: unknown): unknown {
  if (Array.isArray(node)) {
    const plain = node.filter((entry) => !contains(entry, isMutationAnchor));
    const kept = plain.map(withoutConditions).filter((entry) => entry !== undefined);
    return kept.length > 0 || node.length === 0 ? kept : undefined;
  }
  if (!isMap(node)) return node;
  let kept: JsonMap | undefined;
  for (const written in node) {
    const anchor = parseAnchor(written);
    const value = node[written];
    const isTest = isCondition(anchor) && (typeof value !== "object" || value === null);
    const rest = isTest ? undefined : withoutConditions(value);
    if (rest === undefined) continue;
    kept ??= {};
    setOwn(kept, isCondition(anchor) ? anchor.key : written, rest);
  }
  return kept;
}
