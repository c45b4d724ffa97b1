// The HorizontalPodAutoscaler controller.

import { isActive } from "../../api/pod/state.ts";
import { milliValue } from "../../api/quantity.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import { isScalable, type Scalable } from "../../api/scale.ts";
import { matchesSelector } from "../../api/selector.ts";
import type { HorizontalPodAutoscaler, ScalingRules } from "../../api/shapes/autoscalers.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Change } from "../../engine/component.ts";
import { giveNotice } from "../../engine/notices.ts";
import { workloadOf } from "../../engine/ownership.ts";
import { liftRefusal } from "../../engine/refused-requests.ts";
import { Table } from "../../engine/state/table.ts";
import { reviewScale } from "../../engine/subresources.ts";
import type { World } from "../../engine/world.ts";
import { scheduleNextLoop } from "../periodic-loop.ts";
import type { HpaSettings } from "../settings.ts";
import { autoscalersOf, hasAny, targetRefOf } from "../targets.ts";
import { type History, nextExpiryMs, type Rules, rateLimited, rulesOf, stillRelevant } from "./behavior.ts";
import { HPA_LOOP, hasLoad, type LoadReader, loadedTargets, loadOf, noticeNoLoad, replicaWatches } from "./load.ts";
import type { Tolerance } from "./metrics.ts";
import { HPA, metricsOf, replicasFor } from "./metrics.ts";
import { retryRescale } from "./rescale.ts";

interface ScaleHistory extends History {
  /** What each turn that is skipped would have recommended again. */
  standing?: number;
}

const histories = new Table<ScaleHistory>("hpa-history", { followsObject: true });

interface Proposal {
  replicas: number;
  title: string;
}

function selects(world: World, target: Ref, { metadata }: Pod): boolean {
  const workload = world.store.get(target);
  if (!workload || !isScalable(workload) || workload.metadata.namespace !== metadata.namespace) return false;
  return matchesSelector(workload.spec.selector, metadata.labels);
}

/** Without a load no metric is read, so the namespace need not be searched. */
function selectedPods(world: World, workload: Scalable): Pod[] {
  if (!hasLoad(world, refOf(workload))) return [];
  const pods = world.store.listIn<Pod>("Pod", workload.metadata.namespace);
  return pods.filter(({ metadata }) => matchesSelector(workload.spec.selector, metadata.labels));
}

function isAmbiguous(world: World, workload: Scalable, selected: readonly Pod[]): boolean {
  const target = refOf(workload);
  const hpas = selected.length > 0 ? world.store.listIn<HorizontalPodAutoscaler>(HPA, workload.metadata.namespace) : [];
  const isShared = hpas
    .map(targetRefOf)
    .some((other) => other !== target && selected.some((pod) => selects(world, other, pod)));
  if (!isShared && autoscalersOf(world, HPA, target).length < 2) return false;
  const message = `The pods of ${target} have more than one HorizontalPodAutoscaler, so none of them follows its metrics.`;
  giveNotice(world, { kind: "warning", id: `hpa/${target}`, message, object: target });
  return true;
}

function toleranceOf({ features }: World, { spec }: HorizontalPodAutoscaler, flags: HpaSettings): Tolerance {
  const { scaleUp, scaleDown } = (features.hpaConfigurableTolerance && spec.behavior) || {};
  const shareIn = ({ tolerance }: ScalingRules = {}) =>
    tolerance === undefined ? flags.tolerance : milliValue(tolerance) / 1000;
  return { up: shareIn(scaleUp), down: shareIn(scaleDown) };
}

/** The largest that any metric asks for. While one cannot be read, no fall is proposed. */
function proposalOf(world: World, hpa: HorizontalPodAutoscaler, workload: Scalable, tolerance: Tolerance) {
  const target = refOf(workload);
  const selected = selectedPods(world, workload);
  if (isAmbiguous(world, workload, selected)) return undefined;
  const pods = world.store.podsOf(target).filter(isActive);
  const situation = { replicas: workload.spec.replicas, pods, selected, tolerance };
  let [largest, isComplete]: [Proposal | undefined, boolean] = [undefined, true];
  for (const metric of metricsOf(hpa)) {
    const totalMilli = loadOf(world, target, metric.name);
    const replicas = totalMilli === undefined ? undefined : replicasFor(metric, totalMilli, situation);
    if (typeof replicas === "number") {
      if (!largest || replicas > largest.replicas) largest = { replicas, title: metric.title };
      continue;
    }
    isComplete = false;
    if (replicas === undefined) noticeNoLoad(world, target);
    else world.report({ type: "Note", reason: "MetricUnusable", object: refOf(hpa), message: replicas });
  }
  return largest && (isComplete || largest.replicas >= situation.replicas) ? largest : undefined;
}

/** A new autoscaler takes the count that it finds for its first recommendation. */
function recall(world: World, ref: Ref, current: number, rules: Rules, intervalMs: number): History {
  const { standing, recommended, rescales } = histories.get(world, ref) ?? {
    standing: current,
    recommended: [],
    rescales: [],
  };
  const last = standing === undefined ? [] : [{ replicas: standing, lastAtMs: world.nowMs - intervalMs }];
  const earlier = recommended.filter(({ replicas }) => replicas !== standing);
  return stillRelevant({ recommended: [...earlier, ...last], rescales }, rules, world.nowMs);
}

interface Decision {
  replicas: number;
  reason?: string;
  /** What the metrics ask for, if they were asked. */
  wanted?: number;
}

