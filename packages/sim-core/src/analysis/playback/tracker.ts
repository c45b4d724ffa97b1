// Follows every pod, node and workload through the change recorder.

import { isReady } from "../../api/conditions.ts";
import { isNodeReady } from "../../api/node-state.ts";
import { type Amounts, amountsOf, podRequests } from "../../api/pod/resources.ts";
import { disruptionOf, holdsNode, isActive, isFinished, isServing, isTerminating } from "../../api/pod/state.ts";
import type { Ref } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Workload } from "../../api/shapes/workloads.ts";
import { ZONE_LABEL } from "../../api/well-known.ts";
import { statedPodsOf } from "../../api/workload.ts";
import type { Change } from "../../engine/component.ts";
import type { LoggedEvent } from "../../engine/event-log.ts";
import { isNewlyDisrupted, replacementKeyOf } from "../../expectations/replacements.ts";
import { changeIn, type RecordedChange } from "../../simulation/result/change-recorder.ts";
import { entryOf } from "../../support/collections.ts";
import type { NodePhase, NodeTrack, PodPhase, PodTrack, WorkloadTrack } from "./playback.ts";
import { INPUT_MS, latest, record } from "./series.ts";

export interface PodHistory
  extends Pick<PodTrack, "ref" | "workload" | "node" | "phases" | "eviction" | "replaces" | "requests"> {
  /** As it was first stored. */
  pod: Pod;
  /** The recorded changes; there is no birth for a pod of the input. */
  birth?: LoggedEvent;
  deletion?: LoggedEvent;
  events: LoggedEvent[];
}

interface PodCounts extends WorkloadTrack {
  ready: number;
  active: number;
  /** Where the workload names no number, as a Job or a bare pod, it wants the pods that it has. */
  wanted?: number;
}

function podPhaseOf(pod: Pod | undefined): PodPhase {
  if (!pod) return "gone";
  if (isFinished(pod)) return "finished";
  if (pod.spec.nodeName === undefined) return "pending";
  if (isTerminating(pod)) return disruptionOf(pod) ? "evicted" : "terminating";
  return isReady(pod) ? "ready" : "unready";
}

function nodePhaseOf(node: Node | undefined): NodePhase {
  if (!node) return "gone";
  return !isNodeReady(node) ? "notReady" : node.spec.unschedulable ? "cordoned" : "ready";
}

const wantedBy = (workload: Workload | undefined) => workload && statedPodsOf(workload);

const countIf = (pod: Pod | undefined, matches: (pod: Pod) => boolean) => (pod && matches(pod) ? 1 : 0);

export class Tracker {
  readonly lives: PodHistory[] = [];
  readonly nodes = new Map<string, NodeTrack>();
  readonly workloads = new Map<Ref, PodCounts>();
  readonly #current = new Map<Ref, PodHistory>();
  /** Evicted pods that have no replacement yet, oldest first. */
  readonly #unreplaced = new Map<Ref, PodHistory[]>();
  readonly #input: ReadonlySet<KubeObject>;

  constructor(input: readonly KubeObject[]) {
    this.#input = new Set(input);
  }

  hear(event: LoggedEvent): void {
    const change = changeIn(event);
    if (!change) {
      this.#current.get(event.object)?.events.push(event);
      return;
    }
    const atMs = event.atMs === 0 && !change.before && this.#input.has(change.object) ? INPUT_MS : event.atMs;
    if (change.object.kind === "Pod") this.#podChanged(change, event, atMs);
    else if (change.object.kind === "Node") this.#nodeChanged(change, atMs);
    else if (change.ref === change.workload) {
      this.#recount(change.ref, atMs, (count) => {
        count.wanted = wantedBy(change.after as Workload | undefined);
      });
    }
  }

  #node(name: string): NodeTrack {
    return entryOf(this.nodes, name, () => ({ name, allocatable: {}, phases: [], requested: [] }));
  }

  #nodeChanged({ object, after }: RecordedChange, atMs: number): void {
    const { metadata, status } = object as Node;
    const track = this.#node(metadata.name);
    track.zone = metadata.labels?.[ZONE_LABEL];
    track.allocatable = amountsOf(status.allocatable);
    record(track.phases, atMs, nodePhaseOf(after as Node | undefined));
  }

  #podChanged(change: RecordedChange, event: LoggedEvent, atMs: number): void {
    const { ref, workload } = change;
    const [before, after] = [change.before, change.after] as (Pod | undefined)[];
    if (!before) {
      const birth = atMs === INPUT_MS ? undefined : event;
      this.lives.push({ ref, workload, pod: after!, birth, phases: [], requests: [], events: [] });
      this.#current.set(ref, this.lives.at(-1)!);
    }
    const life = this.#current.get(ref)!;
    const held = latest(life.requests)!;
    if (after && after.spec.containers !== before?.spec.containers) {
      record(life.requests, atMs, podRequests(after.spec));
    }
    if (before && holdsNode(before)) this.#charge(before, held, -1, atMs);
    if (after && holdsNode(after)) this.#charge(after, latest(life.requests)!, 1, atMs);
    if (before && !isTerminating(before) && (!after || isTerminating(after))) life.deletion = event;
    this.#followEviction(life, change as Change<Pod>, atMs);
    life.node ??= after?.spec.nodeName;
    record(life.phases, atMs, podPhaseOf(after));
    this.#recount(life.workload, atMs, (count) => {
      count.ready += countIf(after, isServing) - countIf(before, isServing);
      count.active += countIf(after, isActive) - countIf(before, isActive);
    });
  }

  #followEviction(life: PodHistory, change: Change<Pod>, atMs: number): void {
    const waiting = () => entryOf(this.#unreplaced, replacementKeyOf(change.object, life.workload), () => []);
    if (isNewlyDisrupted(change)) {
      life.eviction = { atMs, reason: disruptionOf(change.object)! };
      waiting().push(life);
    }
    const evicted = change.before ? undefined : waiting().shift();
    if (!evicted) return;
    evicted.eviction!.replacedBy = life.ref;
    life.replaces = evicted.ref;
  }

  #charge({ spec }: Pod, requests: Amounts, sign: 1 | -1, atMs: number): void {
    const { requested } = this.#node(spec.nodeName!);
    const total = new Map(Object.entries(latest(requested) ?? {}));
    for (const [resource, amount] of Object.entries({ ...requests, pods: 1 })) {
      total.set(resource, (total.get(resource) ?? 0) + sign * amount);
    }
    record(requested, atMs, Object.fromEntries(total));
  }

  #recount(ref: Ref, atMs: number, update: (count: PodCounts) => void): void {
    const count = entryOf(this.workloads, ref, () => ({ ref, replicas: [], ready: 0, active: 0 }));
    update(count);
    record(count.replicas, atMs, { ready: count.ready, desired: count.wanted ?? count.active });
  }
}
