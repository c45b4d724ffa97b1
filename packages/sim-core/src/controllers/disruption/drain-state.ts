import { nameOfRef, type Ref, refOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { EventId } from "../../engine/event-log.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";

/** The drains under way, by node. */
export const drains = new Table<{ cause: EventId }>("drains");

/** The pods that a drain listed when it began. */
export const podsToDrain = new Table<true>("pods-to-drain", { followsObject: true });

export const podsLeftOn = (world: World, node: Ref): Pod[] =>
  world.store.podsOn(nameOfRef(node)).filter((pod) => podsToDrain.get(world, refOf(pod)));
