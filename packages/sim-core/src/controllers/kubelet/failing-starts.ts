// Containers that a dump shows failing to start. Nothing says when that ends, so their successors fail too.

import { isReady } from "../../api/conditions.ts";
import { isActive } from "../../api/pod/state.ts";
import type { Ref } from "../../api/ref.ts";
import { controllerOf, controllerRefOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Pod, PodSpec } from "../../api/shapes/pod.ts";
import { STARTUP_ANNOTATION } from "../../api/well-known.ts";
import { isPod, isWorkload, podSpecOf } from "../../api/workload.ts";
import { giveNotice } from "../../engine/notices.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { storeOf } from "../../engine/state/store.ts";
import type { World } from "../../engine/world.ts";
import { deepEqual } from "../../support/json.ts";
import { once } from "../../support/memo.ts";
import { isJobPod } from "./behaviour.ts";

/** A container waits for these on its way up. */
const USUAL_WAITS = new Set(["ContainerCreating", "PodInitializing"]);

/** Such as `ImagePullBackOff` or `CrashLoopBackOff`. */
export function startFailureOf({ status }: Pod): string | undefined {
  const { initContainerStatuses = [], containerStatuses = [] } = status ?? {};
  const waiting = [...initContainerStatuses, ...containerStatuses]
    .map(({ state }) => state?.waiting?.reason)
    .find((reason) => reason && !USUAL_WAITS.has(reason));
  // A dump may be taken between two crashes.
  const hasCrashed = status?.phase === "Pending" && initContainerStatuses.some(({ restartCount }) => restartCount);
  return waiting ?? (hasCrashed ? "CrashLoopBackOff" : undefined);
}

interface StartFailure {
  reason: string;
  images: string[];
  /** Of the workload's template. Any change to it may be the fix. */
  spec: PodSpec | undefined;
}

const imagesOf = ({ spec }: Pod) => spec.containers.map(({ image = "" }) => image);

function templateSpecOf(store: StoreReader, workload: Ref): PodSpec | undefined {
  const object = store.get(workload);
  return object && podSpecOf(object);
}

function failuresIn(objects: readonly KubeObject[]): Map<Ref, StartFailure> {
  const failures = new Map<Ref, StartFailure>();
  const pods = objects.filter(isPod).filter((pod) => isActive(pod) && controllerOf(pod) && !isJobPod(pod));
  if (!pods.some(startFailureOf)) return failures;
  const store = storeOf(objects.filter(isWorkload));
  const startedWell = new Set(pods.filter(isReady).map(controllerRefOf));
  for (const pod of pods) {
    const reason = startFailureOf(pod);
    if (!reason || startedWell.has(controllerRefOf(pod))) continue;
    const workload = workloadOf(store, pod);
    failures.set(workload, { reason, images: imagesOf(pod), spec: templateSpecOf(store, workload) });
  }
  return failures;
}

export class FailingStarts {
  readonly #failures: () => ReadonlyMap<Ref, StartFailure>;

  /** `dump` gives the cluster as it was found, before any patch. */
  constructor(dump: () => readonly KubeObject[]) {
    this.#failures = once(() => failuresIn(dump()));
  }

  /** Whether a new pod is like those of the dump, none of which got Ready. Gives notice if so. */
  applyTo(world: World, pod: Pod): boolean {
    if (this.#failures().size === 0 || pod.metadata.annotations?.[STARTUP_ANNOTATION]) return false;
    const workload = world.withoutFootprint(() => workloadOf(world.store, pod));
    const failure = this.#failures().get(workload);
    if (!failure || !imagesOf(pod).every((image) => failure.images.includes(image))) return false;
    if (!deepEqual(failure.spec, templateSpecOf(world.store, workload))) return false;
    giveNotice(world, {
      kind: "assumption",
      id: `failing/${workload}`,
      object: workload,
      message: `The input shows the pods of ${workload} in ${failure.reason}, so new pods of the same template are assumed to fail too. If the cause is fixed, give the template the annotation ${STARTUP_ANNOTATION}.`,
    });
    return true;
  }
}
