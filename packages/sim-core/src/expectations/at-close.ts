import type { World } from "../engine/world.ts";
import { counted } from "../objects/phrases.ts";
import { type Judgement, type Monitor, violated } from "./check.ts";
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
  const judgeSubject = (subject: string, world: World) => judge(membersOf(target, subject, world), world);
  return {
    judgedAtClose: true,
    open(world) {
      if (target.by !== "all") return;
      for (const subject of subjectsOf(target, world)) {
        if (judgeSubject(subject, world).verdict === "violated") faults.setApart(world, subject);
      }
    },
    judge(world) {
      const subjects = subjectsOf(target, world).filter((subject) => !faults.isApart(world, subject));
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
