// Lays a variant's layers over each other to make the scenario that is simulated.

import type { Features } from "../api/features.ts";
import { isKnownKind } from "../api/kinds.ts";
import { mergePatch } from "../api/patches/merge-patch.ts";
import { refOf } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import { modelledAmong } from "../controllers/operators/load.ts";
import { isOperatorModel } from "../controllers/operators/model.ts";
import type { User } from "../engine/admission-request.ts";
import { keyOfNotice, type Notice } from "../engine/notices.ts";
import { isNodePool } from "../provisioning/karpenter/node-pool.ts";
import type { ProvisionerInput } from "../provisioning/provisioners.ts";
import { canAddNodes } from "../provisioning/provisioners.ts";
import { deepFreeze, valueAt } from "../support/json.ts";
import { withDeployedFlags } from "./cluster-autoscaler/flags.ts";
import { crossCheck } from "./cross-checks.ts";
import { Findings } from "./findings.ts";
import { parseWith } from "./format/parse.ts";
import { BASE_VARIANT } from "./format/schema.ts";
import type { Entry } from "./format/section.ts";
import { Inventory } from "./inventory.ts";
import { isEc2Facts } from "./karpenter/aws-cli.ts";
import { isKarpenterObject, karpenterInputOf } from "./karpenter/input.ts";
import type { Layer } from "./layer.ts";
import { noticesOnLetThrough } from "./let-through.ts";
import { qualifierAmong } from "./manifests/api-groups.ts";
import { noticesOnChange } from "./manifests/changes.ts";
import { coverageOf } from "./manifests/coverage.ts";
import { noticesOnKyvernoConfig, withKyvernoConfig } from "./manifests/kyverno-config.ts";
import { lastAppliedAmong } from "./manifests/last-applied.ts";
import { isLive } from "./manifests/live.ts";
import { noticesOnNodeAutoscalers } from "./manifests/node-autoscalers.ts";
import { operatorInputOf, readModels } from "./manifests/operator-models.ts";
import { withTimelinesPatched } from "./manifests/patches.ts";
import { mayOwnPods } from "./manifests/pod-owners.ts";
import { originOf } from "./manifests/provenance.ts";
import { noticesOnLeftOut, relevanceAmong, withoutUnplayedHooks } from "./manifests/relevance.ts";
import { narrowedGap, noticesOnUpdates, UNCONFIRMED_GROUPS } from "./manifests/snapshot.ts";
import { noticesOnUnchecked } from "./manifests/unchecked.ts";
import { unmodelledAmong } from "./manifests/unmodelled.ts";
import { noticesOnNamesakes } from "./namesakes.ts";
import type { Resolved, Scenario, TimelineEntry } from "./scenario.ts";
import { checkApiVersions } from "./served/api-versions.ts";
import { noticesOnGatedFields } from "./served/gated-fields.ts";
import { checkPolicyTargets } from "./served/policy-targets.ts";
import { submissionOf } from "./served/submission.ts";
import { type Settings, settingsSchema } from "./settings.ts";
import { autopilotGroups } from "./shorthands/autopilot-groups.ts";
import { Origin, type Written } from "./text/origin.ts";
import { inCreationOrder, newestTimestampMs, timeZero } from "./time-zero.ts";
import { objectsAppliedBy } from "./timeline/actions.ts";
import { featuresAmong, noticesOnVersion } from "./version.ts";

export interface Recipe {
  name: string;
  variant: string;
  /** From the bottom up; the first `baseDepth` are the base. */
  stack: readonly Layer[];
  baseDepth: number;
  /** From the command line. */
  applied: readonly KubeObject[];
  assume: readonly string[];
  /** From the command line too. It replaces the base's version, and not that of a variant. */
  kubernetes?: string;
  user?: User;
  /** Of a snapshot. */
  serverVersion?: string;
}

/** Whether an operator's model is for the object. */
type IsModelled = (object: KubeObject) => boolean;

const DEFAULT_SEED = 1;
const OBJECT_LISTS = new Set(["include", "objects", "apply", "nodes", "nodeGroups", "workloads"]);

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

const timelineOf = (layers: readonly Layer[]) =>
  byName(layers.flatMap(({ timeline }) => timeline)).sort((a, b) => a.value.atMs - b.value.atMs);

