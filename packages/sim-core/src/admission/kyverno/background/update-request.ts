// One turn of Kyverno's background controller: a generate or mutate-existing rule, for one trigger.

import { withDefaults } from "../../../api/defaults/defaults.ts";
import { SIMULATED_KINDS } from "../../../api/kinds.ts";
import { type Ref, refOf } from "../../../api/ref.ts";
import type { KubeObject } from "../../../api/shapes/meta.ts";
import { shapeProblems } from "../../../api/validation/shape.ts";
import { isPod } from "../../../api/workload.ts";
import type { PolicyRequest } from "../../../engine/admission-request.ts";
import { createObject, updateObject } from "../../../engine/api.ts";
import { giveNotice } from "../../../engine/notices.ts";
import { deleteOrRetry } from "../../../engine/refused-requests.ts";
import type { World } from "../../../engine/world.ts";
import { describeProblem } from "../../../support/input-error.ts";
import { deepEqual } from "../../../support/json.ts";
import { memoByIdentity } from "../../../support/memo.ts";
import { contextOf } from "../../policies/policy.ts";
import { noticeOnUnevaluated } from "../../policies/unmodelled.ts";
import { parseKindSelector } from "../match.ts";
import type { KyvernoRule } from "../rules.ts";
import { runRule } from "../run-rule.ts";
import { backgroundRulesIn } from "./catalog.ts";
import { generatedObjectsOf, jobOfKey, setGeneratedObjects } from "./generated-objects.ts";
import { generatedBy, mutatedBy, type Wanted } from "./writes.ts";

const REQUESTER = "kyverno-background-controller";
const OTHER_INPUTS = ["ConfigMap", "ScaledObject", "ClusterPolicy", "Policy", "PolicyException"];

/** Whether what it writes could move a pod, directly or as the input of another policy. */
export const canMovePods = memoByIdentity(({ spec: { generate, mutate } }: KyvernoRule): boolean => {
  const outputs = generate ? (generate.foreach ?? [generate]) : mutate!.targets!;
  return outputs
    .flatMap((output) => ("cloneList" in output && output.cloneList?.kinds) || (output.kind ?? []))
    .map((selector) => parseKindSelector(selector).kind)
    .some((kind) => SIMULATED_KINDS.has(kind) || OTHER_INPUTS.includes(kind) || /[{}*?]/.test(kind));
});

/** Whether the two differ in what a client edits, as opposed to status and the server's own metadata. */
export function isEdit(before: KubeObject, after: KubeObject): boolean {
  const editable = (object: KubeObject) => ({
    ...object,
    metadata: [object.metadata.labels, object.metadata.annotations],
    // A pod is bound through a subresource.
    spec: isPod(object) ? { ...object.spec, nodeName: undefined } : object.spec,
    status: undefined,
  });
  return !deepEqual(editable(before), editable(after));
}

function reportFailure(world: World, rule: KyvernoRule, object: Ref, fault: string): void {
  const message = `policy ${rule.policy.metadata.name}/${rule.spec.name} error: ${fault}`;
  world.report({ type: "Warning", reason: "PolicyError", object, message });
}

function write(world: World, rule: KyvernoRule, object: KubeObject, trigger: Ref): void {
  const ref = refOf(object);
  const [problem] = shapeProblems(object);
  if (problem) {
    reportFailure(world, rule, trigger, `${ref}: ${describeProblem({ path: problem.path, message: problem.message })}`);
    return;
  }
  const [existing, cause] = [world.store.get(ref), world.cause];
  if (existing && rule.spec.generate && !isEdit(existing, withDefaults(object))) return;
  const verb = rule.spec.generate ? (existing ? "synchronizes" : "generates") : "updates";
  const message = `The rule ${rule.spec.name} of ${refOf(rule.policy)} ${verb} it for ${trigger}.`;
  if (canMovePods(rule)) world.cause = world.report({ type: "Note", reason: "PolicyApplied", object: ref, message });
  const answer = (existing ? updateObject : createObject)(world, object, REQUESTER);
  if (!answer.admitted) reportFailure(world, rule, ref, answer.message);
  world.cause = cause;
}

/** What the rule wants now; undefined when that cannot be told. */
function wantedBy(world: World, rule: KyvernoRule, request: PolicyRequest): Wanted[] | undefined {
  const trigger = refOf(request.object);
  let wanted: Wanted[] = [];
  const ending = runRule(rule, request, contextOf(world), (scope) => {
    wanted = rule.spec.generate
      ? generatedBy(rule, request.object, scope)
      : mutatedBy(rule, scope, ({ message }) => reportFailure(world, rule, trigger, message));
    return { result: "pass" };
  });
  if (ending?.result === "error") reportFailure(world, rule, trigger, ending.message!);
  else if (ending?.result !== "unmodelled") return wanted;
  else if (canMovePods(rule)) {
    giveNotice(world, noticeOnUnevaluated(refOf(rule.policy), rule.writtenName, trigger, ending.message));
  }
  return undefined;
}

/** `request` is what set the job off; without an object, that is the trigger as it stands now. */
export function runJob(
  world: World,
  key: string,
  request: Omit<PolicyRequest, "object"> & Partial<PolicyRequest>,
): void {
  const job = jobOfKey(key);
  const rule = backgroundRulesIn(world).find(
    ({ policy, spec }) => spec.name === job.rule && refOf(policy) === job.policy,
  );
  const object = request.object ?? world.store.get(job.trigger);
  const previous = generatedObjectsOf(world, key);
  const lostSource = previous.some(({ source }) => source && !world.store.get(source)) && rule?.spec.generate?.clone;
  const wanted = rule && object && !lostSource ? wantedBy(world, rule, { ...request, object }) : [];
  if (!wanted) return;
  const { synchronize, orphanDownstreamOnPolicyDelete } = rule?.spec.generate ?? {};
  for (const { object } of wanted) {
    const existing = rule!.spec.generate && world.store.get(refOf(object));
    if (!existing || synchronize) write(world, rule!, object, job.trigger);
  }
  const kept = (synchronize && request.operation !== "DELETE" ? wanted : []).map(({ object, source }) => ({
    ref: refOf(object),
    source,
    outlivesRule: source !== undefined || orphanDownstreamOnPolicyDelete === true,
  }));
  setGeneratedObjects(world, key, kept);
  for (const { ref, outlivesRule } of previous) {
    const isWanted = wanted.some(({ object }) => refOf(object) === ref);
    if (!isWanted && (rule ? synchronize : !outlivesRule))
      deleteOrRetry(world, ref, "Kyverno", { requester: "kyverno-background-controller" });
  }
}