const bounded = ({ spec: { minReplicas = 1, maxReplicas } }: HorizontalPodAutoscaler, replicas: number) =>
  Math.min(Math.max(replicas, minReplicas, 1), maxReplicas);

/** A count of zero switches the autoscaler off, and one out of bounds is mended without a look at the metrics. */
function decisionOnBounds(hpa: HorizontalPodAutoscaler, current: number): Decision | undefined {
  const replicas = current === 0 ? 0 : bounded(hpa, current);
  if (replicas === current) return current === 0 ? { replicas } : undefined;
  const bound = replicas < current ? "above Spec.MaxReplicas" : "below Spec.MinReplicas";
  return { replicas, reason: `Current number of replicas ${bound}` };
}

function reconcile(world: World, hpa: HorizontalPodAutoscaler, workload: Scalable, flags: HpaSettings): void {
  const [ref, current, { nowMs }] = [refOf(hpa), workload.spec.replicas, world];
  const rules = rulesOf(hpa.spec.behavior, flags.downscaleStabilization);
  const history = recall(world, ref, current, rules, flags.interval);

  function decisionOnMetrics(): Decision {
    const proposal = proposalOf(world, hpa, workload, toleranceOf(world, hpa, flags));
    if (!proposal) return { replicas: current };
    const { replicas: wanted, title } = proposal;
    const reason = wanted > current ? `${title} above target` : wanted < current ? "All metrics below target" : "";
    return { replicas: bounded(hpa, rateLimited(wanted, current, rules, history, nowMs)), reason, wanted };
  }

  const { replicas, reason, wanted } = decisionOnBounds(hpa, current) ?? decisionOnMetrics();
  const answer = replicas === current ? undefined : reviewScale(world, workload, replicas, "horizontal-pod-autoscaler");
  const made = !answer?.admitted || !hpa.spec.behavior ? [] : [{ by: replicas - current, madeAtMs: nowMs }];
  const recommended = history.recommended.filter((earlier) => earlier.replicas !== wanted);
  const memory = { standing: wanted, recommended, rescales: [...history.rescales, ...made] };
  // Until it has a load, it is taken to have been content with whatever count it found.
  if (hasLoad(world, refOf(workload))) histories.set(world, ref, memory);

  const message = `New size: ${replicas}; reason: ${reason}`;
  if (answer?.admitted) {
    world.cause = world.report({ type: "Normal", reason: "SuccessfulRescale", object: ref, message });
    if (answer.object !== workload) world.write(answer.object);
  } else if (answer) {
    world.report({
      type: "Warning",
      reason: "FailedRescale",
      object: ref,
      message: `${message}; error: ${answer.message}`,
    });
    retryRescale(world, { loop: HPA_LOOP, periodMs: flags.interval, autoscaler: ref, workload, replicas }, answer);
  }
  if (!answer?.admitted && wanted !== undefined && bounded(hpa, wanted) !== current) {
    const expiryMs = nextExpiryMs(memory, rules, nowMs);
    if (expiryMs !== undefined) scheduleNextLoop(world, HPA_LOOP, ref, flags.interval, expiryMs);
  }
}

function noticeZeroMinimum(world: World, object: Ref, target: Ref): void {
  const message = `${object} has minReplicas 0, and scaling to zero is not simulated. Here its minimum is 1.`;
  giveNotice(world, {
    kind: "unmodelled",
    id: "hpa/scale-to-zero",
    message,
    object,
    impact: { effect: "change", workload: target },
  });
}

function noticeForeignTarget(world: World, object: Ref, target: Ref): void {
  const message = `${object} scales ${target}, whose controller is not simulated; its count stays as it is.`;
  giveNotice(world, { kind: "assumption", id: `hpa/${target}`, message, object });
}

export function horizontalAutoscaler(flags: HpaSettings): LoadReader {
  function reconsider(world: World, target: Ref): void {
    if (!hasAny(world, HPA)) return;
    for (const hpa of autoscalersOf(world, HPA, target)) scheduleNextLoop(world, HPA_LOOP, refOf(hpa), flags.interval);
  }
  return {
    name: HPA_LOOP,
    reconsider,
    activatedBy: HPA,
    watches: {
      ...replicaWatches(reconsider),
      [HPA]: ({ object }: Change<HorizontalPodAutoscaler>, world: World) => reconsider(world, targetRefOf(object)),
      Pod({ after, object }: Change<Pod>, world: World) {
        if (!hasAny(world, HPA)) return;
        const target = world.withoutFootprint(() => workloadOf(world.store, object));
        if (hasLoad(world, target)) reconsider(world, target);
        if (after) return;
        // Another owner's pod may have made a metric unusable.
        const others = world.withoutFootprint(() =>
          loadedTargets(world).filter((other) => selects(world, other, object)),
        );
        for (const other of others) reconsider(world, other);
      },
    },
    step(ref, world) {
      liftRefusal(world, HPA_LOOP, ref);
      const hpa = world.store.get<HorizontalPodAutoscaler>(ref);
      const workload = hpa && world.store.get(targetRefOf(hpa));
      if (!workload) return;
      if (hpa.spec.minReplicas === 0) noticeZeroMinimum(world, ref, targetRefOf(hpa));
      if (isScalable(workload)) reconcile(world, hpa, workload, flags);
      else noticeForeignTarget(world, ref, refOf(workload));
    },
  };
}
