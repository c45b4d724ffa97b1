import { inputWords, MINUTE_MS, type ScenarioSource } from "@simsched/core/internal";
import { Command, Option } from "commander";
import { commandLine } from "../command-line.ts";
import { exitCodeOf } from "../exit-code.ts";
import { runInPool } from "../jobs/pool.ts";
import { itemsOfShard, stampOf } from "../jobs/shard.ts";
import { type Destinations, publish } from "../publish.ts";
import type { ProofView } from "../reports/proof-table.ts";
import { proofRenderers } from "../reports/renderers.ts";
import { type BatchOptions, batchAction, outlinesAmong, resolveVariants, withBatchOptions } from "./batch.ts";
import { duration, withExamples } from "./options.ts";

interface ProveOptions extends BatchOptions {
  budget: number;
  certificates: boolean;
}

async function prove(sources: ScenarioSource[], destinations: Destinations, options: ProveOptions, paths: string[]) {
  const variants = resolveVariants(sources, options.variant);
  const scenarios = variants.map(({ scenario }) => scenario);
  const items = itemsOfShard([...scenarios.keys()], options.shard);
  const { finished, interrupted } = await runInPool(
    "prove",
    { scenarios, budgetMs: options.budget, certify: options.certificates },
    items,
    {
      workers: options.workers,
      units: { items: "variants", steps: "states" },
      locateFor: (position) => variants[position]!.locate,
    },
  );
  const proofs = finished.map(({ item, result }) => {
    const { file } = variants[item]!.source;
    return { ...result, input: commandLine(inputWords(file ? [file] : paths, options)) };
  });
  const extent = { interrupted, shard: stampOf(options.shard, scenarios), outlines: outlinesAmong(variants) };
  process.exitCode = exitCodeOf(proofs, interrupted);
  const variantOf = (proof: ProofView) => variants[finished[proofs.indexOf(proof)]!.item]!;
  await publish(destinations, proofRenderers(proofs, extent, options.verbose, variantOf));
}

export function proveCommand(): Command {
  const command = new Command("prove")
    .summary("check expectations in every possible order of events")
    .description(
      "Covers every scheduling tie and every order of events. Each expectation is proved, violated (with a token that replays it), or inconclusive.",
    )
    .argument("<scenario...>", "scenario files, plain manifests, folders, or - for standard input")
    .addOption(
      new Option("--budget <time>", "real time to spend on each variant").argParser(duration).default(MINUTE_MS, "1m"),
    )
    .option("--no-certificates", "search for every ending, even if counting free capacity is already a proof")
    .option("-v, --verbose", "list every ending, with its replay token")
    .action(batchAction(prove));
  return withExamples(withBatchOptions(command), {
    "Prove a fix, and that the incident is real": "simsched prove scenarios/coroot.yaml",
    "Give one large search more time": "simsched prove scenario.yaml --variant fix --budget 10m",
  });
}
