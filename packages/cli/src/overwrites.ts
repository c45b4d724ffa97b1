// Checks, before any work is done, that what a command will write loses nothing and spoils no input.
import { sep } from "node:path";
import { InputError, type Problem, type Role, readText, roleOf, STDIN } from "@simsched/core/internal";
import { identityOf, realPathOf, statsAt } from "./real-path.ts";

export interface Output {
  flag: string;
  path: string;
  /** What simsched would take the file for, if it is one that it recognises. */
  role?: Role;
  isFolder?: boolean;
}

/** Only an output of the same role replaces one of these, input or not. */
const PROTECTED: Partial<Record<Role, string>> = {
  scenario: "a scenario",
  export: "an exported scenario",
  snapshot: "a snapshot",
  baseline: "a drill's baseline",
};
const READ_FROM_FOLDERS = /\.(?:ya?ml|json)$/i;

function roleAt(path: string): Role | undefined {
  try {
    return roleOf(path, readText(realPathOf(path)));
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function faultOf(output: Output, inputs: ReadonlyMap<string, string>, folders: readonly string[]): string | undefined {
  const { path, role, isFolder = false } = output;
  const stats = statsAt(path);
  if (stats && stats.isDirectory() !== isFolder) return isFolder ? "is not a folder" : "is a folder";
  if (isFolder) return undefined;
  // An empty file, as `touch` or `mktemp` leaves it, has nothing to lose.
  if (stats?.size) {
    const input = inputs.get(identityOf(path));
    if (input) return `would replace ${input === path ? "an input" : `the input ${input}`}`;
    const held = roleAt(path);
    if (held && held !== role && PROTECTED[held]) return `would replace ${PROTECTED[held]}`;
  }
  if (role || !READ_FROM_FOLDERS.test(path)) return undefined;
  const real = realPathOf(path);
  const folder = folders.find((searched) => real.startsWith(realPathOf(searched) + sep));
  return folder && `would be read as a manifest of ${folder} next time`;
}

/** Devices and pipes, such as /dev/null, may be named any number of times. */
function isStream({ path }: Output): boolean {
  const stats = statsAt(path);
  return stats !== undefined && !stats.isFile() && !stats.isDirectory();
}

/** `folders` are those whose files are input. Throws `InputError`. */
export function refuseOverwrites(
  outputs: readonly Output[],
  inputs: readonly string[],
  folders: Iterable<string> = [],
): void {
  if (outputs.length === 0) return;
  const byIdentity = new Map(inputs.map((file) => [identityOf(file === STDIN ? "/dev/stdin" : file), file]));
  const earlier = new Map<string, Output>();
  const problems: Problem[] = [];
  for (const output of outputs.filter((one) => !isStream(one))) {
    const identity = identityOf(output.path);
    const other = earlier.get(identity);
    const fault = other ? `is also written by ${other.flag} ${other.path}` : faultOf(output, byIdentity, [...folders]);
    if (fault) problems.push({ message: `${output.flag} ${output.path} ${fault}`, mend: "Give it another name." });
    earlier.set(identity, output);
  }
  if (problems.length > 0) throw new InputError(problems);
}
