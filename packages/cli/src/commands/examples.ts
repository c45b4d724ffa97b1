import { constants, copyFileSync, lstatSync, mkdirSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import {
  BASE_VARIANT,
  counted,
  filesAt,
  InputError,
  listed,
  oneLine,
  readScenarios,
  type ScenarioSource,
  suggestionFor,
} from "@simsched/core/internal";
import { Command } from "commander";
import { shellWord } from "../command-line.ts";
import { printJson, printText } from "../output.ts";
import { columns } from "../reports/text/layout.ts";
import { type OutputFormat, outputOption, withExamples } from "./options.ts";

/** Beside the folder of the built program, in a checkout and in an installation alike. */
const bundledFolder = () => join(import.meta.dirname, "../scenarios");

const bundledFiles = () => filesAt("*.yaml", bundledFolder());
const nameOf = (file: string) => basename(file, ".yaml");

function summaryOf({ file, variants, resolve }: ScenarioSource) {
  const description = oneLine(resolve(BASE_VARIANT).scenario.description ?? "");
  return { name: nameOf(file!), description, variants, file };
}

async function list(output: OutputFormat): Promise<void> {
  const examples = (await readScenarios(bundledFiles())).map(summaryOf);
  if (output === "json") printJson("Examples", { examples });
  else {
    printText(examples, (safe) => [
      ...columns(safe.map(({ name, description }) => [name, description])),
      "",
      "Copy one into this folder with: simsched examples NAME",
    ]);
  }
}

function bundledFile(name: string): string {
  const files = bundledFiles();
  const file = files.find((file) => nameOf(file) === nameOf(name));
  if (file) return file;
  throw new InputError({ message: `there is no example named ${name}`, mend: suggestionFor(name, files.map(nameOf)) });
}

/** All or nothing, so that a copy never runs with somebody else's file in place of its own. */
function copyNew(copies: readonly { from: string; to: string }[]): void {
  const mend = "Name another folder: simsched examples NAME FOLDER.";
  try {
    const taken = copies.map(({ to }) => to).filter((to) => lstatSync(to, { throwIfNoEntry: false }));
    if (taken.length > 0) {
      throw new InputError({ message: `${listed(taken)} ${taken.length > 1 ? "exist" : "exists"} already`, mend });
    }
    for (const { to } of copies) mkdirSync(dirname(to), { recursive: true });
    for (const { from, to } of copies) copyFileSync(from, to, constants.COPYFILE_EXCL);
  } catch (error) {
    const { code, dest, path } = error as NodeJS.ErrnoException & { dest?: string };
    throw code ? new InputError({ message: `cannot write ${dest ?? path} (${code})`, mend }) : error;
  }
}

async function copy(name: string, folder: string, output: OutputFormat): Promise<void> {
  const original = bundledFile(name);
  const [source] = await readScenarios([original]);
  const copyOf = (from: string) => ({ from, to: join(folder, relative(bundledFolder(), from)) });
  const copies = [...new Set([original, ...source!.files])].map(copyOf);
  copyNew(copies);
  const files = copies.map(({ to }) => to);
  if (output === "json") printJson("ExampleCopy", { scenario: files[0], files });
  else {
    const includes = files.length > 1 ? ` and the ${counted(files.length - 1, "file")} that it includes` : "";
    printText(files[0]!, (safe) => [`Wrote ${safe}${includes}. Play it with: simsched run ${shellWord(safe)}`]);
  }
}

export function examplesCommand(): Command {
  const command = new Command("examples")
    .summary("list the bundled scenarios, or copy one")
    .description(
      "Lists the bundled scenarios, or copies one with the files that it includes. It never overwrites a file.",
    )
    .argument("[name]", "the scenario to copy")
    .argument("[folder]", "where to copy it", ".")
    .addOption(outputOption())
    .action((name: string | undefined, folder: string, { output }: { output: OutputFormat }) =>
      name === undefined ? list(output) : copy(name, folder, output),
    );
  return withExamples(command, {
    "What is there?": "simsched examples",
    "Copy one to try your own changes on": "simsched examples coroot incidents/",
  });
}
