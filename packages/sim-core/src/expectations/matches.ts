// Whether a target has named anything so far. One that never does, as with a misspelt name, could not have failed.

import { controllerRefOf, type Ref, refOf } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import { isPod, isWorkload } from "../api/workload.ts";
import type { Change } from "../engine/component.ts";
import { workloadOf } from "../engine/ownership.ts";
import type { Table } from "../engine/state/table.ts";
import type { World } from "../engine/world.ts";
import { InputError } from "../support/input-error.ts";
import { type Judgement, type RunEnd, violatedForGood } from "./check.ts";
import { covers, describeTarget, names, type Target } from "./target.ts";
import type { Window } from "./window.ts";

const NEEDS_NAMESPACE = "Outside `default`, a reference needs its namespace: kind/namespace/name.";

const runsPods = (object: KubeObject) => isPod(object) || isWorkload(object);

export class Matches {
  readonly #target: Target;
  readonly #takesAnyObject: boolean;
  /** The entries of `except` that the scenario does not itself create or apply. */
  readonly #exceptions: readonly Ref[];
  /** By exception; the empty key is the target itself. */
  readonly #matched: Table<true>;

  constructor(target: Target, window: Window, requested: readonly KubeObject[], takesAnyObject = false) {
    const isRequested = (ref: Ref) => requested.some((object) => runsPods(object) && refOf(object) === ref);
    this.#target = target;
    this.#takesAnyObject = takesAnyObject;
    this.#exceptions = target.by === "all" ? target.except.filter((ref) => !isRequested(ref)) : [];
    this.#matched = window.table("matched");
  }

  note({ after }: Change<KubeObject>, world: World): void {
    // Rows only ever turn true, so the order of steps cannot matter to them.
    world.withoutFootprint(() => {
      if (!after || !(this.#takesAnyObject || runsPods(after))) return;
      if (!this.hasAny(world) && this.#isMatch(after, world)) this.#matched.set(world, "", true);
      if (this.#exceptions.length === 0 || !runsPods(after)) return;
      const workload = workloadOf(world.store, after);
      if (this.#exceptions.includes(workload)) this.#matched.set(world, workload, true);
    });
  }

  hasAny(world: World): boolean {
    return this.#matched.get(world, "") === true;
  }

  /** Throws `InputError` for an entry of `except` that left nothing out. */
  checkExceptions(world: World): void {
    const unmatched = this.#exceptions.filter((ref) => !this.#matched.get(world, ref));
    if (unmatched.length === 0) return;
    throw new InputError(
      unmatched.map((ref) => ({
        message: `${ref} is under except, but it matches no workload or bare pod in this scenario`,
        mend: `Name a whole workload, or a pod that has no owner. ${NEEDS_NAMESPACE}`,
      })),
    );
  }

  /** For a reference or selector that has matched nothing. Throws `InputError` if the fault is in how it is written. */
  judgeNone({ stuck }: RunEnd): Judgement {
    const target = describeTarget(this.#target);
    const refusal = stuck.find(({ problem, workload }) => problem === "refused" && workload === target);
    if (refusal) return violatedForGood(`${target} was never created. ${refusal.summary}`);
    throw new InputError({
      message: `nothing in this scenario matches the target: ${target}`,
      mend: `Name a pod or workload, or their labels. ${NEEDS_NAMESPACE}`,
    });
  }

  #isMatch(object: KubeObject, world: World): boolean {
    const target = this.#target;
    if (target.by === "all") return covers(target, object, world);
    // A node owns its mirror pods, but whoever names it means more than those.
    const owner = controllerRefOf(object);
    return names(target, object) || (target.by === "ref" && owner === target.ref && !owner.startsWith("Node/"));
  }
}
