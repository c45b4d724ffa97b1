// What run, prove and drill share: inputs with variants, threads and shards, several reports, and watching.
import { relative } from "node:path";
import {
  groupBy,
  lintNotices,
  outlinesOf,
  type ReadOptions,
  type Resolved,
  readInput,
  type ScenarioSource,
} from "@simsched/core/internal";
import { type Command, Option } from "commander";
import { parseShard, type Shard } from "../jobs/shard.ts";
import { type Output, refuseOverwrites } from "../overwrites.ts";
import { type Destinations, destinationsOf, outputsOf, type PublishOptions, publishOptions } from "../publish.ts";
import type { Outlines } from "../reports/decision.ts";
import { watching } from "../watch.ts";
import {
  applyOption,
  asGroupOption,
  asOption,
  assumeOption,
  chartsOption,
  kubernetesOption,
  namespaceOption,
  networkOption,
  variantOption,
  variantsOf,
  workersOption,
} from "./options.ts";

export interface BatchOptions extends PublishOptions, ReadOptions {
  variant?: string;

  workers?: number;
  shard?: Shard;
  watch?: boolean;
  verbose?: boolean;
}

export interface Variant extends Resolved {
  source: ScenarioSource;
}

export function withBatchOptions(command: Command): Command {
  const options = [
    variantOption(),
    applyOption(),
    asOption(),
    asGroupOption(),
    assumeOption(),
    kubernetesOption(),
    namespaceOption(),
    chartsOption(),
    networkOption(),
    ...publishOptions(),
    workersOption(),
    new Option("--shard <i/n>", "do part i of n of the work; `merge` joins the parts' JSON").argParser(parseShard),
    new Option("-w, --watch", "run again whenever an input file changes"),
  ];
  return options.reduce((withEarlier, option) => withEarlier.addOption(option), command);
}

/** Every variant of every source, or the one named, each with its warnings. All are checked before any is run. */
export function resolveVariants(sources: readonly ScenarioSource[], only: string | undefined): Variant[] {
  // In a folder of scenarios, a variant need not be in all of them.
  const having = sources.filter(({ variants }) => only === undefined || variants.includes(only));
  const chosen = having.length > 0 ? having : sources;
  const namesakes = groupBy(chosen, ({ name }) => name);
  // Results are gathered by name, in reports and by `merge`.
  const nameOf = ({ name, file }: ScenarioSource) =>
    file && namesakes.get(name)!.length > 1 ? `${name} (${relative(".", file)})` : name;
  return chosen.flatMap((source) =>
    variantsOf(source, only).map((name) => {
      const { scenario, ...rest } = source.resolve(name);
      const notices = [...scenario.notices, ...lintNotices(scenario)];
      return { source, ...rest, scenario: { ...scenario, name: nameOf(source), notices } };
    }),
  );
}

/** Of the scenarios that have several variants to compare. */
export const outlinesAmong = (variants: readonly Variant[]): Outlines =>
  [...groupBy(variants, ({ source }) => source)]
    .filter(([, own]) => own.length > 1)
    .map(([source, own]) => [own[0]!.scenario.name, outlinesOf(source, own)]);

/** `otherFiles` gives what the command reads and writes besides its input and its reports. */
export function batchAction<Options extends BatchOptions>(
  act: (sources: ScenarioSource[], destinations: Destinations, options: Options, paths: string[]) => Promise<void>,
  otherFiles?: (options: Options) => { inputs: string[]; outputs: Output[] },
): (given: string | string[], options: Options) => Promise<void> {
  return async (given, options) => {
    const paths = [given].flat();
    const destinations = destinationsOf(options);
    const once = async (onRead?: (files: readonly string[]) => void) => {
      const { sources, files } = await readInput(paths, options);
      onRead?.([...files.inputs]);
      const { inputs = [], outputs = [] } = otherFiles?.(options) ?? {};
      refuseOverwrites([...outputsOf(destinations), ...outputs], [...files.inputs, ...inputs], files.folders);
      await act(sources, destinations, options, paths);
    };
    return options.watch ? watching([...paths, ...(options.apply ?? [])], options.out ?? [], once) : once();
  };
}
