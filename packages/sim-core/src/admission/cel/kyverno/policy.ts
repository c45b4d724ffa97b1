// Kyverno's CEL kinds. Messages are what its webhook puts after `denied the request: `.

import { refOf } from "../../../api/ref.ts";
import type { KubeObject } from "../../../api/shapes/meta.ts";
import type { PolicyRequest } from "../../../engine/admission-request.ts";
import { SECOND_MS } from "../../../support/duration.ts";
import type { FieldPath } from "../../../support/input-error.ts";
import { isMap } from "../../../support/json.ts";
import { hasText, valuesOfField } from "../../../support/walk.ts";
import type { Policy, PolicyContext, RuleOutcome } from "../../policies/policy.ts";
import { Unmodelled } from "../../policies/unmodelled.ts";
import { Compiler, Dependencies } from "../compiler.ts";
import { CelError, fail } from "../language/errors.ts";
import { KYVERNO } from "../libraries/dialects.ts";
import { MatchedKinds, matchesRequest, namesRequest, noteMatching } from "../match.ts";
import { applyMutation } from "../mutations.ts";
import { CONDITIONS_PATH, compileBody } from "../policy-body.ts";
import { CelScope, checkConditions, orUnmodelled } from "../scope.ts";
import { type KyvernoPolicySpec, kyvernoPolicySpec, readSpec } from "../specs.ts";
import type { Validation } from "../validations.ts";
import { withAutogen } from "./autogen.ts";
import { exemptionsFrom } from "./exceptions.ts";
import { compileImageSelection, globalsWithoutImages } from "./images.ts";

type Outcome = Omit<RuleOutcome, "rule">;

const NOT_SIMULATED: Record<string, string> = {
  GeneratingPolicy: "what a GeneratingPolicy creates is not simulated",
  DeletingPolicy: "what a DeletingPolicy deletes is not simulated",
};
const NEEDS_REGISTRY = "verifying images needs their registry";
const BACKGROUND_MUTATION = "its changes to objects that already exist are not simulated";

const enforces = ({ validationActions }: KyvernoPolicySpec) =>
  validationActions.length === 0 || validationActions.includes("Deny");

/** Kyverno prints an error without the expression that it came from. */
const reasonOf = (error: CelError) => String(error.cause ?? error.message);

function failureMessage({ path, message, messageExpression }: Validation, scope: CelScope): string {
  const computed =
    messageExpression &&
    scope.evaluate(messageExpression, (value) => (typeof value === "string" ? value : fail("it is not a string")));
  if (computed instanceof CelError) return `failed to evaluate message expression: ${reasonOf(computed)}`;
  return (computed ?? message) || `CEL expression validation failed at index ${path.at(-1)}`;
}

/** The policy as written, or one of its autogen copies. */
function compileVariant(policy: KubeObject, spec: KyvernoPolicySpec, mutates: boolean, dependencies: Dependencies) {
  const verifiesImages = policy.kind.endsWith("ImageValidatingPolicy");
  const globals = verifiesImages ? globalsWithoutImages(spec) : {};
  const compiler = new Compiler(refOf(policy), KYVERNO, dependencies, ["exceptions", ...Object.keys(globals)]);
  const { variables, conditions, mutations, validations } = compileBody(spec, compiler);
  const selectsImage = verifiesImages ? compileImageSelection(spec, refOf(policy), compiler) : undefined;
  const notSimulated =
    NOT_SIMULATED[policy.kind.replace("Namespaced", "")] ?? (spec.targetMatchConstraints && BACKGROUND_MUTATION);
  const isEnforced = enforces(spec);
  const title = `Policy ${policy.metadata.name}`;

  function erred(path: FieldPath, errors: CelError[], stage: string): Outcome {
    const reason = errors.map(reasonOf).join("; ");
    if (!mutates) return { path, result: "error", denies: isEnforced, message: `${title} error: ${stage}: ${reason}` };
    return {
      path,
      result: "error",
      denies: spec.failurePolicy === "Fail",
      message: `${title}: failed to evaluate policy: ${reason}`,
    };
  }

  function validate(scope: CelScope): Outcome {
    for (const validation of validations) {
      const { path, expression } = validation;
      const holds = scope.evaluate(expression, (value) =>
        typeof value === "boolean" ? value : fail("it is not a boolean"),
      );
      if (holds instanceof CelError && verifiesImages) throw new Unmodelled(NEEDS_REGISTRY);
      if (holds instanceof CelError) return erred(path, [holds], "error");
      if (!holds)
        return {
          path,
          result: "fail",
          denies: isEnforced,
          message: `${title} failed: ${failureMessage(validation, scope)}`,
        };
    }
    return { path: ["spec", "validations"], result: "pass" };
  }

  /** One error undoes them all. */
  function mutate(original: KubeObject, scope: CelScope): Outcome[] {
    const outcomes: Outcome[] = [];
    let object = original;
    for (const mutation of mutations) {
      const { path } = mutation;
      const patched = applyMutation(mutation, object, scope, spec.evaluation?.useServerSideApply);
      if (patched instanceof CelError) return [erred(path, [patched], "error")];
      outcomes.push(patched === object ? { path, result: "skip" } : { path, result: "pass", patched });
      object = patched;
      scope.replaceObject(object);
    }
    return outcomes;
  }

  return (request: PolicyRequest, context: PolicyContext): Outcome[] => {
    const { exemptedBy, errors, allowed, volatile } = exemptionsFrom(policy, request, context);
    dependencies.volatile ||= volatile;
    const scope = new CelScope(request, context, variables, { ...globals, exceptions: allowed });
    if (exemptedBy && errors.length === 0)
      return [{ path: ["spec"], result: "skip", message: `exempted by ${exemptedBy}` }];
    const met = errors.length > 0 ? errors : checkConditions(conditions, scope);
    if (met === false) return [{ path: CONDITIONS_PATH, result: "skip" }];
    if (notSimulated) throw new Unmodelled(notSimulated);
    if (met === true && selectsImage?.(request, context, scope)) throw new Unmodelled(NEEDS_REGISTRY);
    if (met === true) return mutates ? mutate(request.object, scope) : [validate(scope)];
    const outcome = erred(CONDITIONS_PATH, met, "failed to load context");
    return [{ ...outcome, denies: outcome.denies && spec.failurePolicy === "Fail" }];
  };
}

