// `validate.podSecurity`.

import type { KubeObject } from "../../api/shapes/meta.ts";
import { groupBy } from "../../support/collections.ts";
import { isMap } from "../../support/json.ts";
import { type Violation, violationsOf } from "../pod-security/violations.ts";
import type { PolicyResult } from "../policies/policy.ts";
import { podPartOf } from "./context/images.ts";
import { matchesAnyWildcard } from "./patterns/wildcard.ts";
import type { Exemption, Validation } from "./schema.ts";
import { fieldOf, textOf } from "./values.ts";

/** An exemption with `images` covers fields of containers, and one without covers fields of the pod. */
function waives({ controlName, images = [], restrictedField, values = [] }: Exemption, violation: Violation): boolean {
  const { check, inContainer, holder, path, value } = violation;
  const offending = isMap(value) ? Object.keys(value) : [value ?? []].flat().map(textOf);
  return (
    controlName === check.control &&
    (inContainer ? matchesAnyWildcard(images, textOf(fieldOf(holder, "image"))) : images.length === 0) &&
    (!restrictedField || restrictedField === path.replace(/\[\d+\]/g, "[*]")) &&
    (values.length === 0 || offending.every((one) => matchesAnyWildcard(values, one)))
  );
}

export function checkPodSecurity(
  ruleName: string,
  { level, version = "latest", exclude = [] }: NonNullable<Validation["podSecurity"]>,
  exemptions: Exemption[],
  object: KubeObject,
): PolicyResult {
  const pod = podPartOf(object);
  if (level === "privileged" || pod === undefined) return { result: "pass" };
  const waivers = [...exclude, ...exemptions];
  const violations = violationsOf(pod, level, version).filter(
    (found) => !waivers.some((waiver) => waives(waiver, found)),
  );
  if (violations.length === 0) return { result: "pass" };
  const reasons = [...groupBy(violations, ({ reason }) => reason)].map(([reason, found]) => {
    const fields = found.map(({ path, value }) => `${path}: ${value === undefined ? "Required value" : "Forbidden"}`);
    return `(Forbidden reason: ${reason}, field error list: [${[...new Set(fields)].join(", ")}])`;
  });
  const message = `Validation rule '${ruleName}' failed. It violates PodSecurity "${level}:${version}": ${reasons.join("")}`;
  return { result: "fail", message };
}
