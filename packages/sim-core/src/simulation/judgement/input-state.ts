import { holdsNode, isServing } from "../../api/pod/state.ts";
import type { Ref } from "../../api/ref.ts";
import type { Blocker } from "../../engine/blocker.ts";
import type { World } from "../../engine/world.ts";
import { runsToCompletion } from "../../expectations/target-pods.ts";
import { once } from "../../support/memo.ts";
import { type Ending, isSameBlock } from "../ending/ending.ts";
import { summarizeWorkloads } from "../result/workload-summary.ts";
import type { RunProblem } from "./problems.ts";

const podsHeldBy = ({ pods }: Blocker): number => pods?.length ?? 0;

export interface RunAlone {
  /** From `unwellWorkloads`, before the first step. */
  unhealthy: ReadonlySet<Ref>;
  ending: Ending;
  problems: readonly RunProblem[];
}

/** Those that are not simply up and running. A Job never is. */
export function unhealthyWorkloads(world: World): Set<Ref> {
  const unhealthy = Object.entries(summarizeWorkloads(world)).filter(
    ([ref, { desired, ready, updated, unscheduled }]) =>
      runsToCompletion(ref) ||
      unscheduled > 0 ||
      ready !== desired ||
      updated !== desired ||
      !world.store.podsOf(ref).filter(holdsNode).every(isServing),
  );
  return new Set(unhealthy.map(([ref]) => ref));
}

/** What is wrong with the objects that were already there, found by letting them run with nothing done to them. */
export class InputState {
  readonly #alone: () => RunAlone | undefined;

  /** `runAlone` gives undefined when no pod or workload was there. */
  constructor(runAlone: () => RunAlone | undefined) {
    this.#alone = once(runAlone);
  }

  isBlocked(blocker: Blocker): boolean {
    return this.#alike(blocker).length > 0;
  }

  /** It is news if the workload was well at time 0, or if the block has come to hold up more pods. */
  isAsBlocked(blocker: Blocker): boolean {
    if (!this.#alone()?.unhealthy.has(blocker.workload)) return false;
    return this.#alike(blocker).some((earlier) => podsHeldBy(earlier) >= podsHeldBy(blocker));
  }

  has({ kind, blocker, workloads }: RunProblem): boolean {
    if (blocker) return this.isAsBlocked(blocker);
    const alone = this.#alone();
    const earlier = alone?.problems.filter((problem) => problem.kind === kind).flatMap((problem) => problem.workloads);
    if (!alone || !earlier?.length) return false;
    return workloads.every(
      (workload) => earlier.includes(workload) && (kind === "loop" || alone.unhealthy.has(workload)),
    );
  }

  #alike(blocker: Blocker): Blocker[] {
    return this.#alone()?.ending.stuck.filter((earlier) => isSameBlock(earlier, blocker)) ?? [];
  }
}
