import type { World } from "../engine/world.ts";
import { countOf } from "../objects/collections.ts";
import { counted } from "../objects/phrases.ts";
import { holdsNode } from "../objects/pod-state.ts";
import { inconclusive, type Judgement, type Monitor, violated } from "./check.ts";
import { Faults, firstAndMore } from "./faults.ts";
import { type Members, membersOf, subjectsOf } from "./members.ts";
import type { Target } from "./target.ts";
import type { Window } from "./window.ts";

/** A monitor for a check of where a target's pods are at the end. */
export function judgeMembersAtClose(
  target: Target,
  window: Window,
  judge: (members: Members, world: World) => Judgement,
): Monitor {
  const faults = new Faults(window);
  /** Of the workloads that are set apart. One that ends with fewer has a new fault. */
  const boundAtOpening = window.table<number>("bound-at-opening");
  const boundPods = (subject: string, world: World) => countOf(membersOf(target, subject, world).pods, holdsNode);

  function judgeSubject(subject: string, world: World): Judgement {
    const members = membersOf(target, subject, world);
    return members.isGone ? violated(`nothing is left of ${subject}`) : judge(members, world);
  }

  function isExcused(subject: string, world: World): boolean {
    if (!faults.isApart(world, subject) || boundPods(subject, world) < boundAtOpening.get(world, subject)!)
      return false;
    return judgeSubject(subject, world).verdict === "violated";
  }

  return {
    judgedAtClose: true,
    needsPods: true,
    open(world) {
      if (target.by !== "all") return;
      for (const subject of subjectsOf(target, world)) {
        if (judgeSubject(subject, world).verdict !== "violated") continue;
        faults.setApart(world, subject);
        boundAtOpening.set(world, subject, boundPods(subject, world));
      }
    },
    judge(world) {
      const everyone = subjectsOf(target, world);
      const subjects = everyone.filter((subject) => !isExcused(subject, world));
      if (subjects.length === 0 && everyone.length > 0) {
        return faults.judge(world, inconclusive("it holds for no workload, and held for none when the window opened"));
      }
      const judgements = subjects.map((subject) => judgeSubject(subject, world));
      const failures = judgements.filter(({ verdict }) => verdict === "violated").map(({ detail }) => detail);
      if (failures.length > 0) return faults.judge(world, violated(firstAndMore(failures)));
      return faults.judge(
        world,
        judgements.length === 1 ? judgements[0]! : `holds for ${counted(subjects.length, "workload")}`,
      );
    },
  };
}
