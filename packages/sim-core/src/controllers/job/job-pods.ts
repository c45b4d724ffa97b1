// Brings the number of a Job's running pods to what it wants.

import { isActive, isFinished } from "../../api/pod/state.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import type { Pod, PodTemplate } from "../../api/shapes/pod.ts";
import type { Job } from "../../api/shapes/workloads.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { hashText } from "../../support/hash.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { firstToDelete, JOB_ORDER } from "../owned/deletion-order.ts";
import { blankPod, createPod, deletePod } from "../owned/pod-control.ts";
import type { RefusedRequest } from "../owned/refusals.ts";
import { together } from "../owned/refusals.ts";
import { withTemplateLabels } from "../owned/template.ts";
import { freeIndexes, indexOf, withIndex } from "./indexes.ts";
import type { FullJob } from "./job-state.ts";

export const JOB_CONTROLLER = "job-controller";

export const JOB_NAME_LABEL = "batch.kubernetes.io/job-name";

/** Pods that the Job stopped itself, which do not count against it. */
export const deletedByJob = new Table<true>("dismissed-job-pods", { followsObject: true });

/** A real UID would differ between runs that are otherwise the same, so its label is made from the name. */
export const jobTemplateOf = memoByIdentity(
  ({ metadata: { name, namespace }, spec: { template } }: Job): PodTemplate => {
    const uid = hashText(`${namespace}/${name}`).toString(16);
    const generated = {
      "batch.kubernetes.io/controller-uid": uid,
      [JOB_NAME_LABEL]: name,
      "controller-uid": uid,
      "job-name": name,
    };
    return withTemplateLabels(template, { ...generated, ...template.metadata?.labels });
  },
);

export function startPods(world: World, ref: Ref, job: FullJob, count: number): RefusedRequest | undefined {
  const blank = blankPod(job, jobTemplateOf(job));
  let pods: Pod[] = Array(count).fill(blank);
  if (job.spec.completionMode === "Indexed") {
    const holdsIndex = job.spec.podReplacementPolicy === "Failed" ? (pod: Pod) => !isFinished(pod) : isActive;
    const taken = new Set(world.store.childrenOf<Pod>(ref, "Pod").filter(holdsIndex).map(indexOf));
    pods = freeIndexes(job.status?.completedIndexes, taken, count).map((index) => withIndex(blank, index));
  }
  for (const pod of pods) {
    const refused = createPod(world, ref, pod, JOB_CONTROLLER);
    if (refused) return refused;
  }
  return undefined;
}

export function stopPods(world: World, ref: Ref, count: number, countAsFailed: boolean): RefusedRequest | undefined {
  const active = world.store.childrenOf<Pod>(ref, "Pod").filter(isActive);
  const stop = (pod: Pod) => {
    if (!countAsFailed) deletedByJob.set(world, refOf(pod), true);
    const refused = deletePod(world, ref, pod, JOB_CONTROLLER);
    if (refused) deletedByJob.delete(world, refOf(pod));
    return refused;
  };
  return together(firstToDelete(world, ref, active, count, JOB_ORDER).map(stop));
}
