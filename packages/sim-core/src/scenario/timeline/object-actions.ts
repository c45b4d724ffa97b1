// What a user does to objects with kubectl.

import * as z from "zod";
import { countField, refField } from "../../api/field-schemas.ts";
import { kindNamed } from "../../api/kinds.ts";
import { kindOfRef, type Ref, refOf } from "../../api/ref.ts";
import { SCALABLE_KINDS } from "../../api/scale.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Deployment } from "../../api/shapes/workloads.ts";
import { shapeProblems } from "../../api/validation/shape.ts";
import { traitsOf } from "../../api/workload.ts";
import { restartPodGroup } from "../../controllers/operators/pod-group.ts";
import { deleteDependents } from "../../controllers/owned/garbage-collector.ts";
import { type Action, defineAction } from "../../engine/action.ts";
import { deleteAdmitted, deletionRefusal } from "../../engine/api.ts";
import { reviewScale } from "../../engine/subresources.ts";
import type { World } from "../../engine/world.ts";
import { InputError } from "../../support/input-error.ts";
import { deepEqual } from "../../support/json.ts";
import { suggestionFor } from "../../support/nearest.ts";
import { listed } from "../../support/phrases.ts";
import { MOST_REPLICAS } from "../limits.ts";
import { patched, patchSchema } from "./patch.ts";
import { applyRelease } from "./release.ts";
import { RESTARTABLE_KINDS, restartWorkload } from "./restart.ts";
import { forgetRefusal, recordRefusal, submit, wasRefused } from "./user-request.ts";

const cannotBe = (verb: string, kinds: readonly string[]) =>
  `this cannot be ${verb}\nName one of: ${kinds.join(", ")}.`;

/** Undefined when its creation was refused, which the run already reports. */
function liveTarget<T extends KubeObject>(world: World, ref: Ref): T | undefined {
  const object = world.store.get<T>(ref);
  if (object || wasRefused(world, ref)) return object;
  const mend = suggestionFor(ref, world.store.list(kindOfRef(ref)).map(refOf));
  throw new InputError({ message: `${ref} does not exist at that time`, mend });
}

const apply = defineAction<readonly KubeObject[]>({
  schema: z.array(z.custom<KubeObject>()),
  describe: (objects) => `apply ${listed(objects.map(refOf)) || "nothing"}`,
  perform: (objects, world) => applyRelease(world, objects),
});

const remove = defineAction({
  schema: refField.describe("As kubectl delete."),
  describe: (ref) => `delete ${ref}`,
  perform(ref, world) {
    const object = liveTarget(world, ref);
    forgetRefusal(world, ref);
    const options = { propagation: "Background" } as const;
    const refusal = deletionRefusal(world, ref, options);
    if (refusal) return recordRefusal(world, ref, { ...refusal, verb: "delete" });
    if (object?.kind === "Namespace") deleteDependents(world, ref, "Background");
    deleteAdmitted(world, ref, options);
  },
});

const restart = defineAction({
  schema: refField
    .refine((ref) => traitsOf(ref)?.rollsOut || !kindNamed(kindOfRef(ref)), cannotBe("restarted", RESTARTABLE_KINDS))
    .describe("As kubectl rollout restart, or an operator's command that restarts its pods."),
  describe: (ref) => `restart ${ref}`,
  perform(ref, world) {
    const workload = liveTarget<Deployment>(world, ref);
    if (workload && !traitsOf(ref)) {
      if (restartPodGroup(world, ref)) return;
      throw new InputError({ message: `${ref} cannot be restarted`, mend: "Name one of the workloads that it owns." });
    }
    if (workload?.spec.paused) {
      recordRefusal(world, ref, {
        rule: "paused",
        kind: "RolloutPaused",
        message: "can't restart paused deployment (run rollout resume first)",
      });
    } else if (workload) restartWorkload(world, workload);
  },
});

const scale = defineAction({
  schema: z.strictObject({
    target: refField.refine((ref) => SCALABLE_KINDS.includes(kindOfRef(ref)), cannotBe("scaled", SCALABLE_KINDS)),
    replicas: countField.max(MOST_REPLICAS),
  }),
  describe: ({ target, replicas }) => `scale ${target} to ${replicas}`,
  perform({ target, replicas }, world) {
    const workload = liveTarget<Deployment>(world, target);
    if (!workload) return;
    const answer = reviewScale(world, workload, replicas);
    if (!answer.admitted) return recordRefusal(world, target, { ...answer, verb: "scale" });
    forgetRefusal(world, target, "scale");
    if (answer.object.spec.replicas !== workload.spec.replicas) world.write(answer.object);
  },
});

const patch = defineAction({
  schema: patchSchema,
  describe: ({ target }) => `patch ${target}`,
  perform(given, world) {
    const live = liveTarget(world, given.target);
    if (!live) return;
    const object = patched(live, given);
    const problems = shapeProblems(object);
    if (problems.length > 0) throw new InputError(problems);
    if (!deepEqual(object.status, live.status)) {
      throw new InputError({
        message: `the patch changes the status of ${given.target}, which the API server would drop`,
        mend: "Use an action such as fail or recommend, or patch it before time 0, in a variant.",
      });
    }
    submit(world, object);
  },
});

export const objectActions: Record<string, Action> = { apply, delete: remove, restart, scale, patch };
