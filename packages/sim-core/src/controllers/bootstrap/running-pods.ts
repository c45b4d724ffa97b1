// The pods and claims of a workload that is given with `runningOn`.

import { withSpec } from "../../api/edits.ts";
import { nodeRef, refOf } from "../../api/ref.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { PersistentVolumeClaim } from "../../api/shapes/storage.ts";
import type { Workload } from "../../api/shapes/workloads.ts";
import { InputError } from "../../support/input-error.ts";
import { podOn } from "../daemon-set/placement.ts";
import { withIndex } from "../job/indexes.ts";
import { jobTemplateOf } from "../job/job-pods.ts";
import { blankPod } from "../owned/pod-control.ts";
import { podTemplateOf } from "../owned/revisions.ts";
import { newReplicaSet } from "../rollout/replica-sets.ts";
import { claimsFor, firstOrdinalOf, podFor } from "../stateful-set/pods-and-claims.ts";
import { boundVolumeFor } from "../volumes/bound-volume.ts";
import { soleReplicaSet } from "./deployments.ts";
import { ensureRevision } from "./histories.ts";
import { type InitialObjects, runningSince } from "./initial-objects.ts";

type MakePod = (index: number, nodeName: string) => Pod;

function podMaker(initial: InitialObjects, workload: Workload, count: number): MakePod {
  switch (workload.kind) {
    case "Deployment":
      return podMaker(initial, soleReplicaSet(initial, workload, count), count);
    case "ReplicaSet": {
      const blank = blankPod(workload, workload.spec.template);
      return () => blank;
    }
    case "StatefulSet": {
      const revision = ensureRevision(initial, workload);
      return (index) => podFor(workload, revision, firstOrdinalOf(workload) + index);
    }
    case "DaemonSet": {
      const template = podTemplateOf(ensureRevision(initial, workload));
      return (_index, nodeName) => podOn(workload, template, nodeName);
    }
    case "Job": {
      const blank = blankPod(workload, jobTemplateOf(workload));
      return (index) => (workload.spec.completionMode === "Indexed" ? withIndex(blank, index) : blank);
    }
    case "Rollout":
      return podMaker(initial, initial.put(withSpec(newReplicaSet(workload), { replicas: count })), count);
    case "CronJob":
      throw new InputError({
        object: refOf(workload),
        message: "a CronJob has no pods of its own, so it cannot have runningOn",
        mend: "Give the run that is under way as a workload of kind Job.",
      });
  }
}

/** A pod that is running has its volumes, where it runs. */
function bindClaims(initial: InitialObjects, pod: Pod): void {
  const { store } = initial;
  for (const { persistentVolumeClaim: used } of pod.spec.volumes ?? []) {
    const claim =
      used && store.find<PersistentVolumeClaim>("PersistentVolumeClaim", pod.metadata.namespace, used.claimName);
    const node = claim && claim.status?.phase !== "Bound" && store.get<Node>(nodeRef(pod.spec.nodeName!));
    if (!node) continue;
    const bound = boundVolumeFor(claim, node, initial.given);
    initial.put(bound.claim);
    initial.put(bound.volume);
  }
}

export function addRunningPods(initial: InitialObjects, workload: Workload, nodeNames: readonly string[]): void {
  const makePod = podMaker(initial, workload, nodeNames.length);
  const creationTimestamp = initial.birthOf(
    workload,
    "minReadySeconds" in workload.spec ? workload.spec.minReadySeconds : 0,
  );
  const status = runningSince(creationTimestamp);
  for (const [index, nodeName] of nodeNames.entries()) {
    const made = makePod(index, nodeName);
    const name = made.metadata.name || initial.freeName(made);
    const pod = initial.put({
      ...made,
      metadata: { ...made.metadata, name, creationTimestamp },
      spec: { ...made.spec, nodeName },
      status,
    });
    for (const claim of workload.kind === "StatefulSet" ? claimsFor(workload, name) : []) {
      if (!initial.store.get(refOf(claim))) initial.put(claim);
    }
    bindClaims(initial, pod);
  }
}
