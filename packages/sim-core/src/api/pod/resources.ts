// What a pod asks of a node once all its containers are counted, as in `k8s.io/component-helpers/resource`.
import { setOwn } from "../../support/json.ts";
import { amountOf, exactMillis, milliValue } from "../quantity.ts";
import type { ResourceList } from "../shapes/meta.ts";
import type { Container, PodSpec } from "../shapes/pod.ts";

/** Per resource: millicores for `cpu`, whole units for the rest. */
export type Amounts = Record<string, number>;

export function amountsOf(list: ResourceList = {}): Amounts {
  const amounts: Amounts = {};
  for (const [resource, quantity] of Object.entries(list)) setOwn(amounts, resource, amountOf(resource, quantity));
  return amounts;
}

/** Kubernetes adds quantities exactly and rounds once, so sums are kept in thousandths. */
type Millis = Map<string, bigint>;

function millisOf(list: ResourceList = {}): Millis {
  return new Map(Object.entries(list).map(([resource, quantity]) => [resource, exactMillis(quantity)]));
}

function combine(a: Millis, b: Millis, merge: (a: bigint, b: bigint) => bigint): Millis {
  const result = new Map(a);
  for (const [resource, amount] of b) result.set(resource, merge(a.get(resource) ?? 0n, amount));
  return result;
}

const sum = (a: Millis, b: Millis) => combine(a, b, (x, y) => x + y);
const larger = (a: Millis, b: Millis) => combine(a, b, (x, y) => (x > y ? x : y));

/** The larger of the steady state and the worst moment of initialisation; sidecars count in both. */
function ofContainers(spec: PodSpec, listOf: (container: Container) => ResourceList | undefined): Millis {
  let sidecars: Millis = new Map();
  let peak: Millis = new Map();
  for (const container of spec.initContainers ?? []) {
    const running = sum(sidecars, millisOf(listOf(container)));
    if (container.restartPolicy === "Always") sidecars = running;
    peak = larger(peak, running);
  }
  const steady = spec.containers.reduce((total, container) => sum(total, millisOf(listOf(container))), sidecars);
  return larger(steady, peak);
}

export const isPodLevelResource = (resource: string): boolean =>
  resource === "cpu" || resource === "memory" || resource.startsWith("hugepages-");

function withPodLevel(total: Millis, podLevel: ResourceList | undefined): Millis {
  return new Map([...total, ...[...millisOf(podLevel)].filter(([resource]) => isPodLevelResource(resource))]);
}

function rounded(total: Millis): Amounts {
  const amount = (resource: string, millis: bigint) => Number(resource === "cpu" ? millis : (millis + 999n) / 1000n);
  return Object.fromEntries([...total].map(([resource, millis]) => [resource, amount(resource, millis)]));
}

/**
 * A limit stands in for a missing request, as API defaulting would make it, so templates can be measured too.
 * `fallback` stands in for a container that has neither. Not cached: callers keep the result per template.
 */
export function podRequests(spec: PodSpec, fallback?: ResourceList): Amounts {
  const containers = ofContainers(spec, ({ resources }) => ({
    ...fallback,
    ...resources?.limits,
    ...resources?.requests,
  }));
  return rounded(sum(withPodLevel(containers, spec.resources?.requests), millisOf(spec.overhead)));
}

/** Overhead is added only to the limits that are set. */
export function podLimits(spec: PodSpec): Amounts {
  const containers = ofContainers(spec, ({ resources }) => resources?.limits);
  const limits = withPodLevel(containers, spec.resources?.limits);
  return rounded(sum(limits, new Map([...millisOf(spec.overhead)].filter(([resource]) => limits.get(resource)))));
}

export type QosClass = "Guaranteed" | "Burstable" | "BestEffort";

export function qosClassOf(spec: PodSpec): QosClass {
  const podLevel = { ...spec.resources?.requests, ...spec.resources?.limits };
  const parts = Object.keys(podLevel).length > 0 ? [spec] : [...spec.containers, ...(spec.initContainers ?? [])];
  const pairs = parts.flatMap(({ resources }) =>
    ["cpu", "memory"].map((resource) => {
      const limit = resources?.limits?.[resource] ?? 0;
      return { limit: milliValue(limit), request: milliValue(resources?.requests?.[resource] ?? limit) };
    }),
  );
  if (pairs.every(({ limit, request }) => limit === 0 && request === 0)) return "BestEffort";
  return pairs.every(({ limit, request }) => limit > 0 && limit === request) ? "Guaranteed" : "Burstable";
}