function settingsOf(stack: readonly Layer[], { objects, groups }: Inventory, findings: Findings): Settings | undefined {
  const layers = stack.flatMap(({ settings }) => settings);
  const stated = layers.reduce((merged, layer) => mergePatch(merged, layer.value), {});
  const value = groups.size > 0 ? withDeployedFlags(stated, [...objects.values()], findings) : stated;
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
  isModelled: IsModelled,
) {
  const inventory = new Inventory(findings, isModelled);
  inventory.addApplied(withoutUnplayedHooks([...layers.flatMap(({ apply }) => apply), ...applied], leftOut));
  for (const [index, layer] of layers.entries()) {
    const [include, objects] = [
      withoutUnplayedHooks(layer.include, leftOut),
      withoutUnplayedHooks(layer.objects, leftOut),
    ];
    const isReplacedLater = layers
      .slice(index + 1)
      .some(({ replace }) => replace.some((list) => OBJECT_LISTS.has(list)));
    inventory.addSynced(withoutUnplayedHooks(layer.synced ?? [], leftOut));
    inventory.addLayer({ ...layer, include, objects }, isReplacedLater);
  }
  // A manifest in a repository may have a status too, and is no less new for that.
  inventory.adoptLiveApplied(layers.some(({ synced }) => synced) ? ({ kind }) => kind === "Node" : undefined);
  inventory.adoptDumpedGroups();
  return inventory;
}

/** Undefined when no layer patches or removes anything. */
function withoutEdits(
  layers: readonly Layer[],
  leftOut: ReadonlySet<KubeObject>,
  isModelled: IsModelled,
): Inventory | undefined {
  if (layers.every(({ patch, remove }) => patch.length + remove.length === 0)) return undefined;
  const unedited = layers.map((layer) => ({ ...layer, patch: [], remove: [] }));
  return takeInventory(unedited, [], new Set(leftOut), new Findings(), isModelled);
}

const sentLater = ({ updates, applied }: Inventory, entries: Layer["timeline"]) => [
  ...updates.values(),
  ...applied.values(),
  ...entries.flatMap(({ value }) => withoutUnplayedHooks(objectsAppliedBy(value), new Set())),
];

/** Takes the objects that cannot matter out of the inventory and the timeline. */
function dropIrrelevant(
  inventory: Inventory,
  entries: Layer["timeline"],
  expect: Layer["expect"],
  leftOut: Set<KubeObject>,
  isModelled: IsModelled,
) {
  const later = entries.flatMap(({ value }) => objectsAppliedBy(value));
  const steps = entries.filter(({ value }) => value.action !== "apply").map(({ value }) => value.args);
  const isRelevant = relevanceAmong(
    [...inventory.objects.values(), ...inventory.applied.values(), ...later],
    [steps, expect.map(({ value }) => value.args)],
  );
  const requested = [
    ...[...inventory.objects.values()].filter((object) => !isKnownKind(object) && !isLive(object)),
    ...inventory.updates.values(),
    ...inventory.applied.values(),
    ...withoutUnplayedHooks(later, new Set()),
  ];
  // The run compares these with what they replace, and doubts a change.
  const podOwners = new Set(
    requested.filter((object) => [object, inventory.objects.get(refOf(object)) ?? object].some(mayOwnPods)).map(refOf),
  );
  const isKept = (object: KubeObject) =>
    isRelevant(object) || isModelled(object) || podOwners.has(refOf(object)) || !leftOut.add(object);
  for (const map of [inventory.objects, inventory.updates, inventory.applied]) {
    for (const [ref, object] of map) if (!isKept(object)) map.delete(ref);
  }
  return entries.map(({ value: { name: _, ...entry } }): TimelineEntry => {
    if (entry.action !== "apply") return entry;
    const objects = withoutUnplayedHooks(objectsAppliedBy(entry), leftOut).filter(isKept);
    return { ...entry, args: deepFreeze(objects.filter((object) => inventory.isReadable(object))) };
  });
}

/** On dumped objects that a patch, a removal or a later layer has changed before time 0. */
function noticesOnEdits(layers: readonly Layer[], { objects }: Inventory, isModelled: IsModelled): Notice[] {
  const given = layers.flatMap((layer) => withoutUnplayedHooks([...layer.include, ...layer.objects], new Set()));
  const dumped = given.filter((object) => object.kind !== "Pod" && isLive(object) && !isModelled(object));
  const removed = new Set(layers.flatMap(({ remove }) => remove.map(({ value }) => value)));
  const firsts = new Map(dumped.toReversed().map((object) => [refOf(object), object]));
  return [...firsts].flatMap(([ref, before]) =>
    objects.has(ref) || removed.has(ref) ? noticesOnChange(before, objects.get(ref), () => given) : [],
  );
}

const shorthandsOf = <Value>(entries: Iterable<Entry<Value>>) =>
  Array.from(entries, ({ value, written, origin }) => ({ entry: value, written, origin }));

