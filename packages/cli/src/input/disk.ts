// The files of this machine, for the core to read through.
import { closeSync, existsSync, fstatSync, openSync, readSync, type Stats, statSync } from "node:fs";
import { dirname, isAbsolute, join, normalize } from "node:path";
import { InputError } from "@simsched/core/objects/input-error";
import { compareText } from "@simsched/core/objects/json";
import type { Files } from "@simsched/core/scenario/files";
import { MOST_FILE_BYTES, MOST_FILES } from "@simsched/core/scenario/limits";
import { globSync, isDynamicPattern } from "tinyglobby";
import { decode } from "./decode.ts";

export const STDIN = "<stdin>";

const MANIFESTS = "**/*.{yaml,yml,json,YAML,YML,JSON}";
const PIECE_BYTES = 1 << 20;
const REASONS: Record<string, string> = {
  ENOENT: "there is no such file or folder",
  ENOTDIR: "there is no such file or folder",
  EACCES: "permission to read it is denied",
  ELOOP: "its symbolic links go round in a circle",
  ENAMETOOLONG: "the name is too long",
};
const UNRENDERED: [marker: RegExp, what: string, command: (folder: string) => string][] = [
  [/^Chart\.yaml$/, "a Helm chart", (folder) => `helm template NAME ${folder}`],
  [/^kustomization\.ya?ml$/, "a kustomization", (folder) => `kubectl kustomize ${folder}`],
];

function refusal(path: string, error: unknown): InputError {
  const { code = "" } = error as NodeJS.ErrnoException;
  const mend = code === "ENOENT" ? "Check the path; one in a scenario is relative to that scenario's file." : undefined;
  return new InputError({ message: `cannot read ${path}: ${REASONS[code] ?? code}`, mend });
}

export function tooLarge(file: string): InputError {
  const message = `${file} is larger than ${MOST_FILE_BYTES >> 20} MiB, which is the limit for one file`;
  return new InputError({ message, mend: "Split it by kind or namespace, or leave out managedFields and Events." });
}

/** A pipe, as from `<(kubectl get ...)`, does not know its size. */
function readBytes(file: string): Buffer {
  const descriptor = openSync(file, "r");
  try {
    const { size } = fstatSync(descriptor);
    const pieces: Buffer[] = [];
    for (let total = 0; Math.max(total, size) <= MOST_FILE_BYTES; ) {
      const piece = Buffer.allocUnsafe(total === 0 && size > 0 ? size : PIECE_BYTES);
      const length = readSync(descriptor, piece);
      if (length === 0) return pieces.length === 1 ? pieces[0]! : Buffer.concat(pieces);
      pieces.push(length === size ? piece : Buffer.from(piece.subarray(0, length)));
      total += length;
    }
    throw tooLarge(file);
  } finally {
    closeSync(descriptor);
  }
}

function statsOf(path: string): Stats {
  try {
    return statSync(path);
  } catch (error) {
    throw refusal(path, error);
  }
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

/** Their files are ingredients: read as they are, they would give a cluster that nobody runs. */
export function refuseUnrendered(files: readonly string[]): void {
  for (const [marker, what, command] of UNRENDERED) {
    const folders = files.filter((file) => marker.test(file.split(/[\\/]/).at(-1)!)).map((file) => dirname(file));
    const [folder] = folders.sort((a, b) => a.length - b.length);
    if (folder === undefined) continue;
    throw new InputError({
      message: `${folder} is ${what}, not its output`,
      mend: `Render it first: ${command(folder)} > rendered.yaml`,
    });
  }
}

export function filesAt(pattern: string, folder = "."): string[] {
  const path = isAbsolute(pattern) ? normalize(pattern) : join(folder, pattern);
  if (!existsSync(path) && isDynamicPattern(pattern)) return matching(pattern, folder, path);
  return statsOf(path).isDirectory() ? matching(MANIFESTS, path, path) : [path];
}

/** Each file is read once, since a pipe can be read only once. */
export function diskFiles(stdin?: string): Files {
  const texts = new Map(stdin === undefined ? [] : [[STDIN, stdin]]);
  return {
    find(pattern, mentionedIn) {
      const files = filesAt(pattern, dirname(mentionedIn));
      refuseUnrendered(files);
      return files;
    },
    read(file) {
      try {
        if (!texts.has(file)) texts.set(file, decode(readBytes(file), file));
        return texts.get(file)!;
      } catch (error) {
        throw error instanceof InputError ? error : refusal(file, error);
      }
    },
  };
}
