// What went wrong in a run, gathered from its record, for the rules to derive changes from.

import { kindOfRef, type Ref, refOf } from "../../api/ref.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Workload } from "../../api/shapes/workloads.ts";
import { isWorkload } from "../../api/workload.ts";
import type { Blocker } from "../../engine/blocker.ts";
import type { CauseKind } from "../../engine/causes.ts";
import { topWorkloads } from "../../engine/ownership.ts";
import type { World } from "../../engine/world.ts";
import type { CheckName, Expectation } from "../../expectations/expectation.ts";
import { covers, type Target } from "../../expectations/target.ts";
import type { StayReason } from "../../provisioning/provisioner.ts";
import { whyNodeStays } from "../../provisioning/provisioners.ts";
import type { Resolved } from "../../scenario/scenario.ts";
import { objectsAppliedBy } from "../../scenario/timeline/actions.ts";
import { blockersOf, isSameBlock } from "../../simulation/ending/ending.ts";
import type { Prepared } from "../../simulation/prepared.ts";
import type { Simulation } from "../../simulation/simulation.ts";
import { groupBy } from "../../support/collections.ts";
import { deepEqual } from "../../support/json.ts";
import { playOut } from "../prove/play-out.ts";
import { Operated } from "./operated.ts";
import type { Start } from "./outcome.ts";
import { lastingBlockers } from "./outcome.ts";

/** A blocker, with the world as it was then. */
export interface Cause extends Blocker {
  world: World;
}

/** Looks are costly in a large cluster, and later ones rarely show a new cause. */
const MOST_INSPECTIONS = 40;

/** These are violated by a workload that waits, even if it did so in the input already. */
const CHECKS_OF_WAITING: CheckName[] = ["scheduled", "placed", "available", "rolledOut", "spread"];

export class Incident {
  readonly resolved: Resolved;
  /** At the end of the run. */
  readonly world: World;
  readonly violated: readonly Expectation[];
  /** When the last step was taken. */
  readonly quietFromMs: number;
  readonly start: Start;
  /** What is left stuck or misplaced, and those of its pods that would be replaced if they were deleted. */
  readonly lasting: { workloads: Ref[]; pods: Ref[] };
  readonly isLasting: boolean;
  /** The workloads that a violated expectation picks out; `all` picks out none. */
  readonly named: ReadonlySet<Ref>;
  /** Those that the incident is about: the named ones, and those left stuck or looping. */
  readonly concerned: ReadonlySet<Ref>;
  /** The objects of which the timeline applies a manifest. */
  readonly appliedLater: ReadonlySet<Ref>;
  /** What waits at the end, and was not stuck in the input already. */
  readonly stuck: readonly Blocker[];
  readonly looping: readonly Ref[];
  readonly operated: Operated;
  readonly #causes: Cause[];

  /** A wait that was over by the end can have broken a deadline, so blockers are noted after each warning too. */
  static async of(resolved: Resolved, prepared: Prepared, start: Start): Promise<Incident> {
    const simulation = start(prepared);
    const { world } = simulation;
    const causes: Cause[] = [];
    let [read, looks, quietFromMs] = [0, 0, 0];
    await playOut(simulation, () => {
      quietFromMs = world.nowMs;
      if (world.ready.length > 0 || looks >= MOST_INSPECTIONS) return;
      let warned = false;
      for (; read < world.log.length; read++) warned ||= isFailureEvent(world, read);
      if (!warned) return;
      looks++;
      noteCauses(causes, blockersOf(world), world);
    });
    noteCauses(causes, simulation.ending().blockers, world);
    const operated = await Operated.in(world, resolved.scenario);
    return new Incident(resolved, simulation, { causes, quietFromMs, start, operated });
  }

