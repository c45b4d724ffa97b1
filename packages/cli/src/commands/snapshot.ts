import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { SECOND_MS } from "@simsched/core/internal";
import { Command, InvalidArgumentError, Option } from "commander";
import { ExitCode } from "../exit-code.ts";
import { printJson, printText } from "../output.ts";
import { refuseOverwrites } from "../overwrites.ts";
import { renderSummary } from "../snapshot/report.ts";
import type { SnapshotOptions } from "../snapshot/save.ts";
import { saveSnapshot } from "../snapshot/save.ts";
import { duration, type OutputFormat, outputOption, wholeNumber, withExamples } from "./options.ts";

const LONGEST_TIMEOUT_MS = 3600 * SECOND_MS;

function timeout(text: string): number {
  const timeoutMs = duration(text);
  if (timeoutMs > 0 && timeoutMs <= LONGEST_TIMEOUT_MS) return timeoutMs;
  throw new InvalidArgumentError("Write a time above 0 and up to 1h.");
}

/** kubectl takes an empty value for none, and would read whichever cluster is the default. */
function filled(text: string): string {
  if (text === "") throw new InvalidArgumentError("It is empty. Is a shell variable unset?");
  return text;
}

function filePath(text: string): string {
  if (text === "-")
    throw new InvalidArgumentError(
      "Name a file: a snapshot is not written to a pipe, where a failure would leave it incomplete.",
    );
  return filled(text);
}

/** The files that kubectl would read. */
function kubeconfigsOf({ kubeconfig }: SnapshotOptions): string[] {
  if (kubeconfig) return [kubeconfig];
  return process.env.KUBECONFIG ? process.env.KUBECONFIG.split(delimiter) : [join(homedir(), ".kube", "config")];
}

async function snapshot(options: SnapshotOptions & { output: OutputFormat }): Promise<void> {
  refuseOverwrites([{ flag: "--file", path: options.file, role: "snapshot" }], kubeconfigsOf(options));
  const saved = await saveSnapshot(options);
  if (!saved) {
    console.error("Interrupted. Nothing was written.");
    process.exitCode = ExitCode.inconclusive;
    return;
  }
  const counts = Object.fromEntries([...saved.lines].map(([kind, { length }]) => [kind, length]));
  const summary = { file: options.file, context: saved.context ?? null, ...saved.facts, counts };
  if (options.output === "json") printJson("SnapshotSummary", summary);
  else printText(summary, renderSummary);
}

export function snapshotCommand(): Command {
  const command = new Command("snapshot")
    .summary("save a live cluster to a file, through your kubectl")
    .description(
      "Reads the cluster without changing it, and saves the fields that affect the simulation: never Secrets, env values or commands. Every other command can read the file.",
    )
    .option("-f, --file <path>", "where to write it", filePath, "snapshot.json")
    .option("--kubeconfig <path>", "as for kubectl", filled)
    .option("--context <name>", "as for kubectl", filled)
    .option("--anonymize", "replace names with random ones, and leave out policies")
    .option("--attempts <n>", "attempts per request, for temporary failures", wholeNumber(1, 100), 4)
    .addOption(
      new Option("--request-timeout <time>", "time limit for each attempt")
        .argParser(timeout)
        .default(20 * SECOND_MS, "20s"),
    )
    .addOption(outputOption())
    .action(snapshot);
  return withExamples(command, {
    "Save a cluster, and ask what is stuck in it": "simsched snapshot --context prod && simsched run snapshot.json",
    "Make a file for a bug report": "simsched snapshot --anonymize --file shareable.json",
  });
}
