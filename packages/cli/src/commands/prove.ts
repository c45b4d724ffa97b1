import { prove } from "@simsched/core/analysis/prove/prove";
import { MINUTE_MS } from "@simsched/core/objects/duration";
import { prepare } from "@simsched/core/simulation/prepare";
import { Command, Option } from "commander";
import { exitCodeOf } from "../exit-code.ts";
import { shellWord } from "../failure.ts";
import { readScenarios } from "../input/read.ts";
import { printJson, printText } from "../output.ts";
import { type ProofView, proofText } from "../reports/text/proof.ts";
import {
  applyOption,
  duration,
  namespaceOption,
  type OutputFormat,
  outputOption,
  variantOption,
  variantsOf,
  withExamples,
} from "./options.ts";

interface ProveOptions {
  output: OutputFormat;
  variant?: string;
  budget: number;
  apply?: string[];
  namespace?: string;
  verbose?: boolean;
}

async function proveAll(paths: string[], options: ProveOptions): Promise<void> {
  const proofs: ProofView[] = [];
  for (const source of await readScenarios(paths, options)) {
    for (const variant of variantsOf(source, options.variant)) {
      const prepared = await prepare(source.resolve(variant).scenario);
      const deadline = performance.now() + options.budget;
      const proof = prove(prepared, { shouldStop: () => performance.now() > deadline });
      proofs.push({
        ...proof,
        runCommand: ["simsched", "run", ...paths, "--variant", variant].map(shellWord).join(" "),
      });
    }
  }
  const runs = proofs.map(({ runCommand: _, ...proof }) => proof);
  if (options.output === "json") printJson("Proof", { ok: runs.every(({ ok }) => ok), runs });
  else printText(proofs, (safe) => proofText(safe, options.verbose ?? false));
  process.exitCode = exitCodeOf(runs);
}

export function proveCommand(): Command {
  const command = new Command("prove")
    .summary("check expectations against every way that chance can fall")
    .description(
      "Explores every tie, order and race. Each expectation is proved, violated with a replay, or inconclusive.",
    )
    .argument("<scenario...>", "scenario files, plain manifests, folders, or - for standard input")
    .addOption(variantOption())
    .addOption(
      new Option("--budget <time>", "real time to spend on each variant").argParser(duration).default(MINUTE_MS, "1m"),
    )
    .addOption(applyOption())
    .addOption(namespaceOption())
    .addOption(outputOption())
    .option("-v, --verbose", "list every ending, with its replay")
    .action(proveAll);
  return withExamples(command, {
    "Prove a fix, and that the incident is real": "simsched prove scenarios/coroot.yaml",
    "Give one large search more time": "simsched prove scenario.yaml --variant fix --budget 10m",
  });
}
