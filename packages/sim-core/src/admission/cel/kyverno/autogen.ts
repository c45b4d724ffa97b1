// Kyverno's copies of a pod policy for the controllers of pods. It makes them by replacing text, quirks and all.

import { kindNamed } from "../../../api/kinds.ts";
import type { TemplatePath } from "../../policies/policy.ts";
import { selectsAll } from "../match.ts";
import type { KyvernoPolicySpec, MutationSpec, ResourceRule } from "../specs.ts";

const COPIES: { rule: string; template: TemplatePath; resources: string[] }[] = [
  {
    rule: "autogen",
    template: "spec.template",
    resources: ["daemonsets", "deployments", "replicasets", "statefulsets", "jobs"],
  },
  { rule: "autogen-cronjobs", template: "spec.jobTemplate.spec.template", resources: ["cronjobs"] },
];
const MOVED_IN_VALIDATION = /(object|oldObject)\.(spec|metadata)(?!\.namespace\b)/g;
const MOVED_IN_MUTATION = /\b(object|oldObject|Object)\.(spec|metadata\.labels|metadata\.annotations)/g;

/** In every string of the value. The pattern's groups are the root and the field that moves into the template. */
export const rewriteText = <T>(value: T, moved: RegExp, template: TemplatePath): T =>
  JSON.parse(JSON.stringify(value), (_key, item) =>
    typeof item === "string" ? item.replace(moved, `$1.${template}.$2`) : item,
  );

/** `Object{...}` becomes the template's own struct, inside the structs that lead to it. */
function nestedInTemplate(expression: string, template: TemplatePath): string {
  const head = /^\s*Object\s*\{/.exec(expression)?.[0];
  if (!head) return expression;
  let end = head.length;
  for (let open = 1; open > 0 && end < expression.length; end++)
    open += Number(expression[end] === "{") - Number(expression[end] === "}");
  const fields = template.split(".");
  const opening = fields.map((field, at) => `${field}: Object.${fields.slice(0, at + 1).join(".")}{`).join("");
  return `Object{${opening}${expression.slice(head.length, end)}${"}".repeat(fields.length)}${expression.slice(end)}`;
}

/** Variables and JSON patches stay as they are written. */
function mutatingCopy(spec: KyvernoPolicySpec, template: TemplatePath): KyvernoPolicySpec {
  const move = (mutation: MutationSpec): MutationSpec => {
    if (mutation.patchType === "JSONPatch") return mutation;
    const expression = rewriteText(mutation.applyConfiguration.expression, MOVED_IN_MUTATION, template);
    return { ...mutation, applyConfiguration: { expression: nestedInTemplate(expression, template) } };
  };
  return {
    ...spec,
    matchConditions: rewriteText(spec.matchConditions, MOVED_IN_MUTATION, template),
    mutations: spec.mutations.map(move),
  };
}

function onlyPodRule({ matchConstraints }: KyvernoPolicySpec): ResourceRule | undefined {
  const {
    resourceRules: [rule, another],
    excludeResourceRules,
    objectSelector,
  } = matchConstraints;
  if (!rule || another || excludeResourceRules.length > 0 || !selectsAll(objectSelector)) return undefined;
  const isForPods =
    rule.apiGroups.length === 1 && `${rule.apiGroups}/${rule.apiVersions}/${rule.resources}` === "/v1/pods";
  return isForPods && rule.resourceNames.length === 0 ? rule : undefined;
}

/** The policy as written, then its copies. */
export function withAutogen(spec: KyvernoPolicySpec, mutates: boolean): { rule: string; spec: KyvernoPolicySpec }[] {
  const podRule = onlyPodRule(spec);
  const wanted = spec.autogen?.podControllers?.controllers;
  const copies = COPIES.flatMap(({ rule, template, resources }) => {
    const chosen = resources.filter((resource) => wanted?.includes(resource) ?? true);
    if (!podRule || chosen.length === 0) return [];
    const resourceRules = chosen.map((resource) => ({
      ...podRule,
      apiGroups: [kindNamed(resource)!.group],
      resources: [resource],
    }));
    const copy = mutates ? mutatingCopy(spec, template) : rewriteText(spec, MOVED_IN_VALIDATION, template);
    return [{ rule, spec: { ...copy, matchConstraints: { ...spec.matchConstraints, resourceRules } } }];
  });
  return [{ rule: "", spec }, ...copies];
}
