// Changes for HorizontalPodAutoscalers that have stopped scaling.

import { nameOfRef, refOf } from "../../../api/ref.ts";
import { scalesAndRollsOut } from "../../../api/scale.ts";
import { matchesSelector } from "../../../api/selector.ts";
import type { HorizontalPodAutoscaler } from "../../../api/shapes/autoscalers.ts";
import type { Workload } from "../../../api/shapes/workloads.ts";
import { templateOf, templatePathOf } from "../../../api/workload.ts";
import { targetRefOf } from "../../../autoscaling/targets.ts";
import { topWorkloads } from "../../../engine/ownership.ts";
import { runsToCompletion } from "../../../expectations/target-pods.ts";
import { groupBy } from "../../../support/collections.ts";
import { nested } from "../../../support/json.ts";
import { type ProposedChange, patching } from "../change.ts";
import type { Incident } from "../incident.ts";
import { namesOf } from "./rollout.ts";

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

export function hpaChanges(incident: Incident): ProposedChange[] {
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
    ]);
}
