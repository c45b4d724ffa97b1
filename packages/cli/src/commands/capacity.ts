import {
  type CapacityQuestion,
  capacity,
  locating,
  type NodeShape,
  type ReadOptions,
  readScenarios,
  soleSource,
  taintField,
  WHAT_IFS,
  type WhatIf,
} from "@simsched/core/internal";
import { Command, InvalidArgumentError, Option } from "commander";
import { exitCodeOf } from "../exit-code.ts";
import { withTeam } from "../jobs/team.ts";
import { printJson, printText } from "../output.ts";
import { capacityText } from "../reports/text/capacity.ts";
import {
  applyOption,
  asGroupOption,
  asOption,
  assumeOption,
  chartsOption,
  kubernetesOption,
  namespaceOption,
  networkOption,
  type OutputFormat,
  outputOption,
  seedOption,
  variantOption,
  variantsOf,
  withExamples,
  workersOption,
} from "./options.ts";

interface CapacityOptions extends Omit<CapacityQuestion, "shapes">, ReadOptions {
  shape?: NodeShape[];
  output: OutputFormat;
  verbose?: boolean;
  workers?: number;
}

const HOW_TO_WRITE_A_SHAPE =
  "Write NAME:cpu=8,memory=32Gi,cost=0.2, where cost is for one node and hour. Add label=KEY=VALUE or taint=KEY=VALUE:EFFECT for each label or taint.";

/** `large:cpu=8,memory=32Gi,cost=0.2,label=disk=ssd,taint=gpu:NoSchedule` */
function addShape(text: string, earlier: NodeShape[] = []): NodeShape[] {
  const [, name = text, list = ""] = /^(?:([^=:,]+):)?([^=,]+=[^,]+(?:,[^=,]+=[^,]+)*)$/.exec(text) ?? [];
  const split = (pair: string) => pair.split(/=(.*)/s, 2);
  const pairs = list.split(",").map(split);
  const valuesOf = (wanted: string) => pairs.flatMap(([key, value]) => (key === wanted ? value! : []));
  const { cost, label: _, taint: _taint, ...allocatable }: Record<string, string> = Object.fromEntries(pairs);
  const costPerHour = cost === undefined ? undefined : Number(cost);
  const isPrice = costPerHour === undefined || (costPerHour > 0 && Number.isFinite(costPerHour));
  const labels = valuesOf("label").map(split);
  const taints = taintField.array().safeParse(valuesOf("taint")).data;
  if (!allocatable.cpu || !allocatable.memory || !isPrice || !taints || labels.some(({ length }) => length < 2))
    throw new InvalidArgumentError(HOW_TO_WRITE_A_SHAPE);
  return [...earlier, { name, allocatable, costPerHour, labels: Object.fromEntries(labels), taints }];
}

function addWhatIf(text: string, earlier: WhatIf[] = []): WhatIf[] {
  const name = WHAT_IFS.find((known) => known === text);
  if (!name) throw new InvalidArgumentError(`Write ${WHAT_IFS.join(" or ")}.`);
  return [...earlier, name];
}

async function answer(paths: string[], options: CapacityOptions): Promise<void> {
  const source = soleSource(await readScenarios(paths, options), "capacity");
  const { locate } = source.resolve(variantsOf(source, options.variant)[0]!);
  const result = await locating(locate, () =>
    withTeam(options, (team) => capacity(source, { ...options, shapes: options.shape }, undefined, team)),
  );
  process.exitCode = exitCodeOf([result]);
  if (options.output === "json") printJson("Capacity", result);
  else printText(result, (safe) => capacityText(safe, options.verbose ?? false));
}

export function capacityCommand(): Command {
  const command = new Command("capacity")
    .summary("find how many replicas fit, how few nodes are enough, or what is free")
    .description(
      "Finds the most replicas, or the fewest nodes, with which every pod runs and the expectations hold. With no flags, shows the free capacity.",
    )
    .argument("<scenario...>", "a scenario file, plain manifests, a folder, or - for standard input")
    .addOption(
      new Option("--replicas-of <workload>", "find the most replicas of this workload that fit").conflicts("nodesOf"),
    )
    .option("--nodes-of <pool>", "find the fewest nodes needed in this `nodes` entry, node group or label selector")
    .addOption(
      new Option("--survive <loss>", "the answer must also hold after losing any one node or zone").choices([
        "node",
        "zone",
      ]),
    )
    .option("--shape <shape>", "compare with a pool of NAME:cpu=8,memory=32Gi,cost=0.2; repeatable", addShape)
    .option(
      "--what-if <case>",
      "hpa-max: every HPA at its maximum; vpa-target: every VPA recommendation applied; repeatable",
      addWhatIf,
    )
    .option("-v, --verbose", "list every node and every waiting workload")
    .action(answer);
  for (const option of [
    variantOption(),
    applyOption(),
    asOption(),
    asGroupOption(),
    assumeOption(),
    kubernetesOption(),
    namespaceOption(),
    chartsOption(),
    networkOption(),
    seedOption(),
    workersOption(),
    outputOption(),
  ])
    command.addOption(option);
  return withExamples(command, {
    "How much room is left?": "simsched capacity dump.yaml",
    "How far can web scale, and still lose a node?": "simsched capacity dump.yaml --replicas-of web --survive node",
    "Does it fit with every HPA at its maximum?": "simsched capacity dump.yaml --what-if hpa-max",
    "How few workers would do?": "simsched capacity dump.yaml --nodes-of pool=workers",
    "Are larger machines cheaper?":
      "simsched capacity scenario.yaml --nodes-of worker --shape large:cpu=16,memory=64Gi,cost=0.4",
  });
}
