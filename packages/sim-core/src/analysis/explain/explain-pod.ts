import { isActive, isUnscheduled } from "../../api/pod/state.ts";
import { kindOfRef, type Ref, refOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { detailOf, type LoggedEvent } from "../../engine/event-log.ts";
import type { World } from "../../engine/world.ts";
import { whyNoNewNode } from "../../provisioning/provisioners.ts";
import { schedulerCache } from "../../scheduler/cache-index.ts";
import type { Attempt } from "../../scheduler/explain/attempt.ts";
import { groupRejections } from "../../scheduler/explain/near-misses.ts";
import { fieldsIn } from "../../scheduler/explain/pending-pods.ts";
import { type SpreadReport, spreadReports } from "../../scheduler/explain/spread-report.ts";
import { CycleState } from "../../scheduler/framework/cycle-state.ts";
import { profileFor, profilesOf } from "../../scheduler/profile.ts";
import { secondsOf } from "../../simulation/result/result.ts";
import type { Wait } from "../../simulation/result/waits.ts";
import { groupBy } from "../../support/collections.ts";
import { attemptFields, withoutAttempt } from "./attempt-fields.ts";
import type { AutoscalerAnswer, PodExplanation, RefusedCreate } from "./explanation.ts";
import { sourcedFields } from "./fields.ts";
import { objectLives } from "./object-history.ts";
import { isPartOf, pickAttempt } from "./pick-attempt.ts";
import { asRunEvents, headingOf, type ReplayableRun } from "./replayable-run.ts";

/** Plays the run again as far as the step that logged this event, and looks on. */
async function replayAttempt(run: ReplayableRun, event: LoggedEvent): Promise<{ attempt: Attempt; world: World }> {
  let attempt: Attempt | undefined;
  const simulation = await run.replay({
    wants: (_pod, world) => world.log.length === event.id,
    sees(seen) {
      attempt = seen;
    },
  });
  while (!attempt && simulation.step());
  if (!attempt || refOf(attempt.pod) !== event.object) throw new Error("a run did not repeat itself");
  return { attempt, world: simulation.world };
}

function refusalsOf({ finished: { world }, subject }: ReplayableRun): RefusedCreate[] {
  const refusals = world.log.all().flatMap((event) => {
    const refusal = detailOf(event, "FailedCreate", "Refused");
    if (!refusal || !isPartOf(world, event.object, subject)) return [];
    return { at: secondsOf(event.atMs), object: event.object, rule: refusal.rule, message: refusal.message };
  });
  return [...groupBy(refusals, ({ rule }) => rule).values()].map((same) => same[0]!);
}

function autoscalerOn(world: World, ref: Ref): AutoscalerAnswer | undefined {
  const pod = world.store.get<Pod>(ref);
  const answer = pod && isUnscheduled(pod) ? whyNoNewNode(world, pod) : undefined;
  if (!answer) return undefined;
  const perGroup = answer.groups.flatMap(({ group, reasons }) => reasons.map((reason) => ({ group, ...reason })));
  return {
    summary: answer.summary,
    reasons: [...answer.reasons.map((reason) => ({ group: null, ...reason })), ...perGroup],
  };
}

function finalSpreadOf({ finished: { world, prepared } }: ReplayableRun, pod: Pod | undefined): SpreadReport[] {
  const profile = pod && profileFor(pod, profilesOf(prepared.scenario.settings.scheduler, world.features));
  return profile ? spreadReports(new CycleState(pod, profile, world.index(schedulerCache), world.store)) : [];
}

function whyNoAttempt(pod: Pod | undefined, refusals: RefusedCreate[], waits: Wait[], hadPods: boolean): string {
  if (pod?.spec.nodeName) return `The scheduler never saw it, because it already had a node: ${pod.spec.nodeName}.`;
  if (pod) return waits[0]?.summary ?? "The run ends before the scheduler tries it.";
  if (refusals[0]) return `The pod is never created: ${refusals.at(-1)!.rule} refuses it at admission.`;
  return hadPods ? "It is gone, and the scheduler never saw it." : "There is no pod, and none was asked for.";
}

export async function explainPod(run: ReplayableRun): Promise<PodExplanation> {
  const { subject, finished, result, atMs = 0, locate } = run;
  const { world } = finished;
  const workload = objectLives.get(world, subject)?.workload ?? subject;
  const waits = result.waits.filter((wait) => wait.workload === workload);
  const refusals = refusalsOf(run);
  const picked = pickAttempt(world, subject, atMs);
  // A pod that is missing is of more concern than one that found its node.
  const isMissing =
    kindOfRef(subject) !== "Pod" &&
    refusals.length > 0 &&
    (!picked || (picked.reason === "Scheduled" && waits.some(({ problem }) => problem === "refused")));
  const event = isMissing ? undefined : picked;
  const seen = event && (await replayAttempt(run, event));
  const everPods = objectLives
    .rows(world)
    .flatMap(([ref]) => (ref.startsWith("Pod/") && isPartOf(world, ref, subject) ? [ref] : []));
  const left = everPods.flatMap((ref) => world.store.get<Pod>(ref) ?? []);
  const newest = left.findLast(isActive);
  const pod = isMissing ? undefined : (seen?.attempt.pod ?? left.find(isUnscheduled) ?? newest ?? left[0]);
  const ref = pod ? refOf(pod) : isMissing ? undefined : everPods[0];

  const groups = seen ? groupRejections(seen.attempt.rejected) : [];
  const hasFailed = seen !== undefined && seen.attempt.node === undefined;
  const answerAtEnd = hasFailed && run.atMs === undefined ? autoscalerOn(world, ref!) : undefined;
  const history = world.log.all().filter(({ id, object }) => object === ref && id >= (event?.id ?? 0));
  return {
    ...headingOf(run),
    pod: ref ?? null,
    at: event ? secondsOf(event.atMs) : null,
    priority: pod ? (pod.spec.priority ?? 0) : null,
    ...(seen
      ? attemptFields(seen.attempt, groups)
      : withoutAttempt(whyNoAttempt(pod, refusals, waits, ref !== undefined))),
    finalSpread: finalSpreadOf(run, newest),
    fields: pod ? sourcedFields(seen?.world ?? world, pod, hasFailed ? fieldsIn(groups) : [], locate) : [],
    refusals,
    autoscaler:
      answerAtEnd ?? (hasFailed && !seen.attempt.preemption ? autoscalerOn(seen.world, ref!) : undefined) ?? null,
    events: asRunEvents(history).slice(event ? 1 : 0),
    waits,
  };
}
