// Times whole processes, from spawn to exit.
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sumOf } from "@simsched/core/objects/collections";
import type { Load } from "./loads/load.ts";

export interface Timing {
  /** The median. */
  wallMs: number;
  /** The highest of any run. */
  peakMib: number;
  runs: number;
}

/** Short loads vary most, and cost least to repeat. */
const REPEATS = { most: 15, withinMs: 4000 };
const BARE_NODE_RUNS = 21;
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

export const timeBareNode = (): number =>
  median(Array.from({ length: BARE_NODE_RUNS }, () => timeProcess([process.execPath, "-e", "0"]).wallMs));

/** The first core that this process may use. */
const someCore = (): string => /Cpus_allowed_list:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))![1]!;

export class Stopwatch {
  readonly #cli: string;
  readonly #folder: string;
  readonly #timings = new Map<string, Timing>();

  /** The loads are written to `folder`. */
  constructor(cli: string, folder: string) {
    this.#cli = cli;
    this.#folder = folder;
  }

  /** A load is timed once, however many rows rest on it. */
  time(load: Load): Timing {
    const timing = this.#timings.get(load.name) ?? this.#measure(load);
    this.#timings.set(load.name, timing);
    return timing;
  }

  #measure({ name, command, input, flags = [], oneCore, check }: Load): Timing {
    const line = [
      ...(oneCore && process.platform === "linux" ? ["taskset", "--cpu-list", someCore()] : []),
      ...[process.execPath, "--require", this.#write("memory-probe.cjs", MEMORY_PROBE), this.#cli, command],
      "path" in input ? input.path : this.#write(`${name}.${input.extension}`, input.text()),
      ...["--output", "json", ...(command === "run" ? ["--no-events"] : []), ...flags],
    ];
    const runs: { wallMs: number; peakMib: number }[] = [];
    // An odd number of runs has a true median.
    while (
      runs.length % 2 === 0 ||
      (runs.length < REPEATS.most && sumOf(runs, ({ wallMs }) => wallMs) < REPEATS.withinMs)
    ) {
      const { stdout, ...run } = timeProcess(line);
      check(JSON.parse(stdout) as never);
      runs.push(run);
    }
    const peakMib = Math.max(...runs.map((run) => run.peakMib));
    return { wallMs: median(runs.map(({ wallMs }) => wallMs)), peakMib, runs: runs.length };
  }

  #write(name: string, text: string): string {
    const path = join(this.#folder, name);
    writeFileSync(path, text);
    return path;
  }
}
