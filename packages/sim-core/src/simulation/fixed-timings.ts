import { hookSleepMs } from "../api/pod/sleeps.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { Container } from "../api/shapes/pod.ts";
import { podSpecOf } from "../api/workload.ts";
import { observedStartups } from "../controllers/kubelet/observed-startups.ts";
import { DEFAULT_SHUTDOWN_MS, DEFAULT_STARTUP_MS } from "../controllers/settings.ts";
import type { Scenario } from "../scenario/scenario.ts";
import { objectsAppliedBy } from "../scenario/timeline/actions.ts";
import { exactly, formatTimeRange } from "../support/time-range.ts";

const INSTANT_CONTROLLERS = "controllers take no time";

function startupTime({ settings: { podStartup }, existing }: Scenario, format: typeof formatTimeRange): string {
  const time = format(podStartup ?? exactly(DEFAULT_STARTUP_MS));
  if (observedStartups(existing).size === 0) return time;
  return podStartup === undefined
    ? `their workload's median time in the dump (else ${time})`
    : `${time} (podStartup, in place of the dump's times)`;
}

const hasUntimedPreStop = (container: Container) =>
  container.lifecycle?.preStop && !container.lifecycle.preStop.sleep && hookSleepMs(container, "preStop") === 0;

function runsUntimedPreStop(object: KubeObject): boolean {
  const spec = podSpecOf(object);
  return Boolean(spec?.containers.some(hasUntimedPreStop) || spec?.initContainers?.some(hasUntimedPreStop));
}

/** What a real cluster would vary and a simulation takes as given, for reports to state. */
export function fixedTimings(scenario: Scenario, format = formatTimeRange): string[] {
  const { settings, existing, created, timeline } = scenario;
  const objects = [...existing, ...created, ...timeline.flatMap(objectsAppliedBy)];
  const usualTimes = `pods start in ${startupTime(scenario, format)} and stop in ${format(settings.podShutdown ?? exactly(DEFAULT_SHUTDOWN_MS))}`;
  return [
    `${usualTimes}, unless their probes, sleeps or annotations say otherwise`,
    ...(objects.some(runsUntimedPreStop) ? ["preStop hooks without a plain sleep take no time"] : []),
    ...scenario.nodeGroups.map(({ name, bootTime }) => `${name} nodes boot in ${format(bootTime)}`),
    ...(scenario.karpenter ? [`Karpenter's nodes boot in ${format(scenario.karpenter.flags.bootTime)}`] : []),
    INSTANT_CONTROLLERS,
  ];
}

const versionOf = ({ features }: Scenario) => `Kubernetes ${features.version}`;

export const heldFixedButTimes = (scenario: Scenario): string[] => [versionOf(scenario), INSTANT_CONTROLLERS];

export const heldFixedIn = (scenario: Scenario, format = formatTimeRange): string[] => [
  versionOf(scenario),
  ...fixedTimings(scenario, format),
];
