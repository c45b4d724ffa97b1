// The entry `@simsched/core/node`: a program reads files exactly as the command line does.
import { fileURLToPath } from "node:url";
import * as z from "zod";
import { checked } from "../library/options.ts";
import { handleFor, readFields, type Scenario } from "../library/scenario.ts";
import { inputWords, readScenarios } from "./read.ts";
import { soleSource } from "./sole-source.ts";

/** A scenario file with all that it includes, or manifests, a kustomization or a chart. Rejects with `InputError`. */
export async function readScenario(
  path: string | { href: string },
  options: {
    apply?: readonly string[];
    namespace?: string;
    assume?: readonly string[];
    kubernetes?: string;
    /** Who policies see as making your requests, and in which groups. */
    as?: string;
    asGroup?: readonly string[];
    /** Folders of the charts that the repository names and does not hold. */
    charts?: readonly string[];
    /** Lets kustomize and helm fetch remote bases and charts. */
    allowNetwork?: boolean;
  } = {},
): Promise<Scenario> {
  const given = checked(options, {
    ...readFields,
    charts: z.array(z.string()).optional(),
    allowNetwork: z.boolean().optional(),
  });
  const file = typeof path === "string" ? path : fileURLToPath(path.href);
  const source = soleSource(await readScenarios([file], given), "readScenario");
  const words = inputWords([file], given);
  return handleFor({ source, commandLineInput: words });
}
