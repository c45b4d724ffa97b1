// The user's own requests that admission refused. An object that never got in has no pods for a check to look at.

import { type Ref, refOf } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import { isPod, isWorkload } from "../api/workload.ts";
import { type LoggedEvent, messageOf } from "../engine/event-log.ts";
import type { Table } from "../engine/state/table.ts";
import type { World } from "../engine/world.ts";
import { type Judgement, violatedForGood } from "./check.ts";
import { firstAndMore } from "./first-violations.ts";
import { names, type Target } from "./target.ts";
import type { Window } from "./window.ts";

export class RefusedRequests {
  readonly #window: Window;
  readonly #targeted: ReadonlySet<Ref>;
  readonly #refusals: Table<{ message: string }>;

  /** `requested` is every object that the scenario creates or applies. */
  constructor(target: Target, window: Window, requested: readonly KubeObject[]) {
    this.#window = window;
    const isTargeted = (object: KubeObject) =>
      target.by === "all"
        ? (isPod(object) || isWorkload(object)) && !target.except.includes(refOf(object))
        : names(target, object);
    this.#targeted = new Set(requested.filter(isTargeted).map(refOf));
    this.#refusals = window.table("refused-creates", { followsObject: true });
  }

  hear(event: LoggedEvent, world: World): void {
    if (event.reason !== "Refused" || !this.#targeted.has(event.object) || world.store.get(event.object)) return;
    if (world.nowMs <= this.#window.untilMs) this.#refusals.set(world, event.object, { message: messageOf(event) });
  }

  /** Undefined when each of them got in after all. */
  judge(world: World): Judgement | undefined {
    const failures = this.#refusals
      .rows(world)
      .filter(([ref]) => !world.store.get(ref))
      .map(([ref, { message }]) => `${ref} was never created: ${message}`);
    return failures.length > 0 ? violatedForGood(firstAndMore(failures)) : undefined;
  }
}
