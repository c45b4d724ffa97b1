// A Job keeps a finalizer on each pod until it has counted it. That shows only where its removal can be refused.

import { withMetadata } from "../../api/edits.ts";
import { isFinished } from "../../api/pod/state.ts";
import { controllerOf, type Ref, refOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { reviewUpdate } from "../../engine/api.ts";
import type { Change } from "../../engine/component.ts";
import { noteRefusal } from "../../engine/refused-requests.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { type RefusedRequest, together } from "../owned/refusals.ts";
import { JOB_CONTROLLER } from "./job-pods.ts";

export const TRACKING_FINALIZER = "batch.kubernetes.io/job-tracking";

const uncounted = new Table<true>("uncounted-job-pods", { followsObject: true });

const isOfJob = (pod: Pod) => controllerOf(pod)?.kind === "Job";

export const isTracked = (world: World, pod: Pod): boolean =>
  world.wiring.review !== undefined && isOfJob(pod) && (!isFinished(pod) || uncounted.get(world, refOf(pod)) === true);

export function trackEndedPod({ ref, before, after }: Change<Pod>, world: World): void {
  if (world.wiring.review && before && after && isFinished(after) && !isFinished(before) && isOfJob(after))
    uncounted.set(world, ref, true);
}

function release(world: World, pod: Pod): RefusedRequest | undefined {
  const others = (pod.metadata.finalizers ?? []).filter((name) => name !== TRACKING_FINALIZER);
  const before = withMetadata(pod, { finalizers: [...others, TRACKING_FINALIZER] });
  const after = withMetadata(pod, { finalizers: others.length > 0 ? others : undefined });
  const answer = reviewUpdate(world, after, before, JOB_CONTROLLER);
  if (answer.admitted) {
    uncounted.delete(world, refOf(pod));
    return undefined;
  }
  const what = `The removal of the finalizer ${TRACKING_FINALIZER} from ${refOf(pod)}`;
  noteRefusal(world, refOf(pod), what, answer);
  return { what, refusal: answer, keepsPods: true };
}

/** While one is refused, the Job cannot finish. */
export function releaseEndedPods(world: World, job: Ref): RefusedRequest | undefined {
  if (!world.wiring.review) return undefined;
  const ended = world.store.childrenOf<Pod>(job, "Pod").filter((pod) => uncounted.get(world, refOf(pod)));
  return together(ended.map((pod) => release(world, pod)));
}
