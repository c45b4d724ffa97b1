// Autopilot at admission: it raises what is too small, and refuses what is too large or too small for anti-affinity.
import { subjectOf } from "../../admission/refusal.ts";
import type { AdmissionStep } from "../../admission/step.ts";
import { amountsOf, podRequests } from "../../api/pod/resources.ts";
import { milliValue, quantityOf } from "../../api/quantity.ts";
import { controllerOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { PodSpec } from "../../api/shapes/pod.ts";
import { isPod, podSpecOf, templatePathOf } from "../../api/workload.ts";
import { WORKLOAD_KINDS } from "../../api/workload-kind.ts";
import { isInSystemNamespace } from "../cost.ts";
import { adjustedSpec, BILLED_RESOURCES, usesAntiAffinity } from "./requests.ts";
import type { AutopilotSettings } from "./settings.ts";

const NAME = "Autopilot";
const WARDEN = "GKE Warden rejected the request because it violates one or more constraints.";
const CONSTRAINT = "autogke-pod-limit-constraints";

const isDaemon = (object: KubeObject) => (controllerOf(object) ?? object).kind === "DaemonSet";

function violationsOf(name: string, spec: PodSpec, { maximum, antiAffinityMinimum }: AutopilotSettings): string[] {
  const [totals, most] = [podRequests(spec), amountsOf(maximum)];
  const requested = (resource: string) =>
    `workload '${name}' ${resource} requests '${quantityOf(resource, totals[resource] ?? 0)}'`;
  const violations = BILLED_RESOURCES.filter((resource) => (totals[resource] ?? 0) > most[resource]!).map(
    (resource) => `${requested(resource)} is higher than the Autopilot maximum of '${maximum[resource]}'.`,
  );
  if (!usesAntiAffinity(spec) || (totals.cpu ?? 0) >= milliValue(antiAffinityMinimum.cpu)) return violations;
  const tooSmall = `${requested("cpu")} is lower than the Autopilot minimum required of '${antiAffinityMinimum.cpu}' for using pod anti affinity.`;
  return [...violations, tooSmall];
}

export const autopilotAdmission = (settings: AutopilotSettings): AdmissionStep => ({
  name: NAME,
  kinds: ["Pod", ...WORKLOAD_KINDS],
  reads: [],
  mutate({ object, oldObject }) {
    if (oldObject || !isPod(object) || isInSystemNamespace(object)) return object;
    return { ...object, spec: adjustedSpec(object.spec, settings, isDaemon(object)) };
  },
  validate({ object, oldObject, requester }) {
    // A controller's ReplicaSet or Job has the template of a workload that has been through here.
    if (isInSystemNamespace(object) || (isPod(object) ? oldObject : requester)) return undefined;
    const spec = adjustedSpec(podSpecOf(object)!, settings, isDaemon(object));
    const violations = violationsOf(object.metadata.name, spec, settings);
    if (violations.length === 0) return undefined;
    const details = JSON.stringify({ [`[denied by ${CONSTRAINT}]`]: violations });
    const fields = [
      { object: subjectOf(object), path: [...templatePathOf(object.kind), "spec", "containers", 0, "resources"] },
    ];
    return {
      admitted: false,
      message: `${WARDEN} Violations details: ${details}`,
      rule: NAME,
      kind: "Autopilot",
      waitsOn: [],
      fields,
    };
  },
});
