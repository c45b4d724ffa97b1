// The API server's words for each check that a pod fails.

import type { Container } from "../../api/shapes/pod.ts";
import { valueAt } from "../../support/json.ts";
import type { Reason } from "./checks.ts";
import type { Violation } from "./violations.ts";

type Found = readonly Violation[];

const quoted = (items: readonly unknown[]) => items.map((item) => `"${item}"`).join(", ");
const plural = (noun: string, { length }: readonly unknown[]) => (length === 1 ? noun : `${noun}s`);
const named = (noun: string, names: readonly unknown[]) =>
  names.length > 0 && `${plural(noun, names)} ${quoted(names)}`;
const joined = (separator: string, ...parts: unknown[]) => parts.filter(Boolean).join(separator);
const distinct = (found: Found, part: "key" | "value") => [...new Set(found.map((one) => String(one[part])))].sort();
const values = (found: Found) => distinct(found, "value");
const at = (found: Found, key: string) => found.filter((one) => one.key === key);
const isAnnotation = ({ path }: Violation) => path.startsWith("metadata.");
const volumes = (found: Found) => [...new Set(found.map(({ holder }) => valueAt(holder, ["name"])))];
const using = (noun: string, names: readonly unknown[], what: string) =>
  `${named(noun, names)} ${names.length === 1 ? "uses" : "use"} ${what}`;

/** `all` are the pod's containers, in the order in which they are named. */
export function describeViolations(reason: Reason, found: Found, all: readonly Container[]): string {
  const containers = (among: Found) =>
    all.filter((container) => among.some(({ holder }) => holder === container)).map(({ name }) => name);
  const who = (among: Found) =>
    joined(" and ", among.some(({ inContainer }) => !inContainer) && "pod", named("container", containers(among)));
  const must = (among: Found, what: string) => among.length > 0 && `${who(among)} must ${what}`;
  const added = (among: Found) =>
    must(among, `not include ${quoted(values(among))} in securityContext.capabilities.add`);
  const given = found.filter(({ value }) => value !== undefined);
  const setOrUnset = (field: string, wrong: string, right: string) =>
    must(given, `not set securityContext.${field}${wrong}`) ||
    `pod or ${must(found, `set securityContext.${field}${right}`)}`;

  if (reason === "forbidden AppArmor profile") {
    const fields = found.filter((one) => !isAnnotation(one));
    const annotations = found
      .filter(isAnnotation)
      .map(({ key, value }) => `${key}="${value}"`)
      .sort();
    const setters = joined(" and ", who(fields), annotations.length > 0 && plural("annotation", annotations));
    const types = [...values(fields), ...annotations];
    return `${plural(reason, types)} (${setters} must not set AppArmor profile type to ${quoted(types)})`;
  }
  const details: Record<typeof reason, () => unknown> = {
    "non-default capabilities": () => added(found),
    "host namespaces": () => found.map(({ key }) => `${key}=true`).join(", "),
    "hostPath volumes": () => named("volume", volumes(found)),
    hostPort: () =>
      using("container", containers(found), `${plural(reason, values(found))} ${values(found).join(", ")}`),
    "probe or lifecycle host": () => using("container", containers(found).sort(), `${named(reason, values(found))}`),
    privileged: () => must(found, "not set securityContext.privileged=true"),
    procMount: () => must(found, `not set securityContext.procMount to ${quoted(values(found))}`),
    seLinuxOptions: () => {
      const others = ["user", "role"].map((key) => at(found, key).length > 0 && `${key} may not be set`);
      const faults = joined("; ", named("type", values(at(found, "type"))), ...others);
      return `${who(found)} set forbidden securityContext.seLinuxOptions: ${faults}`;
    },
    seccompProfile: () =>
      setOrUnset("seccompProfile.type to ", quoted(values(given)), '"RuntimeDefault" or "Localhost"'),
    "forbidden sysctls": () => found.map(({ value }) => value).join(", "),
    hostProcess: () => must(found, "not set securityContext.windowsOptions.hostProcess=true"),
    "allowPrivilegeEscalation != false": () => must(found, "set securityContext.allowPrivilegeEscalation=false"),
    "unrestricted capabilities": () =>
      joined("; ", must(at(found, "drop"), 'set securityContext.capabilities.drop=["ALL"]'), added(at(found, "add"))),
    "restricted volume types": () =>
      using("volume", volumes(found), `${named("restricted volume type", distinct(found, "key"))}`),
    "runAsNonRoot != true": () => setOrUnset("runAsNonRoot=", "false", "true"),
    "runAsUser=0": () => must(found, "not set runAsUser=0"),
  };
  return `${reason} (${details[reason]()})`;
}
