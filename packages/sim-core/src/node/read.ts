// From the paths on a command line to scenarios or manifests.

import type { UserOptions } from "../admission/settings.ts";
import { Findings } from "../scenario/findings.ts";
import { MOST_FILE_BYTES } from "../scenario/limits.ts";
import { loadManifests, loadScenario } from "../scenario/load.ts";
import type { ManifestOptions } from "../scenario/manifests/manifest.ts";
import type { ScenarioSource } from "../scenario/scenario.ts";
import { InputError, type Problem } from "../support/input-error.ts";
import { decode, tooLarge } from "./decode.ts";
import { DiskFiles, type InputFile, STDIN } from "./disk.ts";
import { isUneditedExport } from "./export-header.ts";
import type { RenderOptions } from "./rendering/repository.ts";
import type { Role } from "./role.ts";

export interface ReadOptions extends RenderOptions, UserOptions {
  apply?: readonly string[];
  assume?: readonly string[];
}

export interface Source extends ScenarioSource {
  /** An export that was found in a folder beside other input. A command that takes one cluster passes over it. */
  isExtra?: boolean;
}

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

async function filesFor(paths: readonly string[], options?: RenderOptions): Promise<DiskFiles> {
  if (!paths.includes("-")) return new DiskFiles(undefined, options);
  standardInput ??= readStandardInput();
  return new DiskFiles(await standardInput, options);
}

const listAt = (path: string, files: DiskFiles) => files.list(path === "-" ? STDIN : path);

function manifestFiles(paths: readonly string[], files: DiskFiles): string[] {
  const found = paths.flatMap((path) => {
    const listed = listAt(path, files);
    const others = listed.filter(({ role }) => role !== "export");
    return (others.length > 0 ? others : listed).map(({ file }) => file);
  });
  return [...new Set(found)];
}

/**
 * In a folder that holds scenarios, the other files are taken to be their includes. Exports do not change what a
 * folder is: beside manifests they are left out, until somebody edits them.
 */
function sorted(listed: readonly InputFile[], files: DiskFiles) {
  const having = (...roles: Role[]) => listed.filter(({ role }) => roles.includes(role)).map(({ file }) => file);
  const [written, exported, plain] = [having("scenario"), having("export"), having("manifests", "snapshot")];
  if (written.length > 0) return { scenarios: having("scenario", "export"), extras: exported, plain: [] };
  if (plain.length === 0) return { scenarios: exported, extras: [], plain };
  const edited = exported.filter((file) => !isUneditedExport(files.read(file)));
  return { scenarios: edited, extras: edited, plain };
}

/** Each scenario file is a scenario, and all plain manifests together are one more. */
export async function readEachScenario(
  paths: readonly string[],
  given: ReadOptions = {},
): Promise<{ sources: Source[]; problems: Problem[]; files: DiskFiles }> {
  const { apply = [], namespace, assume, kubernetes, as, asGroup } = given;
  const files = await filesFor([...paths, ...apply], given);
  const findings = new Findings();
  const groups = paths.flatMap((path) => findings.attempt(() => sorted(listAt(path, files), files)) ?? []);
  const all = (part: "scenarios" | "extras" | "plain") => new Set(groups.flatMap((group) => group[part]));
  const options = {
    apply: findings.attempt(() => manifestFiles(apply, files)),
    namespace,
    assume,
    kubernetes,
    as,
    asGroup,
  };
  const load = (group: string[]): Source[] => {
    const source = group.length > 0 && findings.attempt(() => loadScenario(group, files, options));
    return source ? [source] : [];
  };
  const extras = all("extras");
  const scenarios = [...all("scenarios")].flatMap((file) =>
    load([file]).map((source) => (extras.has(file) ? { ...source, isExtra: true } : source)),
  );
  const included = new Set(scenarios.flatMap((source) => (source.isExtra ? [] : source.files)));
  const cluster = load([...all("plain")].filter((file) => !included.has(file)));
  return { sources: [...scenarios, ...cluster], problems: findings.problems, files };
}

/** As `readEachScenario`, but all or nothing. */
export async function readInput(
  paths: readonly string[],
  options?: ReadOptions,
): Promise<{ sources: Source[]; files: DiskFiles }> {
  const { problems, ...input } = await readEachScenario(paths, options);
  if (problems.length > 0) throw new InputError(problems);
  return input;
}

export const readScenarios = async (paths: readonly string[], options?: ReadOptions): Promise<Source[]> =>
  (await readInput(paths, options)).sources;

export async function readManifests(
  paths: readonly string[],
  options?: ManifestOptions & RenderOptions,
): Promise<ReturnType<typeof loadManifests> & { files: DiskFiles }> {
  const files = await filesFor(paths, options);
  return { ...loadManifests(manifestFiles(paths, files), files, options), files };
}

/** The words that have the same input read again. */
export const inputWords = (
  paths: readonly string[],
  { apply, namespace, assume = [], kubernetes, charts = [], allowNetwork, as: user, asGroup = [] }: ReadOptions,
): string[] => [
  ...paths,
  ...(apply ? ["--apply", ...apply] : []),
  ...(namespace ? ["--namespace", namespace] : []),
  ...(kubernetes ? ["--kubernetes", kubernetes] : []),
  ...charts.flatMap((folder) => ["--charts", folder]),
  ...(allowNetwork ? ["--allow-network"] : []),
  ...(user ? ["--as", user] : []),
  ...asGroup.flatMap((group) => ["--as-group", group]),
  ...assume.flatMap((id) => ["--assume", id]),
];
