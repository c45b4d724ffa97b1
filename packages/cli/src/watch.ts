import { type FSWatcher, fstatSync, statSync, watch } from "node:fs";
import { dirname, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "@simsched/core/internal";
import { reportFailure } from "./failure.ts";

/** An editor saves in several steps. */
const SETTLE_MS = 100;
const INPUT_FILE = /\.(?:ya?ml|json)$/i;

const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;

function isStandardOutput(path: string): boolean {
  const [file, output] = [statSync(path, { throwIfNoEntry: false }), fstatSync(process.stdout.fd)];
  return output.isFile() && file?.ino === output.ino && file.dev === output.dev;
}

/**
 * Acts now and after each change, until the user interrupts. `act` is told of the files that it reads. Their folders
 * are watched, not the files: editors replace a file when they save it, and a new file may be included too.
 */
export async function watching(
  paths: readonly string[],
  written: readonly string[],
  act: (onRead: (files: readonly string[]) => void) => Promise<void>,
): Promise<never> {
  if (paths.includes("-"))
    throw new InputError({ message: "--watch cannot watch standard input", mend: "Name a file." });
  // Nobody is reading any more.
  process.stdout.once("error", () => process.exit());
  const watchers = new Map<string, FSWatcher>();
  const inputs = new Set<string>();
  const ours = new Set(written.map((path) => resolve(path)));
  let changed = () => {};

  function follow(files: readonly string[]): void {
    for (const path of files.map((file) => resolve(file))) {
      inputs.add(path);
      const folder = isFolder(path) ? path : dirname(path);
      if (watchers.has(folder) || !isFolder(folder)) continue;
      const onEvent = (_: string, name: string | null) => {
        const file = resolve(folder, name ?? "");
        if (inputs.has(file) || (INPUT_FILE.test(file) && !ours.has(file) && !isStandardOutput(file))) changed();
      };
      watchers.set(
        folder,
        watch(folder, onEvent).on("error", () => watchers.delete(folder)),
      );
    }
  }

  for (follow(paths); ; await sleep(SETTLE_MS)) {
    const change = new Promise<void>((wake) => {
      changed = wake;
    });
    if (process.stdout.isTTY) console.clear();
    await act(follow).catch((error) => {
      process.exitCode = reportFailure(error);
      if (error instanceof InputError) follow(error.problems.flatMap(({ location }) => location?.file ?? []));
    });
    console.error("Watching for changes; Ctrl-C ends it.");
    await change;
  }
}
