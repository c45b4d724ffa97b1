// Kyverno installs: which requests each gets, and which policies it holds.

import { nameOfRef, namespaceOfRef, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { sumOf } from "../../support/collections.ts";
import { type FieldPath, InputError, type Problem } from "../../support/input-error.ts";
import { own } from "../../support/json.ts";
import { hasWildcard, matchesAnyWildcard, matchesWildcard } from "../kyverno/patterns/wildcard.ts";
import type { Policy } from "../policies/policy.ts";
import type { AdmissionSettings, InstallSettings } from "../settings.ts";

type Filter = Record<"kinds" | "namespaces" | "names", string>;

export interface Install extends InstallSettings {
  name: string;
  namespace: string;
  excludeNamespaces: string[];
  filters: Filter[];
}

/** Those of Kyverno's chart that bear on stored kinds. */
const DEFAULT_FILTERS = [
  ...["kube-system", "kube-public", "kube-node-lease"].map((namespace) => `*,${namespace},*`),
  ...["Event", "Node", "APIService", "ReplicaSet"].map((kind) => `${kind},*,*`),
];

/** `[Node,*,*]`; the brackets are optional. */
function parseFilter(text: string): Filter {
  const [kinds = "", namespaces = "", names = ""] = text.replace(/[[\]\s]/g, "").split(",");
  return { kinds: kinds.replace(/\/\*$/, ""), namespaces, names };
}

const ALWAYS_UP: InstallSettings = { serves: ["*"], namespaces: ["*"], policies: ["*"], latency: 0 };

/** With none declared there is one that never fails. */
export function installsOf({ installs, sites }: AdmissionSettings, unfiltered: boolean): Install[] {
  const declared = Object.entries(installs);
  return (declared.length > 0 ? declared : [["kyverno", ALWAYS_UP] as const]).map(([name, install]) => {
    const namespace = install.namespace ?? (install.backend && namespaceOfRef(install.backend)) ?? "kyverno";
    return {
      ...install,
      name,
      namespace,
      site: install.site ?? Object.keys(sites)[0],
      excludeNamespaces: unfiltered ? [] : (install.excludeNamespaces ?? ["kube-system", namespace]),
      filters: unfiltered ? [] : (install.resourceFilters ?? DEFAULT_FILTERS).map(parseFilter),
    };
  });
}

/** Where the requests of this namespace come from. */
export function siteOf(namespace: string | undefined, { sites }: AdmissionSettings): string | undefined {
  const names = Object.keys(sites);
  return (
    names.find((name) => namespace !== undefined && matchesAnyWildcard(sites[name]!.namespaces, namespace)) ?? names[0]
  );
}

export function isServedBy(install: Install, site: string | undefined, namespace: string | undefined): boolean {
  if (site !== undefined && !matchesAnyWildcard(install.serves, site)) return false;
  return (
    namespace === undefined ||
    (matchesAnyWildcard(install.namespaces, namespace) && !matchesAnyWildcard(install.excludeNamespaces, namespace))
  );
}

export const isHeldBy = (install: Install, policy: Policy): boolean =>
  matchesAnyWildcard(install.policies, nameOfRef(policy.ref));

/** A filtered request still needs an answer from Kyverno, but meets no policy. */
export function isFilteredBy({ filters }: Install, { kind, metadata: { name, namespace = "" } }: KubeObject): boolean {
  return filters.some(
    ({ kinds, namespaces, names }) =>
      matchesWildcard(kinds, kind) &&
      matchesWildcard(namespaces, kind === "Namespace" ? name : namespace) &&
      matchesWildcard(names, name),
  );
}

/** A policy's own entry, or else the first pattern that fits it. */
export function costOf(policies: readonly Policy[], { policyCost }: AdmissionSettings): number {
  return sumOf(policies, ({ ref }) => {
    const name = nameOfRef(ref);
    return (
      own(policyCost, name) ?? Object.entries(policyCost).find(([pattern]) => matchesWildcard(pattern, name))?.[1] ?? 0
    );
  });
}

/** A name that fits nothing would silently fail every call, or leave a policy out. */
export function checkInstalls({ installs }: AdmissionSettings, objects: readonly KubeObject[]): void {
  const problems = Object.entries(installs).flatMap(([name, { backend, policies }]): Problem[] => {
    const at = (...path: FieldPath) => ["settings", "admission", "installs", name, ...path];
    const names = objects.filter(({ kind }) => kind.endsWith("Policy")).map(({ metadata }) => metadata.name);
    const unknown = policies.flatMap((policy, index) => {
      if (hasWildcard(policy) || names.includes(policy)) return [];
      const mend = `The policies are: ${names.join(", ") || "none"}.`;
      return { path: at("policies", index), message: `there is no policy named ${JSON.stringify(policy)}`, mend };
    });
    if (!backend || objects.some((object) => refOf(object) === backend)) return unknown;
    const mend = "Add that workload, or leave backend out.";
    return [{ path: at("backend"), message: `there is no ${backend}`, mend }, ...unknown];
  });
  if (problems.length > 0) throw new InputError(problems);
}
