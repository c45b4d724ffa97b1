// Orders that the real programs leave to chance, and that a proof does not vary.

import { isUnscheduled } from "../../api/pod/state.ts";
import { controllerOf, kindOfRef } from "../../api/ref.ts";
import { isPod } from "../../api/workload.ts";
import type { LoggedEvent } from "../../engine/event-log.ts";
import type { Prepared } from "../../simulation/prepared.ts";
import type { Simulation } from "../../simulation/simulation.ts";
import { countOf } from "../../support/collections.ts";

const ORDERS: [text: string, isMetAt: (event: LoggedEvent) => boolean][] = [
  [
    "the autoscaler fits waiting pods a workload at a time, on nodes in one order",
    ({ reason }) => reason === "TriggeredScaleUp",
  ],
  [
    "the autoscaler moves a node's pods, and tries nodes that have been unneeded equally long, in order of name",
    ({ reason }) => reason === "ScaleDown",
  ],
  [
    "a DaemonSet that is refused some of its pods fills nodes in order of name",
    ({ reason, object }) => reason === "FailedCreate" && kindOfRef(object) === "DaemonSet",
  ],
  ["a tie between equally important victims is drawn on the chosen node only", ({ reason }) => reason === "Preempted"],
];

/** Collects those that the runs of a search have met. */
export class FixedOrders {
  readonly #met = new Set<string>();

  constructor({ existing }: Prepared) {
    if (countOf(existing, (object) => isPod(object) && isUnscheduled(object) && !controllerOf(object)) > 1)
      this.#met.add("bare pods that are Pending in the input queue in the order in which it lists them");
  }

  see({ world }: Simulation): void {
    const events = world.log.all();
    for (const [text, isMetAt] of ORDERS) if (!this.#met.has(text) && events.some(isMetAt)) this.#met.add(text);
  }

  get texts(): string[] {
    return [...this.#met].sort();
  }
}
