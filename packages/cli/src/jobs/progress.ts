const BAR_WIDTH = 24;
const QUIET_FOR_MS = 500;

export interface Units {
  /** What is counted to the end: `runs`. */
  items: string;
  /** What is counted within an item: `states`. */
  steps?: string;
}

/** One line on standard error, redrawn in place. It shows only on a terminal, and only once there is a wait. */
export class ProgressBar {
  readonly #total: number;
  readonly #units: Units;
  readonly #showsFrom = performance.now() + QUIET_FOR_MS;
  #isShown = false;

  constructor(total: number, units: Units) {
    this.#total = total;
    this.#units = units;
  }

  show(done: number, steps: number): void {
    if (performance.now() < this.#showsFrom || !process.stderr.isTTY || process.env.TERM === "dumb") return;
    const bar = "#".repeat(Math.floor((BAR_WIDTH * done) / this.#total)).padEnd(BAR_WIDTH, ".");
    const within = this.#units.steps ? `, ${steps} ${this.#units.steps}` : "";
    const line = `[${bar}] ${done} of ${this.#total} ${this.#units.items}${within}`;
    process.stderr.write(`\r${line.slice(0, (process.stderr.columns || line.length + 1) - 1)}\u001b[K`);
    this.#isShown = true;
  }

  clear(): void {
    if (this.#isShown) process.stderr.write("\r\u001b[K");
  }
}
