// The bench command: times the built command line on generated loads, and prints a Markdown table.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, loadavg, tmpdir, totalmem } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { requirePrograms, SetupError } from "../test/conformance/programs.ts";
import { BENCHMARKS, type Instruments, type Row } from "./benchmarks.ts";
import { timeRealScheduler } from "./real-scheduler.ts";
import { Stopwatch } from "./stopwatch.ts";

const NAMES = Object.keys(BENCHMARKS);
const USAGE = `Usage: pnpm bench [NAME...] [options]

Runs the named benchmarks, or all: ${NAMES.join(", ")}.

  --real         also times the real kube-scheduler on plain, spread and apart, for minutes each
  --cli FILE     the build to time (default: dist/simsched.js)
  --keep FOLDER  leaves the generated loads there, for a profiler

Exits with 1 if a target is missed or a load fails, and with 2 if nothing could be started.`;

const COLUMNS = { Work: 46, Wall: 8, Runs: 4, "Peak memory": 11, Ratio: 44, Target: 23, Met: 3 };

function readOptions() {
  const options = {
    real: { type: "boolean" },
    cli: { type: "string", default: fileURLToPath(new URL("../dist/simsched.js", import.meta.url)) },
    keep: { type: "string" },
    help: { type: "boolean", short: "h" },
  } as const;
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const unknown = positionals.find((name) => !NAMES.includes(name));
    if (unknown !== undefined) throw new Error(`There is no benchmark named "${unknown}".`);
    return { ...values, names: positionals.length > 0 ? positionals : NAMES };
  } catch (error) {
    throw new SetupError(`${(error as Error).message}\n\n${USAGE}`);
  }
}

function printCells(cells: readonly string[]): void {
  const padded = Object.values(COLUMNS).map((width, column) => (cells[column] ?? "").padEnd(width));
  console.log(`| ${padded.join(" | ")} |`);
}

function printHead(): void {
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}, ${(totalmem() / 2 ** 30).toFixed(0)} GiB`;
  const load = `load average ${loadavg()[0]!.toFixed(1)} at the start`;
  console.log(`${machine}, ${process.platform}, Node ${process.versions.node}; ${load}.`);
  console.log("Wall time is the median of whole processes, with JSON output and no events.\n");
  printCells(Object.keys(COLUMNS));
  printCells(Object.values(COLUMNS).map((width) => "-".repeat(width)));
}

function printRow({ work, timing: { wallMs, runs, peakMib }, ratio = "", target = "", met }: Row): void {
  const verdict = met === undefined ? "" : met ? "yes" : "NO";
  printCells([
    work,
    `${(wallMs / 1000).toFixed(2)} s`,
    String(runs.length),
    `${peakMib.toFixed(0)} MiB`,
    ratio,
    target,
    verdict,
  ]);
}

/** False if it misses a target or fails. */
async function runBenchmark(name: string, instruments: Instruments): Promise<boolean> {
  try {
    const rows = await BENCHMARKS[name]!(instruments);
    rows.forEach(printRow);
    return rows.every(({ met }) => met !== false);
  } catch (error) {
    console.error(`${name} failed: ${(error as Error).message}`);
    return false;
  }
}

async function main(): Promise<void> {
  const { names, real, cli, keep, help } = readOptions();
  if (help) return console.log(USAGE);
  if (real) requirePrograms();
  const folder = keep ?? mkdtempSync(join(tmpdir(), "simsched-bench-"));
  mkdirSync(folder, { recursive: true });
  const stopwatch = new Stopwatch(cli, folder);
  const instruments: Instruments = {
    time: (...loads) => stopwatch.time(...loads),
    timeRealScheduler: real ? timeRealScheduler : undefined,
  };
  printHead();
  for (const name of names) if (!(await runBenchmark(name, instruments))) process.exitCode = 1;
  if (keep === undefined) rmSync(folder, { recursive: true });
}

await main().catch((error) => {
  if (!(error instanceof SetupError)) throw error;
  console.error(error.message);
  process.exitCode = 2;
});
