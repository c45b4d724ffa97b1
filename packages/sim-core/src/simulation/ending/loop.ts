// Describes a loop by watching a copy of the world go round it.

import { kindOfRef, type Ref } from "../../api/ref.ts";
import { isPod, isWorkload } from "../../api/workload.ts";
import { messageOf } from "../../engine/event-log.ts";
import { workloadOf } from "../../engine/ownership.ts";
import { describeTask, type World } from "../../engine/world.ts";

export interface Loop {
  /** 0 when it takes no time, or grows with each round. */
  periodMs: number;
  /** The component and key that drive it. */
  writer: string;
  workloads: Ref[];
  /** One event of each kind from a round. */
  evidence: string[];
}

const MOST_EVIDENCE = 5;
const TELLING_NOTES = new Set(["Action", "ChosenForEviction"]);
const REACTION =
  /^(?:Successful(?:Create|Delete|AttachVolume)|ScalingReplicaSet|Scheduled|FailedScheduling|Unhealthy)$/;

export class LoopObserver {
  readonly #world: World;
  readonly #writes = new Map<string, number>();
  /** Writers that did more than make up for a pod that went. */
  readonly #instigators = new Set<string>();
  readonly #workloads = new Set<Ref>();
  readonly #evidence = new Map<string, string>();

  constructor(world: World) {
    this.#world = world;
  }

  step(): void {
    const { log, store } = this.#world;
    const firstEvent = log.length;
    const task = this.#world.step();
    // Steps that only react to pods (scheduling, starting, stopping) are in every loop, and drive none.
    if (!task.key.startsWith("Pod/") && task.kind !== "scheduler") {
      const writer = describeTask(task);
      this.#writes.set(writer, (this.#writes.get(writer) ?? 0) + 1);
    }
    this.#noteWorkload(task.key.includes("/") ? task.key : undefined);
    for (let id = firstEvent; id < log.length; id++) {
      const event = log.get(id)!;
      if (event.type === "Note" && !TELLING_NOTES.has(event.reason)) continue;
      if (!REACTION.test(event.reason)) this.#instigators.add(describeTask(task));
      const kind = `${event.reason} ${kindOfRef(event.object)}`;
      if (!this.#evidence.has(kind)) this.#evidence.set(kind, `${event.reason} ${event.object}: ${messageOf(event)}`);
      if (store.get(event.object)) this.#noteWorkload(event.object);
    }
  }

  /** A periodic loop is driven by what first does more than react; any other by what acts most. */
  describe(periodMs: number): Loop {
    const writers = [...this.#writes];
    if (periodMs === 0) writers.sort(([, a], [, b]) => b - a);
    const [instigator] = periodMs > 0 ? this.#instigators : [];
    return {
      periodMs,
      writer: instigator ?? writers[0]?.[0] ?? "scheduler",
      workloads: [...this.#workloads].sort(),
      evidence: [...this.#evidence.values()].slice(0, MOST_EVIDENCE),
    };
  }

  #noteWorkload(ref: Ref | undefined): void {
    const { store } = this.#world;
    const object = ref === undefined ? undefined : store.get(ref);
    if (object && (isPod(object) || isWorkload(object))) this.#workloads.add(workloadOf(store, object));
  }
}