/** Of a kind that is not simulated, only what it matches is read. */
function specOf({ kind, spec }: KubeObject): unknown {
  if (!NOT_SIMULATED[kind.replace("Namespaced", "")] || !isMap(spec)) return spec;
  const { matchConstraints, matchConditions, failurePolicy, webhookConfiguration } = spec;
  const needsVariables = hasText(valuesOfField(matchConditions, "expression"), /\bvariables\b/);

  return {
    matchConstraints,
    matchConditions: needsVariables ? [] : matchConditions,
    failurePolicy,
    webhookConfiguration,
    autogen: { podControllers: { controllers: [] } },
  };
}

export function compileKyvernoPolicy(policy: KubeObject): Policy {
  const ref = refOf(policy);
  const spec = readSpec(kyvernoPolicySpec, specOf(policy), ref);
  const mutates = policy.kind.endsWith("MutatingPolicy");
  const atAdmission = spec.evaluation?.admission?.enabled ?? true;
  const mutatesExisting = spec.evaluation?.mutateExisting?.enabled ?? false;
  const home = policy.kind.startsWith("Namespaced") ? (policy.metadata.namespace ?? "default") : undefined;
  const dependencies = new Dependencies();
  noteMatching(spec.matchConstraints, dependencies);
  const variants = withAutogen(spec, mutates).map(({ rule, spec: variant }) => ({
    rule,
    match: variant.matchConstraints,
    evaluate: compileVariant(policy, variant, mutates, dependencies),
  }));

  const run = (request: PolicyRequest, context: PolicyContext): RuleOutcome[] => {
    if (home !== undefined && request.object.metadata.namespace !== home) return [];
    return variants.flatMap(({ rule, match, evaluate }) =>
      orUnmodelled(() => {
        if (!matchesRequest(match, request, context.store)) return [];
        const outcomes = atAdmission ? evaluate(request, context).map((outcome) => ({ rule, ...outcome })) : [];
        if (mutatesExisting && (!atAdmission || context.store.count(request.object.kind) > 0)) {
          outcomes.push({
            rule: "",
            path: ["spec", "evaluation", "mutateExisting"],
            result: "unmodelled",
            message: BACKGROUND_MUTATION,
          });
        }
        return outcomes;
      }),
    );
  };

  const none = new Set<string>();
  const matched = atAdmission || mutatesExisting ? new MatchedKinds(variants.map(({ match }) => match)) : none;
  const timeoutSeconds = spec.webhookConfiguration?.timeoutSeconds;
  return {
    ref,
    host: "kyverno-cel",
    failurePolicy: /(Generating|Deleting)Policy$/.test(policy.kind) ? "Ignore" : spec.failurePolicy,
    timeoutMs: timeoutSeconds && timeoutSeconds * SECOND_MS,
    reinvoked: false,
    kinds: { mutate: mutates ? matched : none, validate: mutates ? none : matched },
    /** An exception that tells replicas apart sets it, once it has been met. */
    get volatile() {
      return dependencies.volatile;
    },
    reads: ["PolicyException", ...dependencies.reads],
    mutate: mutates ? run : () => [],
    validate: mutates ? () => [] : run,
    gets: (phase, request) =>
      atAdmission && mutates === (phase === "mutate") && variants.some(({ match }) => namesRequest(match, request)),
  };
}
