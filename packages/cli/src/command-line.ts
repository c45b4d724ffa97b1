// For the commands that simsched prints, so that they can be pasted.
import type { ReadOptions } from "./input/read.ts";

export const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

export const commandLine = (words: readonly string[]): string => words.map(shellWord).join(" ");

/** The words that have the same input read again. */
export const inputWords = (paths: readonly string[], { apply, namespace, assume = [] }: ReadOptions): string[] => [
  ...paths,
  ...(apply ? ["--apply", ...apply] : []),
  ...(namespace ? ["--namespace", namespace] : []),
  ...assume.flatMap((id) => ["--assume", id]),
];
