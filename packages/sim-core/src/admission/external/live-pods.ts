// The pods of a dump, each beside the template that it was made from.

import { controllerRefOf, type Ref, refOf } from "../../api/ref.ts";
import type { KubeObject, Labels } from "../../api/shapes/meta.ts";
import type { Pod, PodTemplate, TemplateMeta } from "../../api/shapes/pod.ts";
import { isWorkload, templateOf } from "../../api/workload.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { groupBy } from "../../support/collections.ts";
import { compareText, valueAt } from "../../support/json.ts";

/** The newest pod of one template. */
export interface LivePod {
  pod: Pod;
  template: PodTemplate;
  /** Its ReplicaSet, Job or ControllerRevision, which is as old as the template. */
  revision?: KubeObject;
}

const REVISION_LABEL = "controller-revision-hash";

/** What controllers, a restart or simsched itself put there. */
const ROUTINE_KEY = new RegExp(
  `^(?:${[
    "pod-template-(?:hash|generation)|controller-(?:revision-hash|uid)|job-name",
    String.raw`(?:batch|apps|statefulset)\.kubernetes\.io/.*|kubectl\.kubernetes\.io/restartedAt|simsched/.*`,
  ].join("|")})$`,
);

export const isRoutineKey = (key: string): boolean => ROUTINE_KEY.test(key);

function isAlike(a: Labels = {}, b: Labels = {}): boolean {
  const differs = (key: string) => a[key] !== b[key] && !isRoutineKey(key);
  return a === b || !(Object.keys(a).some(differs) || Object.keys(b).some(differs));
}

export const hasSameLabels = (a: TemplateMeta = {}, b: TemplateMeta = {}): boolean => isAlike(a.labels, b.labels);

export const hasSameMetadata = (a: TemplateMeta = {}, b: TemplateMeta = {}): boolean =>
  hasSameLabels(a, b) && isAlike(a.annotations, b.annotations);

function madeFrom(pod: Pod, store: StoreReader): Omit<LivePod, "pod"> | undefined {
  const owner = store.get(controllerRefOf(pod)!);
  // The pod of a controller that is not simulated comes back as it was.
  if (!owner || !isWorkload(owner)) return { template: pod };
  if (owner.kind !== "StatefulSet" && owner.kind !== "DaemonSet")
    return { template: templateOf(owner), revision: owner };
  const label = pod.metadata.labels?.[REVISION_LABEL];
  const revision = store
    .childrenOf(refOf(owner), "ControllerRevision")
    .findLast(({ metadata }) => (metadata.labels?.[REVISION_LABEL] ?? metadata.name) === label);
  const template = valueAt(revision, ["data", "spec", "template"]) as PodTemplate | undefined;
  return template?.spec && { template, revision };
}

const hasContainersOf = ({ spec }: Pod, template: PodTemplate) =>
  template.spec.containers.every(({ name }) => spec.containers.some((container) => container.name === name));

const newestFirst = (a: Pod, b: Pod) =>
  compareText(b.metadata.creationTimestamp ?? "", a.metadata.creationTimestamp ?? "");

/** `store` has the rest of the dump. */
export const podsByWorkload = (pods: readonly Pod[], store: StoreReader): Map<Ref, Pod[]> =>
  groupBy(pods.filter(controllerRefOf), (pod) => workloadOf(store, pod));

/** Of one workload, newest first. */
export function livePodsAmong(pods: readonly Pod[], store: StoreReader): LivePod[] {
  const byTemplate = new Map<PodTemplate, LivePod>();
  for (const pod of pods.toSorted(newestFirst)) {
    const source = madeFrom(pod, store);
    if (source && !byTemplate.has(source.template) && hasContainersOf(pod, source.template))
      byTemplate.set(source.template, { pod, ...source });
  }
  return [...byTemplate.values()];
}
