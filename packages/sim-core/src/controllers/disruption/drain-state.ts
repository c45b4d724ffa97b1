import type { Refusal } from "../../api/admission.ts";
import { nameOfRef, type Ref, refOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { EventId } from "../../engine/event-log.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";

export interface Drainer {
  /** Absent for the user. */
  requester?: string;
  /** A program asks again whatever the error. kubectl does so only for a budget. */
  retries?: boolean;
}

/** The drains under way, by node. */
export const drains = new Table<Drainer & { cause: EventId }>("drains");

/** Evictions that a policy or a webhook refused when they were last asked for. */
export const refusedEvictions = new Table<Refusal>("refused-evictions", {
  followsObject: true,
  fingerprint: (rows) => rows.map(([ref]) => ref),
});

/** The pods that a drain listed when it began. */
export const podsToDrain = new Table<true>("pods-to-drain", { followsObject: true });

export const podsLeftOn = (world: World, node: Ref): Pod[] =>
  world.store.podsOn(nameOfRef(node)).filter((pod) => podsToDrain.get(world, refOf(pod)));
