// Plays a run again with the change recorder, and keeps what a report can draw.

import { subjectOf } from "../../admission/refusal.ts";
import { isUnscheduled } from "../../api/pod/state.ts";
import type { Ref } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Chooser } from "../../engine/choices/chooser.ts";
import { type LoggedEvent, messageOf } from "../../engine/event-log.ts";
import type { World } from "../../engine/world.ts";
import { whyNoNewNode } from "../../provisioning/provisioners.ts";
import type { Locate, Scenario } from "../../scenario/scenario.ts";
import type { SchedulerObserver } from "../../scheduler/extensions.ts";
import { prepare } from "../../simulation/prepare.ts";
import { changeRecorder } from "../../simulation/result/change-recorder.ts";
import { shortened, type TimelineLine, timelineLinesOf } from "../../simulation/result/timeline-lines.ts";
import { Simulation } from "../../simulation/simulation.ts";
import { entryOf } from "../../support/collections.ts";
import { formatDuration, SECOND_MS } from "../../support/duration.ts";
import { counted } from "../../support/phrases.ts";
import { attemptsOf } from "./attempts.ts";
import type { Playback, PodTrack } from "./playback.ts";
import { podEventsOf } from "./pod-events.ts";
import { policyFinder } from "./policies.ts";
import { isSteady, select } from "./selection.ts";
import { INPUT_MS, latest } from "./series.ts";
import { Tracker } from "./tracker.ts";

export const PLAYBACK_LIMITS = {
  pods: 6000,
  nodes: 1000,
  workloads: 1000,
  instants: 5000,
  timelineLines: 200,
  /** An attempt is explained node by node, so this bounds attempts times nodes. */
  nodeVerdicts: 300_000,
};

export interface PlaybackOptions {
  /** Called for each playing, and must give a chooser that makes the same choices each time. */
  newChooser(): Chooser;
  locate?: Locate;
  limits?: Partial<typeof PLAYBACK_LIMITS>;
}

function firstInstants(events: LoggedEvent[], most: number): LoggedEvent[] {
  let instants = 0;
  const end = events.findIndex(({ atMs }, at) => atMs !== events[at - 1]?.atMs && ++instants > most);
  return end < 0 ? events : events.slice(0, end);
}

/** One pod answers for all of its controller. */
function autoscalerAnswers(world: World): (ref: Ref) => PodTrack["autoscaler"] {
  const answers = new Map<Ref, PodTrack["autoscaler"] | null>();
  return (ref) => {
    const pod = world.store.get<Pod>(ref);
    if (!pod || !isUnscheduled(pod)) return undefined;
    const ask = () => {
      const answer = whyNoNewNode(world, pod);
      if (!answer) return null;
      const perGroup = answer.groups.flatMap(({ group, reasons }) => reasons.map(({ text }) => [group, text]));
      return { summary: answer.summary, reasons: [...answer.reasons.map(({ text }) => ["", text]), ...perGroup] };
    };
    return (
      entryOf(answers, pod.spec.volumes?.some((volume) => volume.persistentVolumeClaim) ? ref : subjectOf(pod), ask) ??
      undefined
    );
  };
}

export async function recordPlayback(scenario: Scenario, options: PlaybackOptions): Promise<Playback> {
  const limits = { ...PLAYBACK_LIMITS, ...options.limits };
  const start = async (observer?: SchedulerObserver) =>
    new Simulation(
      await prepare(scenario, { components: [changeRecorder], scheduler: { observer } }),
      options.newChooser(),
    );
  const { world, prepared } = (await start()).run();
  const events = firstInstants(world.log.all(), limits.instants);
  const isCut = events.length < world.log.length;
  const endMs = isCut ? events.at(-1)!.atMs : world.nowMs;

  const tracker = new Tracker(prepared.existing);
  for (const event of events) tracker.hear(event);
  const firstActionMs = prepared.scenario.timeline[0]?.atMs ?? 0;
  const { nodes, lives, workloads, omissions } = select(tracker, firstActionMs, limits);
  const attempts = await attemptsOf(lives, limits.nodeVerdicts / Math.max(1, tracker.nodes.size), start);
  const policiesOf = policyFinder(events, options.locate);
  const autoscalerOn = autoscalerAnswers(world);
  const pods = lives.map((life): PodTrack => {
    const { ref, workload, node, phases, eviction, replaces, requests, pod } = life;
    const isLeftPending = !isCut && latest(phases) === "pending" && attempts.has(life);
    return {
      ref,
      workload,
      node,
      priority: pod.spec.priority ?? 0,
      isSteady: isSteady(life, firstActionMs),
      phases,
      eviction,
      replaces,
      requests,
      ...podEventsOf(life, world.log),
      policies: policiesOf(life),
      attempts: attempts.get(life),
      autoscaler: isLeftPending ? autoscalerOn(ref) : undefined,
    };
  });

  const actions = events.flatMap((event) =>
    event.reason === "Action" ? { atMs: event.atMs, text: messageOf(event) } : [],
  );
  const atMsOf = ({ at }: TimelineLine) => Math.round(at * SECOND_MS);
  const timelineLines = timelineLinesOf(world, prepared.scenario.timeline[0]?.atMs).filter(
    (line) => atMsOf(line) <= endMs,
  );
  const story = shortened(timelineLines, limits.timelineLines);
  const changesMs = [
    ...nodes.flatMap(({ phases, requested }) => [...phases, ...requested]),
    ...workloads.flatMap(({ replicas }) => replicas),
    ...pods.flatMap(({ phases }) => phases),
  ].map(([atMs]) => atMs);
  const momentsMs = new Set([INPUT_MS, endMs, ...changesMs, ...actions.map(({ atMs }) => atMs), ...story.map(atMsOf)]);

  const unexplained = lives.length - attempts.size;
  if (isCut)
    omissions.push(
      `The drawing stops at ${formatDuration(endMs)}; the run goes on until ${formatDuration(world.nowMs)}.`,
    );
  if (unexplained > 0) omissions.push(`The scheduler's reasons are left out for ${counted(unexplained, "pod")}.`);
  if (story.length < timelineLines.length)
    omissions.push(`The story has ${story.length} of its ${timelineLines.length} lines.`);
  return {
    seed: world.chooser.noiseSeed,
    momentsMs: [...momentsMs].sort((a, b) => a - b),
    actions,
    story,
    nodes,
    workloads,
    pods,
    omissions,
  };
}
