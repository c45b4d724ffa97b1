// Lays a variant's layers over each other to make the scenario that is simulated.
import { deepFreeze, type JsonMap } from "../objects/json.ts";
import { mergePatch } from "../objects/patches/merge-patch.ts";
import { refOf } from "../objects/ref.ts";
import type { KubeObject } from "../objects/shapes/meta.ts";
import { checkCounts, checkRunningOn, checkTargets, checkTimes, checkVerdictNames } from "./cross-checks.ts";
import type { Findings } from "./findings.ts";
import { parseWith } from "./format/parse.ts";
import type { Entry } from "./format/section.ts";
import { Inventory } from "./inventory.ts";
import type { Layer } from "./layer.ts";
import { coverageOf, unmodelledAmong } from "./manifests/coverage.ts";
import { originOf } from "./manifests/provenance.ts";
import { noticesOnLeftOut, relevanceAmong, withoutStrays } from "./manifests/relevance.ts";
import { valueAt } from "./paths.ts";
import type { Resolved, Scenario, TimelineEntry } from "./scenario.ts";
import { type Settings, settingsSchema } from "./settings.ts";
import { Origin, type Written } from "./text/origin.ts";
import { newestTimestampMs, timeZero } from "./time-zero.ts";
import { objectsAppliedBy } from "./timeline/actions.ts";

export interface Recipe {
  name: string;
  variant: string;
  /** From the bottom up; the first `baseDepth` are the base. */
  stack: readonly Layer[];
  baseDepth: number;
  /** Laid over all of it at time 0. */
  applied: readonly KubeObject[];
}

const DEFAULT_SEED = 1;

/** Each layer without the lists that one above it replaces. */
function afterReplacements(stack: readonly Layer[]): Layer[] {
  return [...new Set(stack)].map((layer, index, layers) => {
    const dropped = layers.slice(index + 1).flatMap(({ replace }) => replace);
    return { ...layer, ...Object.fromEntries(dropped.map((list) => [list, []])) };
  });
}

/** An entry takes the place of an earlier one with its name. */
function byName<Item extends Written<{ name?: string }>>(entries: readonly Item[]): Item[] {
  return [...new Map(entries.map((entry) => [entry.value.name ?? entry, entry])).values()];
}

function settingsOf(layers: readonly Written<JsonMap>[], findings: Findings): Settings | undefined {
  const value = layers.reduce((merged, layer) => mergePatch(merged, layer.value), {});
  return parseWith(settingsSchema, { value, origin: new Origin() }, findings, (path) => {
    const writer = (length: number): Written | undefined =>
      layers.findLast((layer) => valueAt(layer.value, path.slice(0, length)) !== undefined) ??
      (length > 0 ? writer(length - 1) : undefined);
    return (writer(path.length)?.origin ?? new Origin()).at(...path);
  });
}

function takeInventory(
  layers: readonly Layer[],
  applied: readonly KubeObject[],
  leftOut: Set<KubeObject>,
  findings: Findings,
) {
  const inventory = new Inventory(findings);
  for (const [index, layer] of layers.entries()) {
    const [include, objects] = [withoutStrays(layer.include, leftOut), withoutStrays(layer.objects, leftOut)];
    const isUndercut = layers.slice(index + 1).some(({ replace }) => replace.length > 0);
    inventory.lay({ ...layer, include, objects }, isUndercut);
  }
  inventory.apply(withoutStrays(applied, leftOut));
  return inventory;
}

/** Takes the objects that cannot matter out of the inventory and the timeline. */
function sift(inventory: Inventory, entries: Layer["timeline"], mentions: unknown, leftOut: Set<KubeObject>) {
  const later = entries.flatMap(({ value }) => objectsAppliedBy(value));
  const steps = entries.filter(({ value }) => value.action !== "apply").map(({ value }) => value.args);
  const isRelevant = relevanceAmong([...inventory.objects.values(), ...later], [steps, mentions]);
  const isKept = (object: KubeObject) => isRelevant(object) || !leftOut.add(object);
  for (const map of [inventory.objects, inventory.updates])
    for (const [ref, object] of map) if (!isKept(object)) map.delete(ref);
  return entries.map(({ value: { name: _, ...entry } }): TimelineEntry => {
    if (entry.action !== "apply") return entry;
    const objects = withoutStrays(objectsAppliedBy(entry), leftOut).filter(isKept);
    return { ...entry, args: deepFreeze(objects.filter((object) => inventory.isReadable(object))) };
  });
}

