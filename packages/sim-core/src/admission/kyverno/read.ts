// Reads a policy or an exception, and says what is wrong with a broken one.
import type * as z from "zod";
import { refOf } from "../../api/ref.ts";
import { unknownFields } from "../../api/schema.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { edited } from "../../support/edit.ts";
import { type FieldPath, InputError, type Problem } from "../../support/input-error.ts";
import { isMap, type JsonMap, valueAt } from "../../support/json.ts";
import { StepBudget } from "./budget.ts";
import { variablesIn } from "./context/variables.ts";
import { attempt, OverBudget, RuleError } from "./faults.ts";
import { parseExpression } from "./jmespath/parse.ts";
import { filtersOf } from "./match.ts";
import { type ExceptionSpec, exceptionSchema, type PolicySpec, policySchema, type RuleSpec } from "./schema.ts";
import { entriesOf, fieldOf, parseYaml } from "./values.ts";

/** Fields that hold the user's own data, where a null means something and no key is Kyverno's. */
const OPAQUE = new Set(["pattern", "anyPattern", "patchStrategicMerge", "data", "key", "value", "default"]);
const NEVER_SUBSTITUTED = new Set(["cel", "verifyImages", "manifests", "assert", "match", "exclude"]);

function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isMap(value)) return value;
  const given = entriesOf(value).filter(([, inner]) => inner !== null);
  return Object.fromEntries(given.map(([key, inner]) => [key, OPAQUE.has(key) ? inner : withoutNulls(inner)]));
}

/** Of a union's branches, the one that got furthest was the one meant. */
function problemsOf(issue: z.core.$ZodIssue, parent: FieldPath): Problem[] {
  const path = [...parent, ...(issue.path as FieldPath)];
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => ({ path: [...path, key], message: "Kyverno has no such field here" }));
  }
  const meant = issue.code === "invalid_union" && issue.errors.find((branch) => branch[0]?.path.length);
  if (meant) return meant.flatMap((inner) => problemsOf(inner, path));
  const [message = "", mend] = issue.message.split("\n");
  return [
    {
      path,
      mend,
      message: message.replace(/^Invalid (?:input|option): /, "").replace("received undefined", "but it is missing"),
    },
  ];
}

export function brokenPolicy(object: KubeObject, problems: readonly Problem[]): InputError {
  const rules = fieldOf(object.spec, "rules");
  return new InputError(
    problems.map((problem) => {
      const [, field, at] = problem.path ?? [];
      const name = field === "rules" && Array.isArray(rules) ? fieldOf(rules[Number(at)], "name") : undefined;
      const isNamed = typeof name !== "string" || problem.message.includes(`rule ${name}`);
      return {
        ...problem,
        object: refOf(object),
        message: isNamed ? problem.message : `rule ${name}: ${problem.message}`,
      };
    }),
  );
}

/** A dump is never refused for a field of a newer Kyverno. Whoever read it has named those. */
function knownPartOf(object: KubeObject): KubeObject {
  if (object.metadata.uid === undefined) return object;
  return edited(object, (draft) => {
    for (const { path } of unknownFields(object)) delete (valueAt(draft, path.slice(0, -1)) as JsonMap)[path.at(-1)!];
  });
}

function readSpec<Spec>(object: KubeObject, schema: z.ZodType<Spec>): Spec {
  try {
    new StepBudget().weigh(object.spec);
  } catch (error) {
    throw error instanceof OverBudget
      ? brokenPolicy(object, [{ path: ["spec"], message: `it is too large: ${error.message}` }])
      : error;
  }
  const { data, error } = schema.safeParse(withoutNulls(knownPartOf(object).spec), { jitless: true });
  if (error)
    throw brokenPolicy(
      object,
      error.issues.flatMap((issue) => problemsOf(issue, ["spec"])),
    );
  return data;
}

