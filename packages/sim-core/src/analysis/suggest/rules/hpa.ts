// Changes for HorizontalPodAutoscalers that have stopped scaling.

import type { Ref } from "../../../api/ref.ts";
import { nameOfRef, namespaceOfRef, refOf } from "../../../api/ref.ts";
import { scalesAndRollsOut } from "../../../api/scale.ts";
import { matchesSelector } from "../../../api/selector.ts";
import type { HorizontalPodAutoscaler } from "../../../api/shapes/autoscalers.ts";
import type { Workload } from "../../../api/shapes/workloads.ts";
import { templateOf, templatePathOf } from "../../../api/workload.ts";
import { targetRefOf } from "../../../autoscaling/targets.ts";
import { topWorkloads } from "../../../engine/ownership.ts";
import { runsToCompletion } from "../../../expectations/target-pods.ts";
import { objectsAppliedBy } from "../../../scenario/timeline/actions.ts";
import { groupBy } from "../../../support/collections.ts";
import { nested, valueAt } from "../../../support/json.ts";
import { listed } from "../../../support/phrases.ts";
import { type ProposedChange, patching } from "../change.ts";
import type { Incident } from "../incident.ts";
import { namesOf } from "./rollout.ts";

const KEDA_PAUSE = "autoscaling.keda.sh/paused";

/** An HPA counts every pod that its target's selector matches, a finished Job's too. */
function relabelJobs({ world: { store } }: Incident, scaled: Workload): ProposedChange[] {
  if (!scalesAndRollsOut(scaled)) return [];
  const { selector } = scaled.spec;
  const [key] = Object.keys(selector.matchLabels ?? {});
  const jobs = topWorkloads(store).filter(
    (other) =>
      runsToCompletion(refOf(other)) &&
      other.metadata.namespace === scaled.metadata.namespace &&
      matchesSelector(selector, templateOf(other).metadata?.labels ?? {}),
  );
  if (key === undefined) return [];
  return patching(
    `Label the pods of ${namesOf(jobs)} so that the selector of ${scaled.metadata.name} does not match them`,
    jobs.map((job) => ({
      target: refOf(job),
      merge: nested([...templatePathOf(job.kind), "metadata", "labels"], { [key]: job.metadata.name }),
    })),
    `Services and policies that select by ${key} no longer select those pods.`,
  );
}

/** Each apply of a manifest that has `replicas` undoes the autoscaler's work. */
function leaveReplicas({ resolved: { scenario } }: Incident, target: Ref): ProposedChange[] {
  const applied = [...scenario.applied, ...scenario.timeline.flatMap(objectsAppliedBy)];
  if (!applied.some((object) => refOf(object) === target && valueAt(object, ["spec", "replicas"]) !== undefined))
    return [];
  return patching(
    `Leave replicas out of the manifest of ${nameOfRef(target)}, since an HPA scales it`,
    [{ target, merge: { spec: { replicas: null } } }],
    "The first apply without the field resets the count to 1, which was not simulated. To avoid that, first remove it with kubectl apply edit-last-applied.",
  );
}

function resumeKeda({ world, concerned }: Incident): ProposedChange[] {
  return world.store.list("ScaledObject").flatMap((scaled) => {
    const pauses = Object.keys(scaled.metadata.annotations ?? {}).filter((key) => key.startsWith(KEDA_PAUSE));
    const name = valueAt(scaled, ["spec", "scaleTargetRef", "name"]);
    const isConcerned = [...concerned].some(
      (ref) => nameOfRef(ref) === name && namespaceOfRef(ref) === scaled.metadata.namespace,
    );
    if (pauses.length === 0 || !isConcerned) return [];
    const annotations = Object.fromEntries(pauses.map((key) => [key, null]));
    return patching(
      `Remove ${listed(pauses)} from ${refOf(scaled)}`,
      [{ target: refOf(scaled), merge: { metadata: { annotations } } }],
      "Someone paused it; ask why first.",
    );
  });
}

function changesToTargets(incident: Incident): ProposedChange[] {
  const { store } = incident.world;
  const byTarget = groupBy(store.list<HorizontalPodAutoscaler>("HorizontalPodAutoscaler"), targetRefOf);
  return [...byTarget]
    .filter(([target]) => incident.concerned.has(target) && store.get(target))
    .flatMap(([target, autoscalers]) => [
      ...(autoscalers.length > 1 ? autoscalers : []).map((autoscaler) => ({
        title: `Remove HPA ${autoscaler.metadata.name}, since another also scales ${nameOfRef(target)}`,
        tradeOff: "Its metrics no longer count, unless they are added to the other.",
        edits: { remove: [refOf(autoscaler)] },
      })),
      ...relabelJobs(incident, store.get<Workload>(target)!),
      ...leaveReplicas(incident, target),
    ]);
}

export const hpaChanges = (incident: Incident): ProposedChange[] => [
  ...changesToTargets(incident),
  ...resumeKeda(incident),
];
