import { explain, locating, type ReadOptions, readScenarios, soleSource } from "@simsched/core/internal";
import { Command, Option } from "commander";
import { printJson, printText } from "../output.ts";
import { explanationText } from "../reports/text/explanation.ts";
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
  seedOption,
  variantOption,
  variantsOf,
  withExamples,
} from "./options.ts";

interface ExplainOptions extends ReadOptions {
  output: OutputFormat;
  at?: number;
  variant?: string;
  seed?: number;
}

async function answer(path: string, target: string, options: ExplainOptions): Promise<void> {
  const source = soleSource(await readScenarios([path], options), "explain");
  const { scenario, locate } = source.resolve(variantsOf(source, options.variant)[0]!);
  const explanation = await locating(locate, () =>
    explain(scenario, target, { seed: options.seed, atMs: options.at, locate }),
  );
  if (options.output === "json") printJson("Explanation", explanation);
  else printText(explanation, explanationText);
}

export function explainCommand(): Command {
  const command = new Command("explain")
    .summary("show why a pod is Pending or got its node, or why a node is not scaled down")
    .description("Plays a scenario and shows one scheduling attempt in full, or why the autoscaler keeps a node.")
    .argument("<scenario>", "a scenario file, plain manifests, a folder, or - for standard input")
    .argument("<subject>", "a pod, workload or node: pod/web-0, deployment/shop/web, node/worker-1")
    .addOption(
      new Option(
        "--at <time>",
        "show the first scheduling attempt from this time on, or the node at this time",
      ).argParser(duration),
    )
    .addOption(variantOption())
    .addOption(seedOption())
    .addOption(applyOption())
    .addOption(asOption())
    .addOption(asGroupOption())
    .addOption(assumeOption())
    .addOption(kubernetesOption())
    .addOption(namespaceOption())
    .addOption(chartsOption())
    .addOption(networkOption())
    .addOption(outputOption())
    .action(answer);
  return withExamples(command, {
    "Why is it Pending?": "simsched explain scenarios/coroot.yaml statefulset/observability/clickhouse",
    "Why is a pod of my cluster Pending?": "simsched explain dump.yaml pod/shop/web-6d4cf56db6-x7k2p",
    "Why is this node still here after an hour?": "simsched explain scenario.yaml node/burst-1 --at 1h",
  });
}
