// What the input shows to be gone. An object that it merely does not cover is taken to be in the cluster.
import { type Ref, refOf } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { Change, Component } from "./component.ts";
import { Table } from "./state/table.ts";
import type { World } from "./world.ts";

const KINDS = ["Namespace", "ServiceAccount", "ConfigMap", "Secret", "ResourceQuota", "Service", "NodePool"];
/** Kubernetes puts these back in every namespace. */
const RECREATED = /^(?:ServiceAccount\/[^/]+\/default|ConfigMap\/[^/]+\/kube-root-ca\.crt|Namespace\/default)$/;

const removed = new Table<true>("removed-objects");

/** Of the kinds above: the run deleted it, or a variant removed it, and it has not come back. */
export const isRemoved = (world: World, ref: Ref): boolean => removed.get(world, ref) !== undefined;

export const removedRefs = (world: World): Ref[] => removed.rows(world).map(([ref]) => ref);

function onChange({ ref, before, after }: Change<KubeObject>, world: World): void {
  if (!before) removed.delete(world, ref);
  else if (!after && !RECREATED.test(ref)) removed.set(world, ref, true);
}

/** What is `unpatched` and not `given` was removed before time 0. */
export function removalTracker(given: readonly KubeObject[], unpatched: readonly KubeObject[]): Component {
  const refsIn = (objects: readonly KubeObject[]) => objects.filter(({ kind }) => KINDS.includes(kind)).map(refOf);
  const kept = new Set(refsIn(given));
  const removedAtStart = refsIn(unpatched).filter((ref) => !kept.has(ref) && !RECREATED.test(ref));
  return {
    name: "removals",
    watches: Object.fromEntries(KINDS.map((kind) => [kind, onChange])),
    start(world) {
      for (const ref of removedAtStart) removed.set(world, ref, true);
    },
  };
}
