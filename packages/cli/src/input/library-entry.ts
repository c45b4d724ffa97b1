// The entry `@simsched/core/node`. It is built from here because the core has no file system, and so that a program
// reads files exactly as the command line does.

import { fileURLToPath } from "node:url";
import { checked } from "@simsched/core/library/options";
import { handleFor, readFields, type Scenario } from "@simsched/core/library/scenario";
import { inputWords } from "../command-line.ts";
import { soleSource } from "../commands/sole-source.ts";
import { readScenarios } from "./read.ts";

/** A scenario file with all that it includes, or a file, folder or glob of manifests. Rejects with `InputError`. */
export async function readScenario(
  path: string | { href: string },
  options: { apply?: readonly string[]; namespace?: string; assume?: readonly string[] } = {},
): Promise<Scenario> {
  const given = checked(options, readFields);
  const file = typeof path === "string" ? path : fileURLToPath(path.href);
  const source = soleSource(await readScenarios([file], given), "readScenario");
  const words = inputWords([file], given);
  return handleFor({ source, commandLineInput: words });
}
