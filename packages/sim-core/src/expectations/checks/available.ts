import * as z from "zod";
import { serves, watchServing } from "../../controllers/nodes/serving.ts";
import type { Change } from "../../engine/component.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { World } from "../../engine/world.ts";
import { countOf } from "../../objects/collections.ts";
import { formatDuration } from "../../objects/duration.ts";
import { countOrPercentField } from "../../objects/field-schemas.ts";
import { scaledValue } from "../../objects/int-or-percent.ts";
import type { KubeObject } from "../../objects/shapes/meta.ts";
import type { Pod } from "../../objects/shapes/pod.ts";
import { defineCheck, violated } from "../check.ts";
import { Faults, firstAndMore } from "../faults.ts";
import { isCustomOwner, membersOf, runsToCompletion, subjectsOf } from "../members.ts";
import { covers, subjectOf, targetField } from "../target.ts";

export const available = defineCheck({
  schema: z.strictObject({ target: targetField, atLeast: countOrPercentField }),
  monitor({ target, atLeast }, window) {
    const faults = new Faults(window);
    const lowest = window.table<number>("lowest", { fingerprint: false });
    /** Under `all`, a workload that is new, or was at fault before, is held to the bound once it has reached it. */
    const starting = window.table<true>("starting", { followsObject: true });

    /** What is wrong, if anything. */
    function shortfall(subject: string, world: World): string | undefined {
      const { pods, wanted, isGone } = membersOf(target, subject, world);
      const ready = countOf(pods, (pod) => serves(world, pod));
      const needed = scaledValue(atLeast, isGone ? 1 : wanted, "up");
      if (target.by === "all" && wanted === 0) return undefined;
      if (ready >= needed && ready < (lowest.get(world, "") ?? Number.POSITIVE_INFINITY)) lowest.set(world, "", ready);
      if (ready >= needed) return undefined;
      return `${subject} had ${ready} Ready at ${formatDuration(world.nowMs)}, and needs ${needed}`;
    }

    function reviewSubjectOf(object: KubeObject, world: World, onlyIfStarting = false): void {
      if (!window.isOpen(world) || !covers(target, object, world)) return;
      const subject = subjectOf(target, object, world);
      if (target.by === "all" && (runsToCompletion(subject) || subject.startsWith("Pod/"))) return;
      if (!onlyIfStarting || starting.get(world, subject)) window.review(world, subject);
    }

    function workloadChanged({ ref, before, after, object }: Change<KubeObject>, world: World): void {
      if (!before && target.by === "all" && window.isOpen(world)) starting.set(world, ref, true);
      if (before?.spec !== after?.spec) reviewSubjectOf(object, world);
    }

    function review(subject: string, world: World): void {
      const fault = shortfall(subject, world);
      if (fault === undefined) starting.delete(world, subject);
      else if (!starting.get(world, subject)) faults.add(world, subject, fault);
    }

    const serving = watchServing((pod, gained, world) => {
      if (gained < 0 || target.by === "all") reviewSubjectOf(pod, world, gained > 0);
    });

    return {
      hears: serving.hears,
      watches: {
        Pod(change: Change<Pod>, world) {
          const { before, object } = change;
          serving.onPodChange(change, world);
          if (!before && object.spec.restartPolicy === "Always" && isCustomOwner(workloadOf(world.store, object)))
            reviewSubjectOf(object, world);
        },
        Deployment: workloadChanged,
        StatefulSet: workloadChanged,
        DaemonSet: workloadChanged,
      },
      open(world) {
        for (const subject of subjectsOf(target, world)) {
          if (target.by === "all" && shortfall(subject, world)) {
            faults.setApart(world, subject);
            starting.set(world, subject, true);
          } else review(subject, world);
        }
      },
      review,
      judgedAtClose: true,
      needsPods: true,
      judge(world) {
        // Also those that were never reviewed: a DaemonSet comes to want more pods with no change to itself.
        const isExcused = (subject: string) => starting.get(world, subject) && faults.isApart(world, subject);
        const short = subjectsOf(target, world).flatMap((subject) =>
          isExcused(subject) ? [] : (shortfall(subject, world) ?? []),
        );
        if (short.length > 0) return faults.judge(world, violated(firstAndMore(short)));
        return faults.judge(world, `never fewer than ${lowest.get(world, "") ?? atLeast} Ready`);
      },
    };
  },
});
