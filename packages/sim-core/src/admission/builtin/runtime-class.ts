import { makeRef } from "../../api/ref.ts";
import type { RuntimeClass } from "../../api/shapes/cluster.ts";
import type { Toleration } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { deepEqual, own } from "../../support/json.ts";
import { forbidden } from "../refusal.ts";
import type { AdmissionStep } from "../step.ts";

const NAME = "RuntimeClass";
const OTHER_OVERHEAD = "Pod's Overhead doesn't match RuntimeClass's defined Overhead";

const refuse = (pod: Pod, reason: string) =>
  forbidden(pod, reason, {
    rule: NAME,
    kind: "MissingObject",
    waitsOn: [makeRef(NAME, undefined, pod.spec.runtimeClassName ?? "")],
  });

/** Whether `wide` tolerates all that `narrow` does, for at least as long. */
function covers(wide: Toleration, narrow: Toleration): boolean {
  if (wide.key !== narrow.key && !(wide.key === undefined && wide.operator === "Exists")) return false;
  if (wide.effect && wide.effect !== narrow.effect) return false;
  const forever = Number.POSITIVE_INFINITY;
  if (wide.effect === "NoExecute" && (narrow.tolerationSeconds ?? forever) > (wide.tolerationSeconds ?? forever))
    return false;
  return wide.operator === "Exists" || (narrow.operator === "Equal" && narrow.value === wide.value);
}

function withoutRedundant(all: readonly Toleration[]): Toleration[] {
  const kept: Toleration[] = [];
  for (const [index, toleration] of all.entries()) {
    const isCoveredEarlier = kept.some((other) => deepEqual(other, toleration) || covers(other, toleration));
    const isCoveredLater = all
      .slice(index + 1)
      .some((other) => !deepEqual(other, toleration) && covers(other, toleration));
    if (!isCoveredEarlier && !isCoveredLater) kept.push(toleration);
  }
  return kept;
}

/** Gives a pod the overhead and the scheduling rules of its runtime. */
export const runtimeClass: AdmissionStep = {
  name: NAME,
  kinds: ["Pod"],
  reads: [NAME],
  mutate({ object, oldObject }, { store }) {
    const pod = object as Pod;
    const { runtimeClassName } = pod.spec;
    if (oldObject || runtimeClassName === undefined) return pod;
    const runtime = store.find<RuntimeClass>(NAME, undefined, runtimeClassName);
    if (!runtime) return refuse(pod, `pod rejected: RuntimeClass "${runtimeClassName}" not found`);

    const spec = { ...pod.spec };
    const overhead = runtime.overhead?.podFixed;
    if (overhead && spec.overhead && !deepEqual(overhead, spec.overhead))
      return refuse(pod, `pod rejected: ${OTHER_OVERHEAD}`);
    if (overhead) spec.overhead = overhead;

    const { nodeSelector, tolerations = [] } = runtime.scheduling ?? {};
    for (const [key, value] of Object.entries(nodeSelector ?? {})) {
      const given = own(spec.nodeSelector, key) ?? value;
      if (given === value) continue;
      return refuse(
        pod,
        `conflict: runtimeClass.scheduling.nodeSelector[${key}] = ${value}; pod.spec.nodeSelector[${key}] = ${given}`,
      );
    }
    if (nodeSelector) spec.nodeSelector = { ...spec.nodeSelector, ...nodeSelector };
    if (runtime.scheduling) spec.tolerations = withoutRedundant([...(spec.tolerations ?? []), ...tolerations]);
    return deepEqual(spec, pod.spec) ? pod : { ...pod, spec };
  },
  validate({ object, oldObject }, { store }) {
    const pod = object as Pod;
    if (oldObject || !pod.spec.overhead) return undefined;
    const overhead = store.find<RuntimeClass>(NAME, undefined, pod.spec.runtimeClassName ?? "")?.overhead?.podFixed;
    if (deepEqual(overhead, pod.spec.overhead)) return undefined;
    const reason = overhead ? OTHER_OVERHEAD : "Pod Overhead set without corresponding RuntimeClass defined Overhead";
    return refuse(pod, `pod rejected: ${reason}`);
  },
};
