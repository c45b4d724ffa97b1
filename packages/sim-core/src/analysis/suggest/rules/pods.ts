// Changes for pods that have a node and do not run, or do not leave it.

import type { Workload } from "../../../api/shapes/workloads.ts";
import { tolerates } from "../../../api/taints.ts";
import { NOT_READY_TAINT, UNREACHABLE_TAINT } from "../../../api/well-known.ts";
import { templateOf } from "../../../api/workload.ts";
import { asLastResort, type ProposedChange, patching } from "../change.ts";
import type { Incident } from "../incident.ts";
import { namesOf } from "./rollout.ts";
import { toTemplate } from "./where-written.ts";

const SHORT_TOLERATION_SECONDS = 30;
const OUTAGE_TAINTS = [UNREACHABLE_TAINT, NOT_READY_TAINT];
const PRESSURE_TAINTS = ["disk", "memory", "pid"].map((what) => ({
  key: `node.kubernetes.io/${what}-pressure`,
  effect: "NoSchedule" as const,
}));

const tolerationsOf = (workload: Workload) => templateOf(workload).spec.tolerations ?? [];

/** The first toleration that matches a taint counts, so these go before any broader one. */
function leavingSooner(incident: Incident): ProposedChange[] {
  const workloads = incident.workloadsOf(
    incident.causesOf("NodeNotReady").filter(({ problem }) => problem === "notReady"),
  );
  const brief = OUTAGE_TAINTS.map((key) => ({
    key,
    operator: "Exists",
    effect: "NoExecute",
    tolerationSeconds: SHORT_TOLERATION_SECONDS,
  }));
  const others = (workload: Workload) =>
    tolerationsOf(workload).filter(({ key = "", effect }) => !OUTAGE_TAINTS.includes(key) || effect !== "NoExecute");
  return patching(
    `Let ${namesOf(workloads)} leave a node that is down after ${SHORT_TOLERATION_SECONDS}s`,
    workloads.map((workload) => toTemplate(workload, { spec: { tolerations: [...brief, ...others(workload)] } })),
    "A short network fault then evicts its pods too.",
  );
}

function underPressure(incident: Incident): ProposedChange[] {
  const workloads = incident.workloadsOf(incident.causesOf("NodePressure"));
  const narrowed = (workload: Workload) => {
    const kept = tolerationsOf(workload).filter((one) => !PRESSURE_TAINTS.some((taint) => tolerates(one, taint)));
    if (kept.length === tolerationsOf(workload).length) return [];
    return toTemplate(workload, { spec: { tolerations: kept.length > 0 ? kept : null } });
  };
  return [
    ...patching(
      `Remove the tolerations that let ${namesOf(workloads)} onto nodes under pressure`,
      workloads.flatMap(narrowed),
      "Other taints that those covered need tolerations of their own.",
    ),
    ...asLastResort(
      patching(
        `Give ${namesOf(workloads)} the class system-cluster-critical, which a kubelet under pressure admits`,
        workloads.map((workload) => toTemplate(workload, { spec: { priorityClassName: "system-cluster-critical" } })),
        "Its pods may then preempt almost any other, and the node is still short.",
      ),
    ),
  ];
}

function withoutFinalizers(incident: Incident): ProposedChange[] {
  const workloads = incident
    .workloadsOf(incident.causesOf("Finalizers"))
    .filter((workload) => templateOf(workload).metadata?.finalizers);
  return patching(
    `Remove the finalizers from the pod template of ${namesOf(workloads)}`,
    workloads.map((workload) => toTemplate(workload, { metadata: { finalizers: null } })),
    "The cleanup that they wait for is skipped.",
  );
}

export const podChanges = (incident: Incident): ProposedChange[] => [
  ...leavingSooner(incident),
  ...underPressure(incident),
  ...asLastResort(withoutFinalizers(incident)),
];
