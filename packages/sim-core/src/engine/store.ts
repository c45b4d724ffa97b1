import { controllerRefOf, kindOfRef, makeRef, type Ref } from "../objects/ref.ts";
import type { KubeObject } from "../objects/shapes/meta.ts";
import type { Pod } from "../objects/shapes/pod.ts";
import { isPod } from "../objects/workload.ts";
import { childrenKey, type Footprint, podsOnKey } from "./footprint.ts";
import { Groups } from "./groups.ts";

/** What components may ask of the store. Lists are fresh arrays, and nothing may depend on their order. */
export type StoreReader = Omit<Store, "replace" | "fork" | "footprint">;

const DEEPEST_OWNERSHIP = 8;

const nodeNameOf = (object: KubeObject | undefined) => (object && isPod(object) ? object.spec.nodeName : undefined);

/** The cluster's objects: mutable maps of frozen values. */
export class Store {
  footprint: Footprint | undefined;
  #byKind = new Groups<string, KubeObject>();
  #byOwner = new Groups<Ref, KubeObject>();
  #byNode = new Groups<string, KubeObject>();
  #versions = new Map<string, object>();

  get<T extends KubeObject = KubeObject>(ref: Ref): T | undefined {
    this.footprint?.reads.add(ref);
    return this.#byKind.of(kindOfRef(ref)).get(ref) as T | undefined;
  }

  find<T extends KubeObject>(kind: T["kind"], namespace: string | undefined, name: string): T | undefined {
    return this.get<T>(makeRef(kind, namespace, name));
  }

  list<T extends KubeObject>(kind: T["kind"]): T[] {
    this.footprint?.reads.add(kind);
    return [...this.#byKind.of(kind).values()] as T[];
  }

  listIn<T extends KubeObject>(kind: T["kind"], namespace: string | undefined): T[] {
    return this.list<T>(kind).filter(({ metadata }) => metadata.namespace === namespace);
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
    const children = [...this.#byOwner.of(owner).values()] as T[];
    return kind === undefined ? children : children.filter((child) => child.kind === kind);
  }

  countChildren(owner: Ref): number {
    this.footprint?.reads.add(childrenKey(owner));
    return this.#byOwner.of(owner).size;
  }

  /** The pods that a workload controls, through its ReplicaSets or Jobs too. */
  podsOf(workload: Ref, depth = 0): Pod[] {
    this.footprint?.reads.add(childrenKey(workload));
    const pods: Pod[] = [];
    for (const [ref, child] of this.#byOwner.of(workload)) {
      if (isPod(child)) pods.push(child);
      else if (depth < DEEPEST_OWNERSHIP) for (const pod of this.podsOf(ref, depth + 1)) pods.push(pod);
    }
    return pods;
  }

  /** Every pod bound to the node, finished ones included. */
  podsOn(nodeName: string): Pod[] {
    this.footprint?.reads.add(podsOnKey(nodeName));
    return [...this.#byNode.of(nodeName).values()] as Pod[];
  }

  /**
   * A token that is replaced at each write to the kind, for caches. It is the same in two forks only while
   * they hold the same objects of that kind, so a cache may be shared between them.
   */
  versionOf(kind: string): object | undefined {
    this.footprint?.reads.add(kind);
    return this.#versions.get(kind);
  }

  /** Puts `after` in place of what is at `ref`, or removes that. Returns what was there. */
  replace(kind: string, ref: Ref, after: KubeObject | undefined): KubeObject | undefined {
    const before = this.#byKind.of(kind).get(ref);
    const owner = after && controllerRefOf(after);
    const sameOwners = before?.metadata.ownerReferences === after?.metadata.ownerReferences;
    const ownerBefore = sameOwners ? owner : before && controllerRefOf(before);
    this.#move(this.#byKind, ref, after, kind, after && kind, String);
    this.#move(this.#byOwner, ref, after, ownerBefore, owner, childrenKey);
    this.#move(this.#byNode, ref, after, nodeNameOf(before), nodeNameOf(after), podsOnKey);
    this.#versions.set(kind, {});
    this.footprint?.overwrite(ref);
    return before;
  }

  fork(): Store {
    const copy = new Store();
    copy.#byKind = this.#byKind.fork();
    copy.#byOwner = this.#byOwner.fork();
    copy.#byNode = this.#byNode.fork();
    copy.#versions = new Map(this.#versions);
    return copy;
  }

  #move(
    groups: Groups<string, KubeObject>,
    ref: Ref,
    object: KubeObject | undefined,
    from: string | undefined,
    to: string | undefined,
    footprintKey: (group: string) => string,
  ): void {
    if (from !== undefined && from !== to) {
      groups.delete(from, ref);
      this.footprint?.writes.add(footprintKey(from));
    }
    if (to !== undefined) {
      groups.set(to, ref, object!);
      this.footprint?.writes.add(footprintKey(to));
    }
  }
}
