// The objects of one variant, built up a layer at a time.

import { isKnownKind } from "../api/kinds.ts";
import { controllerRefOf, kindOfRef, nodeRef, type Ref, refOf } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { Node } from "../api/shapes/node.ts";
import { shapeProblems } from "../api/validation/shape.ts";
import { isWorkload } from "../api/workload.ts";
import { WORKLOAD_KINDS } from "../api/workload-kind.ts";
import type { NodeGroup } from "../provisioning/cloud/node-group.ts";
import { formatLocation, InputError } from "../support/input-error.ts";
import { deepEqual } from "../support/json.ts";
import { suggestionFor } from "../support/nearest.ts";
import { dumpedGroups } from "./cluster-autoscaler/groups.ts";
import type { Findings } from "./findings.ts";
import type { Entry } from "./format/section.ts";
import { type Layer, refOfWorkload } from "./layer.ts";
import { MOST_NODES } from "./limits.ts";
import { checkDeschedulerPolicy } from "./manifests/descheduler-policy.ts";
import { isLive } from "./manifests/live.ts";
import { patchedManifest } from "./manifests/patches.ts";
import { mayOwnPods } from "./manifests/pod-owners.ts";
import { originOf, problemIn } from "./manifests/provenance.ts";
import { isSnapshotOf } from "./manifests/snapshot.ts";
import { strayFields } from "./manifests/stray-fields.ts";
import { expandNodeGroup, type NodeGroupEntry } from "./shorthands/node-groups.ts";
import { expandNodes, type NodesEntry, namesOfNodes } from "./shorthands/nodes.ts";
import { expandWorkload, type WorkloadEntry } from "./shorthands/workloads.ts";
import type { Written } from "./text/origin.ts";
import type { Patch } from "./timeline/patch.ts";

const isNode = (object: KubeObject): object is Node => object.kind === "Node";

/** As opposed to a file of manifests, where an object is a whole document or an item of a list. */
function isInScenario(object: KubeObject): boolean {
  const [key] = originOf(object).path;
  return typeof key === "string" && key !== "items";
}

const KINDS_UNDER = {
  include: ["*"],
  objects: ["*"],
  nodes: ["Node"],
  nodeGroups: ["Node"],
  workloads: [...WORKLOAD_KINDS, "Pod"],
};

export class Inventory {
  readonly objects = new Map<Ref, KubeObject>();
  /** Manifests to apply at time 0 over objects that are already there. */
  readonly updates = new Map<Ref, KubeObject>();
  /** Manifests to apply once the rest has settled. */
  readonly applied = new Map<Ref, KubeObject>();
  readonly nodes = new Map<string, Entry<NodesEntry>>();
  readonly groups = new Map<string, Entry<NodeGroupEntry> & { group: NodeGroup; made: Ref[] }>();
  readonly workloads = new Map<Ref, Entry<WorkloadEntry>>();
  /** Kinds of which a mistake has left something out, `*` for any: what seems to be missing may then not be. */
  readonly #spoiledKinds = new Set<string>();
  readonly #findings: Findings;
  readonly #isModelled: (object: KubeObject) => boolean;
  #nodesMade = 0;
  /** What the current layer has given so far. */
  #given = new Map<Ref, KubeObject>();

  constructor(findings: Findings, isModelled: (object: KubeObject) => boolean) {
    this.#isModelled = isModelled;
    this.#findings = findings;
  }

