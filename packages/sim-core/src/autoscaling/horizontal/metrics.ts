// The replica count that one metric asks for. A load is shared equally by the pods that are Ready.

import { isReady } from "../../api/conditions.ts";
import { isSidecar } from "../../api/pod/traits.ts";
import { milliValue } from "../../api/quantity.ts";
import { controllerRefOf } from "../../api/ref.ts";
import type { HorizontalPodAutoscaler, MetricSpec, MetricTarget } from "../../api/shapes/autoscalers.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { sumOf } from "../../support/collections.ts";
import { own } from "../../support/json.ts";

export const HPA = "HorizontalPodAutoscaler";
const DEFAULT_CPU_PERCENT = 80;

export interface Metric {
  /** What a load calls it. */
  name: string;
  /** What the autoscaler's events call it. */
  title: string;
  target: MetricTarget;
  /** Whether each pod reports its own share. */
  isPerPod: boolean;
  container?: string;
}

function metricOf({ resource, containerResource, pods, object, external }: MetricSpec): Metric[] {
  const used = resource ?? containerResource;
  if (used) {
    const measure = used.target.averageUtilization === undefined ? "" : " utilization (percentage of request)";
    const title = `${used.name} ${resource ? "" : "container "}resource${measure}`;
    return [{ ...used, title, isPerPod: true }];
  }
  const named = pods ?? object ?? external;
  if (!named) return [];
  const source = pods ? "pods" : (object?.describedObject?.kind ?? "external");
  const { name } = named.metric;
  return [{ name, title: `${source} metric ${name}`, target: named.target, isPerPod: named === pods }];
}

export function metricsOf({ spec }: HorizontalPodAutoscaler): Metric[] {
  if (spec.metrics?.length) return spec.metrics.flatMap(metricOf);
  const averageUtilization = spec.targetCPUUtilizationPercentage ?? DEFAULT_CPU_PERCENT;
  return metricOf({ resource: { name: "cpu", target: { averageUtilization } } });
}

export interface Situation {
  replicas: number;
  /** Neither terminating nor finished. */
  pods: readonly Pod[];
  /** All that the selector matches, whoever owns them and finished ones too. */
  selected: readonly Pod[];
  tolerance: Tolerance;
}

/** How far a metric may be above or below its target, as a share of it, before the count changes. */
export interface Tolerance {
  up: number;
  down: number;
}

/** Undefined unless every container that counts has one. */
function amountMilli({ spec }: Pod, { name, container }: Metric, side: "requests" | "limits"): number | undefined {
  const sidecars = spec.initContainers?.filter(isSidecar) ?? [];
  const counted = [...spec.containers, ...sidecars].filter((it) => it.name === (container ?? it.name));
  const parts = container === undefined && own(spec.resources?.[side], name) !== undefined ? [spec] : counted;
  const amounts = parts.flatMap(({ resources }) => own(resources?.[side], name) ?? []);
  return amounts.length > 0 && amounts.length === parts.length ? sumOf(amounts, milliValue) : undefined;
}

const isTolerable = (ratio: number, { up, down }: Tolerance) => ratio >= 1 - down && ratio <= 1 + up;

function fromPodShares(metric: Metric, totalMilli: number, situation: Situation): number | string {
  const { replicas, pods, selected, tolerance } = situation;
  const { averageUtilization, averageValue = 0 } = metric.target;
  const requestOf = (pod: Pod) => amountMilli(pod, metric, "requests");
  if (averageUtilization !== undefined) {
    if (!pods.every(requestOf)) return `missing request for ${metric.name}`;
    const stranger = selected.find((pod) => !requestOf(pod));
    if (stranger) {
      const whose = controllerRefOf(stranger) ?? "no controller";
      return `missing request for ${metric.name} in ${stranger.metadata.name}, a pod of ${whose} that the target's selector matches`;
    }
  }
  const ready = pods.filter(isReady);
  if (ready.length === 0) return "did not receive metrics for targeted pods (pods might be unready)";

  const ceilingOf = (pod: Pod) => (metric.name === "cpu" && amountMilli(pod, metric, "limits")) || totalMilli;
  const usedMilli = Math.round(sumOf(ready, (pod) => Math.min(totalMilli / ready.length, ceilingOf(pod))));
  const ratioOver = (counted: readonly Pod[]) =>
    averageUtilization === undefined
      ? Math.floor(usedMilli / counted.length) / milliValue(averageValue)
      : Math.floor((usedMilli * 100) / sumOf(counted, (pod) => requestOf(pod)!)) / averageUtilization;

  const ratio = ratioOver(ready);
  if (ratio <= 1 || ready.length === pods.length) {
    return isTolerable(ratio, tolerance) ? replicas : Math.ceil(ratio * ready.length);
  }
  // On the way up, pods that are not Ready count as idle; that may stop the rise, but never turns it round.
  const cautious = ratioOver(pods);
  return cautious <= 1 + tolerance.up ? replicas : Math.max(replicas, Math.ceil(cautious * pods.length));
}

/** A text says why the metric cannot be used. */
export function replicasFor(metric: Metric, totalMilli: number, situation: Situation): number | string {
  const { averageUtilization, averageValue, value } = metric.target;
  const goal = metric.isPerPod ? (averageUtilization ?? averageValue) : (averageValue ?? value);
  if (goal === undefined || milliValue(goal) <= 0) return `the target of ${metric.name} is missing or not positive`;
  if (metric.isPerPod) return fromPodShares(metric, totalMilli, situation);

  const { replicas, pods, tolerance } = situation;
  const ratio = totalMilli / milliValue(goal);
  if (averageValue !== undefined) return isTolerable(ratio / pods.length, tolerance) ? pods.length : Math.ceil(ratio);
  return isTolerable(ratio, tolerance) ? replicas : Math.ceil(ratio * pods.filter(isReady).length);
}
