import * as z from "zod";
import { conditionOf } from "../../api/conditions.ts";
import { durationField } from "../../api/field-schemas.ts";
import type { DaemonSet, Deployment, StatefulSet } from "../../api/shapes/workloads.ts";
import { isWorkload } from "../../api/workload.ts";
import { forKinds, workloadKindsWith } from "../../api/workload-kind.ts";
import { isRolledOut, updatedPods } from "../../controllers/workloads.ts";
import type { Change } from "../../engine/component.ts";
import { messageOf } from "../../engine/event-log.ts";
import type { World } from "../../engine/world.ts";
import { formatDuration } from "../../support/duration.ts";
import { InputError } from "../../support/input-error.ts";
import { deepEqual } from "../../support/json.ts";
import { defineCheck, inconclusive, violatedForGood } from "../check.ts";
import { Deadlines } from "../deadlines.ts";
import { firstAndMore } from "../first-violations.ts";
import { covers, describeTarget, targetField } from "../target.ts";
import { isEmptied } from "../target-pods.ts";

type Rolling = Deployment | StatefulSet | DaemonSet;

const rolloutKey = (workload: string) => `the rollout of ${workload}`;

/** `kubectl rollout status` fails then, even if the rollout goes on to finish. */
const hasTimedOut = (workload: Rolling) =>
  workload.kind === "Deployment" && conditionOf(workload, "Progressing")?.reason === "ProgressDeadlineExceeded";

/** A rollout begins when a workload is created or its template changes. One that is overtaken ends with the last. */
export const rolledOut = defineCheck({
  schema: z.strictObject({ target: targetField, within: durationField }),
  monitor({ target, within }, window) {
    const deadlines = new Deadlines(window, { withinMs: within, goal: "finish" });
    const refusedChanges = window.table<{ message: string }>("refused-changes");
    const timedOut = window.table<{ message: string }>("timed-out");
    /** What each unfinished rollout set out to replace, if it began in the window. */
    const replaced = window.table<Rolling["spec"]["template"]>("replaced-templates", { followsObject: true });

    function fail(ref: string, how: string, world: World): void {
      replaced.delete(world, ref);
      deadlines.fail(world, rolloutKey(ref), `${ref} ${how} before its rollout finished`);
    }

    function begin({ ref, before, object }: Change<Rolling>, world: World): void {
      const earlier = replaced.get(world, ref);
      if (window.isOpen(world)) refusedChanges.delete(world, ref);
      if (earlier && deepEqual(earlier, object.spec.template)) fail(ref, "was rolled back", world);
      else if (!earlier && before && window.isOpen(world)) replaced.set(world, ref, before.spec.template);
      deadlines.begin(world, rolloutKey(ref), ref);
    }

    function follow(change: Change<Rolling>, world: World): void {
      const { ref, before, after } = change;
      const begins =
        after && (before ? !deepEqual(before.spec.template, after.spec.template) : !isRolledOut(world.store, after));
      if (begins && covers(target, after, world)) begin(change, world);
      if (!deadlines.get(world, rolloutKey(ref))) return;
      if (
        after &&
        hasTimedOut(after) &&
        !(before && hasTimedOut(before)) &&
        window.isOpen(world) &&
        !timedOut.get(world, ref)
      )
        timedOut.set(world, ref, {
          message: `${ref} exceeded its progress deadline at ${formatDuration(world.nowMs)}`,
        });
      if (!after) fail(ref, "was deleted", world);
      else if (isEmptied(change, world)) fail(ref, "stopped wanting pods", world);
      else window.review(world, ref);
    }

    return {
      watches: forKinds(workloadKindsWith("rollsOut"), follow),
      review(ref, world) {
        const workload = world.store.get<Rolling>(ref);
        if (!workload || !isRolledOut(world.store, workload)) return;
        replaced.delete(world, ref);
        // kubectl also calls it finished with no replicas, or with a partition that holds every pod back.
        deadlines.end(world, rolloutKey(ref), updatedPods(workload) > 0);
      },
      onEvent(event, world) {
        const object = event.reason === "Refused" && window.isOpen(world) ? world.store.get(event.object) : undefined;
        if (!object || !isWorkload(object) || !covers(target, object, world)) return;
        const message = `the change to ${event.object} was refused: ${messageOf(event)}`;
        refusedChanges.set(world, event.object, { message });
      },
      needsPods: true,
      judge(world, end) {
        const refusals = refusedChanges.rows(world).map(([, { message }]) => message);
        if (refusals.length > 0) return violatedForGood(firstAndMore(refusals));
        if (deadlines.sawAny(world)) {
          const judgement = deadlines.judge(world, end, "");
          const timeOuts = timedOut.rows(world).map(([, { message }]) => message);
          if (judgement.verdict !== "violated" && timeOuts.length > 0) return violatedForGood(firstAndMore(timeOuts));
          if (judgement.verdict !== "held" || deadlines.reachedAny(world)) return judgement;
          return inconclusive("no rollout in the window started a pod");
        }
        throw new InputError({
          message: `no rollout${target.by === "all" ? "" : ` of ${describeTarget(target)}`} starts ${window.describe() ?? "in this run"}, so rolledOut has nothing to check`,
          mend: "Add a restart, patch or apply to the timeline, or move `from` to before the rollout.",
        });
      },
    };
  },
});