function noticesAbout(
  inventory: Inventory,
  later: readonly KubeObject[],
  provisioners: ProvisionerInput,
  leftOut: ReadonlySet<KubeObject>,
  features: Features,
  found: readonly Notice[],
): Notice[] {
  const kept = [...inventory.objects.values()];
  const applied = [...inventory.updates.values(), ...later];
  const given = [...kept, ...applied];
  const hasGroups = provisioners.nodeGroups.length > 0;
  const notices = [
    ...found
      .filter(({ id }) => !hasGroups || id !== UNCONFIRMED_GROUPS)
      .flatMap((notice) => narrowedGap(notice, given)),
    ...noticesOnUpdates([...inventory.updates.keys(), ...inventory.applied.keys()], inventory.objects),
    ...noticesOnNodeAutoscalers(kept, hasGroups),
    ...unmodelledAmong(
      [...given, ...leftOut].filter((object) => !(provisioners.karpenter && isKarpenterObject(object))),
      hasGroups,
    ),
    ...noticesOnKyvernoConfig(kept, applied),
    ...noticesOnUnchecked(kept, applied, features),
    ...noticesOnLetThrough(kept, applied),
    ...coverageOf([...kept, ...inventory.applied.values()], canAddNodes(provisioners)),
    ...noticesOnLeftOut([...leftOut]),
  ];
  return [...new Map(notices.map((notice) => [keyOfNotice(notice), notice])).values()];
}

/** Sets the operators' models and EC2's facts apart, and gives kinds of one name their API groups. */
function sortedOut(layers: readonly Layer[], applied: readonly KubeObject[], findings: Findings) {
  const appliedIn = ({ timeline }: Layer) => timeline.flatMap(({ value }) => objectsAppliedBy(value));
  const all = [
    ...layers.flatMap((layer) => [
      ...layer.include,
      ...layer.objects,
      ...layer.apply,
      ...(layer.synced ?? []),
      ...appliedIn(layer),
    ]),
    ...applied,
  ];
  const qualify = qualifierAmong(all);
  const manifestsAmong = (objects: readonly KubeObject[]) =>
    objects.filter((object) => !isOperatorModel(object) && !isEc2Facts(object)).map(qualify);
  const inEntry = (entry: Layer["timeline"][number]) =>
    entry.value.action === "apply"
      ? { ...entry, value: { ...entry.value, args: manifestsAmong(objectsAppliedBy(entry.value)) } }
      : entry;
  return {
    models: readModels(all, findings),
    ec2Facts: all.filter(isEc2Facts),
    hasNodePools: all.some(isNodePool),
    applied: manifestsAmong(applied),
    layers: layers.map((layer) => ({
      ...layer,
      include: manifestsAmong(layer.include),
      objects: manifestsAmong(layer.objects),
      apply: manifestsAmong(layer.apply),
      synced: layer.synced && manifestsAmong(layer.synced),
      timeline: layer.timeline.map(inEntry),
    })),
  };
}

function windowOpensAtMs(stacks: readonly (readonly Layer[])[]): number {
  const firsts = stacks.flatMap((stack) => timelineOf(afterReplacements(stack))[0]?.value.atMs ?? []);
  return firsts.length > 0 ? Math.min(...firsts) : 0;
}

