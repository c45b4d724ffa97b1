// `match` and `exclude`.

import { groupOf, versionOf } from "../../api/kinds.ts";
import { meetsRequirement } from "../../api/selector.ts";
import type { KubeObject, LabelSelector, Labels } from "../../api/shapes/meta.ts";
import type { PolicyRequest } from "../../engine/admission-request.ts";
import { targetOf } from "../../engine/admission-request.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { own } from "../../support/json.ts";
import { memoByValue } from "../../support/memo.ts";
import { namespaceNamed } from "../namespace.ts";
import { userInfoOf } from "../policies/request-view.ts";
import { isSubject, rolesOf } from "./context/roles.ts";
import { hasWildcard, matchesAnyWildcard, matchesWildcard } from "./patterns/wildcard.ts";
import type { Filter, Match, RuleSpec } from "./schema.ts";
import { textOf } from "./values.ts";

export interface KindSelector {
  group: string;
  version: string;
  kind: string;
  subresource: string;
}

const VERSION = /^(?:v\d+(?:(?:alpha|beta)\d+)?|\*)$/;

/** `Pod`, `v1/Pod`, `apps/v1/Deployment`, each with an optional `/subresource`. */
export const parseKindSelector = memoByValue((text): KindSelector => {
  const given = text.split("/");
  const parts = [...given.slice(0, -1), ...given.at(-1)!.split(".")];
  const [first = "", second = ""] = parts;
  const isAnyKind = parts.length === 2 && first === "*" && second === second.toLowerCase();
  let omitted = parts.length > 2 ? 0 : 2;
  if (parts.length > 1 && parts.length < 4 && VERSION.test(first) && !isAnyKind) omitted = 1;
  const [group = "", version = "", kind = "", subresource = ""] = [...Array<string>(omitted).fill("*"), ...parts];
  return { group, version, kind, subresource };
});

export function isOfKind(selector: string, { apiVersion, kind }: KubeObject, subresource = ""): boolean {
  if (selector === kind) return subresource === "";
  const wanted = parseKindSelector(selector);
  return (
    matchesWildcard(wanted.kind, kind) &&
    matchesWildcard(wanted.subresource, subresource) &&
    (wanted.group === "*" || matchesWildcard(wanted.group, groupOf(apiVersion))) &&
    (wanted.version === "*" || matchesWildcard(wanted.version, versionOf(apiVersion)))
  );
}

/** The blocks in force: those of `any`, else those of `all`, else the bare one. */
export function filtersOf(match: Match | undefined): Filter[] {
  if (match?.any?.length) return match.any;
  if (match?.all?.length) return match.all;
  return match ? [match] : [];
}

export const kindSelectorsOf = (match: Match | undefined): string[] =>
  filtersOf(match).flatMap(({ resources }) => resources?.kinds ?? []);

/** Whether Kyverno's webhook asks for such requests on the rule's behalf. One that names no operation asks for all. */
export function isSent({ match, validate }: RuleSpec, request: PolicyRequest): boolean {
  const { operation, subresource } = request;
  if (operation === "DELETE" && !validate) return false;
  return filtersOf(match).some(
    ({ resources: { kinds = [], operations = [] } = {} }) =>
      (operations.length === 0 || operations.includes(operation)) &&
      (kinds.length > 0 ? kinds : ["*"]).some((kind) => isOfKind(kind, targetOf(request), subresource?.name)),
  );
}

function hasEntries(wanted: Labels | undefined, present: Labels = {}): boolean {
  for (const key in wanted) {
    const values = hasWildcard(key)
      ? Object.keys(present).flatMap((other) => (matchesWildcard(key, other) ? [present[other]] : []))
      : [own(present, key)];
    if (!values.some((value) => value !== undefined && matchesWildcard(wanted[key]!, textOf(value)))) return false;
  }
  return true;
}

/** A label selector whose `matchLabels` may have wildcards. */
export const selects = ({ matchLabels, matchExpressions = [] }: LabelSelector, labels: Labels | undefined): boolean =>
  hasEntries(matchLabels, labels) && matchExpressions.every((requirement) => meetsRequirement(requirement, labels));

export const selectsNamespace = (selector: LabelSelector, name: string | undefined, store: StoreReader): boolean =>
  selects(selector, name === undefined ? undefined : namespaceNamed(store, name).metadata.labels);

const isEmpty = (value: unknown) => value === undefined || (Array.isArray(value) && value.length === 0);

function fitsResources(resources: Filter["resources"] = {}, request: PolicyRequest, store: StoreReader): boolean {
  const { kinds, operations, name, names, namespaces, annotations, selector, namespaceSelector } = resources;
  const { object, operation, subresource } = request;
  const { metadata } = object;
  const isNamespace = object.kind === "Namespace";
  const ownName = metadata.name || metadata.generateName || "";
  return (
    (!kinds?.length || kinds.some((kind) => isOfKind(kind, targetOf(request), subresource?.name))) &&
    (!operations?.length || operations.includes(operation)) &&
    (!name || matchesWildcard(name, ownName)) &&
    (!names?.length || matchesAnyWildcard(names, ownName)) &&
    (!namespaces?.length || matchesAnyWildcard(namespaces, (isNamespace ? metadata.name : metadata.namespace) ?? "")) &&
    hasEntries(annotations, metadata.annotations) &&
    (!selector || selects(selector, metadata.labels)) &&
    (!namespaceSelector || (!isNamespace && selectsNamespace(namespaceSelector, metadata.namespace, store)))
  );
}

/** An empty block fits nothing. */
function fits(
  { resources, subjects, roles, clusterRoles }: Filter,
  request: PolicyRequest,
  store: StoreReader,
): boolean {
  if (!fitsResources(resources, request, store)) return false;
  if (isEmpty(subjects) && isEmpty(roles) && isEmpty(clusterRoles))
    return !Object.values(resources ?? {}).every(isEmpty);
  const overlaps = (wanted: string[] | undefined, held: "roles" | "clusterRoles") =>
    !wanted?.length || rolesOf(request, store)[held].some((role) => wanted.includes(role));
  return (
    (!subjects?.length || subjects.some((subject) => isSubject(subject, userInfoOf(request)))) &&
    overlaps(roles, "roles") &&
    overlaps(clusterRoles, "clusterRoles")
  );
}

export function fitsMatch(match: Match | undefined, request: PolicyRequest, store: StoreReader): boolean {
  if (!match) return false;
  const fitsFilter = (filter: Filter) => fits(filter, request, store);
  return match.any?.length ? match.any.some(fitsFilter) : filtersOf(match).every(fitsFilter);
}