  /** A layer `mayMissTargets` of its patches when a later `replace` has dropped them. */
  addLayer(layer: Layer, mayMissTargets: boolean): void {
    this.#given = new Map();
    const add: Record<string, () => void> = {
      include: () => this.#addManifests(layer.include),
      objects: () => this.#addManifests(layer.objects),
      nodes: () => this.#each(layer.nodes, ["Node"], (entry) => this.#addNodes(entry)),
      workloads: () => this.#each(layer.workloads, KINDS_UNDER.workloads, (entry) => this.#addWorkload(entry)),
    };
    const written = Object.keys(layer.section.fields).filter((key) => Object.hasOwn(add, key));
    for (const key of new Set([...written, ...Object.keys(add)])) add[key]!();
    this.#each(layer.nodeGroups, ["Node"], (entry) => this.#addGroup(entry));
    for (const [key, kinds] of Object.entries(KINDS_UNDER)) {
      for (const kind of layer.section.spoiled.has(key) ? kinds : []) this.#spoiledKinds.add(kind);
    }

    const holders = layer.isVariant ? [this.applied, this.updates, this.objects] : [this.updates, this.objects];
    const holderOf = (ref: Ref) => holders.find((holder) => holder.has(ref));
    const exists = ({ value, origin }: Written<Ref>) => {
      const isMistake = !holderOf(value) && !mayMissTargets && this.knowsAll(kindOfRef(value));
      if (isMistake) this.#findings.add(origin.problem(...this.describeMissing(value)));
      return holderOf(value) !== undefined;
    };
    const removed = layer.remove.filter(exists).map(({ value }) => value);
    this.#remove(removed);
    if (layer.isVariant) for (const ref of removed) this.applied.delete(ref);
    const patches = layer.patch.filter(({ value: { target, inTimeline }, origin }) =>
      inTimeline ? holderOf(target) : exists({ value: target, origin: origin.at("target") }),
    );
    this.#each(patches, [], (patch) => this.#patch(patch, holderOf(patch.value.target)!));
  }

  /** Before any layer, so that variants can patch these. */
  addApplied(manifests: readonly KubeObject[]): void {
    for (const manifest of manifests) if (this.isReadable(manifest)) this.applied.set(refOf(manifest), manifest);
  }

  /** Each updates what is running under its name, and otherwise is created. */
  addSynced(manifests: readonly KubeObject[]): void {
    for (const manifest of manifests.filter((object) => this.isReadable(object))) {
      const ref = refOf(manifest);
      const present = this.objects.get(ref);
      const isRunning = present && (isLive(present) || this.workloads.get(ref)?.value.runningOn);
      if (!isRunning) this.workloads.delete(ref);
      if (!isRunning || !isSnapshotOf(present, manifest)) (isRunning ? this.updates : this.objects).set(ref, manifest);
    }
  }

  /** After all layers. What only a cluster can make, such as a Node with its status, was there from the start. */
  adoptLiveApplied(mayAdopt = (_: KubeObject) => true): void {
    for (const [ref, object] of this.applied) {
      if (this.objects.has(ref) || !isLive(object) || !mayAdopt(object)) continue;
      if (isWorkload(object) || mayOwnPods(object) || this.#isModelled(object)) continue;
      this.applied.delete(ref);
      this.objects.set(ref, object);
    }
  }

  /** After all layers, whose own groups come first. */
  adoptDumpedGroups(): void {
    const declared = [...this.groups.values()].map(({ group }) => group);
    const { entries, cloudNames, notices } = dumpedGroups([...this.objects.values()], declared);
    for (const group of declared) group.cloudNames ??= cloudNames.get(group.name);
    this.#each(entries, ["Node"], (entry) => this.#addGroup(entry));
    this.#findings.notices.push(...notices);
  }

  knowsAll(kind: string): boolean {
    return !this.#spoiledKinds.has(kind) && !this.#spoiledKinds.has("*");
  }

  describeMissing(ref: Ref): [message: string, mend?: string] {
    const ofKind = [...new Set([...this.objects.keys(), ...this.applied.keys()])].filter(
      (other) => kindOfRef(other) === kindOfRef(ref),
    );
    return [
      `there is no ${ref}`,
      suggestionFor(ref, ofKind) ?? `The scenario has no ${kindOfRef(ref)} at all; add one.`,
    ];
  }

  isReadable(object: KubeObject, unpatched?: KubeObject): boolean {
    for (const stray of strayFields(object, unpatched)) this.#findings.add(problemIn(object, stray, "key"));
    const problems = shapeProblems(object);
    if (problems.length === 0) checkDeschedulerPolicy(object, this.#findings);
    for (const problem of problems) this.#findings.add(problemIn(object, problem));
    if (problems.length > 0) this.#spoiledKinds.add(object.kind);
    return problems.length === 0;
  }

  #each<Item extends Written>(items: readonly Item[], kinds: readonly string[], add: (item: Item) => void): void {
    for (const item of items) {
      const done = this.#findings.attempt(() => add(item) ?? true, item.origin);
      if (!done) for (const kind of kinds) this.#spoiledKinds.add(kind);
    }
  }

  #addManifests(manifests: readonly KubeObject[]): void {
    for (const manifest of manifests) if (this.isReadable(manifest)) this.#put(manifest);
  }

