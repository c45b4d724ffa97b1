import type { Refusal } from "../../api/admission.ts";
import { withSpec } from "../../api/edits.ts";
import { makeRef, refOf } from "../../api/ref.ts";
import type { PriorityClass } from "../../api/shapes/cluster.ts";
import type { Pod, PodSpec } from "../../api/shapes/pod.ts";
import { isPod } from "../../api/workload.ts";
import { own } from "../../support/json.ts";
import { forbidden } from "../refusal.ts";
import type { AdmissionStep } from "../step.ts";

const NAME = "Priority";

/** Every cluster has these, so no manifest declares them. */
const SYSTEM_CLASSES: Record<string, number> = {
  "system-cluster-critical": 2_000_000_000,
  "system-node-critical": 2_000_001_000,
};

type Resolved = Pick<PodSpec, "priorityClassName"> & Required<Pick<PodSpec, "priority" | "preemptionPolicy">>;

/** With several global defaults, which only a race can bring about, the lowest counts. */
const globalDefaultOf = (classes: readonly PriorityClass[]): PriorityClass | undefined =>
  classes.filter(({ globalDefault }) => globalDefault).sort((a, b) => a.value - b.value)[0];

/** Undefined when the class that is named does not exist. */
export function resolvePriority(
  className: string | undefined,
  classes: readonly PriorityClass[],
): Resolved | undefined {
  const found = className ? classes.find(({ metadata }) => metadata.name === className) : globalDefaultOf(classes);
  const priority = found?.value ?? (className ? own(SYSTEM_CLASSES, className) : 0);
  if (priority === undefined) return undefined;
  const preemptionPolicy = found?.preemptionPolicy ?? "PreemptLowerPriority";
  const priorityClassName = className ?? found?.metadata.name;
  return priorityClassName ? { priorityClassName, priority, preemptionPolicy } : { priority, preemptionPolicy };
}

function prioritized(pod: Pod, classes: readonly PriorityClass[]): Pod | Refusal {
  const { priorityClassName, priority, preemptionPolicy } = pod.spec;
  const refuse = (reason: string, field?: string) => {
    const object = makeRef("PriorityClass", undefined, priorityClassName ?? "");
    const fields = field && priorityClassName ? [{ object, path: [field] }] : undefined;
    return forbidden(pod, reason, { rule: NAME, kind: "PriorityClass", waitsOn: ["PriorityClass"], fields });
  };
  const mismatch = (what: string, given: unknown, computed: unknown, field: string) =>
    refuse(
      `the ${what} (${given}) must not be provided in pod spec; priority admission controller computed ${computed} from the given PriorityClass name`,
      field,
    );

  const resolved = resolvePriority(priorityClassName, classes);
  if (!resolved) return refuse(`no PriorityClass with name ${priorityClassName} was found`);
  if (priority !== undefined && priority !== resolved.priority) {
    return mismatch("integer value of priority", priority, resolved.priority, "value");
  }
  if (preemptionPolicy !== undefined && preemptionPolicy !== resolved.preemptionPolicy) {
    const computed = resolved.preemptionPolicy;
    return mismatch("string value of PreemptionPolicy", preemptionPolicy, computed, "preemptionPolicy");
  }
  const isSettled = priority !== undefined && preemptionPolicy && priorityClassName === resolved.priorityClassName;
  return isSettled ? pod : withSpec(pod, { ...resolved });
}

/** An update that leaves out what this plugin once wrote keeps it. */
function withPriorityKept(pod: Pod, { spec: old }: Pod): Pod {
  const { priority = old.priority, preemptionPolicy = old.preemptionPolicy } = pod.spec;
  const isSame = priority === pod.spec.priority && preemptionPolicy === pod.spec.preemptionPolicy;
  return isSame ? pod : withSpec(pod, { priority, preemptionPolicy });
}

export const priority: AdmissionStep = {
  name: NAME,
  kinds: ["Pod", "PriorityClass"],
  reads: ["PriorityClass"],
  mutate({ object, oldObject }, { store }) {
    if (!isPod(object)) return object;
    return oldObject ? withPriorityKept(object, oldObject as Pod) : prioritized(object, store.list("PriorityClass"));
  },
  validate({ object }, { store }) {
    if (!(object as PriorityClass).globalDefault) return undefined;
    const other = globalDefaultOf(store.list("PriorityClass"));
    if (!other || other.metadata.name === object.metadata.name) return undefined;
    const reason = `PriorityClass ${other.metadata.name} is already marked as default. Only one default can exist`;
    const fields = [{ object: refOf(other), path: ["globalDefault"] }];
    return forbidden(object, reason, { rule: NAME, kind: "PriorityClass", waitsOn: ["PriorityClass"], fields });
  },
};
