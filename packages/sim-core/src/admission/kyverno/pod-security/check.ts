// `validate.podSecurity`.

import type { KubeObject } from "../../../api/shapes/meta.ts";
import { APP_ARMOR_ANNOTATION } from "../../../api/well-known.ts";
import { groupBy } from "../../../support/collections.ts";
import { isMap } from "../../../support/json.ts";
import type { Verdict } from "../../policies/policy.ts";
import { minorOf } from "../../security-lists.ts";
import { CONTAINER_LISTS, podPartOf } from "../context/images.ts";
import { matchesAnyWildcard } from "../patterns/wildcard.ts";
import type { Exemption, Validation } from "../schema.ts";
import { entriesOf, fieldOf, textOf } from "../values.ts";
import { BASELINE, RESTRICTED, type Restriction } from "./controls.ts";

interface Found {
  path: string;
  value: unknown;
}

interface Violation extends Found, Pick<Restriction, "control" | "reason"> {
  /** Of the container that it is in. */
  image?: string;
}

/** An entry of a list of scalars is reported as the list. */
function follow(start: Found, field: string): Found[] {
  const keys = field.split(".").filter(Boolean);
  return keys.reduce(
    (reached, key, depth) =>
      reached.flatMap(({ path, value }): Found[] => {
        if (key !== "*") return [{ path: path ? `${path}.${key}` : key, value: fieldOf(value, key) ?? undefined }];
        const isLast = depth === keys.length - 1;
        return Array.isArray(value)
          ? value.map((item, at) => ({ path: isLast ? path : `${path}[${at}]`, value: item }))
          : [];
      }),
    [start],
  );
}

function* violationsOf(pod: unknown, restrictions: Restriction[]): Generator<Violation> {
  const root = { path: "", value: pod };
  const containers = CONTAINER_LISTS.flatMap((list) =>
    follow(root, `spec.${list}.*`).map(({ path, value }, at) => ({ path: `${path}[${at}]`, value })),
  );
  for (const { control, reason, field, allows } of restrictions) {
    const isPerContainer = field.startsWith(".");
    const inherited = isPerContainer ? follow(root, `spec${field}`)[0]?.value : undefined;
    for (const holder of isPerContainer ? containers : [root]) {
      const image = isPerContainer ? textOf(fieldOf(holder.value, "image")) : undefined;
      for (const found of follow(holder, field))
        if (!allows(found.value, inherited)) yield { ...found, control, reason, image };
    }
  }
  const annotations = fieldOf(fieldOf(pod, "metadata"), "annotations");
  for (const [key, value] of isMap(annotations) ? entriesOf(annotations) : []) {
    if (!key.startsWith(APP_ARMOR_ANNOTATION) || /^(?:$|runtime\/default$|localhost\/)/.test(textOf(value))) continue;
    yield { control: "AppArmor", reason: "forbidden AppArmor profile", path: `metadata.annotations[${key}]`, value };
  }
}

/** An exemption with `images` covers fields of containers, and one without covers fields of the pod. */
function waives({ controlName, images = [], restrictedField, values = [] }: Exemption, violation: Violation): boolean {
  const { control, image, path, value } = violation;
  const offending = isMap(value) ? Object.keys(value) : [value ?? []].flat().map(textOf);
  return (
    controlName === control &&
    (image === undefined ? images.length === 0 : matchesAnyWildcard(images, image)) &&
    (!restrictedField || restrictedField === path.replace(/\[\d+\]/g, "[*]")) &&
    (values.length === 0 || offending.every((one) => matchesAnyWildcard(values, one)))
  );
}

export function checkPodSecurity(
  ruleName: string,
  { level, version = "latest", exclude = [] }: NonNullable<Validation["podSecurity"]>,
  exemptions: Exemption[],
  object: KubeObject,
): Verdict {
  const pod = podPartOf(object);
  if (level === "privileged" || pod === undefined) return { result: "pass" };
  const minor = minorOf(version);
  const isWindows = minor >= 25 && fieldOf(fieldOf(fieldOf(pod, "spec"), "os"), "name") === "windows";
  const inForce = (level === "baseline" ? BASELINE : [...BASELINE, ...RESTRICTED]).filter(
    ({ since = 0, linuxOnly }) => since <= minor && !(linuxOnly && isWindows),
  );
  const waivers = [...exclude, ...exemptions];
  const violations = [...violationsOf(pod, inForce)].filter(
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
