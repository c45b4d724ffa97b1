import type { Table } from "../engine/table.ts";
import type { World } from "../engine/world.ts";
import { counted, listed } from "../objects/phrases.ts";
import { held, type Judgement, violatedForGood } from "./check.ts";
import type { Window } from "./window.ts";

export const firstAndMore = ([first, ...more]: readonly string[]): string =>
  more.length > 0 ? `${first} (and ${counted(more.length, "more", "more")})` : first!;

/** The first fault of each subject, and the subjects that were at fault before the window and are listed apart. */
export class Faults {
  readonly #first: Table<{ message: string }>;
  readonly #earlier: Table<true>;

  constructor(window: Window) {
    this.#first = window.table("faults");
    this.#earlier = window.table("earlier-faults");
  }

  add(world: World, subject: string, message: string): void {
    if (!this.#first.get(world, subject)) this.#first.set(world, subject, { message });
  }

  setApart(world: World, subject: string): void {
    this.#earlier.set(world, subject, true);
  }

  isApart(world: World, subject: string): boolean {
    return this.#earlier.get(world, subject) === true;
  }

  /** Violated if a fault was added, else as given. */
  judge(world: World, otherwise: Judgement | string): Judgement {
    const messages = this.#first.rows(world).map(([, { message }]) => message);
    const fallback = typeof otherwise === "string" ? held(otherwise) : otherwise;
    const judgement = messages.length > 0 ? violatedForGood(firstAndMore(messages)) : fallback;
    const earlier = this.#earlier.rows(world).map(([subject]) => subject);
    if (earlier.length === 0) return judgement;
    return {
      ...judgement,
      detail: `${judgement.detail.replace(/\.$/, "")}; at fault before the window: ${listed(earlier.sort())}`,
    };
  }
}