const shorthandsOf = <Value>(entries: Iterable<Entry<Value>>) =>
  Array.from(entries, ({ value, written }) => ({ entry: value, written }));

/** Undefined when the findings have problems, from here or from before. */
export function resolveRecipe(
  { name, variant, stack, baseDepth, applied }: Recipe,
  findings: Findings,
): Resolved | undefined {
  const layers = afterReplacements(stack);
  const latest = <Key extends keyof Layer>(key: Key) => layers.findLast((layer) => layer[key] !== undefined)?.[key];
  const leftOut = new Set<KubeObject>();
  const inventory = takeInventory(layers, applied, leftOut, findings);
  const entries = byName(layers.flatMap(({ timeline }) => timeline)).sort((a, b) => a.value.atMs - b.value.atMs);
  const expectations = byName(layers.flatMap(({ expect }) => expect));
  const settings = settingsOf(
    layers.flatMap((layer) => layer.settings),
    findings,
  );
  const unmodelled = unmodelledAmong([
    ...inventory.objects.values(),
    ...entries.flatMap(({ value }) => objectsAppliedBy(value)),
  ]);
  const timeline = sift(
    inventory,
    entries,
    expectations.map(({ written }) => written),
    leftOut,
  );

  checkVerdictNames(layers, expectations, findings);
  checkTimes(entries, latest("untilMs"), findings);
  checkCounts(inventory, findings);
  if (inventory.isComplete) checkRunningOn(inventory, findings);
  if (inventory.isComplete && !layers.some(({ section }) => section.spoiled.has("timeline")))
    checkTargets(entries, inventory, findings);
  if (!settings || findings.problemCount > 0) return undefined;

  const given = [...inventory.objects.values()];
  const later = timeline.flatMap(objectsAppliedBy);
  const epochMs = latest("epochMs") ?? newestTimestampMs(given);
  const baseTimes = afterReplacements(stack.slice(0, baseDepth)).flatMap((layer) =>
    layer.timeline.map(({ value }) => value.atMs),
  );
  const top = layers.at(-1)!;
  const notices = [
    ...findings.notices,
    ...unmodelled,
    ...coverageOf(given, inventory.groups.size > 0),
    ...noticesOnLeftOut([...leftOut]),
  ];
  const scenario: Scenario = {
    name,
    variant,
    description: latest("description"),
    seed: latest("seed") ?? DEFAULT_SEED,
    epochMs,
    untilMs: latest("untilMs"),
    ...timeZero(inventory, later, epochMs),
    nodeGroups: deepFreeze([...inventory.groups.values()].map(({ group }) => group)),
    settings,
    timeline,
    windowOpensAtMs: baseTimes.length > 0 ? baseTimes.reduce((a, b) => Math.min(a, b)) : 0,
    expect: expectations.map(({ value }) => value),
    violates: top.violates.map(({ value }) => value),
    sometimesViolates: top.sometimesViolates.map(({ value }) => value),
    assume: layers.flatMap(({ assume }) => assume.map(({ value }) => value)),
    notices: [...new Map(notices.map((notice) => [notice.id, notice])).values()],
  };
  return {
    scenario,
    locate(ref, path) {
      const object =
        inventory.updates.get(ref) ?? inventory.objects.get(ref) ?? later.find((other) => refOf(other) === ref);
      return object && originOf(object, path).location();
    },
    shorthands: {
      nodes: shorthandsOf(inventory.nodes.values()),
      nodeGroups: shorthandsOf(inventory.groups.values()),
      workloads: shorthandsOf(inventory.workloads.values()),
    },
  };
}