  #put(object: KubeObject): void {
    const ref = refOf(object);
    const [present, twin] = [this.objects.get(ref), this.#given.get(ref)];
    this.#given.set(ref, object);
    if (!present) return void this.objects.set(ref, object);
    if (isLive(present) && !isLive(object) && (twin || isWorkload(present) || this.#isModelled(present)))
      return void this.updates.set(ref, object);
    if (twin && !isLive(twin) && isLive(object)) this.updates.set(ref, twin);
    else if (twin) this.#checkTwins(twin, object);
    else this.updates.delete(ref);
    this.objects.set(ref, object);
    this.workloads.delete(ref);
  }

  /** Dumps overlap and charts repeat themselves; two different manifests for one object are a mistake. */
  #checkTwins(first: KubeObject, second: KubeObject): void {
    const isHarmless = second.metadata.uid !== undefined || !isKnownKind(second) || deepEqual(first, second);
    if (isHarmless && !(isInScenario(first) && isInScenario(second))) return;
    const place = originOf(first).location();
    const message = `this is a duplicate${place ? `: it is also given at ${formatLocation(place)}` : ""}`;
    this.#findings.add(
      problemIn(second, { message, mend: "Rename or remove one of the two, or change it with a patch." }),
    );
  }

  #addWorkload(entry: Entry<WorkloadEntry>): void {
    const object = expandWorkload(entry);
    if (!this.isReadable(object)) return;
    const present = this.objects.get(refOf(object));
    if (entry.value.runningOn && present && isLive(present)) this.#remove([refOf(object)]);
    this.#put(object);
    this.workloads.set(refOfWorkload(entry.value), entry);
  }

  /** Where only the count changes, the nodes that stay keep what patches have done to them. */
  #addNodes(entry: Entry<NodesEntry>): void {
    this.#checkRoom(entry.value.count ?? 1);
    const old = this.nodes.get(entry.value.name)?.value;
    const [before, after] = [new Set(old && namesOfNodes(old)), new Set(namesOfNodes(entry.value))];
    const isResize = old?.count !== entry.value.count && deepEqual({ ...old, count: 0 }, { ...entry.value, count: 0 });
    for (const name of before) if (!after.has(name)) this.objects.delete(nodeRef(name));
    for (const node of expandNodes(entry)) if (!isResize || !before.has(node.metadata.name)) this.#put(node);
    this.nodes.set(entry.value.name, entry);
  }

  /** The exact limits are checked at the end; this keeps a few lines of shorthand from filling the memory first. */
  #checkRoom(count: number): void {
    this.#nodesMade += count;
    if (this.#nodesMade > 4 * MOST_NODES)
      throw new InputError({ message: `the scenario is past the limit of ${MOST_NODES} nodes` });
  }

  #addGroup(entry: Entry<NodeGroupEntry>): void {
    this.#checkRoom(entry.value.size ?? entry.value.min);
    for (const ref of this.groups.get(entry.value.name)?.made ?? []) this.objects.delete(ref);
    const { group, members, made } = expandNodeGroup(entry, [...this.objects.values()].filter(isNode));
    for (const member of members) this.objects.set(refOf(member), member);
    for (const node of made) this.#put(node);
    this.groups.set(group.name, { ...entry, group, made: made.map(refOf) });
  }

  /** What they own goes with them. */
  #remove(refs: readonly Ref[]): void {
    if (refs.length === 0) return;
    const gone = new Set<Ref | undefined>(refs);
    for (const ref of refs) for (const map of [this.objects, this.updates, this.workloads]) map.delete(ref);
    this.#remove([...this.objects.values()].filter((object) => gone.has(controllerRefOf(object))).map(refOf));
  }

  #patch(patch: Written<Patch>, holder: Map<Ref, KubeObject>): void {
    const before = holder.get(patch.value.target)!;
    const after = patchedManifest(before, patch);
    if (this.isReadable(after, before)) holder.set(patch.value.target, after);
  }
}
