// A run retold in a few lines: what was done, what went wrong, and where pods went. It needs the change recorder.

import { kindOfRef, nameOfRef, type Ref } from "../../api/ref.ts";
import { scalesAndRollsOut } from "../../api/scale.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Deployment } from "../../api/shapes/workloads.ts";
import { detailOf, type LoggedEvent, messageOf } from "../../engine/event-log.ts";
import type { World } from "../../engine/world.ts";
import { formatDuration } from "../../support/duration.ts";
import { counted, foldedNames, oneLine } from "../../support/phrases.ts";
import { changeIn } from "./change-recorder.ts";
import { secondsOf } from "./result.ts";

/** From the most to the least worth telling. */
const LINE_KINDS = ["action", "warning", "change", "recovery", "placement"] as const;

export interface TimelineLine {
  at: number;
  kind: (typeof LINE_KINDS)[number];
  text: string;
}

/** What controllers say of their every move, and notes that are data for other reports. */
const ROUTINE =
  /^(?:Successful(?:Create|Delete|AttachVolume)|ScalingReplicaSet|Killing|Pull|Created|Started|Provisioning|ExternalProvisioning|WaitFor|SawCompletedJob|Mutated|AdmissionLatency|Nominated|ZoneRecovered|Node(?:Not)?Schedulable)/;

const WARNING_NOTES = new Set(["ProgressDeadlineExceeded", "WebhookFailed", "EvictionRefused", "ReplicaSetRefused"]);

interface EventGroup {
  kind: TimelineLine["kind"];
  subject: string;
  events: LoggedEvent[];
}

/** What preemption could not do is left to `explain`. */
const shortMessage = (event: LoggedEvent) => oneLine(detailOf(event, "FailedScheduling")?.summary ?? messageOf(event));

const shortName = (ref: Ref) => (kindOfRef(ref) === "Pod" ? nameOfRef(ref) : ref);

function isFullyReady(object: KubeObject | undefined): boolean {
  if (!object || !scalesAndRollsOut(object)) return false;
  const { spec, status } = object;
  const counts = [status?.replicas, status?.readyReplicas, status?.updatedReplicas];
  return spec.replicas > 0 && counts.every((count) => count === spec.replicas);
}

function kindOf(event: LoggedEvent): TimelineLine["kind"] | undefined {
  const change = changeIn(event);
  if (change)
    return change.before && !isFullyReady(change.before) && isFullyReady(change.after) ? "recovery" : undefined;
  if (event.reason === "Action") return "action";
  // The autoscaler says of its status ConfigMap what it says of the pod or node too.
  if (event.type === "Normal" && kindOfRef(event.object) === "ConfigMap") return undefined;
  if (event.type === "Warning" || WARNING_NOTES.has(event.reason)) return "warning";
  if (event.reason === "Scheduled") return "placement";
  return ROUTINE.test(event.reason) ? undefined : "change";
}

function describeGroup({ kind, subject, events }: EventGroup): string {
  const [first, last] = [events[0]!, events.at(-1)!];
  const lasting = last.atMs > first.atMs ? `, the last at ${formatDuration(last.atMs)}` : "";
  const repeats = events.length > 1 ? ` (${events.length} times${lasting})` : "";
  if (kind === "action") return messageOf(first) + repeats;
  if (kind === "recovery") {
    return `${subject} has all ${(changeIn(first)!.object as Deployment).spec.replicas} Ready and up to date${repeats}`;
  }
  if (first.reason === "Preempted") {
    // Kubernetes names the preemptor by its uid.
    const { preemptor, node } = detailOf(first, "Preempted")!;
    return `${shortName(preemptor)} preempts ${shortName(first.object)} on ${node}${repeats}`;
  }
  if (kind !== "placement") return `${first.reason} ${shortName(first.object)}: ${shortMessage(first)}${repeats}`;
  const nodes = foldedNames(new Set(events.map((event) => detailOf(event, "Scheduled")!.node)));
  if (events.length === 1) return `${shortName(first.object)} goes to ${nodes}`;
  return `${counted(events.length, "pod")}${subject && ` of ${subject}`} go to ${nodes}${lasting}`;
}

/** Like events between two timeline entries are told once. Before the first entry, all placements are. */
export function timelineLinesOf(world: World, firstEntryAtMs: number | undefined): TimelineLine[] {
  const workloads = new Map<Ref, Ref>();
  const groups = new Map<string, EventGroup>();
  const told = new Set<string>();
  /** By workload: the chapter in which one of its pods last preempted. */
  const preemptions = new Map<Ref | undefined, number>();
  let entryCount = 0;

  for (const event of world.log.all()) {
    const change = changeIn(event);
    if (change) workloads.set(change.ref, change.workload);
    const kind = kindOf(event);
    const isSetUp = firstEntryAtMs !== undefined && event.atMs < firstEntryAtMs;
    if (kind === undefined || (kind === "recovery" && isSetUp)) continue;

    let subject = kind === "placement" && isSetUp ? "" : (workloads.get(event.object) ?? event.object);
    if (kind === "action") {
      subject = messageOf(event);
      // An entry that repeats opens no new chapter.
      if (!told.has(subject)) entryCount++;
      told.add(subject);
    }
    const preemptor = detailOf(event, "Preempted")?.preemptor;
    if (preemptor) preemptions.set(workloads.get(preemptor), entryCount);
    // A placement that needed a preemption is told after it, and not with those of earlier pods.
    const followsPreemption = kind === "placement" && preemptions.get(subject) === entryCount;
    const key = `${entryCount} ${kind} ${event.reason} ${subject} ${followsPreemption}`;
    const thread = groups.get(key) ?? { kind, subject, events: [] };
    groups.set(key, thread);
    thread.events.push(event);
  }
  return [...groups.values()].map((thread) => ({
    at: secondsOf(thread.events[0]!.atMs),
    kind: thread.kind,
    text: describeGroup(thread),
  }));
}

/** That many of the lines, those most worth telling, in their order. */
export function shortened(story: readonly TimelineLine[], most: number): TimelineLine[] {
  const worthiest = story.toSorted((a, b) => LINE_KINDS.indexOf(a.kind) - LINE_KINDS.indexOf(b.kind));
  const kept = new Set(worthiest.slice(0, most));
  return story.filter((line) => kept.has(line));
}
