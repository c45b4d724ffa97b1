import { parseReplayToken } from "@simsched/core/analysis/prove/replay-token";
import { replayChooser, seededChooser } from "@simsched/core/engine/chooser";
import type { ScenarioSource } from "@simsched/core/scenario/scenario";
import { chronicle } from "@simsched/core/simulation/chronicle";
import { fixedTimings } from "@simsched/core/simulation/fixed-timings";
import { prepare } from "@simsched/core/simulation/prepare";
import { Simulation } from "@simsched/core/simulation/simulation";
import { storyOf } from "@simsched/core/simulation/story";
import { Command, Option } from "commander";
import { exitCodeOf } from "../exit-code.ts";
import { readScenarios } from "../input/read.ts";
import { printJson, printText } from "../output.ts";
import type { ScenarioReport, VariantReport } from "../reports/run-report.ts";
import { isToldInFull, runText } from "../reports/text/run.ts";
import {
  applyOption,
  namespaceOption,
  type OutputFormat,
  outputOption,
  seedOption,
  variantOption,
  variantsOf,
  wholeNumber,
  withExamples,
} from "./options.ts";

interface RunOptions {
  output: OutputFormat;
  variant?: string;
  seed?: number;
  seeds: number;
  replay?: string;
  apply?: string[];
  namespace?: string;
  events: boolean;
  verbose?: boolean;
}

const MOST_SEEDS = 1_000_000;

async function runScenario(
  source: ScenarioSource,
  scenarioCount: number,
  options: RunOptions,
): Promise<ScenarioReport> {
  const replay = options.replay === undefined ? undefined : parseReplayToken(options.replay);
  const chooserFor = (seed: number) => (replay ? replayChooser(replay, seed) : seededChooser(seed));
  const names = variantsOf(source, options.variant ?? (replay && "base"));
  const resolved = names.map((name) => source.resolve(name));
  const variants: VariantReport[] = [];

  for (const [position, { scenario, locate }] of resolved.entries()) {
    const prepared = await prepare(scenario);
    const events = options.events && options.output === "json";
    const runs = Array.from({ length: options.seeds }, (_, offset) =>
      new Simulation(prepared, chooserFor((options.seed ?? scenario.seed) + offset)).run().result({ events, locate }),
    );
    const shown = runs.find(({ ok }) => !ok) ?? runs[0]!;
    const variant: VariantReport = { name: scenario.variant, runs, shown };
    if (
      options.output === "text" &&
      options.events &&
      (options.verbose || isToldInFull(shown, position, scenarioCount))
    ) {
      const { world } = new Simulation(
        await prepare(scenario, { components: [chronicle] }),
        chooserFor(shown.seed),
      ).run();
      variant.story = storyOf(world, scenario.timeline[0]?.atMs);
    }
    variants.push(variant);
  }
  const { scenario } = resolved[0]!;
  return { name: source.name, description: scenario.description?.trim(), timings: fixedTimings(scenario), variants };
}

async function run(paths: string[], options: RunOptions): Promise<void> {
  const sources = await readScenarios(paths, options);
  const reports: ScenarioReport[] = [];
  for (const source of sources) reports.push(await runScenario(source, sources.length, options));
  const runs = reports.flatMap(({ variants }) => variants.flatMap((variant) => variant.runs));
  if (options.output === "json") printJson("Report", { ok: runs.every(({ ok }) => ok), runs });
  else printText(reports, (safe) => runText(safe, options.verbose ?? false));
  process.exitCode = exitCodeOf(runs);
}

export function runCommand(): Command {
  const command = new Command("run")
    .summary("play scenarios and check their expectations")
    .description("Plays each variant of each scenario in virtual time, and checks its expectations.")
    .argument("<scenario...>", "scenario files, plain manifests, folders, or - for standard input")
    .addOption(variantOption())
    .addOption(seedOption())
    .addOption(
      new Option("--seeds <count>", "play this many seeds, from the first on")
        .argParser(wholeNumber(1, MOST_SEEDS))
        .default(1),
    )
    .addOption(new Option("--replay <token>", "play a counterexample from `prove`").conflicts(["seed", "seeds"]))
    .addOption(applyOption())
    .addOption(namespaceOption())
    .addOption(outputOption())
    .option("--no-events", "leave the events out")
    .option("-v, --verbose", "tell every variant in full")
    .action(run);
  return withExamples(command, {
    "Replay an incident and compare its candidate fixes": "simsched run scenarios/coroot.yaml",
    "Follow one fix step by step": "simsched run scenarios/coroot.yaml --variant priority-class",
    "Check a folder of fixtures against 100 seeds each": "simsched run scenarios/ --seeds 100",
    "What happens if I deploy this?": "simsched run dump.yaml --apply rendered.yaml",
  });
}