/** An expression that holds variables can only be checked once they are filled in. */
function* syntaxProblems(node: unknown, path: FieldPath, isOpaque = false): Generator<Problem> {
  if (typeof node === "string") {
    const field = isOpaque ? undefined : path.at(-1);
    const expressions = variablesIn(node).map(({ expression }) => expression);
    const isBare = node !== "" && (field === "list" || (field === "jmesPath" && expressions.length === 0));
    for (const expression of isBare ? [node] : expressions) {
      const parsed = attempt(() => parseExpression(expression));
      if (parsed instanceof RuleError)
        yield { path, message: `${JSON.stringify(expression.slice(0, 200))} is ${parsed.message}` };
    }
    if (field === "patchesJson6902" && expressions.length === 0 && !isListInYaml(node)) {
      yield { path, message: "this is not a list of operations in YAML" };
    }
  } else if (Array.isArray(node)) {
    for (const [at, item] of node.entries()) yield* syntaxProblems(item, [...path, at], isOpaque);
  } else if (isMap(node)) {
    for (const [key, value] of entriesOf(node)) {
      if (!isOpaque && NEVER_SUBSTITUTED.has(key)) continue;
      yield* syntaxProblems(key, [...path, key], true);
      yield* syntaxProblems(value, [...path, key], isOpaque || OPAQUE.has(key));
    }
  }
}

function isListInYaml(text: string): boolean {
  try {
    return Array.isArray(parseYaml(text, new StepBudget()) ?? []);
  } catch {
    return false;
  }
}

function* needsOneOf(part: object | undefined, fields: string[], path: FieldPath): Generator<Problem> {
  if (!part || fields.some((field) => fieldOf(part, field) !== undefined)) return;
  yield { path, message: "it does not say what to do", mend: `Give it one of: ${fields.join(", ")}.` };
}

function* bodyProblems(
  part: { foreach?: object[] } | undefined,
  fields: string[],
  path: FieldPath,
): Generator<Problem> {
  yield* needsOneOf(part, [...fields, "foreach"], path);
  for (const [at, loop] of part?.foreach?.entries() ?? []) yield* bodyProblems(loop, fields, [...path, "foreach", at]);
}

function* ruleProblems(rule: RuleSpec, at: number, rules: RuleSpec[]): Generator<Problem> {
  const path = ["spec", "rules", at];
  const actions = ["mutate", "validate", "generate", "verifyImages"];
  if (rules.findIndex(({ name }) => name === rule.name) < at)
    yield { path: [...path, "name"], message: "an earlier rule has this name" };
  yield* needsOneOf(rule, actions, path);
  const given = actions.filter((action) => fieldOf(rule, action) !== undefined);
  if (given.length > 1)
    yield { path, message: `it has both ${given[0]} and ${given[1]}`, mend: "Make a rule of each." };
  if (!filtersOf(rule.match).some(({ resources }) => resources?.kinds?.length)) {
    yield { path: [...path, "match"], message: "it names no kind", mend: "List them under resources.kinds." };
  }
  yield* bodyProblems(rule.mutate, ["patchStrategicMerge", "patchesJson6902"], [...path, "mutate"]);
  yield* bodyProblems(
    rule.validate,
    ["pattern", "anyPattern", "deny", "cel", "podSecurity", "manifests", "assert"],
    [...path, "validate"],
  );
  yield* bodyProblems(rule.generate, ["kind", "cloneList"], [...path, "generate"]);
  for (const [index, entry] of rule.context?.entries() ?? []) {
    yield* needsOneOf(
      entry,
      ["variable", "configMap", "apiCall", "imageRegistry", "globalReference"],
      [...path, "context", index],
    );
  }
  yield* syntaxProblems(rule, path);
}

/** A policy is read as it was written and again as it is stored, which is another object with the same spec. */
const soundSpecs = new WeakMap<object, PolicySpec>();

export function readPolicy(object: KubeObject): PolicySpec {
  const written = object.spec as object;
  const known = soundSpecs.get(written);
  if (known) return known;
  const spec = readSpec(object, policySchema);
  const problems = spec.rules.flatMap((rule, at) => [...ruleProblems(rule, at, spec.rules)]);
  if (problems.length > 0) throw brokenPolicy(object, problems);
  soundSpecs.set(written, spec);
  return spec;
}

export function readException(object: KubeObject): ExceptionSpec {
  const spec = readSpec(object, exceptionSchema);
  const problems = [...syntaxProblems(spec.conditions, ["spec", "conditions"])];
  if (problems.length > 0) throw brokenPolicy(object, problems);
  return spec;
}
