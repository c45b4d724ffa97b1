import type { KubeObject } from "../../api/shapes/meta.ts";
import { policySchema } from "../../autoscaling/descheduler/policy.ts";
import { policyIn } from "../../autoscaling/descheduler/source.ts";
import type { Findings } from "../findings.ts";
import { parseWith } from "../format/parse.ts";
import { originOf, problemIn } from "./provenance.ts";

/** A mistake in the text of a ConfigMap is located at that text. */
export function checkDeschedulerPolicy(object: KubeObject, findings: Findings): void {
  const found = policyIn(object);
  if (!found) return;
  const { value, textPath } = found;
  if (value !== undefined) parseWith(policySchema, { value, origin: originOf(object, textPath) }, findings);
  else {
    const mend = "Fix its syntax. To see where it is wrong, include the policy as a file of its own.";
    findings.add(problemIn(object, { path: textPath, message: "this descheduler policy is not valid YAML", mend }));
  }
}
