import * as z from "zod";
import { isRolledOut } from "../../controllers/rollout-state.ts";
import type { Change } from "../../engine/component.ts";
import { messageOf } from "../../engine/event-log.ts";
import type { World } from "../../engine/world.ts";
import { durationField } from "../../objects/field-schemas.ts";
import { InputError } from "../../objects/input-error.ts";
import { deepEqual } from "../../objects/json.ts";
import type { DaemonSet, Deployment, StatefulSet } from "../../objects/shapes/workloads.ts";
import { isWorkload } from "../../objects/workload.ts";
import { defineCheck, violatedForGood } from "../check.ts";
import { Deadlines } from "../deadlines.ts";
import { covers, describeTarget, targetField } from "../target.ts";

type Rolling = Deployment | StatefulSet | DaemonSet;

const rolloutKey = (workload: string) => `the rollout of ${workload}`;

/** A rollout begins when a workload is created or its template changes. One that is overtaken ends with the last. */
export const rolledOut = defineCheck({
  schema: z.strictObject({ target: targetField, within: durationField }),
  monitor({ target, within }, window) {
    const deadlines = new Deadlines(window, { withinMs: within, goal: "finish", earlierApart: target.by === "all" });
    const refusedChange = window.table<{ message: string }>("refused-change");

    function follow({ ref, before, after }: Change<Rolling>, world: World): void {
      const begins =
        after && (before ? !deepEqual(before.spec.template, after.spec.template) : !isRolledOut(world.store, after));
      if (begins && covers(target, after, world)) deadlines.begin(world, rolloutKey(ref), ref);
      if (deadlines.get(world, rolloutKey(ref))) window.review(world, ref);
    }

    return {
      watches: { Deployment: follow, StatefulSet: follow, DaemonSet: follow },
      review(ref, world) {
        const workload = world.store.get<Rolling>(ref);
        if (!workload) deadlines.fail(world, rolloutKey(ref), `${ref} was deleted before its rollout finished`);
        else if (isRolledOut(world.store, workload)) deadlines.end(world, rolloutKey(ref), true);
      },
      hears(event, world) {
        const object = event.reason === "Refused" && window.isOpen(world) ? world.store.get(event.object) : undefined;
        if (!object || !isWorkload(object) || !covers(target, object, world)) return;
        refusedChange.set(world, "", { message: `the change to ${event.object} was refused: ${messageOf(event)}` });
      },
      needsPods: true,
      open: (world) => deadlines.open(world),
      judge(world, end) {
        if (deadlines.sawAny(world)) return deadlines.judge(world, end, "no new rollout began");
        const refusal = refusedChange.get(world, "");
        if (refusal) return violatedForGood(refusal.message);
        throw new InputError({
          message: `no rollout of ${describeTarget(target)} is under way in this expectation's window`,
          mend: "Add a restart, patch or apply to the timeline, or move `from` to before the rollout.",
        });
      },
    };
  },
});
