import { traitsOf } from "../api/workload.ts";
import type { World } from "../engine/world.ts";
import { counted } from "../support/phrases.ts";
import { type CheckMonitor, held, inconclusive, type Judgement, violated } from "./check.ts";
import { firstAndMore } from "./first-violations.ts";
import type { Target } from "./target.ts";
import { subjectsOf, succeededPods, type TargetPods, targetPodsOf } from "./target-pods.ts";

/** A monitor for a check of where a target's pods are at the end. A Job that is done is judged by where it ran. */
export function judgePodsAtClose(
  target: Target,
  judge: (members: TargetPods, world: World) => Judgement,
): CheckMonitor {
  function judgeEach(world: World): Judgement {
    const judgements = subjectsOf(target, world)
      .map((subject) => targetPodsOf(target, subject, world))
      .filter(({ wanted, pods }) => wanted + pods.length > 0)
      .map((members) => judge(members, world));
    if (judgements.length === 0) return inconclusive("no workload has any replicas at the end");
    const failures = judgements.filter(({ verdict }) => verdict === "violated").map(({ detail }) => detail);
    if (failures.length > 0) return violated(firstAndMore(failures));
    return judgements.length === 1 ? judgements[0]! : held(`holds for ${counted(judgements.length, "workload")}`);
  }

  function judgeWhole(world: World): Judgement {
    const members = targetPodsOf(target, subjectsOf(target, world)[0]!, world);
    const { subject, pods, wanted, isGone, runsToCompletion } = members;
    if (isGone) return violated(`nothing is left of ${subject}`);
    if (wanted + pods.length > 0 || target.by === "evicted") return judge(members, world);
    if (!runsToCompletion) return violated(`${subject} wants no pods`);
    const finished = succeededPods(target, world);
    if (finished.length > 0) return judge({ ...members, pods: finished, wanted: finished.length }, world);
    return (traitsOf(subject)?.recurs ? inconclusive : violated)(`no pod of ${subject} runs, or has succeeded`);
  }

  return {
    judgedAtClose: true,
    seesOnlyClose: true,
    needsPods: true,
    judge: target.by === "all" ? judgeEach : judgeWhole,
  };
}
