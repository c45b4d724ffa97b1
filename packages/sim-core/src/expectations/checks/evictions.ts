import * as z from "zod";
import { countField } from "../../api/field-schemas.ts";
import { disruptionOf } from "../../api/pod/state.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Change } from "../../engine/component.ts";
import { formatDuration } from "../../support/duration.ts";
import { counted } from "../../support/phrases.ts";
import { BoundedCounter } from "../bounded-counter.ts";
import { defineCheck, inconclusive } from "../check.ts";
import { isNewlyDisrupted } from "../replacements.ts";
import { covers, describeTarget, isNamed, subjectOf, targetField } from "../target.ts";
import { targetPodsOf } from "../target-pods.ts";

/** Without a target, it counts those of the whole cluster together. */
export const evictions = defineCheck({
  schema: z.strictObject({ target: targetField.optional(), atMost: countField }),
  monitor({ target, atMost }, window) {
    const tally = new BoundedCounter(window, { atMost });
    const sawPod = window.table<true>("saw-pod");
    return {
      watches: {
        Pod(change: Change<Pod>, world) {
          const { ref, before, object: pod } = change;
          if (!before && target && isNamed(target) && covers(target, pod, world))
            world.withoutFootprint(() => sawPod.set(world, "", true));
          if (!isNewlyDisrupted(change) || !window.isOpen(world) || (target && !covers(target, pod, world))) return;
          const describe = () => `${ref} at ${formatDuration(world.nowMs)} (${disruptionOf(pod)})`;
          tally.add(world, target ? subjectOf(target, pod, world) : "", describe);
        },
      },
      judge(world) {
        if (target && isNamed(target) && !sawPod.get(world, "")) {
          const { subject, wanted } = targetPodsOf(target, describeTarget(target), world);
          if (wanted === 0) return inconclusive(`${subject} never had a pod to evict`);
        }
        return tally.judge(world, [], (count, subject) => counted(count, "eviction") + (subject && ` of ${subject}`));
      },
    };
  },
});
