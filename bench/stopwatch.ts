// Times whole processes, from spawn to exit.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { sumOf } from "@simsched/core/support/collections";
import { hashText } from "@simsched/core/support/hash";
import type { Load } from "./loads/load.ts";

export interface Timing {
  /** The median. */
  wallMs: number;
  /** The highest of any run. */
  peakMib: number;
  runs: readonly Run[];
}

/** Short loads vary most, and cost least to repeat. */
const ROUNDS = { most: 21, withinMs: 20_000 };
/** Loaded into the timed process, since Node cannot ask for the peak memory of a child. */
const MEMORY_PROBE = `if (require("node:worker_threads").isMainThread)
  process.on("exit", () => require("node:fs").writeSync(3, String(process.resourceUsage().maxRSS)));`;

const median = (values: readonly number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1]!;

function timeProcess([program, ...args]: readonly string[]) {
  const startedAtMs = performance.now();
  const { error, status, output } = spawnSync(program!, args, {
    stdio: ["ignore", "pipe", "pipe", "pipe"],
    maxBuffer: 2 ** 30,
  });
  const wallMs = performance.now() - startedAtMs;
  if (error) throw error;
  const [, stdout, stderr, peakKib] = output.map(String);
  // 1 is a run that ends stuck or a drill that finds something: the load's check decides whether that is right.
  if (status !== 0 && status !== 1) throw new Error(`exit code ${status}\n${stderr}`);
  return { wallMs, stdout: stdout!, peakMib: Number(peakKib) / 1024 };
}

interface Run {
  wallMs: number;
  peakMib: number;
}

const timingOf = (runs: readonly Run[]): Timing => ({
  wallMs: median(runs.map(({ wallMs }) => wallMs)),
  peakMib: Math.max(...runs.map(({ peakMib }) => peakMib)),
  runs,
});

/** Of the same load, at two times. */
export const pooled = (a: Timing, b: Timing): Timing => timingOf([...a.runs, ...b.runs]);

export class Stopwatch {
  readonly #cli: string;
  readonly #folder: string;

  /** The loads are written to `folder`. */
  constructor(cli: string, folder: string) {
    this.#cli = cli;
    this.#folder = folder;
  }

  /** The loads take turns, since a machine's speed drifts and they are to be compared. */
  time<Loads extends Load[]>(...loads: Loads): { [At in keyof Loads]: Timing } {
    const starters = loads.map((load) => this.#starterOf(load));
    const rounds: Run[][] = [];
    const isDone = () => rounds.length >= ROUNDS.most || sumOf(rounds.flat(), ({ wallMs }) => wallMs) > ROUNDS.withinMs;
    // An odd number of runs has a true median.
    while (rounds.length % 2 === 0 || !isDone()) rounds.push(starters.map((start) => start()));
    return loads.map((_, at) => timingOf(rounds.map((round) => round[at]!))) as { [At in keyof Loads]: Timing };
  }

  #starterOf(load: Load): () => Run {
    const { name, command, input, sides = [], flags = [], check } = load;
    const line = [
      ...[process.execPath, "--require", this.#write("memory-probe.cjs", MEMORY_PROBE), this.#cli, command],
      ...sides.map((text) => this.#write(`${name}-${hashText(text)}.json`, text)),
      ...(command === "diff" ? ["--cluster"] : []),
      "path" in input ? input.path : this.#write(`${name}.${input.extension}`, input.text()),
      ...["--output", "json", ...(command === "run" ? ["--no-events"] : []), ...flags],
    ];
    return () => {
      const { stdout, ...run } = timeProcess(line);
      check(JSON.parse(stdout) as never);
      return run;
    };
  }

  #write(name: string, text: string): string {
    const path = join(this.#folder, name);
    writeFileSync(path, text);
    return path;
  }
}
