// The part of a spec that Kubernetes' policy kinds and Kyverno's have in common.
import type { Compiler } from "./compiler.ts";
import { compileMutations } from "./mutations.ts";
import type { KyvernoPolicySpec } from "./specs.ts";
import { compileAuditAnnotations, compileValidations } from "./validations.ts";

type BodySpec = Pick<
  KyvernoPolicySpec,
  "variables" | "matchConditions" | "mutations" | "validations" | "auditAnnotations"
>;

export const CONDITIONS_PATH = ["spec", "matchConditions"];

export const compileBody = (spec: BodySpec, compiler: Compiler) => ({
  variables: compiler.variables(spec.variables, ["spec", "variables"]),
  conditions: compiler.expressions(spec.matchConditions, CONDITIONS_PATH),
  mutations: compileMutations(spec.mutations, compiler),
  validations: [
    ...compileValidations(spec.validations, ["spec", "validations"], compiler),
    ...compileAuditAnnotations(spec.auditAnnotations, ["spec", "auditAnnotations"], compiler),
  ],
});
