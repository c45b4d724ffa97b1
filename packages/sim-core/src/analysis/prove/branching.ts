// Which workloads and nodes a search has had to branch on: where to cut when it cannot finish.

import { kindOfRef, nodeRef, type Ref, refOf } from "../../api/ref.ts";
import { isPod, isWorkload } from "../../api/workload.ts";
import type { Choice } from "../../engine/choices/chooser.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { World } from "../../engine/world.ts";
import { compareText } from "../../support/json.ts";

export interface Hardest {
  workloads: Ref[];
  /** Those that the pods of those workloads leave, or tie between. */
  nodes: Ref[];
}

const MOST_NAMED = 8;

export class Branching {
  readonly #counts = new Map<Ref, number>();

  /** `key` may be a reference, a node's name, or neither. */
  note(world: World, key: string): void {
    const { store } = world;
    const object = store.get(key) ?? store.get(nodeRef(key));
    if (!object) return;
    if (object.kind === "Node") this.#add(refOf(object));
    if (isPod(object) || isWorkload(object)) this.#add(workloadOf(store, object));
    if (isPod(object) && object.spec.nodeName) this.#add(nodeRef(object.spec.nodeName));
  }

  noteChoice(world: World, { subject, label }: Choice, option: number): void {
    for (const key of [subject, label(option - 1), label(option)]) this.note(world, key);
  }

  get hardest(): Hardest {
    const refs = [...this.#counts].sort(([a, x], [b, y]) => y - x || compareText(a, b)).map(([ref]) => ref);
    const named = (areNodes: boolean) =>
      refs.filter((ref) => (kindOfRef(ref) === "Node") === areNodes).slice(0, MOST_NAMED);
    return { workloads: named(false), nodes: named(true) };
  }

  #add(ref: Ref): void {
    this.#counts.set(ref, (this.#counts.get(ref) ?? 0) + 1);
  }
}
