// A policy's rules, ready to run: those written, and then the copies that autogen makes.

import { groupOf } from "../../api/kinds.ts";
import { refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { type FieldPath, InputError } from "../../support/input-error.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { hasText } from "../../support/walk.ts";
import type { CelRule, compileCelRule } from "../cel/kyverno/rule.ts";
import type { TemplatePath } from "../policies/policy.ts";
import { autogenCopies, autogenKinds } from "./autogen.ts";
import { kindSelectorsOf, parseKindSelector } from "./match.ts";
import { hasWildcard } from "./patterns/wildcard.ts";
import { brokenPolicy, readPolicy } from "./read.ts";
import type { PolicySpec, RuleSpec } from "./schema.ts";
import { fieldOf } from "./values.ts";

export interface KyvernoRule {
  policy: KubeObject;
  settings: PolicySpec;
  spec: RuleSpec;
  /** Of the rule that it is a copy of, or else its own. */
  writtenName: string;
  path: FieldPath;
  /** The kinds that it could match; `*` for any. */
  kinds: ReadonlySet<string>;
  /** Set for the rule of a `Policy`, which reaches no further. */
  namespace?: string;
  mentionsRoles: boolean;
  /** Its `validate.cel`. */
  cel?: CelRule;
  /** Passes when the `matchConditions` of the policy's webhook hold. */
  webhookGate?: CelRule;
}

export const POLICY_KINDS = ["ClusterPolicy", "Policy"];

export const isKyvernoPolicy = ({ apiVersion, kind }: KubeObject): boolean =>
  POLICY_KINDS.includes(kind) && groupOf(apiVersion) === "kyverno.io";

const WITHOUT_CEL: CelRule = {
  volatile: false,
  reads: [],
  evaluate: () => ({ result: "unmodelled", message: "its CEL was not in the scenario when the run began" }),
};

let compileCel: typeof compileCelRule = () => WITHOUT_CEL;

function writtenRules(policy: KubeObject): unknown[] {
  const rules = fieldOf(policy.spec, "rules");
  return Array.isArray(rules) ? rules : [];
}

const usesCel = (policy: KubeObject) =>
  fieldOf(fieldOf(policy.spec, "webhookConfiguration"), "matchConditions") ||
  writtenRules(policy).some((rule) => fieldOf(fieldOf(rule, "validate"), "cel"));

export async function loadCelFor(objects: readonly KubeObject[]): Promise<void> {
  if (objects.filter(isKyvernoPolicy).some(usesCel))
    compileCel = (await import("../cel/kyverno/rule.ts")).compileCelRule;
}

function kindsOf({ match }: RuleSpec): Set<string> {
  const selectors = kindSelectorsOf(match).map(parseKindSelector);
  const direct = selectors.filter(({ subresource }) => subresource === "" || subresource === "*");
  const hasOpenBlock = match.any?.some(({ resources }) => !resources?.kinds?.length);
  return new Set(hasOpenBlock ? ["*"] : direct.map(({ kind }) => (hasWildcard(kind) ? "*" : kind)));
}

function celOf(policy: KubeObject, written: unknown, path: FieldPath, template?: TemplatePath): CelRule {
  try {
    return compileCel(written, refOf(policy), path, template);
  } catch (error) {
    throw error instanceof InputError ? brokenPolicy(policy, error.problems) : error;
  }
}

/** Throws `InputError` for a broken policy. */
export const rulesOf = memoByIdentity((policy: KubeObject): { settings: PolicySpec; rules: KyvernoRule[] } => {
  const settings = readPolicy(policy);
  const celPreconditions = settings.webhookConfiguration?.matchConditions;
  const gate = { celPreconditions, validate: { cel: { expressions: [{ expression: "true" }] } } };
  const webhookGate = celPreconditions?.length ? celOf(policy, gate, ["spec", "webhookConfiguration"]) : undefined;
  const namespace = policy.kind === "Policy" ? policy.metadata.namespace : undefined;
  const ruleOf = (spec: RuleSpec, at: number, template?: TemplatePath): KyvernoRule => {
    const path = ["spec", "rules", at];
    const cel = spec.validate?.cel ? celOf(policy, writtenRules(policy)[at], path, template) : undefined;
    const mentionsRoles = hasText(spec, /\.\\?"?(?:roles|clusterRoles)\b/);
    const writtenName = settings.rules[at]!.name;
    return {
      policy,
      settings,
      spec,
      writtenName,
      path,
      namespace,
      mentionsRoles,
      kinds: kindsOf(spec),
      cel,
      webhookGate,
    };
  };
  const workloadKinds = autogenKinds(settings.rules, policy.metadata.annotations);
  const isStaleCopy = ({ name }: RuleSpec) => name.startsWith("autogen-");
  const copies = settings.rules.flatMap((rule, at) =>
    isStaleCopy(rule) ? [] : autogenCopies(rule, workloadKinds).map(({ spec, template }) => ruleOf(spec, at, template)),
  );
  const written = settings.rules.flatMap((rule, at) =>
    copies.length > 0 && isStaleCopy(rule) ? [] : ruleOf(rule, at),
  );
  return { settings, rules: [...written, ...copies] };
});

export const coversKind = ({ kinds }: KyvernoRule, kind: string): boolean => kinds.has(kind) || kinds.has("*");

export const isBackgroundRule = ({ spec }: KyvernoRule): boolean =>
  Boolean(spec.generate || spec.mutate?.targets?.length);
