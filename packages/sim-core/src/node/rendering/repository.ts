// The files that rendering may read: those of one repository.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { globSync } from "tinyglobby";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Findings } from "../../scenario/findings.ts";
import { documentsIn } from "../../scenario/text/documents.ts";
import type { Origin, Written } from "../../scenario/text/origin.ts";
import { InputError } from "../../support/input-error.ts";
import { compareText } from "../../support/json.ts";
import { once } from "../../support/memo.ts";

export interface RenderOptions {
  /** Folders of the charts that the repository names and does not hold. */
  charts?: readonly string[];
  /** Lets the renderers fetch remote bases and charts. */
  allowNetwork?: boolean;
  /** For a chart that is given by itself. */
  namespace?: string;
  kubernetes?: string;
  /** Whose git remotes count, for a copy of a revision. Default: the input's own folder. */
  workTree?: string;
  /** By real path, texts to read in place of those files. */
  edited?: ReadonlyMap<string, string>;
  /** Where the objects will go, if that is not among the input. */
  destination?(): { configMaps: readonly KubeObject[]; kubernetes: string };
}

export const KUSTOMIZATION_FILES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
export const CHART_FILE = "Chart.yaml";

const PATH_UPWARDS = /(?:\.\.\/)+\w[\w./-]*/g;

export const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();
export const isChart = (folder: string): boolean => existsSync(join(folder, CHART_FILE));
export const kustomizationIn = (folder: string): string | undefined =>
  KUSTOMIZATION_FILES.map((name) => join(folder, name)).find(existsSync);

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

export const filesUnder = (folder: string, pattern = "**", dot = false): string[] =>
  globSync(pattern, { cwd: folder, dot, ignore: ["**/node_modules/**", "**/.git/**"], expandDirectories: false })
    .sort(compareText)
    .map((file) => join(folder, file));

export function digestOfFiles(files: Iterable<string>, nameOf: (file: string) => string): string {
  const hash = createHash("sha256");
  for (const file of files) hash.update(`${nameOf(file)}\0`).update(readFileSync(file));
  return hash.digest("hex");
}

/** Nearest first, and without the top of the file system. */
const foldersUpFrom = (folder: string): string[] =>
  dirname(folder) === folder ? [] : [folder, ...foldersUpFrom(dirname(folder))];

/** `owner/name`, which is the same in its HTTPS and SSH addresses. Azure's have `_git` between the two. */
export const repositoryName = (url: string): string =>
  url
    .toLowerCase()
    .replace(/^(?:\w+:\/\/[^/]*|[^/]*:)|(?:\.git)?\/*$/g, "")
    .split("/")
    .filter((part) => part !== "" && part !== "_git")
    .slice(-2)
    .join("/");

export class Repository {
  readonly options: RenderOptions;
  readonly findings: Findings;
  /** The real path of every file that was read. */
  readonly used: string[] = [];
  /** Of the custom kinds that have been met, for charts that look for them. */
  readonly apiVersions = new Set<string>();
  readonly #read: (file: string) => string;
  readonly #entry: string;
  readonly #showsAbsolutePaths: boolean;
  readonly #root: string | undefined;

  /** `entry` is a folder in it, as the user wrote it. */
  constructor(entry: string, options: RenderOptions, read: (file: string) => string, findings: Findings) {
    this.options = options;
    this.findings = findings;
    this.#read = read;
    this.#entry = realpathSync(entry);
    this.#showsAbsolutePaths = isAbsolute(entry);
    this.#root = foldersUpFrom(this.#entry).find((folder) => existsSync(join(folder, ".git")));
  }

  readonly remoteNames = once((): string[] => {
    const cwd = this.options.workTree ?? this.#entry;
    const { stdout } = spawnSync("git", ["config", "--get-regexp", "^remote\\..*\\.url$"], { cwd, encoding: "utf8" });
    return Array.from(stdout?.matchAll(/ (.*:.*)/g) ?? [], ([, url]) => repositoryName(url!));
  });

  /** As reports name it. */
  shown(path: string): string {
    return this.#showsAbsolutePaths ? path : relative(".", path) || ".";
  }

  /** The same in every checkout. */
  nameOf(path: string): string {
    return relative(this.#root ?? this.#entry, path).replaceAll(sep, "/");
  }

  /** A source may be the whole repository, or a folder of it that is published as an artifact. */
  folderAt(path: string): string | undefined {
    const root = this.#root;
    const around = foldersUpFrom(this.#entry).filter((folder) => !root || isWithin(root, folder));
    // BASE may be a copy of the repository inside the repository, whose paths must not lead to HEAD's files.
    const isCopy = (folder: string) => folder !== this.#entry && existsSync(join(root!, relative(folder, this.#entry)));
    const found = [...(root ? [...around.filter(isCopy), root] : []), ...around]
      .map((folder) => join(folder, path))
      .find(isFolder);
    return found && this.confined(found);
  }

  /** A pull request must not get to read the rest of the machine. Gives the real path. */
  confined(path: string, mention?: Origin): string {
    const refuse = (message: string) => new InputError(mention?.problem(message) ?? { message });
    if (!existsSync(path)) throw refuse(`there is no file or folder ${this.shown(path)}`);
    const real = realpathSync(path);
    const allowed = this.#root && [this.#root, ...(this.options.charts ?? []).map((folder) => realpathSync(folder))];
    if (allowed && !allowed.some((folder) => isWithin(folder, real)))
      throw refuse(`${this.shown(path)} leads out of the repository`);
    if (!statSync(real).isFile() && !isFolder(real)) throw refuse(`${this.shown(path)} is not a regular file`);
    return real;
  }

  /** Also gives the files that the work has read. */
  tracking<Result>(work: () => Result): { result: Result; files: Set<string> } {
    const before = this.used.length;
    const result = work();
    return { result, files: new Set(this.used.slice(before)) };
  }

  bytes(file: string): Buffer {
    const real = this.confined(file);
    this.used.push(real);
    const edited = this.options.edited?.get(real);
    return edited === undefined ? readFileSync(real) : Buffer.from(edited);
  }

  text(file: string): string {
    this.used.push(this.confined(file));
    return this.#read(this.shown(resolve(file)));
  }

  documents(file: string, findings = this.findings): Written[] {
    return [...documentsIn(this.shown(resolve(file)), this.text(file), findings)];
  }

  /** Of all that the folders hold, and of whatever those files reach by a path with `../`. */
  digestOfReach(folders: readonly string[]): string {
    const files = new Set(folders.flatMap((folder) => filesUnder(folder)));
    for (const file of files) {
      const reached = Array.from(readFileSync(file, "utf8").matchAll(PATH_UPWARDS), ([path]) =>
        join(dirname(file), path),
      );
      for (const path of reached.filter((one) => existsSync(one) && (!this.#root || isWithin(this.#root, one))))
        for (const other of isFolder(path) ? filesUnder(path) : [path]) files.add(other);
    }
    return digestOfFiles(files, (file) => this.nameOf(file));
  }
}
