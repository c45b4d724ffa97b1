import {
  counted,
  InputError,
  locating,
  MINUTE_MS,
  type ReadOptions,
  readScenarios,
  soleSource,
  suggest,
  timeBudget,
} from "@simsched/core/internal";
import { Command, Option } from "commander";
import { exitCodeOf } from "../exit-code.ts";
import { withDiffs } from "../fix-diff/fix-diff.ts";
import { withTeam } from "../jobs/team.ts";
import { printJson, printText, tell } from "../output.ts";
import { asShown, type SuggestionsReport, suggestionsText } from "../reports/text/suggestions.ts";
import {
  applyOption,
  asGroupOption,
  asOption,
  assumeOption,
  chartsOption,
  duration,
  kubernetesOption,
  namespaceOption,
  networkOption,
  type OutputFormat,
  outputOption,
  variantOption,
  variantsOf,
  wholeNumber,
  withExamples,
  workersOption,
} from "./options.ts";

interface SuggestOptions extends ReadOptions {
  output: OutputFormat;
  variant?: string;
  seeds: number;
  budget: number;
  workers?: number;
  diff?: number;
}

/** Byte for byte, which the text report is not: it drops carriage returns. */
function printDiff(suggestions: SuggestionsReport, number: number): void {
  const { fixes } = suggestions;
  const fix = fixes[number - 1];
  if (!fix) {
    const message = `there is no fix ${number}: simsched found ${counted(fixes.length, "fix", "fixes")}`;
    throw new InputError({ message, mend: "Run it without --diff to see why." });
  }
  if (fix.diff === null) throw new InputError({ message: `fix ${number} has no diff`, mend: fix.whyNoDiff });
  tell(`${number}. ${fix.title}${fix.directory === "." ? "" : ` (apply it in ${fix.directory})`}`);
  if (fix.caveat) tell(`It ${fix.prevents ? "may" : "does"} not prevent the incident: ${fix.caveat}`);
  process.stdout.write(fix.diff);
  process.exitCode = exitCodeOf([suggestions]);
}

async function answer(path: string, options: SuggestOptions): Promise<void> {
  const read = async (edited?: ReadonlyMap<string, string>) =>
    soleSource(await readScenarios([path], { ...options, edited }), "suggest");
  const source = await read();
  const variant = variantsOf(source, options.variant)[0]!;
  const found = await locating(source.resolve(variant).locate, () =>
    withTeam(options, (team) =>
      suggest(source, { variant, seeds: options.seeds, extensions: { budget: timeBudget(options.budget) }, team }),
    ),
  );
  const suggestions = { ...found, fixes: await withDiffs(found.fixes, { source, variant, reread: read }) };
  if (options.diff !== undefined) return printDiff(suggestions, options.diff);
  if (options.output === "json") printJson("Suggestions", suggestions);
  else printText(asShown(suggestions), suggestionsText);
  process.exitCode = exitCodeOf([suggestions]);
}

export function suggestCommand(): Command {
  const command = new Command("suggest")
    .summary("find changes that fix a scenario that fails")
    .description(
      "Tries changes that address the cause, ranks those that work by harm to other workloads and then by cost, and prints each as a diff of your files.",
    )
    .argument("<scenario>", "a scenario file, plain manifests, a folder, or - for standard input")
    .addOption(variantOption())
    .addOption(
      new Option("--seeds <count>", "how many seeds a change must hold on")
        .argParser(wholeNumber(1, 10_000))
        .default(10),
    )
    .addOption(new Option("--budget <time>", "real time to spend").argParser(duration).default(MINUTE_MS, "1m"))
    .addOption(
      new Option("--diff <number>", "print only the diff of that fix, for git apply")
        .argParser(wholeNumber(1, 10_000))
        .conflicts("output"),
    )
    .addOption(applyOption())
    .addOption(asOption())
    .addOption(asGroupOption())
    .addOption(assumeOption())
    .addOption(kubernetesOption())
    .addOption(namespaceOption())
    .addOption(chartsOption())
    .addOption(networkOption())
    .addOption(workersOption())
    .addOption(outputOption())
    .action(answer);
  return withExamples(command, {
    "What would fix this incident?": "simsched suggest scenarios/coroot.yaml",
    "What would let this deploy go through?": "simsched suggest dump.yaml --apply rendered.yaml",
    "Print the best fix as a diff": "simsched suggest scenarios/rollout-surge.yaml --diff 1",
  });
}
