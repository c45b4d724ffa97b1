// `matchConstraints` and `matchResources`.

import { groupOf, isKnownKind, KNOWN_KINDS, pluralOf, versionOf } from "../../api/kinds.ts";
import { matchesSelector } from "../../api/selector.ts";
import type { KubeObject, LabelSelector } from "../../api/shapes/meta.ts";
import type { PolicyRequest } from "../../engine/admission-request.ts";
import { targetOf } from "../../engine/admission-request.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { namespaceNamed } from "../namespace.ts";
import { Unmodelled } from "../policies/unmodelled.ts";
import type { Dependencies } from "./compiler.ts";
import type { MatchResources, ResourceRule } from "./specs.ts";

export const selectsAll = (selector: LabelSelector | undefined): boolean =>
  Object.keys(selector?.matchLabels ?? {}).length === 0 && !selector?.matchExpressions?.length;

export const allows = (list: readonly string[], value: string) => list.includes(value) || list.includes("*");

/** `pods/*` covers pods themselves too, and `*` no subresource. */
export const coversResource = (listed: readonly string[], resource: string, subresource = ""): boolean =>
  listed.some((entry) => {
    const [parent = "", part = ""] = entry.split("/");
    return allows([parent], resource) && allows([part], subresource);
  });

const covers = ({ apiGroups, resources }: ResourceRule, group: string, resource: string, subresource?: string) =>
  allows(apiGroups, group) && coversResource(resources, resource, subresource);

function coversRequest(rule: ResourceRule, request: PolicyRequest): boolean {
  const { apiVersion, kind } = targetOf(request);
  return (
    allows(rule.operations, request.operation) &&
    covers(rule, groupOf(apiVersion), pluralOf(kind), request.subresource?.name)
  );
}

/** Goes only by the operation, the resource and the subresource. */
export const namesRequest = ({ resourceRules }: MatchResources, request: PolicyRequest): boolean =>
  resourceRules.some((rule) => coversRequest(rule, request));

function matchesRules(rules: ResourceRule[], { matchPolicy }: MatchResources, request: PolicyRequest): boolean {
  const object = targetOf(request);
  const { name, namespace } = object.metadata;
  const inAnyVersion = rules.filter(
    (rule) =>
      coversRequest(rule, request) &&
      allows([rule.scope], namespace ? "Namespaced" : "Cluster") &&
      (rule.resourceNames.length === 0 || rule.resourceNames.includes(name)),
  );
  if (inAnyVersion.some(({ apiVersions }) => allows(apiVersions, versionOf(object.apiVersion)))) return true;
  const hasOneVersion = isKnownKind(object) && object.kind !== "HorizontalPodAutoscaler";
  if (inAnyVersion.length === 0 || matchPolicy === "Exact" || hasOneVersion) return false;
  throw new Unmodelled(`it matches ${object.kind} in another API version than ${object.apiVersion}`);
}

/** A cluster-scoped object is in no namespace that could be passed over. */
export function selectsNamespaceOf(
  match: { namespaceSelector?: LabelSelector } | undefined,
  object: KubeObject,
  store: StoreReader,
): boolean {
  if (selectsAll(match?.namespaceSelector)) return true;
  const { namespace } = object.metadata;
  const selected = object.kind === "Namespace" ? object : namespace && namespaceNamed(store, namespace);
  return !selected || matchesSelector(match?.namespaceSelector, selected.metadata.labels);
}

/** With no `resourceRules`, as a binding may have, every resource matches. */
export function matchesRequest(match: MatchResources, request: PolicyRequest, store: StoreReader): boolean {
  const { object, oldObject } = request;
  const { objectSelector, resourceRules, excludeResourceRules } = match;
  if (objectSelector && ![object, oldObject].some((one) => one && matchesSelector(objectSelector, one.metadata.labels)))
    return false;
  if (!selectsNamespaceOf(match, object, store)) return false;
  if (resourceRules.length > 0 && !matchesRules(resourceRules, match, request)) return false;
  return !matchesRules(excludeResourceRules, match, request);
}

export const namesResources = (match: MatchResources | undefined): boolean =>
  [...(match?.resourceRules ?? []), ...(match?.excludeResourceRules ?? [])].some(
    ({ resourceNames }) => resourceNames.length > 0,
  );

export function noteMatching(match: MatchResources, dependencies: Dependencies): void {
  if (!selectsAll(match.namespaceSelector)) dependencies.reads.add("Namespace");
  if (namesResources(match)) dependencies.volatile = true;
}

/** A plural does not tell how a custom kind is spelled, so those are not listed, but `has` knows them. */
export class MatchedKinds extends Set<string> {
  readonly #resources: Set<string>;

  constructor(matches: MatchResources[]) {
    const rules = matches
      .flatMap(({ resourceRules }) => resourceRules)
      .filter(({ operations }) => allows(operations, "CREATE") || allows(operations, "UPDATE"));
    const resources = new Set(rules.flatMap((rule) => rule.resources).map((resource) => resource.replace(/\/\*$/, "")));
    const known = KNOWN_KINDS.filter(({ group, plural }) => rules.some((rule) => covers(rule, group, plural)));
    super(resources.has("*") ? ["*"] : known.map(({ kind }) => kind));
    this.#resources = resources;
  }

  override has(kind: string): boolean {
    return super.has(kind) || this.#resources.has(pluralOf(kind));
  }
}
