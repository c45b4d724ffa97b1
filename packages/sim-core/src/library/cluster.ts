// What a caller may see of a cluster.

import { kindNamed } from "../api/kinds.ts";
import { parseRef, type Ref, refOf } from "../api/ref.ts";
import type { KubeObject as StoredObject } from "../api/shapes/meta.ts";
import type { Node as StoredNode } from "../api/shapes/node.ts";
import type { Pod as StoredPod } from "../api/shapes/pod.ts";
import type { World } from "../engine/world.ts";
import { secondsOf } from "../simulation/result/result.ts";
import { InputError } from "../support/input-error.ts";
import { compareText } from "../support/json.ts";

type Frozen<Value> = Value extends object ? { readonly [Key in keyof Value]: Frozen<Value[Key]> } : Value;

/** As the Kubernetes API has it, and frozen. The types name the fields that are simulated; objects keep the rest. */
export type KubeObject = Frozen<StoredObject>;
export type Pod = Frozen<StoredPod>;
export type KubeNode = Frozen<StoredNode>;

export type ObjectOfKind<Kind> = Kind extends "Pod" ? Pod : Kind extends "Node" ? KubeNode : KubeObject;

/** A cluster at one moment. Lists are in order of namespace and name. */
export interface Cluster {
  /** Virtual time, in seconds. */
  readonly now: number;
  /** By reference: `node/worker-1`, `deployment/shop/web`. */
  get(reference: string): KubeObject | undefined;
  list<Kind extends string>(kind: Kind, namespace?: string): ObjectOfKind<Kind>[];
  /** The pods that a workload controls, through its ReplicaSets or Jobs too. */
  podsOf(workload: string): Pod[];
  /** Every pod that is bound to the node of that name, finished ones included. */
  podsOn(node: string): Pod[];
}

/** The store's own order depends on history, which two states that a proof takes to be one need not share. */
export const inOrder = <Item extends StoredObject>(objects: readonly Item[]): Item[] =>
  objects.toSorted((a, b) => compareText(refOf(a), refOf(b)));

function referenceIn({ store }: World, text: string): Ref {
  const ref = parseRef(text, [...store.kinds(), ...(text.match(/^[A-Z]\w*(?=\/)/) ?? [])]);
  if (ref !== undefined) return ref;
  const mend = "Write kind/name or kind/namespace/name, such as deployment/web. Spell a custom kind as its objects do.";
  throw new InputError({ message: `${JSON.stringify(text)} is not a reference`, mend });
}

export function clusterOf(world: World): Cluster {
  const { store } = world;
  return {
    get now() {
      return secondsOf(world.nowMs);
    },
    get: (reference) => store.get(referenceIn(world, reference)),
    list<Kind extends string>(kind: Kind, namespace?: string) {
      const name = kindNamed(kind)?.kind ?? kind;
      return inOrder(
        namespace === undefined ? store.list(name) : store.listIn(name, namespace),
      ) as ObjectOfKind<Kind>[];
    },
    podsOf: (workload) => inOrder(store.podsOf(referenceIn(world, workload))),
    podsOn: (node) => inOrder(store.podsOn(node)),
  };
}
