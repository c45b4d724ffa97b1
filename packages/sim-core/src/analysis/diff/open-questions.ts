// What is not modelled and could hide a finding. What BASE had already counts only where the change meets it.

import { isActive, isUnscheduled } from "../../api/pod/state.ts";
import type { Ref } from "../../api/ref.ts";
import { refOf } from "../../api/ref.ts";
import { matchesSelector } from "../../api/selector.ts";
import type { HorizontalPodAutoscaler } from "../../api/shapes/autoscalers.ts";
import type { PodDisruptionBudget } from "../../api/shapes/cluster.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { targetRefOf } from "../../autoscaling/targets.ts";
import { isOnUnsizedPods } from "../../autoscaling/vertical/notices.ts";
import { keyOfNotice, type Notice } from "../../engine/notices.ts";
import { workloadOf } from "../../engine/ownership.ts";
import { isAutoscalerDeployment } from "../../provisioning/cluster-autoscaler/deployment.ts";
import { isKarpenterDeployment } from "../../provisioning/karpenter/controller.ts";
import { canAddNodes } from "../../provisioning/provisioners.ts";
import type { Scenario } from "../../scenario/scenario.ts";
import { noticesAgainst } from "../../simulation/judgement/impact.ts";
import { deepEqual, valueAt } from "../../support/json.ts";
import { valuesOfField } from "../../support/walk.ts";
import { liveNodes } from "../drill/plan.ts";
import type { Edit } from "./edits.ts";
import { isWithin, type Reach } from "./reach.ts";
import type { DiffFinding } from "./result.ts";
import type { Sample } from "./samples.ts";

/** Of the notices on HEAD's input, those that BASE's lacks or that are about an edited object. */
export function newNotices(base: Scenario, head: Scenario, edited: ReadonlySet<Ref>): Notice[] {
  const known = new Set(base.notices.map(keyOfNotice));
  return head.notices.filter((notice) => !known.has(keyOfNotice(notice)) || edited.has(notice.object!));
}

/** For a notice that BASE has too. */
export function isMetBy(reach: Reach, { impact }: Notice): boolean {
  if (impact?.workload !== undefined) return isWithin(reach, impact.workload);
  // Pods that are not simulated hold room, and are held to the same rules.
  if (impact?.effect === "add") return reach.growing.size > 0 || reach.changesRules;
  return reach.changed.size > 0 || reach.changesRules;
}

/** A VPA without a recommendation hides how much room its pods take. That is the same on both sides, unless the change needs some. */
export function isIdleVpa(notice: Notice, reach: Reach, edited: ReadonlySet<Ref>): boolean {
  if (!isOnUnsizedPods(notice) || edited.has(notice.object!) || reach.changesRules) return false;
  const workload = notice.impact!.workload!;
  return !reach.growing.has(workload) && !(reach.growing.size > 0 && reach.disrupted.has(workload));
}

/** Such a VPA prevents nothing for certain. */
export function remarkOnVpa({ workload, rules }: DiffFinding, notices: readonly Notice[]): string | undefined {
  const vpa = notices.find((notice) => isOnUnsizedPods(notice) && notice.impact?.workload === workload)?.object;
  if (!vpa || !rules.some((rule) => /^(?:NodeResourcesFit|ResourceQuota|LimitRange)/.test(rule))) return undefined;
  return `The pod keeps the requests in its manifest: ${vpa} has no recommendation here, and a VPA resizes nothing without one, or while its webhook is down.`;
}

const untried = (workload: Ref, why: string): Notice => ({
  kind: "unmodelled",
  id: `untried/${workload}`,
  object: workload,
  message: `What the change does to ${workload} could not be tried: ${why}.`,
  impact: { effect: "delay", workload },
});

/** On the changed workloads whose new pods the deploy says nothing about. */
export function noticesOnUntried({ head, deploy }: Sample, { changed }: Reach, edited: ReadonlySet<Ref>): Notice[] {
  const { store } = head.world;
  const scaled = store.list<HorizontalPodAutoscaler>("ScaledObject" as "HorizontalPodAutoscaler").map(targetRefOf);
  const budgets = store.list<PodDisruptionBudget>("PodDisruptionBudget").filter((budget) => edited.has(refOf(budget)));
  const guarded = budgets.flatMap(({ metadata, spec }) =>
    store
      .listIn<Pod>("Pod", metadata.namespace)
      .filter((pod) => isUnscheduled(pod) && matchesSelector(spec.selector, pod.metadata.labels))
      .map((pod) => workloadOf(store, pod)),
  );
  return [...new Set([...changed, ...guarded])].flatMap((workload) => {
    const object = store.get(workload);
    if (!object || deploy.findings.some((finding) => finding.workload === workload && finding.lasting)) return [];
    if (head.cluster.blockers.some((blocker) => blocker.workload === workload))
      return untried(
        workload,
        "it is stuck before the change too. If it runs in the real cluster, --cluster lacks something",
      );
    if (valueAt(object, ["spec", "paused"]) === true) return untried(workload, "it is paused");
    if (object.kind === "Job" && valueAt(object, ["spec", "suspend"]) === true)
      return untried(workload, "it is suspended");
    const isIdle = scaled.includes(workload) && !store.podsOf(workload).some(isActive);
    return isIdle ? untried(workload, "KEDA has scaled it to zero") : [];
  });
}

/** A run reads their flags once, so both sides have those of BASE. */
export const noticesOnProvisioners = (edits: readonly Edit[]): Notice[] =>
  edits.flatMap(({ object, before, after }) => {
    if (![before, after].some((side) => side && (isAutoscalerDeployment(side) || isKarpenterDeployment(side))))
      return [];
    const orders = (side?: KubeObject) => [
      valueAt(side, ["spec", "replicas"]) === 0,
      ...["command", "args", "env"].map((field) => valuesOfField(side?.spec, field)),
    ];
    if (before && after && deepEqual(orders(before), orders(after))) return [];
    const message = `${object} adds and removes nodes, and a change to its flags, or to whether it runs, is not simulated.`;
    return { kind: "unmodelled", id: `untried/${object}`, object, message, impact: { effect: "nodes" } };
  });

export function noticesOnNodes({ head }: Sample, scenario: Scenario): Notice[] {
  if (liveNodes(head.world.store).length > 0 || canAddNodes(scenario)) return [];
  const message = "The cluster has no node that is up. Give a scenario, a snapshot or a dump with --cluster.";
  return [{ kind: "unmodelled", id: "input/no-cluster", message, impact: { effect: "nodes" } }];
}

/** Those of the notices that could have prevented it. More nodes do not prevent an outage that ends by itself. */
export function curesOf({ workload, lasting, causes, phase }: DiffFinding, notices: readonly Notice[]): Notice[] {
  const lackedRoom = lasting && (phase === "drill" || causes.some(({ problem }) => problem === "stranded"));
  const activity = { moved: new Set([workload]), preemptible: new Set<Ref>(), hasProvisioner: false, lackedRoom };
  return noticesAgainst(
    "violated",
    { check: "stuck", isAbout: (ref) => ref === workload },
    notices,
    () => activity,
  ).filter((notice) => !isOnUnsizedPods(notice));
}