  private constructor(
    resolved: Resolved,
    simulation: Simulation,
    run: { causes: Cause[]; quietFromMs: number; start: Start; operated: Operated },
  ) {
    const { world, prepared } = simulation;
    const judgements = simulation.judgements();
    this.resolved = resolved;
    this.world = world;
    this.quietFromMs = run.quietFromMs;
    this.start = run.start;
    this.operated = run.operated;
    this.appliedLater = new Set(resolved.scenario.timeline.flatMap(objectsAppliedBy).map(refOf));
    this.violated = prepared.scenario.expect.filter((_, at) => judgements[at]!.verdict === "violated");

    const expectedToRun = new Set(this.workloadsViolating(...CHECKS_OF_WAITING).map(refOf));
    const counts = (blocker: Blocker) => expectedToRun.has(blocker.workload) || !prepared.input.isAsBlocked(blocker);
    this.#causes = run.causes.filter(counts);

    const ending = simulation.ending();
    const stuck = lastingBlockers(ending).filter(counts);
    this.stuck = stuck;
    this.looping = ending.loop?.workloads ?? [];
    const stuckWorkloads = stuck.map(({ workload }) => workload);
    const pods = stuck.flatMap(({ pods = [], problem }) => (problem === "drainBlocked" ? [] : pods));
    this.lasting = {
      workloads: [...new Set([...stuckWorkloads, ...this.workloadsViolating("placed", "spread").map(refOf)])],
      pods: [...new Set(pods)].filter((pod) => !stuckWorkloads.includes(pod)),
    };
    this.isLasting = this.lasting.workloads.length > 0 || ending.loop !== undefined;
    const targets = this.violated.flatMap(({ args }) => args.target ?? []).filter(({ by }) => by !== "all");
    this.named = new Set(this.coveredBy(targets).map(refOf));
    this.concerned = new Set([...this.named, ...stuckWorkloads, ...this.looping]);
  }

  /** Those with any of these among their rules; with none given, all. */
  causes(...rules: string[]): Cause[] {
    return this.#causes.filter((cause) => rules.length === 0 || rules.some((rule) => cause.rules.includes(rule)));
  }

  causesOf(...kinds: CauseKind[]): Cause[] {
    return this.#causes.filter((cause) => kinds.some((kind) => cause.kinds.includes(kind)));
  }

  /** None unless the incident is about the number of nodes or their cost. */
  reasonsToKeepNodes(): (StayReason & { node: Ref })[] {
    const { world, violated } = this;
    if (!violated.some(({ check }) => check === "nodes" || check === "cost")) return [];
    const answers = world.store.list<Node>("Node").flatMap((node) => whyNodeStays(world, node) ?? []);
    return answers.flatMap(({ node, reasons }) => reasons.map((reason) => ({ ...reason, node })));
  }

  workloadsOf(causes: readonly Cause[]): Workload[] {
    return [...groupBy(causes, ({ workload }) => workload)].flatMap(([ref, [cause]]) => {
      const object = cause!.world.store.get(ref);
      return (object && isWorkload(object) ? object : this.operated.standInFor(ref)) ?? [];
    });
  }

  /** The workloads that the violated expectations of these kinds are about. */
  workloadsViolating(...checks: CheckName[]): Workload[] {
    return this.coveredBy(this.violated.flatMap(({ check, args }) => (checks.includes(check) && args.target) || []));
  }

  coveredBy(targets: readonly Target[]): Workload[] {
    const { world } = this;
    return topWorkloads(world.store).filter((workload) =>
      targets.some(
        (target) =>
          covers(target, workload, world) ||
          world.store.podsOf(refOf(workload)).some((pod) => covers(target, pod, world)),
      ),
    );
  }
}

/** Each block is kept as it was when it held up the most pods. */
function noteCauses(causes: Cause[], blockers: readonly Blocker[], world: World): void {
  let then: World | undefined;
  for (const blocker of blockers) {
    const at = causes.findIndex((cause) => isSameBlock(cause, blocker) && deepEqual(cause.rules, blocker.rules));
    if (at >= 0 && (blocker.pods?.length ?? 0) <= (causes[at]!.pods?.length ?? 0)) continue;
    then ??= world.fork(world.chooser);
    causes[at < 0 ? causes.length : at] = { ...blocker, world: then };
  }
}

function isFailureEvent({ log }: World, id: number): boolean {
  const { type, reason } = log.get(id)!;
  return type === "Warning" || reason === "EvictionRefused" || reason === "NotTriggerScaleUp";
}

export const objectsBehind = ({ fields = [] }: Cause, kind: string): Ref[] =>
  fields.map(({ object }) => object).filter((object) => kindOfRef(object) === kind);

export const distinct = (workloads: readonly Workload[]): Workload[] => [
  ...new Map(workloads.map((workload) => [refOf(workload), workload])).values(),
];
