import type { Table } from "../engine/state/table.ts";
import type { World } from "../engine/world.ts";
import { counted } from "../support/phrases.ts";
import { type Judgement, violatedForGood } from "./check.ts";
import type { Window } from "./window.ts";

export const firstAndMore = ([first, ...more]: readonly string[]): string =>
  more.length > 0 ? `${first} (and ${counted(more.length, "more", "more")})` : first!;

/** The first fault of each subject. */
export class FirstViolations {
  readonly #first: Table<{ message: string }>;

  constructor(window: Window) {
    this.#first = window.table("faults");
  }

  add(world: World, subject: string, message: string): void {
    if (!this.#first.get(world, subject)) this.#first.set(world, subject, { message });
  }

  /** Undefined when there is none. */
  judge(world: World): Judgement | undefined {
    const messages = this.#first.rows(world).map(([, { message }]) => message);
    return messages.length > 0 ? violatedForGood(firstAndMore(messages)) : undefined;
  }
}
