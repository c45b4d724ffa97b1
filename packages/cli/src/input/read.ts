// From the paths on a command line to scenarios or manifests.
import { InputError, type Problem } from "@simsched/core/objects/input-error";
import type { Files } from "@simsched/core/scenario/files";
import { Findings } from "@simsched/core/scenario/findings";
import { MOST_FILE_BYTES } from "@simsched/core/scenario/limits";
import { loadManifests, loadScenario } from "@simsched/core/scenario/load";
import type { ManifestOptions } from "@simsched/core/scenario/manifests/manifest";
import type { ScenarioSource } from "@simsched/core/scenario/scenario";
import { decode } from "./decode.ts";
import { diskFiles, filesAt, refuseUnrendered, STDIN, tooLarge } from "./disk.ts";

export interface ReadOptions {
  apply?: readonly string[];
  namespace?: string;
}

/** Enough to sort files before they are parsed; a file that says so wrongly is still read as what it is. */
const SCENARIO_MARK = /(?:^|[{,]\s*)["']?(?:apiVersion["']?\s*:\s*["']?simsched\/|kind["']?\s*:\s*["']?Scenario\b)/m;

/** Its API version would pass for a scenario's. */
const SNAPSHOT_MARK =
  /^\s*\{?\s*["']?apiVersion["']?\s*:\s*["']?simsched\/v1["']?,?\s*["']?kind["']?\s*:\s*["']?Snapshot\b/;

let standardInput: Promise<string> | undefined;

async function readStandardInput(): Promise<string> {
  if (process.stdin.isTTY) {
    throw new InputError({
      message: "- reads standard input, but nothing is piped in",
      mend: "Pipe manifests in, or name a file.",
    });
  }
  const pieces: Buffer[] = [];
  let total = 0;
  for await (const piece of process.stdin) {
    total += piece.length;
    if (total > MOST_FILE_BYTES) throw tooLarge(STDIN);
    pieces.push(piece);
  }
  return decode(Buffer.concat(pieces), STDIN);
}

async function filesFor(paths: readonly string[]): Promise<Files> {
  if (!paths.includes("-")) return diskFiles();
  standardInput ??= readStandardInput();
  return diskFiles(await standardInput);
}

const expand = (path: string) => (path === "-" ? [STDIN] : filesAt(path));

function manifestFiles(paths: readonly string[]): string[] {
  const found = [...new Set(paths.flatMap(expand))];
  refuseUnrendered(found);
  return found;
}

function holdsScenario(file: string, files: Files): boolean {
  const text = files.read(file).replace(/^\uFEFF/, "");
  if (SNAPSHOT_MARK.test(text)) return false;
  return (text.includes("simsched/v") || text.includes("Scenario")) && SCENARIO_MARK.test(text);
}

/**
 * Each scenario file is a scenario, and all plain manifests together are one more. In a folder that holds scenarios,
 * the other files are taken to be their includes.
 */
export async function readEachScenario(
  paths: readonly string[],
  { apply = [], namespace }: ReadOptions = {},
): Promise<{ sources: ScenarioSource[]; problems: Problem[] }> {
  const files = await filesFor([...paths, ...apply]);
  const findings = new Findings();
  const [scenarioFiles, plainFiles] = [new Set<string>(), new Set<string>()];
  for (const path of paths) {
    findings.attempt(() => {
      const found = expand(path);
      const scenarios = found.filter((file) => holdsScenario(file, files));
      if (scenarios.length === 0) refuseUnrendered(found);
      for (const file of scenarios) scenarioFiles.add(file);
      for (const file of scenarios.length > 0 ? [] : found) plainFiles.add(file);
    });
  }
  const options = { apply: findings.attempt(() => manifestFiles(apply)), namespace };
  const load = (group: string[]) =>
    (group.length > 0 && findings.attempt(() => loadScenario(group, files, options))) || [];
  const sources = [...scenarioFiles].flatMap((file) => load([file]));
  const included = new Set(sources.flatMap((source) => source.files));
  const cluster = load([...plainFiles].filter((file) => !included.has(file)));
  return { sources: sources.concat(cluster), problems: findings.problems };
}

/** As `readEachScenario`, but all or nothing. */
export async function readScenarios(paths: readonly string[], options?: ReadOptions): Promise<ScenarioSource[]> {
  const { sources, problems } = await readEachScenario(paths, options);
  if (problems.length > 0) throw new InputError(problems);
  return sources;
}

export async function readManifests(
  paths: readonly string[],
  options?: ManifestOptions,
): Promise<ReturnType<typeof loadManifests>> {
  const files = await filesFor(paths);
  return loadManifests(manifestFiles(paths), files, options);
}
