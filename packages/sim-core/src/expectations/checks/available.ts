import * as z from "zod";
import { countOrPercentField } from "../../api/field-schemas.ts";
import { scaledValue } from "../../api/int-or-percent.ts";
import { isMirrorPod } from "../../api/pod/traits.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Workload } from "../../api/shapes/workloads.ts";
import { forKinds, workloadKindsWith } from "../../api/workload-kind.ts";
import { serves, watchServing } from "../../controllers/nodes/serving.ts";
import type { Change } from "../../engine/component.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { World } from "../../engine/world.ts";
import { countOf } from "../../support/collections.ts";
import { formatDuration } from "../../support/duration.ts";
import { counted } from "../../support/phrases.ts";
import { defineCheck, held, inconclusive, violated } from "../check.ts";
import { FirstViolations, firstAndMore } from "../first-violations.ts";
import { covers, describeTarget, subjectOf, targetField } from "../target.ts";
import {
  isCustomOwner,
  isEmptied,
  keepsRunning,
  podsWithoutNode,
  subjectsOf,
  type TargetPods,
  targetPodsOf,
} from "../target-pods.ts";

export const available = defineCheck({
  schema: z.strictObject({ target: targetField, atLeast: countOrPercentField }),
  monitor({ target, atLeast }, window) {
    const isAll = target.by === "all";
    const faults = new FirstViolations(window);
    const lowest = window.table<number>("lowest", { fingerprint: false });
    /** Under `all`, a new workload is held to the bound once it has reached it. */
    const starting = window.table<true>("starting", { followsObject: true });

    /** What is wrong, if anything. */
    function shortfall({ subject, pods, wanted, runsToCompletion }: TargetPods, world: World): string | undefined {
      if (isAll && (wanted === 0 || runsToCompletion)) return undefined;
      const ready = countOf(pods, (pod) => serves(world, pod));
      // A percentage of no pods would be met by an outage.
      const needed = scaledValue(atLeast, target.by === "evicted" ? wanted : Math.max(wanted, 1), "up");
      if (ready < needed) return `${subject} had ${ready} Ready at ${formatDuration(world.nowMs)}, and needs ${needed}`;
      if (ready < (lowest.get(world, "") ?? Number.POSITIVE_INFINITY)) lowest.set(world, "", ready);
      return undefined;
    }

    /** A Job serves nobody, so `all` only asks that its pods have nodes at the end. */
    function shortfallAtClose(members: TargetPods, world: World): string | undefined {
      const waiting = isAll && members.runsToCompletion ? podsWithoutNode(members, world) : 0;
      return waiting > 0
        ? `${members.subject} has ${counted(waiting, "pod")} without a node`
        : shortfall(members, world);
    }

    const isWatched = (object: KubeObject, world: World) => window.isOpen(world) && covers(target, object, world);
    const isWatchedPod = (pod: Pod, world: World) =>
      isWatched(pod, world) && (!isAll || (keepsRunning(pod) && !isMirrorPod(pod)));

    function podCreated(ref: string, pod: Pod, world: World): void {
      if (!isWatchedPod(pod, world)) return;
      const workload = workloadOf(world.store, pod);
      if (isAll && workload === ref) starting.set(world, ref, true);
      else if (isCustomOwner(workload) && keepsRunning(pod)) window.review(world, subjectOf(target, pod, world));
    }

    function workloadChanged(change: Change<Workload>, world: World): void {
      const { ref, before, after, object } = change;
      if (before?.spec === after?.spec || !isWatched(object, world)) return;
      // A Deployment's ReplicaSets change at each step of a rollout, but what it wants does not.
      if (workloadOf(world.store, object) !== ref && describeTarget(target) !== ref) return;
      if (isAll && !before) starting.set(world, ref, true);
      if (isAll && isEmptied(change, world) && scaledValue(atLeast, 1, "up") > 0) {
        const fate = `${after ? "stopped wanting pods" : "was deleted"} at ${formatDuration(world.nowMs)}`;
        faults.add(world, ref, `${ref} ${fate}; if that is meant, list it under \`except\``);
      }
      window.review(world, subjectOf(target, object, world));
    }

    function review(subject: string, world: World): void {
      const fault = shortfall(targetPodsOf(target, subject, world), world);
      if (fault === undefined) starting.delete(world, subject);
      else if (!starting.get(world, subject)) faults.add(world, subject, fault);
    }

    const serving = watchServing((pod, gained, world) => {
      if ((gained > 0 && !isAll) || !isWatchedPod(pod, world)) return;
      const subject = subjectOf(target, pod, world);
      if (gained < 0 || starting.get(world, subject)) window.review(world, subject);
    });

    return {
      onEvent: serving.onEvent,
      watches: {
        Pod(change: Change<Pod>, world) {
          if (!change.before) podCreated(change.ref, change.object, world);
          serving.onPodChange(change, world);
        },
        ...forKinds(workloadKindsWith("statedPods"), workloadChanged),
      },
      open(world) {
        for (const subject of subjectsOf(target, world)) review(subject, world);
      },
      review,
      judgedAtClose: true,
      needsPods: true,
      judge(world) {
        const fault = faults.judge(world);
        if (fault) return fault;
        // Also those that were never reviewed: a DaemonSet comes to want more pods with no change to itself.
        const everyone = subjectsOf(target, world).map((subject) => targetPodsOf(target, subject, world));
        const short = everyone.flatMap((members) => shortfallAtClose(members, world) ?? []);
        if (short.length > 0) return violated(firstAndMore(short));
        if (isAll && everyone.every(({ wanted, runsToCompletion }) => wanted === 0 || runsToCompletion))
          return inconclusive("no workload has replicas that should keep running");
        return held(`never fewer than ${lowest.get(world, "") ?? atLeast} Ready`);
      },
    };
  },
});
