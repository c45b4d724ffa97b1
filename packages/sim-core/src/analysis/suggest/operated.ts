// An operator undoes a change to what it made, so such a change is moved to its custom resource.

import { mergePatch } from "../../api/patches/merge-patch.ts";
import { makeRef, nameOfRef, namespaceOfRef, type Ref, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Workload } from "../../api/shapes/workloads.ts";
import { inputsOf, type Operators } from "../../controllers/operators/inputs.ts";
import { loadOperators } from "../../controllers/operators/load.ts";
import type { WantedPods } from "../../controllers/operators/rendering.ts";
import { resourceAbove } from "../../controllers/operators/source-field.ts";
import type { World } from "../../engine/world.ts";
import { locatorAmong } from "../../scenario/manifests/operator-models.ts";
import type { Scenario } from "../../scenario/scenario.ts";
import { objectsAppliedBy } from "../../scenario/timeline/actions.ts";
import { patched } from "../../scenario/timeline/patch.ts";
import { type FieldPath, InputError } from "../../support/input-error.ts";
import { deepEqual, isMap, type JsonMap, nested, valueAt } from "../../support/json.ts";
import { listed } from "../../support/phrases.ts";
import type { Patch, ProposedChange } from "./change.ts";
import { type Difference, differences } from "./differences.ts";

const standInRef = (owner: Ref): Ref => makeRef("StatefulSet", namespaceOfRef(owner), nameOfRef(owner));

function standIn({ metadata: { name, namespace } }: KubeObject, pods: WantedPods): KubeObject {
  const { metadata, spec } = pods.member(pods.namePrefix + pods.firstOrdinal).pod;
  return {
    apiVersion: "apps/v1",
    kind: "StatefulSet",
    metadata: { name, namespace },
    spec: { replicas: pods.replicas, selector: { matchLabels: metadata.labels }, template: { metadata, spec } },
  };
}

/** Fields of the resource that could stand for that field of what is made from it, the likeliest first. */
function sourcesFor(path: FieldPath, reads: readonly string[]): FieldPath[] {
  const roots = reads.map((read) => read.split(".")).filter(([first]) => first === "spec");
  const inPod = path[1] === "template" ? path.slice(3) : [];
  return [
    ...roots.flatMap((root) => {
      const at = path.indexOf(root.at(-1)!, 1);
      return at > 0 ? [[...root, ...path.slice(at + 1)]] : [];
    }),
    ...roots.map((root) => [...root, ...inPod]),
  ];
}

export class Operated {
  readonly #world: World;
  readonly #operators: Operators;
  /** By what is made from them. An operator also takes over an object of that name that it does not own yet. */
  readonly #resources = new Map<Ref, Ref>();

  static async in(world: World, { operators, existing, created, applied, timeline }: Scenario): Promise<Operated> {
    const given = [...operators.dumped, ...existing, ...created, ...applied, ...timeline.flatMap(objectsAppliedBy)];
    return new Operated(world, await loadOperators(operators.models, given, locatorAmong(given)));
  }

  private constructor(world: World, operators: Operators) {
    this.#world = world;
    this.#operators = operators;
    for (const resource of [...operators.keys()].flatMap((kind) => world.store.list(kind)))
      for (const made of this.#madeFrom(resource)) this.#resources.set(refOf(made), refOf(resource));
  }

  /** The custom resource that it is, or was made from. */
  resourceOf(ref: Ref): Ref | undefined {
    return this.#operators.size === 0 ? undefined : (this.#resources.get(ref) ?? resourceAbove(this.#world, ref));
  }

  /** Pods that an operator runs itself are shown to the rules as a StatefulSet. */
  standInFor(owner: Ref): Workload | undefined {
    const resource = this.resourceOf(owner);
    if (!resource || this.#world.store.get(standInRef(owner))) return undefined;
    return this.#made(this.#world.store.get(resource)!, standInRef(owner)) as Workload | undefined;
  }

  /** Undefined if the resource's model has no field for some part of the change. */
  redirected(change: ProposedChange): ProposedChange | undefined {
    const { patch = [], remove = [] } = change.edits;
    const isMade = (ref: Ref) => (this.resourceOf(ref) ?? ref) !== ref;
    if (remove.some(isMade)) return undefined;
    const made = patch.filter(({ target }) => isMade(target));
    if (made.length === 0) return change;
    const moved = made.flatMap((entry) => this.#inResource(entry) ?? []);
    if (moved.length < made.length) return undefined;
    return {
      ...change,
      title: `${change.title}, in ${listed([...new Set(moved.map(({ target }) => target))])}`,
      edits: { ...change.edits, patch: [...patch.filter((entry) => !made.includes(entry)), ...moved] },
      larger: change.larger && this.redirected(change.larger),
    };
  }

  /** Nothing, if the model cannot read the resource. */
  #madeFrom(resource: KubeObject): KubeObject[] {
    const { store } = this.#world;
    try {
      const inputs = inputsOf(this.#operators, resource, (kind) => store.listIn(kind, resource.metadata.namespace));
      const { objects, pods } = this.#operators.get(resource.kind)!.render(inputs);
      return [...objects.map(({ object }) => object), ...(pods ? [standIn(pods.owner ?? resource, pods)] : [])];
    } catch (error) {
      if (error instanceof InputError) return [];
      throw error;
    }
  }

  #made(resource: KubeObject, ref: Ref): KubeObject | undefined {
    return this.#madeFrom(resource).find((object) => refOf(object) === ref);
  }

  #inResource(patch: Patch): Patch | undefined {
    const target = this.resourceOf(patch.target)!;
    const resource = this.#world.store.get(target)!;
    const before = this.#world.store.get(patch.target) ?? this.#made(resource, patch.target)!;
    let merge: JsonMap = {};
    for (const difference of differences(before, patched(before, patch))) {
      const part = this.#mergeFor(mergePatch(resource, merge) as KubeObject, patch.target, difference);
      if (!part) return undefined;
      merge = deepMerged(merge, part);
    }
    return Object.keys(merge).length > 0 ? { target, merge } : undefined;
  }

  /** Asks the model: a field is the right one if setting it gives the wanted value. */
  #mergeFor(resource: KubeObject, made: Ref, { path, value }: Difference): JsonMap | undefined {
    const gives = (merge: JsonMap) => {
      const object = this.#made(mergePatch(resource, merge) as KubeObject, made);
      return object !== undefined && deepEqual(valueAt(object, path), value);
    };
    const { reads } = this.#operators.get(resource.kind)!.model;
    return sourcesFor(path, reads)
      .map((source) => nested(source.slice(0, -1), { [source.at(-1)!]: value ?? null }))
      .find(gives);
  }
}

/** Unlike a merge patch, it keeps nulls. */
const deepMerged = (first: JsonMap, second: JsonMap): JsonMap => ({
  ...first,
  ...Object.fromEntries(
    Object.entries(second).map(([key, value]) => {
      const other = first[key];
      return [key, isMap(other) && isMap(value) ? deepMerged(other, value) : value];
    }),
  ),
});
