import { ownedBy } from "../api/ref.ts";
import type { Pod } from "../api/shapes/pod.ts";
import type { Job, Workload } from "../api/shapes/workloads.ts";
import { newReplicaSet } from "../controllers/deployment/replica-sets.ts";
import { jobTemplateOf } from "../controllers/job/job-pods.ts";
import { blankPod } from "../controllers/owned/pod-control.ts";
import { newRevision, podTemplateOf } from "../controllers/owned/revisions.ts";
import { templateHash } from "../controllers/owned/template.ts";
import { podFor } from "../controllers/stateful-set/members.ts";

/** The first pod that a workload would lead to, its controller, and who asks. A DaemonSet's is tied to no node. */
export function samplePodOf(workload: Workload): { pod: Pod; owner: Workload; requester: string } {
  const asked = (pod: Pod) => ({ pod, owner: workload, requester: `${workload.kind.toLowerCase()}-controller` });
  switch (workload.kind) {
    case "Deployment":
      return samplePodOf(newReplicaSet(workload, templateHash(workload.spec.template), 1, 1));
    case "CronJob": {
      const metadata = { ...workload.metadata, ownerReferences: [ownedBy(workload)] };
      return samplePodOf({
        apiVersion: "batch/v1",
        kind: "Job",
        metadata,
        spec: workload.spec.jobTemplate.spec,
      } as Job);
    }
    case "ReplicaSet":
      return asked(blankPod(workload, workload.spec.template));
    case "Job":
      return asked(blankPod(workload, jobTemplateOf(workload)));
    case "StatefulSet":
      return asked(
        podFor(workload, newRevision(workload, workload.spec.template, 1), workload.spec.ordinals?.start ?? 0),
      );
    case "DaemonSet": {
      const template = podTemplateOf(newRevision(workload, workload.spec.template, 1));
      return { pod: blankPod(workload, template), owner: workload, requester: "daemon-set-controller" };
    }
  }
}
