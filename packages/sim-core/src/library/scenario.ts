// A scenario as a caller holds it: a small handle, with all that was read kept behind it.
import * as z from "zod";
import { filesInMemory } from "../scenario/files.ts";
import { loadScenario } from "../scenario/load.ts";
import type { ScenarioSource } from "../scenario/scenario.ts";
import { InputError } from "../support/input-error.ts";
import { isMap } from "../support/json.ts";
import type { ScenarioDefinition } from "./definition.ts";
import { checked } from "./options.ts";
import { BUILT_FILE, presentable } from "./present.ts";

declare const brand: unique symbol;

/** A scenario that has been read. It never changes, so it can be run any number of times. */
export interface Scenario {
  readonly [brand]: true;
  readonly name: string;
  /** `base` first. */
  readonly variants: readonly string[];
}

interface BuildOptions {
  /** Paths of manifests to lay over the cluster, as `kubectl apply` would. */
  apply?: readonly string[];
  /** For manifests that name none. */
  namespace?: string;
  /** More ids for every variant's `assume`. */
  assume?: readonly string[];
  /** In place of the version that the base gives or shows. */
  kubernetes?: string;
  /** Who policies see as making your requests, and in which groups. */
  as?: string;
  asGroup?: readonly string[];
  /** The text of each file that the scenario includes or applies, by path. */
  files?: Readonly<Record<string, string>>;
}

interface ParseOptions extends BuildOptions {
  /** The text's own path, which includes are relative to and locations name. Default `scenario.yaml`. */
  file?: string;
}

interface Backing {
  source: ScenarioSource;
  /** What names the same input on a command line, when it is on disk. */
  commandLineInput?: readonly string[];
}

export const readFields = {
  apply: z.array(z.string()).optional(),
  namespace: z.string().optional(),
  assume: z.array(z.string()).optional(),
  kubernetes: z.string().optional(),
  as: z.string().optional(),
  asGroup: z.array(z.string()).optional(),
};
const buildFields = { ...readFields, files: z.record(z.string(), z.string()).optional() };

const backings = new WeakMap<Scenario, Backing>();

/** Each variant is checked now, and kept for all its runs. Throws `InputError`. */
export function handleFor({ source, commandLineInput }: Backing): Scenario {
  const { name, variants } = source;
  const resolved = new Map(variants.map((variant) => [variant, source.resolve(variant)]));
  const resolve: ScenarioSource["resolve"] = (variant, extra) =>
    (extra ? undefined : resolved.get(variant)) ?? source.resolve(variant, extra);
  const scenario = Object.freeze({ name, variants: Object.freeze([...variants]) }) as Scenario;
  backings.set(scenario, { source: { ...source, resolve }, commandLineInput });
  return scenario;
}

export function backingOf(scenario: Scenario): Backing {
  const backing = backings.get(scenario);
  if (backing) return backing;
  const mend = "Pass what buildScenario or parseScenario returns, or what readScenario resolves to.";
  throw new InputError({ message: "this is not a scenario", mend });
}

/** From YAML or JSON: a scenario, or plain manifests such as a dump. Throws `InputError`. */
export function parseScenario(text: string, options: ParseOptions = {}): Scenario {
  if (typeof text !== "string") {
    throw new InputError({ message: "parseScenario takes text", mend: "For an object, use buildScenario." });
  }
  const given = checked(options, { ...buildFields, file: z.string().min(1).optional() });
  const { file = "scenario.yaml", apply = [], namespace, assume, kubernetes, as, asGroup } = given;
  const files = filesInMemory({ ...given.files, [file]: text });
  const found = (paths: readonly string[]) => paths.flatMap((path) => files.find(path, ""));
  try {
    return handleFor({
      source: loadScenario(found([file]), files, { apply: found(apply), namespace, assume, kubernetes, as, asGroup }),
    });
  } catch (error) {
    throw presentable(error);
  }
}

/** From an object, which is copied. Throws `InputError`. */
export function buildScenario(definition: ScenarioDefinition, options: BuildOptions = {}): Scenario {
  if (!isMap(definition)) {
    throw new InputError({ message: "buildScenario takes an object", mend: "For YAML, use parseScenario." });
  }
  const text = JSON.stringify({ apiVersion: "simsched/v1", kind: "Scenario", ...definition });
  return parseScenario(text, { ...checked(options, buildFields), file: BUILT_FILE });
}
