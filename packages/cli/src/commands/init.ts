import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, relative, sep } from "node:path";
import { blankStarter, InputError, readScenarios, starterFor } from "@simsched/core/internal";
import { Command } from "commander";
import { shellWord } from "../command-line.ts";
import { printJson, printText } from "../output.ts";
import { type OutputFormat, outputOption, withExamples } from "./options.ts";

async function starterText(paths: readonly string[], file: string): Promise<string> {
  if (paths.length === 0) return blankStarter;
  if (paths.includes("-")) {
    throw new InputError({
      message: "a scenario cannot include standard input",
      mend: "Save the dump to a file, and name that.",
    });
  }
  const sources = (await readScenarios(paths)).filter(({ isExtra }) => !isExtra);
  const scenarioFile = sources.find((source) => source.file)?.file;
  if (scenarioFile)
    throw new InputError({
      message: `${scenarioFile} is a scenario already`,
      mend: "Give manifests or a dump, or nothing.",
    });
  const includes = paths.map((path) => relative(dirname(file), path).split(sep).join("/") || ".");
  return starterFor(sources[0]!.resolve("base").scenario, includes, sources[0]!.inferredGroups);
}

function writeNew(file: string, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: "wx" });
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    const message =
      code === "EEXIST" && syscall === "open" ? `${file} exists already` : `cannot write ${file} (${code})`;
    throw new InputError({ message, mend: "Name another file with --file." });
  }
}

async function init(paths: string[], { file, output }: { file: string; output: OutputFormat }): Promise<void> {
  const text = await starterText(paths, file);
  if (file !== "-") writeNew(file, text);
  if (output === "json") printJson("Starter", { file: file === "-" ? null : file, text });
  else if (file === "-") printText(text.trimEnd().split("\n"), (lines) => lines);
  else printText(file, (safe) => [`Wrote ${safe}. Play it with: simsched run ${shellWord(safe)}`]);
}

export function initCommand(): Command {
  const command = new Command("init")
    .summary("write a commented starter scenario")
    .description(
      "Writes a commented scenario that runs as it is, around your manifests if you give any. It never overwrites a file.",
    )
    .argument("[manifests...]", "a dump, manifests or folders for the scenario to include")
    .option("-f, --file <path>", "where to write it, or - for standard output", "scenario.yaml")
    .addOption(outputOption())
    .action(init);
  return withExamples(command, {
    "Start from a small example": "simsched init",
    "Start from your cluster": "simsched init dump.yaml --file restart.yaml",
  });
}
