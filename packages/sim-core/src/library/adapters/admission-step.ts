import type { AdmissionStep as EngineStep } from "../../admission/step.ts";
import type { Refusal } from "../../api/admission.ts";
import { refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { shapeProblems } from "../../api/validation/shape.ts";
import type { AdmissionRequest } from "../../engine/admission-request.ts";
import type { Scenario } from "../../scenario/scenario.ts";
import { requestedObjects } from "../../scenario/timeline/actions.ts";
import { describeProblem } from "../../support/input-error.ts";
import { deepEqual, deepFreeze } from "../../support/json.ts";
import type { AdmissionStep } from "../extensions.ts";
import { plain } from "../present.ts";
import { refusalMessageOf } from "./refusal-message.ts";

const hasDaemonSet = (scenario: Scenario) =>
  [...scenario.existing, ...requestedObjects(scenario)].some(({ kind }) => kind === "DaemonSet");

function mutated(step: AdmissionStep, { object, operation, oldObject }: AdmissionRequest): KubeObject {
  const fault = (what: string) => new TypeError(`the mutate of ${step.name} ${what}`);
  const draft = plain(object);
  const returned: unknown = step.mutate!(draft, { operation, oldObject });
  if (returned instanceof Promise) throw fault("returned a promise; it must be synchronous");
  if (deepEqual(draft, object)) {
    const isNewObject = returned instanceof Object && "metadata" in returned && !deepEqual(returned, object);
    if (isNewObject) throw fault("returned a new object; it must edit the one that it is given");
    return object;
  }
  if (!draft.metadata || refOf(draft) !== refOf(object)) throw fault("changed an object's kind, name or namespace");
  // The caller may go on using what it put in, so that must not be frozen with the object.
  const result = plain(draft);
  const [problem] = shapeProblems(result);
  if (problem) throw fault(`made a malformed object: ${describeProblem(problem)}`);
  return result;
}

function refusalBy(step: AdmissionStep, { object, operation, oldObject }: AdmissionRequest): Refusal | undefined {
  const answer = step.validate!(deepFreeze(object), { operation, oldObject });
  const reason = refusalMessageOf(answer, `the validate of ${step.name}`);
  if (reason === undefined) return undefined;
  const message = `admission webhook ${JSON.stringify(step.name)} denied the request: ${reason}`;
  return { admitted: false, message, rule: step.name, kind: "Policy", waitsOn: [] };
}

export function engineStep(step: AdmissionStep, scenario: Scenario): EngineStep {
  return {
    name: step.name,
    kinds: step.kinds,
    // A DaemonSet's pods share a decision although each names its node, which the caller's function may look at.
    // To read pods is to have each decided afresh.
    reads: hasDaemonSet(scenario) ? ["Pod"] : [],
    mutate: step.mutate && ((request) => mutated(step, request)),
    validate: step.validate && ((request) => refusalBy(step, request)),
  };
}
