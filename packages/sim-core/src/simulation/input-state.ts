import type { Blocker } from "../engine/blocker.ts";
import { type Ending, isSameBlock } from "./ending.ts";
import type { Loop } from "./loop.ts";
import type { Status } from "./verdicts.ts";

const podsHeldBy = ({ pods }: Blocker): number => pods?.length ?? 0;

/** What is wrong with the objects that were already there, found by letting them run with nothing done to them. */
export class InputState {
  readonly #runAlone: () => Ending | undefined;
  #alone: { ending: Ending | undefined } | undefined;

  /** `runAlone` gives undefined when no pod or workload was there. */
  constructor(runAlone: () => Ending | undefined) {
    this.#runAlone = runAlone;
  }

  isBlocked(blocker: Blocker): boolean {
    return this.#alike(blocker).length > 0;
  }

  /** A block that has come to hold up more pods is news. */
  isAsBlocked(blocker: Blocker): boolean {
    return this.#alike(blocker).some((earlier) => podsHeldBy(earlier) >= podsHeldBy(blocker));
  }

  /** For a run with no expectations: does it leave something stuck or looping that was not so already? */
  statusOf({ stuck, loop, outlook }: Ending): Status {
    if (loop) return this.loops(loop) ? "ok" : "failed";
    if ((outlook?.lasting ?? stuck).every((blocker) => this.isAsBlocked(blocker))) return "ok";
    return outlook?.isFinal === false ? "inconclusive" : "failed";
  }

  loops({ workloads }: Loop): boolean {
    const earlier = this.#ending()?.loop;
    return earlier !== undefined && workloads.every((workload) => earlier.workloads.includes(workload));
  }

  #alike(blocker: Blocker): Blocker[] {
    return this.#ending()?.stuck.filter((earlier) => isSameBlock(earlier, blocker)) ?? [];
  }

  #ending(): Ending | undefined {
    this.#alone ??= { ending: this.#runAlone() };
    return this.#alone.ending;
  }
}
