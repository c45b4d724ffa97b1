// The entry `@simsched/core/node`: a program reads files exactly as the command line does.
import { fileURLToPath } from "node:url";
import { checked } from "../library/options.ts";
import { handleFor, readFields, type Scenario } from "../library/scenario.ts";
import { inputWords, readScenarios } from "./read.ts";
import { soleSource } from "./sole-source.ts";

/** A scenario file with all that it includes, or a file, folder or glob of manifests. Rejects with `InputError`. */
export async function readScenario(
  path: string | { href: string },
  options: { apply?: readonly string[]; namespace?: string; assume?: readonly string[]; kubernetes?: string } = {},
): Promise<Scenario> {
  const given = checked(options, readFields);
  const file = typeof path === "string" ? path : fileURLToPath(path.href);
  const source = soleSource(await readScenarios([file], given), "readScenario");
  const words = inputWords([file], given);
  return handleFor({ source, commandLineInput: words });
}
