// A fix as a unified diff of the user's files. The edited texts are read back, and must give what the fix gives.
import { isUtf8 } from "node:buffer";
import { readFileSync, realpathSync } from "node:fs";
import { dirname, relative, sep } from "node:path";
import type { Resolved } from "@simsched/core/internal";
import {
  type FilePlan,
  type Fix,
  groupBy,
  InputError,
  isSameScenario,
  listed,
  type MapEdit,
  NoDiff,
  planFor,
  type ScenarioSource,
} from "@simsched/core/internal";
import { statsAt } from "../real-path.ts";
import { addressOf } from "./address.ts";
import { type Address, withDocuments, withValue } from "./document-text.ts";
import { unifiedDiff } from "./unified-diff.ts";

export type FixDiff =
  /** `directory` is where it applies, relative to the current one. */
  { diff: string; directory: string; whyNoDiff?: undefined } | { diff: null; directory?: undefined; whyNoDiff: string };

export interface DiffInput {
  source: ScenarioSource;
  variant: string;
  /** The same input, with these texts by real path. */
  reread(edited: ReadonlyMap<string, string>): Promise<ScenarioSource>;
}

/** The parser needs about 0.4 s for each million bytes, and runs once for each edit. */
const LARGEST_FILE = 2_000_000;

function exactText(file: string): string {
  const stats = statsAt(file);
  if (!stats?.isFile()) throw new NoDiff(`It changes ${file}, which is not a file.`);
  if (stats.size > LARGEST_FILE) throw new NoDiff(`${file} is too large to be edited here.`);
  const bytes = readFileSync(file);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new NoDiff(`${file} is not saved as UTF-8, which a diff needs.`);
  return bytes.toString();
}

const laterFirst = (a: Address, b: Address): number =>
  b.map((key, at) => Number(key) - Number(a[at])).find(Boolean) ?? 0;

function withEdits(text: string, edits: readonly MapEdit[]): string {
  const steps = edits.flatMap((edit) => {
    const address = addressOf(text, edit);
    if (!address) throw new NoDiff(`${edit.subject} is generated from ${edit.origin.file}. Make the change there.`);
    return edit.differences.map(({ path, value }) => ({ address: [...address, ...path] as Address, value }));
  });
  // A removal moves what follows it, so those come last. A file that is applied twice asks for each step twice.
  const distinct = [...new Map(steps.map((step) => [JSON.stringify(step.address), step])).values()];
  const removals = distinct.filter(({ value }) => value === undefined).sort((a, b) => laterFirst(a.address, b.address));
  return [...distinct.filter(({ value }) => value !== undefined), ...removals].reduce(
    (edited, { address, value }) => withValue(edited, address, value),
    text,
  );
}

function editedFiles({ edits, appended }: FilePlan) {
  return [...groupBy(edits, ({ origin }) => origin.file!)].map(([file, own]) => {
    const before = exactText(file);
    const edited = withEdits(before, own);
    const after = appended?.file === file ? withDocuments(edited, appended.objects) : edited;
    return { file, path: realpathSync(file), before, after };
  });
}

/** `git apply` and `patch` refuse a path that leads upwards. */
function directoryAbove(paths: readonly string[], directory = realpathSync(".")): string {
  const isAbove = paths.every((path) => relative(directory, path).split(sep)[0] !== "..");
  return isAbove ? directory : directoryAbove(paths, dirname(directory));
}

async function diffOf(input: DiffInput, resolved: Resolved, edits: Fix["variant"]): Promise<FixDiff> {
  const { source, variant, reread } = input;
  if (Object.keys(edits).length === 1 && edits.objects?.every(({ kind }) => kind === "Node"))
    throw new NoDiff("It only adds nodes.");
  const fixed = source.resolve(variant, { ...edits });
  const files = editedFiles(planFor(resolved, fixed, edits));
  const isRight = await reread(new Map(files.map(({ path, after }) => [path, after])))
    .then((edited) => isSameScenario(edited.resolve(variant).scenario, fixed.scenario, edits))
    .catch((error) => (error instanceof InputError ? false : Promise.reject(error)));
  if (!isRight) {
    const names = listed(files.map(({ file }) => file));
    throw new NoDiff(`The same edit to ${names} has another result: a patch overrides it, or a YAML anchor shares it.`);
  }
  const directory = directoryAbove(files.map(({ path }) => path));
  const diffs = files
    .filter(({ before, after }) => before !== after)
    .map(({ path, before, after }) => unifiedDiff(relative(directory, path).replaceAll(sep, "/"), before, after));
  return { diff: diffs.join(""), directory: relative(realpathSync("."), directory) || "." };
}

export async function withDiffs(fixes: readonly Fix[], input: DiffInput): Promise<(Fix & FixDiff)[]> {
  const resolved = fixes.length > 0 ? input.source.resolve(input.variant) : undefined;
  const results: (Fix & FixDiff)[] = [];
  for (const fix of fixes) {
    const outcome = await diffOf(input, resolved!, fix.variant).catch((error) =>
      error instanceof NoDiff ? { diff: null, whyNoDiff: error.message } : Promise.reject(error),
    );
    results.push({ ...fix, ...outcome });
  }
  return results;
}
