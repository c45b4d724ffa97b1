// The API server's rules for resource claims, and for a pod's use of them.
import type { FieldPath } from "../../support/input-error.ts";
import { deepEqual, type JsonMap, valueAt } from "../../support/json.ts";
import type { Container, PodSpec } from "../shapes/pod.ts";
import { duplicate, type Errors, eachOf, invalid, notFound } from "./field-errors.ts";
import { DNS_LABEL, inSyntax } from "./names.ts";

export function podClaimErrors(path: FieldPath, { resourceClaims }: PodSpec): Errors {
  return eachOf(path, resourceClaims, function* (at, { name, resourceClaimName, resourceClaimTemplateName }, index) {
    yield* inSyntax([...at, "name"], name, DNS_LABEL);
    if (resourceClaims!.findIndex((other) => other.name === name) < index) yield duplicate([...at, "name"], name);
    const shown = {
      Name: name,
      ResourceClaimName: resourceClaimName ?? null,
      ResourceClaimTemplateName: resourceClaimTemplateName ?? null,
    };
    if (resourceClaimName && resourceClaimTemplateName)
      yield invalid(at, shown, "at most one of `resourceClaimName` or `resourceClaimTemplateName` may be specified");
    if (!resourceClaimName && !resourceClaimTemplateName)
      yield invalid(at, shown, "must specify one of: `resourceClaimName`, `resourceClaimTemplateName`");
  });
}

export function claimUseErrors(path: FieldPath, container: Container, { resourceClaims = [] }: PodSpec): Errors {
  const uses = valueAt(container, ["resources", "claims"]) as { name?: string }[] | undefined;
  return eachOf(path, uses, (at, { name = "" }) => {
    const names = resourceClaims.map((claim) => claim.name).sort();
    const listed = names.length > 0 ? `: ${names.join(", ")}` : " which is empty";
    return names.includes(name)
      ? []
      : [notFound(at, name, `must be one of the names in pod.spec.resourceClaims${listed}`)];
  });
}

const listAt = (object: unknown, ...path: string[]) => (valueAt(object, path) ?? []) as JsonMap[];

/** Equal for each API version, and with or without defaults. */
function requestOf(request: JsonMap): JsonMap {
  const { deviceClassName, allocationMode, count, adminAccess, selectors } = (request.exactly ?? request) as JsonMap;
  return {
    name: request.name,
    deviceClassName: deviceClassName ?? "",
    count: allocationMode === "All" ? allocationMode : count || 1,
    adminAccess: Boolean(adminAccess),
    selectors: selectors ?? [],
    firstAvailable: listAt(request, "firstAvailable").map(requestOf),
  };
}

/** A snapshot leaves out a claim's config, so a new one is not known to be a change. */
export function isSameClaimSpec(spec: unknown, old: unknown): boolean {
  const hasConfig = listAt(old, "devices", "config").length > 0;
  const asked = (given: unknown) => [
    listAt(given, "devices", "requests").map(requestOf),
    listAt(given, "devices", "constraints"),
    hasConfig && listAt(given, "devices", "config"),
  ];
  return spec === old || deepEqual(asked(spec), asked(old));
}
