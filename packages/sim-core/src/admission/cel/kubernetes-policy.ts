// ValidatingAdmissionPolicy and MutatingAdmissionPolicy, which the API server runs itself.

import { withDefaults } from "../../api/defaults/defaults.ts";
import { refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { isPod, isWorkload } from "../../api/workload.ts";
import type { PolicyRequest } from "../../engine/admission-request.ts";
import { type FieldPath, formatPath, InputError } from "../../support/input-error.ts";
import { deepEqual } from "../../support/json.ts";
import type { Policy, PolicyContext, RuleOutcome } from "../policies/policy.ts";
import { aggregated } from "../refusal.ts";
import { type Binding, bindingsOf } from "./bindings.ts";
import { Compiler, Dependencies } from "./compiler.ts";
import { CelError } from "./language/errors.ts";
import { KUBERNETES } from "./libraries/dialects.ts";
import { MatchedKinds, matchesRequest, namesRequest, namesResources, noteMatching } from "./match.ts";
import { applyMutation } from "./mutations.ts";
import { paramsFor } from "./params.ts";
import { CONDITIONS_PATH, compileBody } from "./policy-body.ts";
import { CelScope, checkConditions, orUnmodelled } from "./scope.ts";
import { kubernetesPolicySpec, readSpec } from "./specs.ts";
import { addedUnknownFields } from "./unknown-fields.ts";
import { type Violation, violationsOf } from "./validations.ts";

/** So that no policy can stand in the way of its own repair. */
const EXEMPT_KIND = /^(Validating|Mutating)AdmissionPolicy(Binding)?$/;
const UNASSIGNED_UID = "00000000-0000-0000-0000-000000000000";

/** By the time of validation, the API server has filled in its own fields of a new object. */
function withServerFields(request: PolicyRequest, { unixMs }: PolicyContext): PolicyRequest {
  if (request.operation !== "CREATE" || request.subresource) return request;
  const { object } = request;
  const creationTimestamp = new Date(unixMs).toISOString().replace(/\.\d+/, "");
  const generation = isPod(object) || isWorkload(object) ? 1 : undefined;
  const metadata = { ...object.metadata, uid: UNASSIGNED_UID, creationTimestamp, generation };
  return { ...request, object: { ...object, metadata, status: isPod(object) ? { phase: "Pending" } : object.status } };
}

/** The request fails whatever the `failurePolicy`. */
function undecodable(path: FieldPath, unknown: readonly FieldPath[]): RuleOutcome {
  const fields = unknown.map((field) => `unknown field "${formatPath(field)}"`).join(", ");
  return {
    rule: "",
    path,
    result: "error",
    denies: true,
    message: `Internal error occurred: strict decoding error: ${fields}`,
  };
}

export function compileKubernetesPolicy(policy: KubeObject): Policy {
  const ref = refOf(policy);
  const spec = readSpec(kubernetesPolicySpec, policy.spec, ref);
  const mutates = policy.kind === "MutatingAdmissionPolicy";
  const dependencies = new Dependencies();
  const compiler = new Compiler(ref, KUBERNETES, dependencies, spec.paramKind ? ["params"] : []);
  const { variables, conditions, mutations, validations } = compileBody(spec, compiler);
  if ((mutates ? mutations : validations).length === 0) {
    throw new InputError({
      message: "it needs at least one entry",
      object: ref,
      path: ["spec", mutates ? "mutations" : "validations"],
    });
  }
  noteMatching(spec.matchConstraints, dependencies);

  const enforces = ({ validationActions }: Binding) => mutates || validationActions.includes("Deny");

  function violated({ path, result, message }: Violation, binding: Binding, isEnforced: boolean): RuleOutcome {
    const denies = isEnforced && (result === "fail" || spec.failurePolicy === "Fail");
    const denier = `${mutates ? "policy" : policy.kind} '${policy.metadata.name}' with binding '${binding.name}'`;
    return { rule: "", path, result, denies, message: denies ? `${denier} denied request: ${message}` : message };
  }

  const erred = (path: FieldPath, message: string, binding: Binding, isEnforced = true) =>
    violated({ path, result: "error", message }, binding, isEnforced);

  function evaluate(
    request: PolicyRequest,
    context: PolicyContext,
    binding: Binding,
    params: KubeObject | null,
  ): RuleOutcome[] {
    const isEnforced = enforces(binding);
    const met = checkConditions(
      conditions,
      new CelScope(request, context, variables, { params, namespaceObject: null }),
    );
    if (met === false) return [{ rule: "", path: CONDITIONS_PATH, result: "skip" }];
    if (met !== true)
      return [erred(CONDITIONS_PATH, aggregated(met.map(({ message }) => message)), binding, isEnforced)];
    if (!mutates) {
      const violations = [...violationsOf(validations, new CelScope(request, context, variables, { params }))];
      if (violations.length === 0) return [{ rule: "", path: ["spec", "validations"], result: "pass" }];
      return violations.map((violation) => violated(violation, binding, isEnforced));
    }
    let { object } = request;
    return mutations.map((mutation): RuleOutcome => {
      const { path } = mutation;
      const mutated = applyMutation(
        mutation,
        object,
        new CelScope({ ...request, object }, context, variables, { params }),
      );
      if (mutated instanceof CelError) return erred(path, mutated.message, binding);
      const unknown = mutated === object ? [] : addedUnknownFields(object, mutated);
      if (unknown.length > 0) return undecodable(path, unknown);
      const patched = mutated === object ? object : withDefaults(mutated);
      if (deepEqual(patched, object)) return { rule: "", path, result: "skip" };
      object = patched;
      return { rule: "", path, result: "pass", patched };
    });
  }

  function admit(request: PolicyRequest, context: PolicyContext): RuleOutcome[] {
    const { store } = context;
    const bindings = bindingsOf(policy, store);
    if (bindings.length === 0 || EXEMPT_KIND.test(request.object.kind)) return [];
    if (!matchesRequest(spec.matchConstraints, request, store)) return [];
    const outcomes: RuleOutcome[] = [];
    for (const binding of bindings) {
      if (namesResources(binding.matchResources)) dependencies.volatile = true;
      if (binding.matchResources && !matchesRequest(binding.matchResources, request, store)) continue;
      const found = paramsFor(spec.paramKind, binding.paramRef, request.object, store);
      if (found instanceof CelError) {
        outcomes.push(erred(["spec", "paramKind"], `failed to configure binding: ${found.message}`, binding));
        continue;
      }
      for (const params of found) {
        const object = outcomes.findLast(({ patched }) => patched)?.patched ?? request.object;
        outcomes.push(...orUnmodelled(() => evaluate({ ...request, object }, context, binding, params)));
      }
    }
    return outcomes;
  }

  const run = (request: PolicyRequest, context: PolicyContext) =>
    orUnmodelled(() => admit(mutates ? request : withServerFields(request, context), context));
  const [matched, none] = [new MatchedKinds([spec.matchConstraints]), new Set<string>()];
  return {
    ref,
    host: "api-server",
    failurePolicy: spec.failurePolicy,
    reinvoked: mutates && spec.reinvocationPolicy === "IfNeeded",
    kinds: { mutate: mutates ? matched : none, validate: mutates ? none : matched },
    /** A binding that names resources sets it, once it has been met. */
    get volatile() {
      return dependencies.volatile;
    },
    // Any binding may select namespaces.
    reads: [...new Set([`${policy.kind}Binding`, "Namespace", ...(spec.paramKind ? [spec.paramKind.kind] : [])])],
    mutate: mutates ? run : () => [],
    validate: mutates ? () => [] : run,
    gets: (phase, request) => mutates === (phase === "mutate") && namesRequest(spec.matchConstraints, request),
  };
}
