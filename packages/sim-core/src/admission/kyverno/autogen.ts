// The copies of a Pod rule that Kyverno makes for the templates of workloads.

import { isMap } from "../../support/json.ts";
import type { TemplatePath } from "../policies/policy.ts";
import { filtersOf, kindSelectorsOf, parseKindSelector } from "./match.ts";
import type { Filter, Match, Mutation, RuleSpec, Validation } from "./schema.ts";
import { textOf } from "./values.ts";

export interface AutogenCopy {
  spec: RuleSpec;
  template: TemplatePath;
}

const ANNOTATION = "pod-policies.kyverno.io/autogen-controllers";
/** With their API groups. */
const CONTROLLERS: Record<string, string> = {
  DaemonSet: "apps",
  Deployment: "apps",
  Job: "batch",
  ReplicaSet: "apps",
  ReplicationController: "",
  StatefulSet: "apps",
};
const ALL_KINDS = [...Object.keys(CONTROLLERS), "CronJob"];
const LONGEST_NAME = 63;

const hasPod = (kinds: string[] = []) => kinds.some((kind) => parseKindSelector(kind).kind === "Pod");

function preventsAutogen({ generate, mutate, match, exclude }: RuleSpec): boolean {
  if (generate || [mutate, ...(mutate?.foreach ?? [])].some((part) => part?.patchesJson6902)) return true;
  return [...filtersOf(match), ...filtersOf(exclude)].some(({ resources = {} }) => {
    const { name, names, selector, annotations, kinds = [] } = resources;
    return name || names?.length || selector || annotations || (kinds.length > 1 && hasPod(kinds));
  });
}

/** The workload kinds that a policy's Pod rules are copied for. One rule can turn that off for all. */
export function autogenKinds(rules: RuleSpec[], annotations: Record<string, string> | undefined): string[] {
  const namesPodOrWorkload = rules
    .flatMap(({ match }) => kindSelectorsOf(match))
    .some((kind) => ["Pod", ...ALL_KINDS].includes(kind));
  if (!namesPodOrWorkload || rules.some(preventsAutogen)) return [];
  const listed = textOf(annotations?.[ANNOTATION] ?? "all");
  return listed === "all" ? ALL_KINDS : listed.split(",");
}

function withKinds(match: Match, kinds: string[]): Match {
  const retarget = (filter: Filter): Filter =>
    hasPod(filter.resources?.kinds) ? { ...filter, resources: { ...filter.resources, kinds } } : filter;
  return { ...retarget(match), any: match.any?.map(retarget), all: match.all?.map(retarget) };
}

/** Plain replacement of text, as in Kyverno: policies escape it by writing `request."object".metadata`. */
function redirected<Value>(value: Value, template: TemplatePath): Value {
  if (typeof value === "string") {
    return value.replace(/request\.(object|oldObject)\.(spec|metadata)/g, `request.$1.${template}.$2`) as Value;
  }
  if (Array.isArray(value)) return value.map((item) => redirected(item, template)) as Value;
  if (!isMap(value)) return value;
  return Object.fromEntries(Object.entries(value).map((entry) => redirected(entry, template))) as Value;
}

const nestedAt = (template: TemplatePath, inner: unknown): unknown =>
  inner === undefined ? undefined : template.split(".").reduceRight((value, key) => ({ [key]: value }), inner);

const movedMutation = ({ patchStrategicMerge, foreach }: Mutation, template: TemplatePath): Mutation => ({
  patchStrategicMerge: nestedAt(template, patchStrategicMerge),
  foreach: foreach?.map(({ list, context, preconditions, patchStrategicMerge }) => ({
    list,
    context,
    preconditions,
    patchStrategicMerge: nestedAt(template, patchStrategicMerge ?? {}),
  })),
});

const movedValidation = (validation: Validation, template: TemplatePath): Validation => ({
  ...validation,
  pattern: nestedAt(template, validation.pattern),
  anyPattern: validation.anyPattern?.map((pattern) => nestedAt(template, pattern)),
});

export function autogenCopies(rule: RuleSpec, kinds: string[]): AutogenCopy[] {
  const excludedKinds = kindSelectorsOf(rule.exclude);
  if (!hasPod(kindSelectorsOf(rule.match)) || (excludedKinds.length > 0 && !hasPod(excludedKinds))) return [];
  if (rule.validate?.manifests || rule.validate?.assert) return [];
  const copy = (prefix: string, selectors: string[], template: TemplatePath): AutogenCopy[] => {
    if (selectors.length === 0) return [];
    const spec = {
      ...rule,
      name: `${prefix}-${rule.name}`.slice(0, LONGEST_NAME),
      match: withKinds(rule.match, selectors),
      exclude: rule.exclude && withKinds(rule.exclude, selectors),
      mutate: rule.mutate && movedMutation(rule.mutate, template),
      validate: rule.validate && movedValidation(rule.validate, template),
    };
    return [{ spec: redirected(spec, template), template }];
  };
  const controllers = kinds
    .filter((kind) => Object.hasOwn(CONTROLLERS, kind))
    .map((kind) => `${CONTROLLERS[kind]}/*/${kind}`);
  return [
    ...copy("autogen", controllers, "spec.template"),
    ...copy("autogen-cronjob", kinds.includes("CronJob") ? ["batch/*/CronJob"] : [], "spec.jobTemplate.spec.template"),
  ];
}
