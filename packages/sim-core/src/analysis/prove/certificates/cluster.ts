// What a cluster may hold for a certificate to apply. Whatever is not listed here stops it, so a component or a kind
// that is added to simsched is not covered until someone has argued that it is.

import { hasCondition } from "../../../api/conditions.ts";
import { isNodeReady } from "../../../api/node-state.ts";
import { isActive, isFinished, isTerminating } from "../../../api/pod/state.ts";
import { refOf } from "../../../api/ref.ts";
import type { Node } from "../../../api/shapes/node.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import type { CronJob, Job } from "../../../api/shapes/workloads.ts";
import { isJobFinished } from "../../../controllers/job/job-state.ts";
import { describeTask, type World } from "../../../engine/world.ts";
import type { Prepared } from "../../../simulation/prepared.ts";
import { demand, forbid } from "./conditions.ts";

const words = (...lines: string[]) => new Set(lines.flatMap((line) => line.split(" ")));

const COMPONENTS = words(
  // The argument is about these.
  "set-up timeline scheduler replicaset-controller deployment-controller progress-deadline statefulset-controller",
  "kubelet disruption drain drain-eviction drain-progress retry attach detach resource-quota cluster-autoscaler",
  "upgrade node-upgrade node-heartbeat node-monitor node-lifecycle taint-by-condition kubelet-restart",
  "daemon-set-controller cluster-autoscaler-retry cluster-autoscaler-deletion pod-garbage-collector",
  // They only record.
  "removals pod-limit losses serving-pods readiness-probe cost harm original-pods dump-agreement replacements",
  // They give notices that depend on a pod's template alone, which the trial runs meet.
  "unmodelled-fields doubted-bindings queued-jobs",
  // They act only after a refusal or a failed attempt to schedule, and there is none.
  "scheduler-flush refused-preemption refused-deletion refusals drain-cordon kubelet-start-retry cloud",
  // They act on fields, kinds and actions that a certificate does not allow.
  "scheduler-gate kubelet-admission pod-deadline taint-eviction ephemeral-volume finalizers links spot-interruption",
  "resource-claims resource-claim-release devices-of-running-pods rollout-workload-ref rollouts-controller",
  "vpa vpa-updater kubelet-resize keda keda-hpa kyverno-background kyverno-bookkeeping",
  "job-controller ttl-after-finished cronjob-controller",
  // They read nothing that moves, so they do in every run what they do in the trial run.
  "stand-in-controller orphans garbage-collector volume-binder volume-reclaimer volume-availability",
  "horizontal-pod-autoscaler",
);

const KINDS = words(
  "Namespace Node Pod Deployment ReplicaSet StatefulSet DaemonSet ControllerRevision Job CronJob PodDisruptionBudget",
  "PersistentVolumeClaim PersistentVolume StorageClass CSINode CSIDriver VolumeAttachment HorizontalPodAutoscaler",
  // Admission, which has conditions of its own.
  "PriorityClass RuntimeClass LimitRange ResourceQuota ClusterPolicy Policy PolicyException ValidatingPolicy",
  "MutatingPolicy ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding MutatingAdmissionPolicy",
  "MutatingAdmissionPolicyBinding ValidatingWebhookConfiguration MutatingWebhookConfiguration",
  // They are at most looked up, and nothing changes them.
  "Service ServiceAccount ConfigMap Secret CustomResourceDefinition Ingress IngressClass NetworkPolicy",
  "Role RoleBinding ClusterRole ClusterRoleBinding",
);

const TIMERS = words("timeline cluster-autoscaler cluster-autoscaler-retry horizontal-pod-autoscaler");

const PRESSURES = ["MemoryPressure", "DiskPressure", "PIDPressure"];

const isWell = (node: Node) =>
  isNodeReady(node) && !isTerminating(node) && !PRESSURES.some((type) => hasCondition(node, type));

export function checkCluster(prepared: Prepared, { store, timers, wiring }: World): void {
  const { scenario, given, monitors, hasUserCode } = prepared;
  demand("user-code", !hasUserCode, "a program has added plugins, admission steps or checks of its own");
  forbid(
    "kind",
    [...store.kinds().filter((kind) => store.count(kind) > 0), ...given.map(({ kind }) => kind)].find(
      (kind) => !KINDS.has(kind),
    ),
    (kind) => `the cluster has a ${kind}, whose effects are not counted`,
  );
  const monitoring = new Set(monitors.map(({ component }) => component));
  forbid(
    "component",
    wiring.components.find((component) => !monitoring.has(component) && !COMPONENTS.has(component.name)),
    ({ name }) => `the effects of the component ${name} are not counted`,
  );
  demand("scheduler-profile", !scenario.settings.scheduler.profiles?.length, "the scheduler has profiles of its own");
  forbid(
    "node-health",
    store.list<Node>("Node").find((node) => !isWell(node)),
    (node) => `${refOf(node)} is not Ready, is under pressure or is being deleted`,
  );
  forbid(
    "unfinished-job",
    store.list<CronJob>("CronJob").find(({ spec }) => !spec.suspend) ??
      store.list<Job>("Job").find((job) => !isJobFinished(job)),
    (job) => `${refOf(job)} starts pods that are not counted`,
  );
  // A pod that waits could take the room that others free, or preempt them.
  forbid(
    "at-rest",
    store.list<Pod>("Pod").find((pod) => !isFinished(pod) && !(isActive(pod) && isPlaced(pod))),
    (pod) => `${refOf(pod)} is waiting, starting or stopping at the start`,
  );
  forbid(
    "at-rest",
    timers.all().find(({ kind }) => !TIMERS.has(kind) && !wiring.component(kind).passive),
    (timer) => `${describeTask(timer)} is due to act by itself`,
  );
}

const isPlaced = ({ spec, status }: Pod) => spec.nodeName !== undefined && status.phase === "Running";
