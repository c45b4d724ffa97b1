import { InputError } from "../support/input-error.ts";
import { listed } from "../support/phrases.ts";
import type { Source } from "./read.ts";

export function soleSource(found: readonly Source[], command: string): Source {
  const sources = found.filter(({ isExtra }) => !isExtra);
  if (sources.length === 1) return sources[0]!;
  throw new InputError({
    message: `${command} takes one cluster, and this is ${sources.length}: ${listed(sources.map(({ name, file }) => file ?? `the manifests in ${name}`))}`,
    mend: "Name one scenario file, or only manifests. To add manifests to a scenario, use --apply.",
  });
}
