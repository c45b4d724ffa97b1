import {
  conclude,
  counted,
  InputError,
  locating,
  type ScenarioSource,
  soleSource,
  updatedBaseline,
  withFixes,
} from "@simsched/core/internal";
import { Command, InvalidArgumentError, Option } from "commander";
import { type BaselineOptions, baselineFiles, readBaseline, writeBaseline } from "../baseline-file.ts";
import { exitCodeOf } from "../exit-code.ts";
import { runnerFor } from "../jobs/drill-job.ts";
import { runInPool } from "../jobs/pool.ts";
import { itemsOfShard, stampOf } from "../jobs/shard.ts";
import { tell } from "../output.ts";
import { type Destinations, publish } from "../publish.ts";
import { exportGroups } from "../reports/drill-export.ts";
import { drillRenderers } from "../reports/drill-renderers.ts";
import { type BatchOptions, batchAction, resolveVariants, withBatchOptions } from "./batch.ts";
import { duration, seedOption, withExamples } from "./options.ts";

interface DrillOptions extends BatchOptions, BaselineOptions {
  seed?: number;
  upgrade?: boolean;
  pairs?: boolean;
  grow?: number;
  tolerateOutage?: number;
  export?: string;
}

const MOST_GROWTH_PERCENT = 10_000;

function percent(text: string): number {
  const value = Number(/^(\d+(?:\.\d+)?)%?$/.exec(text)?.[1]);
  if (value > 0 && value <= MOST_GROWTH_PERCENT) return value;
  throw new InvalidArgumentError(`Write a percentage above 0 and up to ${MOST_GROWTH_PERCENT}, such as 20.`);
}

function otherFiles(options: DrillOptions) {
  const { inputs, outputs } = baselineFiles(options);
  if (options.export !== undefined) outputs.push({ flag: "--export", path: options.export, isFolder: true });
  return { inputs, outputs };
}

async function drill(sources: ScenarioSource[], destinations: Destinations, options: DrillOptions, paths: string[]) {
  const source = soleSource(sources, "drill");
  if (options.export !== undefined && [...paths, ...(options.apply ?? [])].includes("-")) {
    const message = "an exported scenario includes the input, so that cannot be standard input";
    throw new InputError({ message, mend: "Save it to a file first." });
  }
  const { scenario, locate } = resolveVariants([source], options.variant ?? "base")[0]!;
  let baseline = readBaseline(options);
  const setup = {
    scenario: { ...scenario, seed: options.seed ?? scenario.seed },
    options: { upgrade: options.upgrade, pairs: options.pairs, growPercent: options.grow },
  };
  const runner = await locating(locate, () => runnerFor(setup));
  const trials = itemsOfShard(runner.plan.trials, options.shard);
  const { finished, interrupted } = await runInPool("drill", setup, trials, {
    workers: options.workers,
    units: { items: "trials" },
    locateFor: () => locate,
  });

  const toleratedOutageMs = options.tolerateOutage;
  const concluded = () => conclude(runner, finished, { toleratedOutageMs, baseline, locate }, interrupted);
  if (options.updateBaseline && !interrupted) {
    baseline = updatedBaseline(concluded(), baseline);
    await writeBaseline(options.baseline!, baseline);
  }
  const result = interrupted ? concluded() : await withFixes(concluded(), { source, runner, options: setup.options });
  const extent = { interrupted, shard: stampOf(options.shard, setup, toleratedOutageMs, baseline) };
  process.exitCode = exitCodeOf([result], interrupted);
  await publish(
    destinations,
    drillRenderers(result, extent, { verbose: options.verbose, folder: options.export }, source),
  );
  if (options.export === undefined || interrupted) return;
  const groups = [...result.groups, ...result.notes];
  const kept = await exportGroups(options.export, groups, { source, scenario: setup.scenario, paths, options });
  tell(`Wrote ${counted(groups.length - kept.length, "scenario")} to ${options.export}.`);
  for (const { file, why } of kept) tell(`Kept ${file}, which ${why}. Move it away to export that finding again.`);
}

export function drillCommand(): Command {
  const command = new Command("drill")
    .summary("try every restart, drain and failure, and report what breaks")
    .description(
      "Lets the cluster settle, then restarts each workload, drains each node, and loses each node and zone, each on a copy. The timeline and expectations are ignored.",
    )
    .argument("<scenario...>", "a scenario file, plain manifests, a folder, or - for standard input")
    .option("--upgrade", "also upgrade all nodes, one at a time")
    .option("--pairs", "also try each disruption while a node is drained or lost")
    .option("--grow <percent>", "also raise CPU and memory requests: of each workload, and of all at once", percent)
    .option("--tolerate-outage <time>", "do not report an outage that ends within this time", duration)
    .addOption(
      new Option("--export <folder>", "write a scenario for each cause, with its fix as a variant").conflicts("watch"),
    )
    .option("--baseline <file>", "accepted findings, which do not fail the drill")
    .addOption(
      new Option("--update-baseline", "accept all that is found, and drop stale entries").conflicts(["shard", "watch"]),
    )
    .addOption(seedOption())
    .option("-v, --verbose", "tell every finding in full")
    .action(batchAction(drill, otherFiles));
  return withExamples(withBatchOptions(command), {
    "What would hurt this cluster?": "simsched drill dump.yaml",
    "Can I upgrade tonight?": "simsched drill dump.yaml --upgrade --tolerate-outage 1m",
    "Turn the findings into scenarios, to try fixes on": "simsched drill dump.yaml --export incidents/",
    "Accept what is known": "simsched drill cluster/ --baseline accepted.yaml --update-baseline",
    "Fail a build only on what is new": "simsched drill cluster/ --baseline accepted.yaml --out junit.xml",
  });
}
