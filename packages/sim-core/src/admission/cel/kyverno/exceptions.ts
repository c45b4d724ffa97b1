// The PolicyException of policies.kyverno.io.

import { groupOf } from "../../../api/kinds.ts";
import { refOf } from "../../../api/ref.ts";
import type { KubeObject } from "../../../api/shapes/meta.ts";
import type { PolicyRequest } from "../../../engine/admission-request.ts";
import { memoByIdentity } from "../../../support/memo.ts";
import type { PolicyContext } from "../../policies/policy.ts";
import { Compiler, Dependencies } from "../compiler.ts";
import type { CelError } from "../language/errors.ts";
import { KYVERNO } from "../libraries/dialects.ts";
import { byName } from "../params.ts";
import { CelScope, checkConditions } from "../scope.ts";
import { exceptionSpec, readSpec } from "../specs.ts";

export const KYVERNO_CEL_GROUP = "policies.kyverno.io";

/** Throws `InputError` for a broken one. */
export const readException = memoByIdentity((exception: KubeObject) => {
  const ref = refOf(exception);
  const spec = readSpec(exceptionSpec, exception.spec, ref);
  const dependencies = new Dependencies();
  const conditions = new Compiler(ref, KYVERNO, dependencies).expressions(spec.matchConditions, [
    "spec",
    "matchConditions",
  ]);
  const volatile = dependencies.volatile || dependencies.reads.size > 0 || spec.expiresAt !== undefined;
  return { ...spec, ref, conditions, volatile };
});

export interface Exemptions {
  /** An exception that takes the request out of the policy altogether. */
  exemptedBy?: string;
  errors: CelError[];
  /** What the other exceptions allow, which expressions see as `exceptions`. */
  allowed: { allowedImages: string[]; allowedValues: string[] };
  volatile: boolean;
}

export function exemptionsFrom(policy: KubeObject, request: PolicyRequest, context: PolicyContext): Exemptions {
  const exceptions = context.store
    .list<KubeObject>("PolicyException")
    .filter(({ apiVersion }) => groupOf(apiVersion) === KYVERNO_CEL_GROUP)
    .sort(byName)
    .map(readException)
    .filter(({ policyRefs }) =>
      policyRefs.some(({ name, kind }) => name === policy.metadata.name && kind === policy.kind),
    );
  const found: Exemptions = {
    errors: [],
    allowed: { allowedImages: [], allowedValues: [] },
    volatile: exceptions.some(({ volatile }) => volatile),
  };
  for (const { ref, conditions, images, allowedValues, expiresAt } of exceptions) {
    if (expiresAt !== undefined && Date.parse(expiresAt) < context.unixMs) continue;
    const met = checkConditions(conditions, new CelScope(request, context, new Map()));
    if (met !== true) {
      found.errors.push(...(met || []));
      continue;
    }
    if (images.length + allowedValues.length === 0) return { ...found, exemptedBy: ref };
    found.allowed.allowedImages.push(...images);
    found.allowed.allowedValues.push(...allowedValues);
  }
  return found;
}
