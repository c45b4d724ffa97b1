// The API server's PodSecurity plugin, which enforces a standard on pods by their namespace's label.

import { mergePatch } from "../../api/patches/merge-patch.ts";
import { refOf } from "../../api/ref.ts";
import type { Container, Pod } from "../../api/shapes/pod.ts";
import { APP_ARMOR_ANNOTATION } from "../../api/well-known.ts";
import { valueAt } from "../../support/json.ts";
import { forbidden } from "../refusal.ts";
import type { AdmissionStep } from "../step.ts";
import { BASELINE, type Check, RESTRICTED } from "./checks.ts";
import { describeViolations } from "./messages.ts";
import { checksOf, type Level, minorOf, violationsOf } from "./violations.ts";

const NAME = "PodSecurity";
const ENFORCE_LABEL = "pod-security.kubernetes.io/enforce";

/** An update is checked only if it changes these. */
const imagesOf = ({ spec }: Pod) =>
  [...(spec.initContainers ?? []), ...spec.containers].map(({ image }) => image).join();

/** Baseline checks, each with the stricter one that takes its place. */
const OVERRIDDEN_BY = new Map<Check, Check>([
  [BASELINE["non-default capabilities"], RESTRICTED["unrestricted capabilities"]],
  [BASELINE["hostPath volumes"], RESTRICTED["restricted volume types"]],
  [BASELINE.seccompProfile, RESTRICTED.seccompProfile],
]);

/** The API server copies a container's AppArmor annotation to its field, unless the pod's field says the same. */
function withAppArmorField(container: Container, { metadata, spec }: Pod): Container {
  const isCopied =
    metadata.annotations?.[APP_ARMOR_ANNOTATION + container.name] === "unconfined" &&
    valueAt(spec, ["securityContext", "appArmorProfile", "type"]) !== "Unconfined";
  return isCopied ? mergePatch(container, { securityContext: { appArmorProfile: { type: "Unconfined" } } }) : container;
}

/** A server knows no standard later than its own. */
const olderOf = (a: string, b: string) => (minorOf(a) < minorOf(b) ? a : b);

function failedChecks(pod: Pod, level: Level, version: string): string[] {
  const { initContainers = [] } = pod.spec;
  const containers = [...initContainers, ...pod.spec.containers].map((container) => withAppArmorField(container, pod));
  const spec = { ...pod.spec, initContainers: [], containers, ephemeralContainers: [] };
  const violations = violationsOf({ ...pod, spec }, level, version);
  const checks = checksOf(level, version);
  return checks.flatMap(([reason, check]) => {
    const found = violations.filter((violation) => violation.check === check);
    const isOverridden = checks.some(([, other]) => other === OVERRIDDEN_BY.get(check));
    return found.length === 0 || isOverridden ? [] : describeViolations(reason, found, containers);
  });
}

export const podSecurity: AdmissionStep = {
  name: NAME,
  kinds: ["Pod"],
  reads: ["Namespace"],
  validate({ object, oldObject }, { store, features }) {
    const namespace = store.find("Namespace", undefined, object.metadata.namespace ?? "");
    const labels = namespace?.metadata.labels;
    const level = labels?.[ENFORCE_LABEL];
    if (oldObject && imagesOf(object as Pod) === imagesOf(oldObject as Pod)) return undefined;
    if (!namespace || (level !== "baseline" && level !== "restricted")) return undefined;
    const version = labels?.[`${ENFORCE_LABEL}-version`] ?? "latest";
    const violations = failedChecks(object as Pod, level, olderOf(version, `v${features.version}`));
    if (violations.length === 0) return undefined;
    const fields = [{ object: refOf(namespace), path: ["metadata", "labels", ENFORCE_LABEL] }];
    const why = { rule: NAME, kind: "PodSecurity" as const, waitsOn: [refOf(namespace)], fields };
    return forbidden(object, `violates ${NAME} "${level}:${version}": ${violations.join(", ")}`, why);
  },
};
