import { InputError } from "@simsched/core/objects/input-error";
import { listed } from "@simsched/core/objects/phrases";
import type { ScenarioSource } from "@simsched/core/scenario/scenario";

export function soleSource(sources: readonly ScenarioSource[], command: string): ScenarioSource {
  if (sources.length === 1) return sources[0]!;
  throw new InputError({
    message: `${command} takes one cluster, and this is ${sources.length}: ${listed(sources.map(({ name }) => name))}`,
    mend: "Name one scenario file, or only manifests. To add manifests to a scenario, use --apply.",
  });
}
