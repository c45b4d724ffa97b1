const BAR_WIDTH = 24;
const QUIET_FOR_MS = 500;

export interface Units {
  /** What is counted to the end: `runs`. */
  items: string;
  /** What is counted within an item: `states`. */
  steps?: string;
}

/** One line on standard error, redrawn in place. It shows only on a terminal, and only once there is a wait. */
export class StatusLine {
  readonly #showsFrom = performance.now() + QUIET_FOR_MS;
  #isShown = false;

  show(line: string): void {
    if (performance.now() < this.#showsFrom || !process.stderr.isTTY || process.env.TERM === "dumb") return;
    process.stderr.write(`\r${line.slice(0, (process.stderr.columns || line.length + 1) - 1)}\u001b[K`);
    this.#isShown = true;
  }

  clear(): void {
    if (this.#isShown) process.stderr.write("\r\u001b[K");
  }
}

export function progressBar(done: number, total: number, steps: number, units: Units): string {
  const bar = "#".repeat(Math.floor((BAR_WIDTH * done) / total)).padEnd(BAR_WIDTH, ".");
  return `[${bar}] ${done} of ${total} ${units.items}${units.steps ? `, ${steps} ${units.steps}` : ""}`;
}
