// Changes for a workload that GKE Autopilot refuses because its pods are too small for anti-affinity.

import { refOf } from "../../../api/ref.ts";
import type { Workload } from "../../../api/shapes/workloads.ts";
import { HOSTNAME_LABEL, REQUIRED } from "../../../api/well-known.ts";
import { isWorkload, templateOf } from "../../../api/workload.ts";
import { objectsAppliedBy } from "../../../scenario/timeline/actions.ts";
import { type ProposedChange, patching } from "../change.ts";
import { distinct, type Incident } from "../incident.ts";
import { namesOf } from "./rollout.ts";
import { toTemplate } from "./where-written.ts";

function spreadInstead(workload: Workload) {
  const { affinity, topologySpreadConstraints = [] } = templateOf(workload).spec;
  const terms = affinity?.podAntiAffinity?.[REQUIRED] ?? [];
  if (terms.length === 0) return [];
  const replicas = "replicas" in workload.spec ? workload.spec.replicas : 1;
  const constraints = terms.map(({ topologyKey, labelSelector }) => ({
    topologyKey,
    maxSkew: 1,
    // With one domain there is no skew, and so no reason to add a second node.
    minDomains: topologyKey === HOSTNAME_LABEL ? replicas : 2,
    whenUnsatisfiable: "DoNotSchedule",
    labelSelector,
  }));
  return toTemplate(workload, {
    spec: {
      affinity: Object.keys(affinity!).length > 1 ? { podAntiAffinity: null } : null,
      topologySpreadConstraints: [...topologySpreadConstraints, ...constraints],
    },
  });
}

export function autopilotChanges(incident: Incident): ProposedChange[] {
  const refused = new Set(incident.causesOf("Autopilot").map(({ workload }) => workload));
  const { created, applied, timeline } = incident.resolved.scenario;
  // What was refused is not in the cluster.
  const manifests = [...created, ...applied, ...timeline.flatMap(objectsAppliedBy)];
  const workloads = distinct(manifests.filter(isWorkload).filter((workload) => refused.has(refOf(workload))));
  return patching(
    `Keep the pods of ${namesOf(workloads)} apart with a spread constraint in place of anti-affinity`,
    workloads.flatMap(spreadInstead),
    "Two pods may share a node once every node has one.",
  );
}
