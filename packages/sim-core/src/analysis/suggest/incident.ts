// What went wrong in a run, gathered from its record, for the rules to derive changes from.
import type { Blocker } from "../../engine/blocker.ts";
import { seededChooser } from "../../engine/chooser.ts";
import { topWorkloads } from "../../engine/ownership.ts";
import type { World } from "../../engine/world.ts";
import type { CheckName, Expectation } from "../../expectations/expectation.ts";
import { covers } from "../../expectations/target.ts";
import { groupBy } from "../../objects/collections.ts";
import { refOf } from "../../objects/ref.ts";
import type { Workload } from "../../objects/shapes/workloads.ts";
import { isWorkload } from "../../objects/workload.ts";
import type { Resolved } from "../../scenario/scenario.ts";
import { blockersOf, isSameBlock } from "../../simulation/ending.ts";
import type { Prepared } from "../../simulation/prepare.ts";
import { Simulation } from "../../simulation/simulation.ts";

/** A blocker, with the world as it was then. */
export interface Cause extends Blocker {
  world: World;
}

/** Looks are costly in a large cluster, and later ones rarely show a new cause. */
const MOST_LOOKS = 40;

export class Incident {
  readonly resolved: Resolved;
  /** At the end of the run. */
  readonly world: World;
  readonly violated: readonly Expectation[];
  /** When the last step was taken. */
  readonly quietFromMs: number = 0;
  readonly #causes: Cause[] = [];

  /** A wait that was over by the end can have broken a deadline, so blockers are noted after each warning too. */
  constructor(resolved: Resolved, prepared: Prepared, chooser = seededChooser(resolved.scenario.seed)) {
    const simulation = new Simulation(prepared, chooser);
    const { world } = simulation;
    const note = (blockers: readonly Blocker[]) => {
      const isNew = (blocker: Blocker) => !this.#causes.some((cause) => isSameBlock(cause, blocker));
      const added = blockers.filter((blocker) => isNew(blocker) && !prepared.input.isBlocked(blocker));
      const then = added.length > 0 ? world.fork(chooser) : world;
      this.#causes.push(...added.map((blocker) => ({ ...blocker, world: then })));
    };
    let [read, looks] = [0, 0];
    while (simulation.step()) {
      this.quietFromMs = world.nowMs;
      if (world.ready.length > 0 || looks >= MOST_LOOKS) continue;
      let warned = false;
      for (; read < world.log.length; read++) warned ||= isSetback(world, read);
      if (!warned) continue;
      looks++;
      note(blockersOf(world));
    }
    note(simulation.run().ending().blockers);
    const judgements = simulation.judgements();
    this.resolved = resolved;
    this.world = world;
    this.violated = prepared.scenario.expect.filter((_, at) => judgements[at]!.verdict === "violated");
  }

  /** Those with any of these among their rules; with none given, all. */
  causes(...rules: string[]): Cause[] {
    return this.#causes.filter((cause) => rules.length === 0 || rules.some((rule) => cause.rules.includes(rule)));
  }

  workloadsOf(causes: readonly Cause[]): Workload[] {
    const objects = [...groupBy(causes, ({ workload }) => workload)].map(([ref, [cause]]) =>
      cause!.world.store.get(ref),
    );
    return objects.filter((object) => object !== undefined && isWorkload(object));
  }

  /** The workloads that the violated expectations of these kinds are about. */
  workloadsViolating(...checks: CheckName[]): Workload[] {
    const { world } = this;
    const targets = this.violated.flatMap(({ check, args }) => (checks.includes(check) && args.target) || []);
    return topWorkloads(world.store).filter((workload) =>
      targets.some(
        (target) =>
          covers(target, workload, world) ||
          world.store.podsOf(refOf(workload)).some((pod) => covers(target, pod, world)),
      ),
    );
  }
}

function isSetback({ log }: World, id: number): boolean {
  const { type, reason } = log.get(id)!;
  return type === "Warning" || reason === "EvictionRefused" || reason === "NotTriggerScaleUp";
}

export const distinct = (workloads: readonly Workload[]): Workload[] => [
  ...new Map(workloads.map((workload) => [refOf(workload), workload])).values(),
];
