// The file of accepted findings, which drill and diff share.
import { existsSync } from "node:fs";
import { type Baseline, counted, InputError, parseBaseline, readText } from "@simsched/core/internal";
import { stringify } from "yaml";
import { tell } from "./output.ts";
import type { Output } from "./overwrites.ts";
import { safeJson } from "./safe-text.ts";
import { writeWhole } from "./write-whole.ts";

export interface BaselineOptions {
  baseline?: string;
  updateBaseline?: boolean;
}

export function readBaseline({ baseline: file, updateBaseline }: BaselineOptions): Baseline | undefined {
  if (file === undefined) {
    if (updateBaseline)
      throw new InputError({ message: "--update-baseline needs a file", mend: "Add --baseline FILE." });
    return undefined;
  }
  if (existsSync(file)) return parseBaseline(file, readText(file));
  if (updateBaseline) return undefined;
  throw new InputError({ message: `there is no baseline at ${file}`, mend: "Add --update-baseline to write it." });
}

export async function writeBaseline(file: string, baseline: Baseline): Promise<void> {
  await writeWhole(file, file.endsWith(".json") ? `${safeJson(baseline)}\n` : stringify(baseline));
  tell(`Wrote ${counted(baseline.accepted.length, "entry", "entries")} to ${file}.`);
}

export function baselineFiles({ baseline: path, updateBaseline }: BaselineOptions): {
  inputs: string[];
  outputs: Output[];
} {
  if (path === undefined) return { inputs: [], outputs: [] };
  return updateBaseline
    ? { inputs: [], outputs: [{ flag: "--baseline", path, role: "baseline" }] }
    : { inputs: [path], outputs: [] };
}
