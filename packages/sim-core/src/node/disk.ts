// The files of this machine, for the core to read through.
import { existsSync, readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { devNull } from "node:os";
import { dirname, isAbsolute, join, normalize } from "node:path";
import { globSync, isDynamicPattern } from "tinyglobby";
import type { Files, Rendered } from "../scenario/files.ts";
import type { Findings } from "../scenario/findings.ts";
import { MOST_FILE_BYTES, MOST_FILES, MOST_GLOB_STARS } from "../scenario/limits.ts";
import { NOT_AN_INPUT } from "../scenario/text/own-output.ts";
import { entryOf } from "../support/collections.ts";
import { InputError } from "../support/input-error.ts";
import { compareText } from "../support/json.ts";
import { decode, tooLarge } from "./decode.ts";
import { needsRendering, render } from "./rendering/render.ts";
import type { RenderOptions } from "./rendering/repository.ts";
import { type Role, roleOf } from "./role.ts";

export const STDIN = "<stdin>";

const MANIFESTS = "**/{*.yaml,*.yml,*.json,*.YAML,*.YML,*.JSON,Kustomization}";
const REPEATED_GROUP = /[*+]\(|\)\+/;
const REASONS: Record<string, string> = {
  ENOENT: "there is no such file or folder",
  ENOTDIR: "there is no such file or folder",
  EACCES: "permission to read it is denied",
  ELOOP: "its symbolic links go round in a circle",
  ENAMETOOLONG: "the name is too long",
};

function refusal(path: string, error: unknown): InputError {
  const { code = "" } = error as NodeJS.ErrnoException;
  const mend =
    code === "ENOENT" ? "Check the path. Paths in a scenario are relative to the scenario's file." : undefined;
  return new InputError({ message: `cannot read ${path}: ${REASONS[code] ?? code}`, mend });
}

function statsOf(path: string): Stats {
  try {
    return statSync(path);
  } catch (error) {
    throw refusal(path, error);
  }
}

/** A glob becomes a regular expression that backtracks, so its time is exponential in these. */
function refuseSlowGlob(pattern: string): void {
  if ((pattern.match(/\*+/g) ?? []).length <= MOST_GLOB_STARS && !REPEATED_GROUP.test(pattern)) return;
  throw new InputError({
    message: `${pattern}: a glob may have at most ${MOST_GLOB_STARS} of * and **, and no repeated group such as +(a|b)`,
    mend: "Write {a,b} for alternatives, or give several simpler globs.",
  });
}

function matching(pattern: string, folder: string, described: string): string[] {
  const found = globSync(pattern, {
    cwd: folder,
    absolute: isAbsolute(pattern),
    ignore: ["**/node_modules/**"],
    expandDirectories: false,
  });
  if (found.length === 0)
    throw new InputError({ message: `${described}: no YAML or JSON file is there`, mend: "Check the path." });
  if (found.length > MOST_FILES)
    throw new InputError({ message: `${described}: this has more than ${MOST_FILES} files, which is the limit` });
  return found.sort(compareText).map((file) => (isAbsolute(file) ? file : join(folder, file)));
}

/** `folders` are those in which a new file could be found too: none, if the pattern names one file. */
function search(pattern: string, folder: string): { found: string[]; folders: string[] } {
  const path = isAbsolute(pattern) ? normalize(pattern) : join(folder, pattern);
  if (!existsSync(path) && isDynamicPattern(pattern)) {
    refuseSlowGlob(pattern);
    const found = matching(pattern, folder, path);
    return { found, folders: found.map((file) => dirname(file)) };
  }
  if (!statsOf(path).isDirectory()) return { found: [path], folders: [] };
  return { found: matching(MANIFESTS, path, path), folders: [path] };
}

export const filesAt = (pattern: string, folder = "."): string[] => search(pattern, folder).found;

export interface InputFile {
  file: string;
  role: Role;
}

/** Each file is read once, since a pipe can be read only once. */
export class DiskFiles implements Files {
  /** Every file that was listed, even if nothing came of it. */
  readonly inputs = new Set<string>();
  readonly folders = new Set<string>();
  readonly #texts = new Map<string, string>();
  readonly #named = new Set<string>();
  readonly #roles = new Map<string, Role>();

  readonly #options: RenderOptions;

  constructor(stdin?: string, options: RenderOptions = {}) {
    this.#options = options;
    if (stdin !== undefined) this.#texts.set(STDIN, stdin);
  }

  /** A folder or glob is listed without simsched's own reports and baselines. To name one of those is a mistake. */
  list(pattern: string, folder = "."): InputFile[] {
    const { found, folders } = pattern === STDIN ? { found: [STDIN], folders: [] } : search(pattern, folder);
    const isNamed = folders.length === 0;
    const listed: InputFile[] = [];
    for (const file of found) {
      const role = entryOf(this.#roles, file, () => roleOf(file, this.read(file)));
      if (role !== "report" && role !== "baseline") listed.push({ file, role });
      else if (isNamed) throw new InputError({ ...NOT_AN_INPUT[role], location: { file, line: 1, column: 1 } });
    }
    if (listed.length === 0) {
      const message = `${pattern}: only reports or baselines of simsched are there, and no scenario or manifests`;
      throw new InputError({ message, mend: "Check the path." });
    }
    for (const { file } of listed) this.inputs.add(file);
    if (isNamed) this.#named.add(found[0]!);
    for (const searched of folders) this.folders.add(searched);
    return listed;
  }

  find(pattern: string, mentionedIn: string): string[] {
    return this.list(pattern, dirname(mentionedIn)).map(({ file }) => file);
  }

  render(listed: readonly string[], findings: Findings): Rendered | undefined {
    const read = (path: string) => this.read(path);
    const files = listed.filter((file) => this.#roles.get(file) === "manifests");
    if (!needsRendering(files, read)) return undefined;
    const { documents, files: used } = render(files, this.#named, this.#options, read, findings);
    for (const file of used) this.inputs.add(file);
    return { documents, replaced: files, used };
  }

  read(file: string): string {
    return entryOf(this.#texts, file, () => this.#options.edited?.get(realpathSync(file)) ?? readText(file));
  }
}

export function readText(file: string): string {
  const stats = statsOf(file);
  // One such as /dev/zero never ends.
  if (stats.isCharacterDevice() && file !== devNull)
    throw new InputError({
      message: `cannot read ${file}: it is a device`,
      mend: "Name a file, or pipe manifests in.",
    });
  if (stats.size > MOST_FILE_BYTES) throw tooLarge(file);
  try {
    return decode(readFileSync(file), file);
  } catch (error) {
    throw error instanceof InputError ? error : refusal(file, error);
  }
}
