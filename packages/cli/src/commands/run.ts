import {
  BASE_VARIANT,
  changeRecorder,
  choicesOfToken,
  countedFromOneTime,
  countedUntilOneTime,
  fixedTimings,
  groupBy,
  hasDelays,
  locateWaits,
  prepare,
  type RunResult,
  type ScenarioSource,
  Simulation,
  timelineLinesOf,
} from "@simsched/core/internal";
import { Command, Option } from "commander";
import { exitCodeOf } from "../exit-code.ts";
import { runInPool } from "../jobs/pool.ts";
import { chooserFor } from "../jobs/run-job.ts";
import { itemsOfShard, stampOf } from "../jobs/shard.ts";
import { type Destinations, isWanted, publish } from "../publish.ts";
import { decisionOn } from "../reports/decision.ts";
import { runRenderers } from "../reports/renderers.ts";
import { scenarioReport } from "../reports/run-report.ts";
import { isToldInFull } from "../reports/text/run.ts";
import {
  type BatchOptions,
  batchAction,
  outlinesAmong,
  resolveVariants,
  type Variant,
  withBatchOptions,
} from "./batch.ts";
import { seedOption, wholeNumber, withExamples } from "./options.ts";

interface RunOptions extends BatchOptions {
  seed?: number;
  seeds: number;
  replay?: string;
  events: boolean;
}

const MOST_SEEDS = 100_000;

const comparable = (variants: readonly Variant[]): Variant[] =>
  [...groupBy(variants, ({ source }) => source).values()].flatMap((own) =>
    countedFromOneTime(own.map(({ scenario }) => scenario)).map((scenario, at) => ({ ...own[at]!, scenario })),
  );

async function run(sources: ScenarioSource[], destinations: Destinations, options: RunOptions): Promise<void> {
  const token = options.replay;
  const variants = comparable(
    resolveVariants(sources, options.variant ?? (token === undefined ? undefined : BASE_VARIANT)),
  );
  const [replay] =
    token === undefined
      ? []
      : variants.map(({ scenario, source }) => choicesOfToken(token, scenario.variant, source.variants));
  const slowPods = replay && hasDelays(replay) ? ["the replay makes some pods slower than that"] : [];
  const scenarios = variants.map(({ scenario }) => scenario);
  const items = scenarios.flatMap(({ seed }, scenario) =>
    Array.from({ length: options.seeds }, (_, offset) => ({ scenario, seed: (options.seed ?? seed) + offset })),
  );
  const isTold = options.events && isWanted(destinations, "text");
  const events = options.events && isWanted(destinations, "json");
  const setup = { scenarios, replay, events, stories: isTold && items.length === 1 };
  const { finished, interrupted } = await runInPool("run", setup, itemsOfShard(items, options.shard), {
    workers: options.workers,
    units: { items: "runs" },
    locateFor: ({ scenario }) => variants[scenario]!.locate,
  });

  const bySource = groupBy(finished, ({ item }) => variants[item.scenario]!.source);
  const outlines = outlinesAmong(variants);
  const reports = [];
  const variantOf = new Map<RunResult, Variant>();
  for (const [source, outcomes] of bySource) {
    const located = outcomes.map(({ item, result: { run } }) =>
      run.waits.length > 0 ? { ...run, waits: locateWaits(run.waits, variants[item.scenario]!.locate) } : run,
    );
    // Only `merge` knows the longest run of all shards.
    const runs = options.shard ? located : countedUntilOneTime(located);
    for (const [at, { item }] of outcomes.entries()) variantOf.set(runs[at]!, variants[item.scenario]!);
    const own = variants.filter((variant) => variant.source === source).map(({ scenario }) => scenario);
    const report = scenarioReport(runs, [...fixedTimings(own[0]!), ...slowPods], own[0]!.description);
    if (!interrupted && !options.shard) report.decision = decisionOn(outlines, runs);
    reports.push(report);
    if (setup.stories) report.variants[0]!.story = outcomes[0]!.result.story;
    if (setup.stories || !isTold) continue;
    for (const [position, variant] of report.variants.entries()) {
      if (!options.verbose && !isToldInFull(variant.shown, position, bySource.size)) continue;
      // A run repeats exactly, so of several only those that are told pay for a full record.
      const scenario = own.find(({ variant: name }) => name === variant.name)!;
      const told = new Simulation(
        await prepare(scenario, { components: [changeRecorder] }),
        chooserFor(variant.shown.seed, replay),
      );
      variant.story = timelineLinesOf(told.run().world, told.prepared.scenario.timeline[0]?.atMs);
    }
  }

  const extent = { interrupted, shard: stampOf(options.shard, scenarios, items, replay), outlines };
  process.exitCode = exitCodeOf(
    finished.map(({ result }) => result.run),
    interrupted,
  );
  const rerun = (shown: RunResult) => ({
    ...variantOf.get(shown)!,
    isReplay: replay !== undefined,
    newChooser: () => chooserFor(shown.seed, replay),
  });
  await publish(destinations, runRenderers(reports, extent, options.verbose, rerun));
}

export function runCommand(): Command {
  const command = new Command("run")
    .summary("play scenarios and check their expectations")
    .description("Plays each variant of each scenario in virtual time, and checks its expectations.")
    .argument("<scenario...>", "scenario files, plain manifests, folders, or - for standard input")
    .addOption(seedOption())
    .addOption(
      new Option("--seeds <count>", "run this many seeds, starting at --seed")
        .argParser(wholeNumber(1, MOST_SEEDS))
        .default(1),
    )
    .addOption(new Option("--replay <token>", "play a counterexample from `prove`").conflicts(["seed", "seeds"]))
    .option("--no-events", "leave the events out")
    .option("-v, --verbose", "show every variant in full")
    .action(batchAction(run));
  return withExamples(withBatchOptions(command), {
    "Replay an incident and compare its candidate fixes": "simsched run scenarios/coroot.yaml",
    "Follow one fix step by step": "simsched run scenarios/coroot.yaml --variant priority-class",
    "Check a folder of scenarios in CI, on 100 seeds each": "simsched run scenarios/ --seeds 100 --out junit.xml",
    "Make a page for a design review": "simsched run scenarios/coroot.yaml --out report.html",
    "What happens if I deploy this?": "simsched run dump.yaml --apply rendered.yaml",
  });
}
