import { InputError } from "../support/input-error.ts";
import type { Findings } from "./findings.ts";
import type { Written } from "./text/origin.ts";

export interface Rendered {
  documents: Written[];
  /** Those of the given files that the documents stand for. */
  replaced: readonly string[];
  /** Every file that went into them. */
  used: readonly string[];
}

/** How the core, which has no file system, reads includes. Its methods throw `InputError`. */
export interface Files {
  /** The files that a path, folder or glob names, relative to the file that mentions it. Never empty. */
  find(pattern: string, mentionedIn: string): string[];
  read(file: string): string;
  /** Undefined when the files are plain manifests that point to nothing. */
  render?(files: readonly string[], findings: Findings): Rendered | undefined;
}

function resolvePath(pattern: string, mentionedIn: string): string {
  const parts = pattern.startsWith("/") ? [] : mentionedIn.split("/").slice(0, -1);
  for (const part of pattern.split("/")) {
    if (part === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else if (part !== "." && part !== "") parts.push(part);
  }
  return parts.join("/");
}

/** Texts by path. It knows files and folders, but not globs. */
export function filesInMemory(texts: Readonly<Record<string, string>>): Files {
  const byPath = new Map(Object.entries(texts).map(([path, text]) => [resolvePath(path, ""), text]));
  return {
    find(pattern, mentionedIn) {
      const path = resolvePath(pattern, mentionedIn);
      const found = [...byPath.keys()].filter((file) => path === "" || file === path || file.startsWith(`${path}/`));
      if (found.length > 0) return found.sort();
      throw new InputError({ message: `there is no file or folder ${path}`, mend: "Pass its text among the files." });
    },
    read: (file) => byPath.get(file)!,
  };
}
