import { amountOf, quantityOf } from "../../api/quantity.ts";
import type { ResourceList } from "../../api/shapes/meta.ts";
import type { Container } from "../../api/shapes/pod.ts";
import type { Workload } from "../../api/shapes/workloads.ts";
import { templateOf } from "../../api/workload.ts";
import type { JsonMap } from "../../support/json.ts";

/** Grown amounts are rounded up to these, so that a patch reads as a person would write it. */
const STEPS = { cpu: 1, memory: 1024 * 1024 };

const unlessEmpty = <Value>(entries: [string, Value][]) =>
  entries.length > 0 ? Object.fromEntries(entries) : undefined;

const withoutGaps = (fields: JsonMap) => unlessEmpty(Object.entries(fields).filter(([, value]) => value !== undefined));

function grownList(list: ResourceList | undefined, percent: number) {
  return unlessEmpty(
    Object.entries(STEPS).flatMap(([resource, step]): [string, string][] => {
      const amount = amountOf(resource, list?.[resource] ?? 0);
      const grown = Math.ceil((amount * (100 + percent)) / 100 / step) * step;
      return amount > 0 ? [[resource, quantityOf(resource, grown)]] : [];
    }),
  );
}

/** Limits grow too: a request may not pass its limit, and the pod keeps its class of service. */
const grownResources = (resources: Container["resources"], percent: number) =>
  withoutGaps({ requests: grownList(resources?.requests, percent), limits: grownList(resources?.limits, percent) });

/** A strategic merge patch that raises the workload's CPU and memory; undefined if it asks for neither. */
export function growthPatch(workload: Workload, percent: number): JsonMap | undefined {
  const grownContainers = (containers: readonly Container[] = []) => {
    const grown = containers
      .map(({ name, resources }) => ({ name, resources: grownResources(resources, percent) }))
      .filter(({ resources }) => resources);
    return grown.length > 0 ? grown : undefined;
  };
  const { containers, initContainers, resources } = templateOf(workload).spec;
  const spec = withoutGaps({
    containers: grownContainers(containers),
    initContainers: grownContainers(initContainers),
    resources: grownResources(resources, percent),
  });
  return spec && { spec: { template: { spec } } };
}
