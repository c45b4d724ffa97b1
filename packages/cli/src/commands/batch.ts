// What run, prove and drill share: inputs with variants, threads and shards, several reports, and watching.
import { lintNotices } from "@simsched/core/analysis/lint/lint";
import type { Locate, Scenario, ScenarioSource } from "@simsched/core/scenario/scenario";
import { type Command, Option } from "commander";
import { readScenarios } from "../input/read.ts";
import { parseShard, type Shard } from "../jobs/shard.ts";
import { type Destinations, destinationsOf, type Format, type PublishOptions, publishOptions } from "../publish.ts";
import { watching } from "../watch.ts";
import { applyOption, namespaceOption, variantOption, variantsOf, wholeNumber } from "./options.ts";

export interface BatchOptions extends PublishOptions {
  variant?: string;
  apply?: string[];
  namespace?: string;
  workers?: number;
  shard?: Shard;
  watch?: boolean;
  verbose?: boolean;
}

export interface Variant {
  source: ScenarioSource;
  scenario: Scenario;
  locate: Locate;
}

const MOST_WORKERS = 256;

export function withBatchOptions(command: Command, formats?: readonly Format[]): Command {
  const options = [
    variantOption(),
    applyOption(),
    namespaceOption(),
    ...publishOptions(formats),
    new Option("--workers <count>", "threads to use (default: as many as help)").argParser(
      wholeNumber(1, MOST_WORKERS),
    ),
    new Option("--shard <i/n>", "do only this share of the work; `merge` joins the shares' JSON").argParser(parseShard),
    new Option("-w, --watch", "do it again whenever an input file changes"),
  ];
  return options.reduce((withEarlier, option) => withEarlier.addOption(option), command);
}

/** Every variant of every source, or the one named, each with its warnings. All are checked before any is run. */
export function resolveVariants(sources: readonly ScenarioSource[], only: string | undefined): Variant[] {
  // In a folder of scenarios, a variant need not be in all of them.
  const having = sources.filter(({ variants }) => only === undefined || variants.includes(only));
  return (having.length > 0 ? having : sources).flatMap((source) =>
    variantsOf(source, only).map((name) => {
      const { scenario, locate } = source.resolve(name);
      return { source, locate, scenario: { ...scenario, notices: [...scenario.notices, ...lintNotices(scenario)] } };
    }),
  );
}

export function batchAction<Options extends BatchOptions>(
  act: (sources: ScenarioSource[], destinations: Destinations, options: Options, paths: string[]) => Promise<void>,
): (given: string | string[], options: Options) => Promise<void> {
  return async (given, options) => {
    const paths = [given].flat();
    const destinations = destinationsOf(options);
    const once = async (onRead?: (files: readonly string[]) => void) => {
      const sources = await readScenarios(paths, options);
      try {
        await act(sources, destinations, options, paths);
      } finally {
        // A variant's includes are read when it is resolved.
        onRead?.(sources.flatMap(({ files }) => files));
      }
    };
    return options.watch ? watching([...paths, ...(options.apply ?? [])], options.out ?? [], once) : once();
  };
}
