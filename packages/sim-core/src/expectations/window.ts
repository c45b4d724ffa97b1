import { Table, type TableOptions } from "../engine/state/table.ts";
import type { World } from "../engine/world.ts";
import { formatDuration } from "../support/duration.ts";

/** The span of time that one expectation covers, and that expectation's own corner of the world. */
export class Window {
  readonly fromMs: number;
  /** Infinite when it lasts to the end of the run. */
  readonly untilMs: number;
  /** The name of the component that follows the expectation. */
  readonly component: string;
  readonly #opened: Table<true>;

  constructor(expectation: string, fromMs: number, untilMs: number) {
    this.fromMs = fromMs;
    this.untilMs = untilMs;
    this.component = `expect(${expectation})`;
    this.#opened = this.table("opened");
  }

  /** Undefined when it is the whole run. */
  describe(): string | undefined {
    const from = `from ${formatDuration(this.fromMs)}`;
    if (Number.isFinite(this.untilMs)) return `${from} to ${formatDuration(this.untilMs)}`;
    return this.fromMs > 0 ? `${from} on` : undefined;
  }

  describeClose(): string {
    return `at ${Number.isFinite(this.untilMs) ? formatDuration(this.untilMs) : "the end"}`;
  }

  table<Row>(name: string, options?: TableOptions<Row>): Table<Row> {
    return new Table(`${this.component}.${name}`, options);
  }

  open(world: World): void {
    this.#opened.set(world, "", true);
  }

  hasOpened(world: World): boolean {
    return this.#opened.get(world, "") === true;
  }

  isOpen(world: World): boolean {
    return world.nowMs <= this.untilMs && this.hasOpened(world);
  }

  /** Asks for the monitor's `review`, once the current step has made all its changes. */
  review(world: World, key: string): void {
    world.wake(this.component, key);
  }
}
