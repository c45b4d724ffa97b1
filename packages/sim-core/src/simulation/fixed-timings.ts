import { formatDuration } from "../objects/duration.ts";
import type { Scenario } from "../scenario/scenario.ts";

/** What a real cluster would vary and a simulation takes as given, for reports to state. */
export function fixedTimings({ settings, nodeGroups }: Scenario): string[] {
  return [
    `pods start in ${formatDuration(settings.podStartup)} and stop in ${formatDuration(settings.podShutdown)}`,
    ...nodeGroups.map(({ name, bootTimeMs }) => `${name} nodes boot in ${formatDuration(bootTimeMs)}`),
    "controllers take no time",
  ];
}
