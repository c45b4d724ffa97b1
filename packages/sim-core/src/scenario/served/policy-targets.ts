// A policy that misspells what it matches is accepted, and then judges nothing.

import { parseKindSelector } from "../../admission/kyverno/match.ts";
import { bareKind, groupOf, kindNamed, pluralOf } from "../../api/kinds.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { FieldPath, Problem } from "../../support/input-error.ts";
import { isMap, valueAt } from "../../support/json.ts";
import { nearest } from "../../support/nearest.ts";
import type { Findings } from "../findings.ts";
import { problemIn } from "../manifests/provenance.ts";
import { isPolicy } from "../manifests/relevance.ts";
import { BUILT_IN_APIS, BUILT_IN_GROUPS } from "./built-in-apis.ts";

/** The groups, kinds and resources that exist. */
type Names = ReadonlySet<unknown>;

const KINDS = BUILT_IN_APIS.map(({ kind }) => kind);
const PLURALS = BUILT_IN_APIS.map(({ plural }) => plural);
/** One edit from a shorter word is often another real word, as Rule is from Role. */
const SHORTEST_GUESSED = 6;

function namesAmong(objects: readonly KubeObject[]): Names {
  const names = new Set<unknown>([...BUILT_IN_GROUPS, ...KINDS, ...PLURALS]);
  for (const object of objects) {
    const kind = bareKind(object.kind);
    names.add(groupOf(object.apiVersion)).add(kind).add(pluralOf(kind));
    if (kind !== "CustomResourceDefinition") continue;
    for (const path of [["group"], ["names", "kind"], ["names", "plural"]]) names.add(valueAt(object.spec, path));
  }
  return names;
}

const lettersOf = (word: string) => [...word.toLowerCase()].sort().join("");

function apiMeantBy(typed: string, form: "kind" | "plural") {
  const lower = typed.toLowerCase();
  const named = BUILT_IN_APIS.find(({ kind, plural }) => lower === kind.toLowerCase() || lower === plural);
  const near = nearest(typed, form === "kind" ? KINDS : PLURALS, 1);
  // Crossplane's composite kinds put an X before a name.
  const isSlip =
    near && !/^x/.test(lower) && (typed.length >= SHORTEST_GUESSED || lettersOf(near) === lettersOf(typed));
  return named ?? BUILT_IN_APIS.find((api) => (isSlip ? api[form] === near : api.kind === kindNamed(typed)?.kind));
}

function groupMeantBy(typed: string): string | undefined {
  const [bare = ""] = typed.split("/");
  if (["core", "v1"].includes(bare)) return "";
  const named = [...BUILT_IN_GROUPS].filter(Boolean);
  return named.find((group) => group.split(".")[0] === bare) ?? nearest(bare, named, 1);
}

const isUnknown = (name: string, names: Names) => !names.has(name) && !/[*?{]/.test(name);
const mayBeBuiltIn = (group: string) => group === "*" || BUILT_IN_GROUPS.has(group);

function slip(path: FieldPath, noun: string, typed: string, meant: string): Problem {
  const message = `there is no ${noun} ${typed}, so this matches nothing`;
  return {
    path,
    message,
    mend: `Did you mean ${meant || '""'}? If it is a custom one, add its CustomResourceDefinition.`,
  };
}

const textsOf = (list: unknown): string[] => (Array.isArray(list) ? list.map(String) : []);

/** Kyverno's `kinds`. A slip beside the right spelling does no harm. */
function* slipsInKinds(selectors: string[], path: FieldPath, names: Names): Generator<Problem> {
  for (const [index, selector] of selectors.entries()) {
    const { group, kind } = parseKindSelector(selector);
    const meantGroup = isUnknown(group, names) ? groupMeantBy(group) : undefined;
    if (meantGroup) yield slip([...path, index], "API group", group, meantGroup);
    const meant = isUnknown(kind, names) && mayBeBuiltIn(group) ? apiMeantBy(kind, "kind")?.kind : undefined;
    if (meant && !selectors.includes(meant)) yield slip([...path, index], "kind", kind, meant);
  }
}

function* slipsInRule(rule: unknown, path: FieldPath, names: Names): Generator<Problem> {
  const groups = textsOf(valueAt(rule, ["apiGroups"]));
  const resources = textsOf(valueAt(rule, ["resources"])).map((resource) => resource.split("/")[0]!);
  for (const [index, group] of groups.entries()) {
    const meant = isUnknown(group, names) ? groupMeantBy(group) : undefined;
    if (meant !== undefined && !groups.includes(meant))
      yield slip([...path, "apiGroups", index], "API group", group, meant);
  }
  if (groups.length === 0 || !groups.every(mayBeBuiltIn)) return;
  for (const [index, resource] of resources.entries()) {
    const isKindName = KINDS.includes(resource);
    const meant = isKindName || isUnknown(resource, names) ? apiMeantBy(resource, "plural")?.plural : undefined;
    if (meant && !resources.includes(meant)) yield slip([...path, "resources", index], "resource", resource, meant);
  }
  const homes = BUILT_IN_APIS.filter(({ plural }) => resources.includes(plural));
  const isElsewhere =
    homes.every(({ group }) => !groups.includes(group)) && !groups.some((group) => /^(?:\*|extensions)$/.test(group));
  if (homes[0] && isElsewhere && resources.every((resource) => PLURALS.includes(resource))) {
    const message = `${homes[0].plural} are in another API group, so this matches nothing`;
    yield { path: [...path, "apiGroups"], message, mend: `Did you mean ${homes[0].group || '""'}?` };
  }
}

/** Only these lead to what a policy matches. A pattern or a patch may have fields of the same names. */
const TOWARDS_TARGETS = /^(?:spec|rules|match|exclude|any|all|resources|matchConstraints|matchResources)$/;

function* slipsIn(part: unknown, path: FieldPath, names: Names): Generator<Problem> {
  if (Array.isArray(part)) for (const [index, item] of part.entries()) yield* slipsIn(item, [...path, index], names);
  for (const [key, value] of isMap(part) ? Object.entries(part) : []) {
    if (key === "kinds") yield* slipsInKinds(textsOf(value), [...path, key], names);
    else if (TOWARDS_TARGETS.test(key)) yield* slipsIn(value, [...path, key], names);
    else if (/^(?:resource|excludeResource)Rules$/.test(key) && Array.isArray(value))
      for (const [index, rule] of value.entries()) yield* slipsInRule(rule, [...path, key, index], names);
  }
}

/** Any of the `objects`, or a definition among them, shows that its names are meant. */
export function checkPolicyTargets(
  manifests: readonly KubeObject[],
  objects: readonly KubeObject[],
  findings: Findings,
): void {
  const policies = manifests.filter(isPolicy);
  if (policies.length === 0) return;
  const names = namesAmong(objects);
  for (const policy of policies)
    for (const problem of slipsIn(policy, [], names)) findings.add(problemIn(policy, problem));
}
