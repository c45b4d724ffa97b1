// What the user asks of the API server. A refusal is an outcome, unless the object is invalid as it was written.

import type { Refusal } from "../../api/admission.ts";
import { withDefaults } from "../../api/defaults/defaults.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { validationErrors } from "../../api/validation/validate.ts";
import type { Answer } from "../../engine/admission-request.ts";
import type { DeleteOptions } from "../../engine/api.ts";
import { createObject, deleteObject, updateObject } from "../../engine/api.ts";
import type { Blocker } from "../../engine/blocker.ts";
import { refusalDetails, reportRefused } from "../../engine/refused-requests.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { InputError, type Problem } from "../../support/input-error.ts";
import { oneLine } from "../../support/phrases.ts";
import { problemIn } from "../manifests/provenance.ts";

type Refused = Pick<Refusal, "message" | "rule" | "kind" | "explanation" | "fields" | "requested"> & {
  verb?: "delete" | "scale";
};

/** The rule behind what a failed hook leaves undone. */
export const STOPPED_RELEASE = "hook";

/** By object, until a later request for it succeeds. */
const refusals = new Table<Refused>("refused-requests");

export const invalidAsWritten = (object: KubeObject): Problem[] =>
  validationErrors(withDefaults(object)).map(({ path, message }) =>
    problemIn(object, {
      path,
      message: message.replace(/^\S+: /, ""),
      mend: "The API server refuses this. Correct the field.",
    }),
  );

export function recordRefusal(world: World, ref: Ref, refusal: Refused): void {
  const { message, rule, kind, explanation, fields, requested, verb } = refusal;
  refusals.set(world, ref, { message, rule, kind, explanation, fields, requested, verb });
  reportRefused(world, ref, refusal);
}

/** False when it is refused. */
export function requestDeletion(world: World, ref: Ref, options: DeleteOptions): boolean {
  const refusal = deleteObject(world, ref, options);
  if (refusal) recordRefusal(world, ref, { ...refusal, verb: "delete" });
  return !refusal;
}

/** With a verb, only a refusal of that. */
export function forgetRefusal(world: World, ref: Ref, verb?: Refused["verb"]): void {
  if (!verb || refusals.get(world, ref)?.verb === verb) refusals.delete(world, ref);
}

export const wasRefused = (world: World, ref: Ref): boolean => refusals.get(world, ref) !== undefined;

/** `written` is what the user gave, where that was merged with the live object to make `object`. */
export function submit(world: World, object: KubeObject, written = object): Answer {
  const ref = refOf(object);
  const answer = world.store.get(ref) ? updateObject(world, object) : createObject(world, object);
  if (answer.admitted) forgetRefusal(world, ref);
  else {
    const problems = answer.rule === "validation" ? invalidAsWritten(written) : [];
    if (problems.length > 0) throw new InputError(problems);
    recordRefusal(world, ref, answer);
  }
  return answer;
}

export const refusedRequests = (world: World): Blocker[] =>
  refusals.rows(world).map(([ref, refused]) => {
    const { message, rule, kind, fields, requested, verb } = refused;
    const request = kind === "ReleaseStopped" ? undefined : (verb ?? (world.store.get(ref) ? "change" : "create"));
    return {
      workload: ref,
      problem: "refused",
      summary: request ? `The request to ${request} it was refused: ${oneLine(message)}` : message,
      details: refusalDetails(refused),
      rules: [rule],
      kinds: [kind],
      fields,
      requested,
      request,
      keepsPods: verb !== undefined,
    };
  });
