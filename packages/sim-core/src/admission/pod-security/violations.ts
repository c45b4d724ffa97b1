// The fields of a pod that break a Pod Security Standard, for the API server's plugin and for Kyverno's rule.

import { APP_ARMOR_ANNOTATION } from "../../api/well-known.ts";
import { isMap, valueAt } from "../../support/json.ts";
import { BASELINE, type Check, RESTRICTED, type Reason } from "./checks.ts";

export type Level = "baseline" | "restricted";

interface Found {
  /** An entry of a list of scalars has the path of the list. */
  path: string;
  key: string;
  value: unknown;
  /** The container or volume that it is in. */
  holder?: unknown;
}

export interface Violation extends Found {
  reason: Reason;
  check: Check;
  inContainer: boolean;
}

/** Of a standard's version, `v1.29` or `latest`. */
export const minorOf = (version: string): number =>
  Number(/^v1\.(\d+)$/.exec(version)?.[1] ?? Number.POSITIVE_INFINITY);

function step(from: Found, key: string): Found[] {
  const { path, value, holder } = from;
  if (key !== "*")
    return [{ path: path ? `${path}.${key}` : key, key, value: valueAt(value, [key]) ?? undefined, holder }];
  if (!Array.isArray(value)) return isMap(value) ? Object.keys(value).flatMap((one) => step(from, one)) : [];
  return value.map((item, at) =>
    isMap(item) ? { ...from, path: `${path}[${at}]`, value: item, holder: holder ?? item } : { ...from, value: item },
  );
}

const follow = (start: Found, field: string): Found[] =>
  field
    .split(".")
    .filter(Boolean)
    .reduce((reached, key) => reached.flatMap((found) => step(found, key)), [start]);

/** In force at that version, the baseline first. */
export function checksOf(level: Level, version: string): [Reason, Check][] {
  const checks = [BASELINE, level === "restricted" ? RESTRICTED : {}].flatMap(Object.entries) as [Reason, Check][];
  return checks.filter(([, { since = 0 }]) => since <= minorOf(version));
}

/** `pod` may be a template. */
export function violationsOf(pod: unknown, level: Level, version: string): Violation[] {
  const minor = minorOf(version);
  const isWindows = minor >= 25 && valueAt(pod, ["spec", "os", "name"]) === "windows";
  const root = { path: "", key: "", value: pod };
  const containers = ["initContainers", "containers", "ephemeralContainers"].flatMap((list) =>
    follow(root, `spec.${list}.*`),
  );
  const violations: Violation[] = [];
  for (const [reason, check] of checksOf(level, version)) {
    for (const [field, allows] of check.linuxOnly && isWindows ? [] : Object.entries(check.fields)) {
      const inContainer = field.startsWith(".");
      const inherited = inContainer ? follow(root, `spec${field}`)[0]?.value : undefined;
      for (const found of (inContainer ? containers : [root]).flatMap((start) => follow(start, field))) {
        if (!allows({ ...found, inherited, minor })) violations.push({ ...found, reason, check, inContainer });
      }
    }
  }
  for (const { key, value } of follow(root, "metadata.annotations.*")) {
    if (!key.startsWith(APP_ARMOR_ANNOTATION) || /^(?:$|runtime\/default$|localhost\/)/.test(`${value ?? ""}`))
      continue;
    const reason = "forbidden AppArmor profile";
    violations.push({
      path: `metadata.annotations[${key}]`,
      key,
      value,
      reason,
      check: BASELINE[reason],
      inContainer: false,
    });
  }
  return violations;
}
