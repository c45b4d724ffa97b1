import * as z from "zod";
import { desiredPods, isRolledOut } from "../../controllers/rollout-state.ts";
import type { Change } from "../../engine/component.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { World } from "../../engine/world.ts";
import { countOf } from "../../objects/collections.ts";
import { durationField } from "../../objects/field-schemas.ts";
import { isActive, isUnscheduled } from "../../objects/pod-state.ts";
import { controllerRefOf, type Ref } from "../../objects/ref.ts";
import type { Pod } from "../../objects/shapes/pod.ts";
import type { Job, Workload } from "../../objects/shapes/workloads.ts";
import { defineCheck, inconclusive } from "../check.ts";
import { Deadlines } from "../deadlines.ts";
import { covers, targetField } from "../target.ts";

const refusedKey = (controller: Ref) => `the refused pod of ${controller}`;

function lacksPods({ store }: World, ref: Ref): boolean {
  const controller = store.get<Workload>(ref);
  if (!controller) return false;
  const shortfall = desiredPods(store, controller) - countOf(store.podsOf(ref), isActive);
  return shortfall > 0 || (shortfall === 0 && controller.kind === "Deployment" && !isRolledOut(store, controller));
}

/** Other controllers delete a waiting pod because they want fewer; a Job, because its time is up. */
function isGivenUpByJob({ store }: World, pod: Pod): boolean {
  const owner = controllerRefOf(pod);
  const job = owner?.startsWith("Job/") ? store.get<Job>(owner) : undefined;
  return job?.spec.activeDeadlineSeconds !== undefined && !job.spec.suspend;
}

export const scheduled = defineCheck({
  schema: z.strictObject({ target: targetField, within: durationField }),
  monitor({ target, within }, window) {
    const deadlines = new Deadlines(window, {
      withinMs: within,
      goal: "get a node",
      earlierApart: target.by === "all",
    });
    /** Controllers whose latest create went through, so that their refusals are over unless another follows. */
    const admitted = window.table<true>("admitted");
    const reviewIfRefused = ({ ref }: Change<Workload>, world: World) => {
      if (deadlines.get(world, refusedKey(ref))) window.review(world, ref);
    };

    function podCreated(ref: Ref, pod: Pod, world: World): void {
      const workload = workloadOf(world.store, pod);
      const refused = [controllerRefOf(pod) ?? workload, workload].find((owner) =>
        deadlines.get(world, refusedKey(owner)),
      );
      if (refused) {
        admitted.set(world, refused, true);
        window.review(world, refused);
      }
      if (!isUnscheduled(pod) || !covers(target, pod, world)) return;
      deadlines.begin(world, ref, workload, refused ? deadlines.get(world, refusedKey(refused)) : undefined);
    }

    return {
      watches: {
        Pod({ ref, before, after }: Change<Pod>, world) {
          if (!before) podCreated(ref, after!, world);
          else if (isUnscheduled(before) && !(after && isUnscheduled(after))) {
            const isBound = after?.spec.nodeName !== undefined;
            if (isBound || !isGivenUpByJob(world, before)) deadlines.end(world, ref, isBound);
            else deadlines.fail(world, ref, `${ref} had no node when its Job gave it up`);
          }
        },
        Deployment: reviewIfRefused,
        ReplicaSet: reviewIfRefused,
        StatefulSet: reviewIfRefused,
        DaemonSet: reviewIfRefused,
        Job: reviewIfRefused,
      },
      hears({ reason, object }, world) {
        const controller =
          reason === "FailedCreate" || reason === "ReplicaSetRefused" ? world.store.get(object) : undefined;
        if (!controller || !covers(target, controller, world)) return;
        if (controller.kind === "Deployment" && !lacksPods(world, object)) return;
        admitted.delete(world, object);
        deadlines.begin(world, refusedKey(object), workloadOf(world.store, controller));
      },
      review(controller, world) {
        const wasAdmitted = admitted.get(world, controller) === true;
        admitted.delete(world, controller);
        if (wasAdmitted || !lacksPods(world, controller)) deadlines.end(world, refusedKey(controller), wasAdmitted);
      },
      needsPods: true,
      open: (world) => deadlines.open(world),
      judge(world, end) {
        const awaitsSchedule = target.by === "ref" && target.ref.startsWith("CronJob/") && !end.atRest;
        if (awaitsSchedule && !deadlines.sawAny(world))
          return inconclusive(`${target.ref} started no Job in the window`);
        return deadlines.judge(world, end, "no pod had to be scheduled");
      },
    };
  },
});
