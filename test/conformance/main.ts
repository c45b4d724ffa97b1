// The conformance command: plays cases on a real control plane and in the simulator, and reports where they differ.
import { appendFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { InputError } from "@simsched/core/support/input-error";
import { SetupError, serverVersion } from "./programs.ts";
import { FAMILIES, familyCases, fileCases } from "./selection.ts";
import { type Result, summaryOf } from "./summary.ts";
import { type Case, Trials } from "./trials.ts";

const USAGE = `Usage: pnpm conformance [SCENARIO...] [options]

Plays the scenario files, or without any, random cases of every family.

  --family NAMES   separated by commas: ${FAMILIES.join(", ")}
  --seed N         the first seed (default 1); the case drain-7 is --family drain --seed 7 --count 1
  --count N        cases per family (default 3); cel and kubectl are fixed lists
  --jobs N         control planes at once (default 3)
  --record FILE    appends each random case with its real result, as a line of JSON

Exits with 1 if a case differs or fails, and with 2 if none could be started.`;

function readOptions() {
  const text = { type: "string" } as const;
  const options = {
    family: text,
    seed: text,
    count: text,
    jobs: text,
    record: text,
    help: { type: "boolean", short: "h" },
  } as const;
  try {
    return parseArgs({ options, allowPositionals: true });
  } catch (error) {
    throw new SetupError(`${(error as Error).message}\n\n${USAGE}`);
  }
}

function wholeNumber(flag: string, text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new SetupError(`--${flag} takes a whole number from 1, not "${text}".`);
  return Number(text);
}

async function resultOf(subject: Case, trials: Trials): Promise<Result> {
  const { family } = subject;
  try {
    return { family, ...(await trials.run(subject)) };
  } catch (error) {
    trials.stop();
    if (error instanceof SetupError) throw error;
    return { family, verdict: "failed", differences: [(error as Error).message] };
  }
}

async function runAll(cases: readonly Case[], jobs: number, recordTo: string | undefined): Promise<Result[]> {
  const results: Result[] = [];
  const queue = cases.entries();
  let done = 0;
  async function lane(): Promise<void> {
    const trials = new Trials();
    for (const [index, subject] of queue) {
      const result = await resultOf(subject, trials);
      results[index] = result;
      console.error(`${++done}/${cases.length} ${subject.id}: ${result.verdict}`);
      for (const difference of result.differences) console.log(`${subject.id} ${result.verdict}:\n${difference}\n`);
      if (recordTo && result.recording) appendFileSync(recordTo, `${JSON.stringify(result.recording)}\n`);
    }
    trials.stop();
  }
  await Promise.all(Array.from({ length: jobs }, lane));
  return results;
}

async function main(): Promise<number> {
  const { values, positionals: files } = readOptions();
  const { family, seed = "1", count = "3", jobs = "3", record, help } = values;
  if (help) {
    console.log(USAGE);
    return 0;
  }
  const firstSeed = wholeNumber("seed", seed);
  const seeds = Array.from({ length: wholeNumber("count", count) }, (_, index) => firstSeed + index);
  const cases = [
    ...(await fileCases(files, (id, why) => console.log(`${id} is skipped: ${why}`))),
    ...familyCases(family?.split(",") ?? (files.length > 0 ? [] : FAMILIES), seeds),
  ];
  if (cases.length === 0) throw new SetupError("There is nothing to play.");
  console.error(`Kubernetes ${serverVersion()}`);
  if (record) appendFileSync(record, "");
  const results = await runAll(cases, wholeNumber("jobs", jobs), record);
  console.log(summaryOf(results));
  return results.some(({ verdict }) => verdict === "differs" || verdict === "failed") ? 1 : 0;
}

try {
  process.exitCode = await main();
} catch (error) {
  if (!(error instanceof SetupError || error instanceof InputError || (error instanceof Error && "syscall" in error)))
    throw error;
  console.error(error.message);
  process.exit(2);
}