/** Undefined when the findings have problems, from here or from before. */
export function resolveRecipe(recipe: Recipe, findings: Findings): Resolved | undefined {
  const { name, variant, stack, baseDepth } = recipe;
  const { layers, applied, models, ec2Facts, hasNodePools } = sortedOut(
    afterReplacements(stack),
    recipe.applied,
    findings,
  );
  const isModelled = modelledAmong(models);
  const latest = <Key extends keyof Layer>(key: Key) => layers.findLast((layer) => layer[key] !== undefined)?.[key];
  const leftOut = new Set<KubeObject>();
  const inventory = takeInventory(layers, applied, leftOut, findings, isModelled);
  const entries = timelineOf(withTimelinesPatched(layers, findings));
  const expectations = byName(layers.flatMap(({ expect }) => expect));
  const edits = noticesOnEdits(
    layers,
    inventory,
    (object) => isModelled(object) || (hasNodePools && isKarpenterObject(object)),
  );
  const settings = settingsOf(layers, inventory, findings);
  const isSetByVariant = stack
    .slice(baseDepth)
    .some((layer) => layer.settings.some(({ value }) => valueAt(value, ["kubernetes"])));
  const stated = (isSetByVariant ? undefined : recipe.kubernetes) ?? settings?.kubernetes ?? recipe.serverVersion;
  const given = [...inventory.objects.values()];
  const features = featuresAmong(given, stated);
  // Before irrelevant objects go: kubectl stops at those too.
  const submission = submissionOf(given, sentLater(inventory, entries), features, stated);
  checkApiVersions(submission, findings);
  checkPolicyTargets(submission.manifests, [...submission.stored, ...submission.manifests], findings);
  const timeline = dropIrrelevant(inventory, entries, expectations, leftOut, isModelled);
  const ownGroups = [...inventory.groups.values()].map(({ group }) => group);
  const nodeGroups = settings?.autopilot && ownGroups.length === 0 ? autopilotGroups(settings.autopilot) : ownGroups;
  const hasProvisioner = nodeGroups.length > 0 || hasNodePools;
  crossCheck(
    {
      layers,
      inventory,
      hasProvisioner,
      isModelled,
      timeline: entries,
      expect: expectations,
      untilMs: latest("untilMs"),
    },
    findings,
  );
  if (!settings || findings.problemCount > 0) return undefined;

  const later = [...inventory.applied.values(), ...timeline.flatMap(objectsAppliedBy)];
  const epochMs = latest("epochMs") ?? newestTimestampMs(inventory.objects.values());
  const top = layers.at(-1)!;
  const unpatchedInventory = withoutEdits(layers, leftOut, isModelled);
  const karpenter = karpenterInputOf(
    {
      objects: inventory.objects,
      found: (unpatchedInventory ?? inventory).objects,
      written: layers.flatMap(({ include, objects }) => [...include, ...objects]),
      later: [...inventory.updates.values(), ...later],
      ec2Facts,
      instanceTypes: byName(layers.flatMap(({ instanceTypes }) => instanceTypes)).map(({ value }) => value),
      settings: settings.karpenter,
    },
    findings.notices,
  );
  const isExcusable = variant !== BASE_VARIANT && top.violates.length + top.sometimesViolates.length > 0;
  const baseRecipe = { ...recipe, variant: BASE_VARIANT, stack: stack.slice(0, baseDepth) };
  const admission = withKyvernoConfig(settings.admission, [...inventory.objects.values()]);
  const user = recipe.user ? { name: recipe.user.name, groups: [...recipe.user.groups] } : admission.user;
  const scenario: Scenario = {
    name,
    variant,
    description: latest("description"),
    seed: latest("seed") ?? DEFAULT_SEED,
    epochMs,
    features,
    untilMs: latest("untilMs"),
    ...timeZero(inventory, later, epochMs),
    applied: deepFreeze(inCreationOrder([...inventory.applied.values()])),
    lastApplied: lastAppliedAmong(
      layers.flatMap(({ include, objects }) => [...include, ...objects]),
      [...inventory.updates.values(), ...later],
    ),
    operators: operatorInputOf(
      models,
      layers.flatMap(({ include, objects }) => [...include, ...objects]),
    ),
    nodeGroups: deepFreeze(nodeGroups),
    karpenter,
    settings: { ...settings, admission: { ...admission, user } },
    timeline,
    windowOpensAtMs: windowOpensAtMs([stack.slice(0, baseDepth), stack]),
    expect: expectations.map(({ value }) => value),
    violates: top.violates.map(({ value }) => value),
    sometimesViolates: top.sometimesViolates.map(({ value }) => value),
    assume: [...layers.flatMap(({ assume }) => assume.map(({ value }) => value)), ...recipe.assume],
    notices: noticesAbout(inventory, later, { nodeGroups, karpenter }, leftOut, features, [
      ...findings.notices,
      ...edits,
      ...noticesOnNamesakes(
        inventory,
        layers.flatMap(({ include, objects }) => [...include, ...objects]),
        [...applied, ...layers.flatMap(({ apply }) => apply), ...timeline.flatMap(objectsAppliedBy)],
      ),
      ...noticesOnVersion(features),
      ...noticesOnGatedFields(submission),
    ]),
    unpatched: unpatchedInventory && timeZero(unpatchedInventory, later, epochMs),
    base: isExcusable ? resolveRecipe(baseRecipe, new Findings())?.scenario : undefined,
  };
  return {
    scenario,
    locate(ref, path) {
      const object =
        inventory.applied.get(ref) ??
        inventory.updates.get(ref) ??
        inventory.objects.get(ref) ??
        later.find((other) => refOf(other) === ref);
      return object && originOf(object, path).location();
    },
    manifestsOf: (ref) => [
      ...[inventory.applied.get(ref) ?? inventory.updates.get(ref) ?? inventory.objects.get(ref) ?? []].flat(),
      ...entries.flatMap(({ value }) => objectsAppliedBy(value)).filter((object) => refOf(object) === ref),
    ],
    topLayer: { value: top.section.fields, origin: top.section.origin },
    shorthands: {
      nodes: shorthandsOf(inventory.nodes.values()),
      nodeGroups: shorthandsOf(inventory.groups.values()),
      workloads: shorthandsOf(inventory.workloads.values()),
    },
  };
}
