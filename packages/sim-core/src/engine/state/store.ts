import { controllerRefOf, kindOfRef, makeRef, type Ref, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { isPod } from "../../api/workload.ts";
import { childrenKey, type Footprint, podsOnKey } from "./footprint.ts";
import type { MapView } from "./forkable-map.ts";
import { Groups } from "./groups.ts";

/** What components may ask of the store. Lists are fresh arrays, and nothing may depend on their order. */
export type StoreReader = Omit<Store, "replace" | "footprint">;

const DEEPEST_OWNERSHIP = 8;

let lastVersion = 0;

/** Holds an object for all the lists that it is in, so that most writes touch none of them. */
interface Cell {
  object: KubeObject;
  /** The only copy of the store that may change it. */
  readonly writer: object;
  /** Higher for an object that was made later. */
  readonly serial: number;
}

/** In place of a node's name. */
const UNBOUND = " unbound";

const placeOf = (object: KubeObject | undefined) =>
  object && isPod(object) ? (object.spec.nodeName ?? UNBOUND) : undefined;

const scopeKey = (kind: string, namespace: string | undefined) => `${kind}/${namespace ?? "/"}`;

function objectsIn<T extends KubeObject>(cells: MapView<string, Cell>, kind?: string): T[] {
  const objects: T[] = [];
  if (cells.size === 0) return objects;
  cells.forEach(({ object }) => {
    if (kind === undefined || object.kind === kind) objects.push(object as T);
  });
  return objects;
}

function relist(
  lists: Groups<string, Cell>,
  ref: Ref,
  cell: Cell | undefined,
  from: string | undefined,
  to: string | undefined,
): void {
  if (from !== undefined && from !== to) lists.delete(from, ref);
  if (to !== undefined) lists.set(to, ref, cell!);
}

/** The cluster's objects: mutable maps of frozen values. */
export class Store {
  footprint: Footprint | undefined;
  #byKind = new Groups<string, Cell>();
  #byScope = new Groups<string, Cell>();
  #byOwner = new Groups<Ref, Cell>();
  #byNode = new Groups<string, Cell>();
  #versions = new Map<string, number>();
  #writer = {};

  /** Empty, or an independent copy. */
  constructor(origin?: Store) {
    if (!origin) return;
    this.#byKind = new Groups(origin.#byKind);
    this.#byScope = new Groups(origin.#byScope);
    this.#byOwner = new Groups(origin.#byOwner);
    this.#byNode = new Groups(origin.#byNode);
    this.#versions = new Map(origin.#versions);
    origin.#writer = {};
  }

  /** As it is now, whatever is written here later. */
  copy(): StoreReader {
    return new Store(this);
  }

  get<T extends KubeObject = KubeObject>(ref: Ref): T | undefined {
    this.footprint?.reads.add(ref);
    return this.#byKind.get(kindOfRef(ref), ref)?.object as T | undefined;
  }

  find<T extends KubeObject>(kind: T["kind"], namespace: string | undefined, name: string): T | undefined {
    return this.get<T>(makeRef(kind, namespace, name));
  }

  list<T extends KubeObject>(kind: T["kind"]): T[] {
    this.footprint?.reads.add(kind);
    return objectsIn(this.#byKind.of(kind));
  }

  listIn<T extends KubeObject>(kind: T["kind"], namespace: string | undefined): T[] {
    this.footprint?.reads.add(kind);
    return objectsIn(this.#byScope.of(scopeKey(kind, namespace)));
  }

  /** Those of the references that are in `list(kind)`, in its order. */
  pick<T extends KubeObject>(kind: T["kind"], refs: Iterable<Ref>): T[] {
    this.footprint?.reads.add(kind);
    const cells = [...refs].flatMap((ref) => this.#byKind.get(kind, ref) ?? []);
    return cells.sort((a, b) => a.serial - b.serial).map(({ object }) => object as T);
  }

  /** The objects of that kind in an earlier copy of this store that have since been changed or removed. */
  changedSince<T extends KubeObject>(earlier: StoreReader, kind: T["kind"]): T[] {
    const [then, now] = [(earlier as Store).#byKind.of(kind), this.#byKind.of(kind)];
    return [...now.keysThatMayDifferIn(then)].flatMap((ref) => {
      const object = then.get(ref)?.object;
      return object && object !== now.get(ref)?.object ? [object as T] : [];
    });
  }

  count(kind: string): number {
    this.footprint?.reads.add(kind);
    return this.#byKind.of(kind).size;
  }

  kinds(): string[] {
    return [...this.#byKind.names()];
  }

  /** The objects of that kind whose controller this is. */
  childrenOf<T extends KubeObject>(owner: Ref, kind?: T["kind"]): T[] {
    this.footprint?.reads.add(childrenKey(owner));
    return objectsIn(this.#byOwner.of(owner), kind);
  }

  countChildren(owner: Ref): number {
    this.footprint?.reads.add(childrenKey(owner));
    return this.#byOwner.of(owner).size;
  }

  /** The pods that a workload controls, through its ReplicaSets or Jobs too. */
  podsOf(workload: Ref): Pod[] {
    const pods: Pod[] = [];
    this.#gatherPods(workload, pods, 0);
    return pods;
  }

  /** Every pod bound to the node, finished ones included. */
  podsOn(nodeName: string): Pod[] {
    this.footprint?.reads.add(podsOnKey(nodeName));
    return objectsIn(this.#byNode.of(nodeName));
  }

  /** Every pod that names no node, finished ones included. */
  unboundPods(): Pod[] {
    this.footprint?.reads.add("Pod");
    return objectsIn(this.#byNode.of(UNBOUND));
  }

  /**
   * A number that changes at each write to the kind, for caches. It is the same in two forks only while
   * they hold the same objects of that kind, so a cache may be shared between them.
   */
  versionOf(kind: string): number | undefined {
    this.footprint?.reads.add(kind);
    return this.#versions.get(kind);
  }

  /** Puts `after` in place of what is at `ref`, or removes that. Returns what was there. */
  replace(kind: string, ref: Ref, after: KubeObject | undefined): KubeObject | undefined {
    const held = this.#byKind.get(kind, ref);
    const before = held?.object;
    const owner = after && controllerRefOf(after);
    const sameOwners = before?.metadata.ownerReferences === after?.metadata.ownerReferences;
    const ownerBefore = sameOwners ? owner : before && controllerRefOf(before);
    const node = placeOf(after);
    const nodeBefore = placeOf(before);

    const cell =
      after &&
      (held?.writer === this.#writer
        ? held
        : { object: after, writer: this.#writer, serial: held?.serial ?? lastVersion });
    if (cell) cell.object = after;
    if (cell !== held) relist(this.#byKind, ref, cell, kind, after && kind);
    if (cell !== held || before?.metadata.namespace !== after?.metadata.namespace) {
      const scopeOf = (object: KubeObject | undefined) => object && scopeKey(kind, object.metadata.namespace);
      relist(this.#byScope, ref, cell, scopeOf(before), scopeOf(after));
    }
    if (cell !== held || owner !== ownerBefore) relist(this.#byOwner, ref, cell, ownerBefore, owner);
    if (cell !== held || node !== nodeBefore) relist(this.#byNode, ref, cell, nodeBefore, node);
    this.#versions.set(kind, ++lastVersion);

    const { footprint } = this;
    if (footprint) {
      footprint.overwrite(ref);
      footprint.writes.add(kind);
      for (const name of [ownerBefore, owner]) if (name !== undefined) footprint.writes.add(childrenKey(name));
      for (const name of [nodeBefore, node])
        if (name !== undefined && name !== UNBOUND) footprint.writes.add(podsOnKey(name));
    }
    return before;
  }

  #gatherPods(owner: Ref, pods: Pod[], depth: number): void {
    this.footprint?.reads.add(childrenKey(owner));
    this.#byOwner.of(owner).forEach(({ object }, ref) => {
      if (isPod(object)) pods.push(object);
      else if (depth < DEEPEST_OWNERSHIP) this.#gatherPods(ref, pods, depth + 1);
    });
  }
}

/** For looking things up among objects that are in no world. */
export function storeOf(objects: readonly KubeObject[]): StoreReader {
  const store = new Store();
  for (const object of objects) store.replace(object.kind, refOf(object), object);
  return store;
}
