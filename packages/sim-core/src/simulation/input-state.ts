import type { Blocker } from "../engine/blocker.ts";
import type { World } from "../engine/world.ts";
import { runsToCompletion } from "../expectations/members.ts";
import { holdsNode, isServing } from "../objects/pod-state.ts";
import type { Ref } from "../objects/ref.ts";
import { type Ending, isSameBlock } from "./ending.ts";
import type { Loop } from "./loop.ts";
import type { Status } from "./verdicts.ts";
import { summarizeWorkloads } from "./workload-summary.ts";

const podsHeldBy = ({ pods }: Blocker): number => pods?.length ?? 0;

export interface RunAlone {
  /** From `unwellWorkloads`, before the first step. */
  unwell: ReadonlySet<Ref>;
  ending: Ending;
}

/** Those that are not simply up and running. A Job never is. */
export function unwellWorkloads(world: World): Set<Ref> {
  const unwell = Object.entries(summarizeWorkloads(world)).filter(
    ([ref, { desired, ready, updated, unscheduled }]) =>
      runsToCompletion(ref) ||
      unscheduled > 0 ||
      ready !== desired ||
      updated !== desired ||
      !world.store.podsOf(ref).filter(holdsNode).every(isServing),
  );
  return new Set(unwell.map(([ref]) => ref));
}

/** What is wrong with the objects that were already there, found by letting them run with nothing done to them. */
export class InputState {
  readonly #runAlone: () => RunAlone | undefined;
  #cached: { alone: RunAlone | undefined } | undefined;

  /** `runAlone` gives undefined when no pod or workload was there. */
  constructor(runAlone: () => RunAlone | undefined) {
    this.#runAlone = runAlone;
  }

  isBlocked(blocker: Blocker): boolean {
    return this.#alike(blocker).length > 0;
  }

  /** It is news if the workload was well at time 0, or if the block has come to hold up more pods. */
  isAsBlocked(blocker: Blocker): boolean {
    if (!this.#alone()?.unwell.has(blocker.workload)) return false;
    return this.#alike(blocker).some((earlier) => podsHeldBy(earlier) >= podsHeldBy(blocker));
  }

  /** For a run with no expectations: does it leave something stuck or looping that was not so already? */
  statusOf({ stuck, loop, outlook }: Ending): Status {
    if (loop) return this.loops(loop) ? "ok" : "failed";
    if ((outlook?.lasting ?? stuck).every((blocker) => this.isAsBlocked(blocker))) return "ok";
    return outlook?.isFinal === false ? "inconclusive" : "failed";
  }

  loops({ workloads }: Loop): boolean {
    const earlier = this.#alone()?.ending.loop;
    return earlier !== undefined && workloads.every((workload) => earlier.workloads.includes(workload));
  }

  #alike(blocker: Blocker): Blocker[] {
    return this.#alone()?.ending.stuck.filter((earlier) => isSameBlock(earlier, blocker)) ?? [];
  }

  #alone(): RunAlone | undefined {
    this.#cached ??= { alone: this.#runAlone() };
    return this.#cached.alone;
  }
}
