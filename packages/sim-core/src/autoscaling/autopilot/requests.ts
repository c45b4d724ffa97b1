// The requests that Autopilot gives a pod: defaults for each container, then minimums and the ratio for the whole.

import { type Amounts, amountsOf, podRequests } from "../../api/pod/resources.ts";
import { isSidecar } from "../../api/pod/traits.ts";
import { milliValue, quantityOf, wholeValue } from "../../api/quantity.ts";
import type { Container, PodSpec } from "../../api/shapes/pod.ts";
import type { AutopilotSettings } from "./settings.ts";

export const BILLED_RESOURCES = ["cpu", "memory", "ephemeral-storage"] as const;
const MIB = 2 ** 20;

/** A preference alone does not count. */
export const usesAntiAffinity = ({ affinity }: PodSpec): boolean =>
  Boolean(affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.length);

const leastMemoryFor = (cpuMilli: number, { memoryPerCpu }: AutopilotSettings) =>
  Math.ceil((cpuMilli * wholeValue(memoryPerCpu.min)) / 1000 / MIB) * MIB;

const leastCpuFor = (memoryBytes: number, { memoryPerCpu }: AutopilotSettings) =>
  Math.ceil((memoryBytes * 1000) / wholeValue(memoryPerCpu.max));

function defaulted({ resources }: Container, settings: AutopilotSettings, isDaemon: boolean): Amounts {
  const given = amountsOf({ ...resources?.limits, ...resources?.requests });
  const defaults = amountsOf(isDaemon ? settings.daemonSetDefaults : settings.defaults);
  if (!isDaemon && given.cpu) defaults.memory = leastMemoryFor(given.cpu, settings);
  if (!isDaemon && given.memory) defaults.cpu = leastCpuFor(given.memory, settings);
  return Object.fromEntries(BILLED_RESOURCES.map((resource) => [resource, given[resource] || defaults[resource]!]));
}

function withRequests(container: Container, amounts: Amounts, { bursting }: AutopilotSettings): Container {
  const [requests, limits] = [{ ...container.resources?.requests }, { ...container.resources?.limits }];
  const [oldRequests, oldLimits] = [amountsOf(requests), amountsOf(limits)];
  for (const [resource, amount] of Object.entries(amounts)) {
    if (oldRequests[resource] !== amount) requests[resource] = quantityOf(resource, amount);
    if (!bursting || (oldLimits[resource] ?? amount) < amount) limits[resource] = requests[resource]!;
  }
  const resources = { ...container.resources, requests, ...(Object.keys(limits).length > 0 && { limits }) };
  return { ...container, resources };
}

function raisedTotals(totals: Amounts, spec: PodSpec, settings: AutopilotSettings): Amounts {
  const least = amountsOf(settings.minimum);
  const atLeast = (resource: string) => Math.max(totals[resource]!, least[resource]!);
  const step = settings.bursting ? 1 : milliValue(settings.cpuStep);
  const cpu = Math.ceil(Math.max(atLeast("cpu"), leastCpuFor(atLeast("memory"), settings)) / step) * step;
  const forAntiAffinity = usesAntiAffinity(spec) ? wholeValue(settings.antiAffinityMinimum.memory) : 0;
  const memory = Math.max(atLeast("memory"), leastMemoryFor(cpu, settings), forAntiAffinity);
  return { cpu, memory, "ephemeral-storage": atLeast("ephemeral-storage") };
}

/** The first container gets whatever the pod as a whole lacks. A DaemonSet's pod gets only its defaults. */
export function adjustedSpec(spec: PodSpec, settings: AutopilotSettings, isDaemon: boolean): PodSpec {
  const requests = spec.containers.map((container) => defaulted(container, settings, isDaemon));
  const containers = spec.containers.map((container, at) => withRequests(container, requests[at]!, settings));
  const [first] = requests;
  if (isDaemon || !first) return { ...spec, containers };

  const totals = podRequests({
    containers,
    initContainers: spec.initContainers?.filter(isSidecar),
  });
  const raised = raisedTotals(totals, spec, settings);
  for (const resource of BILLED_RESOURCES) first[resource]! += raised[resource]! - totals[resource]!;
  return { ...spec, containers: containers.with(0, withRequests(containers[0]!, first, settings)) };
}
