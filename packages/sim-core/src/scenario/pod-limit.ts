// Holds a run to the limit on pods. It watches the store, so it does not matter who wrote a count.

import { controllerOf } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { Job } from "../api/shapes/workloads.ts";
import { forKinds, workloadKindOf, workloadKindsWith } from "../api/workload-kind.ts";
import { isJobFinished } from "../controllers/job/job-state.ts";
import type { Change, Component, Index } from "../engine/component.ts";
import { workloadOf } from "../engine/ownership.ts";
import type { World } from "../engine/world.ts";
import { sumOf } from "../support/collections.ts";
import { formatDuration } from "../support/duration.ts";
import { type FieldPath, InputError } from "../support/input-error.ts";
import { valueAt } from "../support/json.ts";
import { MOST_REPLICAS } from "./limits.ts";

const COUNTED_KINDS: string[] = workloadKindsWith("countPath").filter((kind) => !workloadKindOf(kind)?.recurs);

export const USE_FEWER = "Kubernetes itself supports 5000 nodes and 150000 pods; use fewer.";

export const countPathOf = (kind: string): FieldPath | undefined => workloadKindOf(kind)?.countPath;

/** How many pods its spec asks for at once. */
export function podsAskedBy(object: KubeObject | undefined): number {
  if (!object || !COUNTED_KINDS.includes(object.kind)) return 0;
  const count = Math.max(0, Number(valueAt(object, countPathOf(object.kind)!) ?? 1));
  if (object.kind !== "Job") return count;
  const job = object as Job;
  return isJobFinished(job) ? 0 : Math.min(count, job.spec.completions ?? count);
}

/** A Deployment's ReplicaSets ask for the same pods as it does. */
export const podsAddedBy = (object: KubeObject | undefined): number =>
  object?.kind === "ReplicaSet" && workloadKindOf(controllerOf(object)?.kind) ? 0 : podsAskedBy(object);

const asked: Index<{ pods: number }> = {
  build: ({ store }) => ({ pods: sumOf(COUNTED_KINDS, (kind) => sumOf(store.list(kind), podsAddedBy)) }),
  watches: forKinds(COUNTED_KINDS, ({ before, after }: Change<KubeObject>, total: { pods: number }) => {
    total.pods += podsAddedBy(after) - podsAddedBy(before);
  }),
  fork: (total) => ({ ...total }),
  // It changes no outcome, so a search need not order steps by it.
  declaresReads: true,
};

/** How many more pods the cluster may ask for. */
export const podsLeftIn = (world: World): number =>
  MOST_REPLICAS - Math.max(world.index(asked).pods, world.store.count("Pod"));

function pastLimit({ store, nowMs }: World, culprit: KubeObject, what: string): InputError {
  const object = workloadOf(store, culprit);
  const path = countPathOf((store.get(object) ?? culprit).kind);
  const message = `at ${formatDuration(nowMs)} ${what}, which takes the scenario past the limit of ${MOST_REPLICAS} pods`;
  return new InputError({ object, path, message, mend: USE_FEWER });
}

/** Its watchers throw `InputError`, before any controller has acted on the count. */
export const podLimit: Component = {
  name: "pod-limit",
  watches: {
    ...forKinds(COUNTED_KINDS, ({ before, object, after }: Change<KubeObject>, world: World) => {
      const count = podsAskedBy(after);
      if (count <= podsAskedBy(before) || Math.max(count, world.index(asked).pods) <= MOST_REPLICAS) return;
      throw pastLimit(world, object, `this becomes ${count}`);
    }),
    // No spec counts the pods of DaemonSets, of a surge or of an eviction's replacements.
    Pod({ before, object }: Change<KubeObject>, world) {
      if (before || world.withoutFootprint(() => world.store.count("Pod")) <= MOST_REPLICAS) return;
      throw pastLimit(world, object, "it gets another pod");
    },
  },
};
