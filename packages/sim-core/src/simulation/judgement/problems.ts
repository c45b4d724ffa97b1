// What is wrong at the end of a run.

import type { Ref } from "../../api/ref.ts";
import type { Blocker } from "../../engine/blocker.ts";
import type { World } from "../../engine/world.ts";
import type { Ending } from "../ending/ending.ts";
import { lossesIn } from "./losses.ts";

export interface RunProblem {
  /** One, except in a loop. */
  workloads: readonly Ref[];
  summary: string;
  kind: "blocked" | "loop" | "loss";
  blocker?: Blocker;
  /** False when it still waited as the run was cut off, and running on did not settle whether it would stay so. */
  isCertain: boolean;
}

/** Within a loop, what waits may be freed in the next round; a workload outside the loop has nothing to hope for. */
function lastingBlockers({ stuck, loop, outlook, blockers }: Ending): readonly Blocker[] {
  return loop ? blockers.filter(({ workload }) => !loop.workloads.includes(workload)) : (outlook?.lasting ?? stuck);
}

export function problemsOf(world: World, ending: Ending): RunProblem[] {
  const { loop, outlook } = ending;
  const blocked = lastingBlockers(ending).map((blocker): RunProblem => {
    const { workload, summary } = blocker;
    const isCertain = outlook?.isFinal !== false;
    return { kind: "blocked", workloads: [workload], summary, blocker, isCertain };
  });
  const refused = new Set(blocked.flatMap(({ blocker }) => (blocker!.problem === "refused" ? blocker!.workload : [])));
  const lost = lossesIn(world)
    .filter(({ workload }) => !refused.has(workload))
    .map(({ workload, summary }): RunProblem => {
      return { kind: "loss", workloads: [workload], summary, isCertain: true };
    });
  const looping: RunProblem[] = loop
    ? [{ kind: "loop", workloads: loop.workloads, summary: `${loop.writer} loops.`, isCertain: true }]
    : [];
  return [...looping, ...blocked, ...lost];
}
