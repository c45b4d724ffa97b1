// The pods and claims of a workload that is given with `runningOn`.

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
import { claimsFor, firstOrdinalOf, podFor } from "../stateful-set/members.ts";
import { boundVolumeFor } from "../volumes/bound-volume.ts";
import { soleReplicaSet } from "./deployments.ts";
import { ensureRevision } from "./histories.ts";
import { type Inventory, runningSince } from "./inventory.ts";

type MakePod = (index: number, nodeName: string) => Pod;

function podMaker(inventory: Inventory, workload: Workload, count: number): MakePod {
  switch (workload.kind) {
    case "Deployment":
      return podMaker(inventory, soleReplicaSet(inventory, workload, count), count);
    case "ReplicaSet": {
      const blank = blankPod(workload, workload.spec.template);
      return () => blank;
    }
    case "StatefulSet": {
      const revision = ensureRevision(inventory, workload);
      return (index) => podFor(workload, revision, firstOrdinalOf(workload) + index);
    }
    case "DaemonSet": {
      const template = podTemplateOf(ensureRevision(inventory, workload));
      return (_index, nodeName) => podOn(workload, template, nodeName);
    }
    case "Job": {
      const blank = blankPod(workload, jobTemplateOf(workload));
      return (index) => (workload.spec.completionMode === "Indexed" ? withIndex(blank, index) : blank);
    }
    case "CronJob":
      throw new InputError({
        object: refOf(workload),
        message: "a CronJob has no pods of its own, so it cannot have runningOn",
        mend: "Give the run that is under way as a workload of kind Job.",
      });
  }
}

/** A pod that is running has its volumes, where it runs. */
function bindClaims(inventory: Inventory, pod: Pod): void {
  const { store } = inventory;
  for (const { persistentVolumeClaim: used } of pod.spec.volumes ?? []) {
    const claim =
      used && store.find<PersistentVolumeClaim>("PersistentVolumeClaim", pod.metadata.namespace, used.claimName);
    const node = claim && claim.status?.phase !== "Bound" && store.get<Node>(nodeRef(pod.spec.nodeName!));
    if (!node) continue;
    const bound = boundVolumeFor(claim, node, inventory.given);
    inventory.put(bound.claim);
    inventory.put(bound.volume);
  }
}

export function addRunningPods(inventory: Inventory, workload: Workload, nodeNames: readonly string[]): void {
  const makePod = podMaker(inventory, workload, nodeNames.length);
  const creationTimestamp = inventory.birthOf(
    workload,
    "minReadySeconds" in workload.spec ? workload.spec.minReadySeconds : 0,
  );
  const status = runningSince(creationTimestamp);
  for (const [index, nodeName] of nodeNames.entries()) {
    const made = makePod(index, nodeName);
    const name = made.metadata.name || inventory.freeName(made);
    const pod = inventory.put({
      ...made,
      metadata: { ...made.metadata, name, creationTimestamp },
      spec: { ...made.spec, nodeName },
      status,
    });
    for (const claim of workload.kind === "StatefulSet" ? claimsFor(workload, name) : []) {
      if (!inventory.store.get(refOf(claim))) inventory.put(claim);
    }
    bindClaims(inventory, pod);
  }
}
