import {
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
import { withTeam } from "../jobs/team.ts";
import { printJson, printText } from "../output.ts";
import { suggestionsText } from "../reports/text/suggestions.ts";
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
}

async function answer(path: string, options: SuggestOptions): Promise<void> {
  const source = soleSource(await readScenarios([path], options), "suggest");
  const variant = variantsOf(source, options.variant)[0]!;
  const suggestions = await locating(source.resolve(variant).locate, () =>
    withTeam(options, (team) =>
      suggest(source, { variant, seeds: options.seeds, extensions: { budget: timeBudget(options.budget) }, team }),
    ),
  );
  if (options.output === "json") printJson("Suggestions", suggestions);
  else printText(suggestions, suggestionsText);
  process.exitCode = exitCodeOf([suggestions]);
}

export function suggestCommand(): Command {
  const command = new Command("suggest")
    .summary("find changes that fix a violated scenario")
    .description(
      "Derives changes from what went wrong, tries each, and ranks those that work by harm to other workloads, then by cost.",
    )
    .argument("<scenario>", "a scenario file, plain manifests, a folder, or - for standard input")
    .addOption(variantOption())
    .addOption(
      new Option("--seeds <count>", "how many seeds a change must hold on")
        .argParser(wholeNumber(1, 10_000))
        .default(10),
    )
    .addOption(new Option("--budget <time>", "real time to spend").argParser(duration).default(MINUTE_MS, "1m"))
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
  });
}
