import type { Blocker } from "../engine/blocker.ts";
import { type Ending, isSameBlock } from "./ending.ts";
import type { Loop } from "./loop.ts";

/** What is wrong with the objects that were already there, found by letting them run with nothing done to them. */
export class InputState {
  readonly #runAlone: () => Ending | undefined;
  #alone: { ending: Ending | undefined } | undefined;

  /** `runAlone` gives undefined when no pod or workload was there. */
  constructor(runAlone: () => Ending | undefined) {
    this.#runAlone = runAlone;
  }

  isBlocked(blocker: Blocker): boolean {
    return this.#ending()?.stuck.some((earlier) => isSameBlock(earlier, blocker)) ?? false;
  }

  loops({ workloads }: Loop): boolean {
    const earlier = this.#ending()?.loop;
    return earlier !== undefined && workloads.every((workload) => earlier.workloads.includes(workload));
  }

  #ending(): Ending | undefined {
    this.#alone ??= { ending: this.#runAlone() };
    return this.#alone.ending;
  }
}
