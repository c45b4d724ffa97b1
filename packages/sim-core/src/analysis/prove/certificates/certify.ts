// Proof by counting: it shows that no pod can lack a node and no drain can be held up, in whatever order things happen.

import type { Ref } from "../../../api/ref.ts";
import type { Expectation } from "../../../expectations/expectation.ts";
import { activityIn } from "../../../simulation/judgement/activity.ts";
import { idsOf, notAssumed, notModelled } from "../../../simulation/judgement/doubts.ts";
import { noticesAgainst, type Question } from "../../../simulation/judgement/impact.ts";
import { questionOf } from "../../../simulation/judgement/questions.ts";
import type { Prepared } from "../../../simulation/prepared.ts";
import { limitMsOf } from "../../../simulation/run-limit.ts";
import { Simulation } from "../../../simulation/simulation.ts";
import { sumOf } from "../../../support/collections.ts";
import { formatDuration } from "../../../support/duration.ts";
import { once } from "../../../support/memo.ts";
import { counted, listed } from "../../../support/phrases.ts";
import { checkAdmission, checkAdmissionSetUp } from "./admission.ts";
import { checkScaleDown } from "./autoscaler.ts";
import { unitsOf } from "./budgets.ts";
import { claimFor, type Facts, NOTHING_STUCK_CLAIM } from "./claims.ts";
import { checkCluster } from "./cluster.ts";
import { demand, forbid, orUnmet, Unmet } from "./conditions.ts";
import { Layout } from "./layout.ts";
import { checkOtherChanges, checkPodAutoscalers, moversOf, movingWorkloads } from "./movers.ts";
import { changesPrecedeDrains, layoutsInPhases } from "./phases.ts";
import { checkActions, planOf } from "./plan.ts";
import { checkKeptOffCordons, checkPods } from "./pods.ts";
import { type Margin, Room } from "./room.ts";
import { Timetable } from "./timetable.ts";
import { longest, type Slowest, slowestIn } from "./timings.ts";
import { checkBystanders, type TrialRuns, trialChooser, trialRunsOf } from "./trial-runs.ts";

export interface Certificate {
  /** In plain words, a sentence each. */
  argument: string[];
  /** The fewest nodes that keep room for a pod. Absent when no pod needs one. */
  margin?: number;
}

/**
 * `stated`: the times that the input gives, whole ranges included, and else the usual ones. `slow`: also all that
 * samples try where it gives none. `any`: however long pods take, and whenever the timeline acts.
 */
export type Timings = "stated" | "slow" | "any";

export interface Certified {
  detail: string;
  timings: Timings;
}

export interface Certification {
  /** For each expectation in order, and then `nothing-newly-stuck`. */
  claims: (Certified | Unmet)[];
  certificate?: Certificate;
  /** The scenario's trial run, where the argument held. */
  run?: Simulation;
}

const marginIn = (layouts: readonly Layout[]): Margin | undefined =>
  layouts.flatMap((layout) => new Room(layout).margin() ?? []).sort((a, b) => a.nodes - b.nodes)[0];

function argumentOf({ scenario, plan, units, timetable, margin, isPhased }: Facts): string[] {
  const movers = units.flatMap((unit) => unit.movers);
  const pods = sumOf(
    movers.flatMap(({ arrivals }) => arrivals),
    ({ count }) => count,
  );
  const budgets = units.flatMap(({ budget }) => budget?.ref ?? []);
  const [starts, stops] = (["startMs", "stopMs"] as const).map((time) =>
    formatDuration(longest(movers.map((mover) => timetable.timesOf(mover)[time]))),
  );
  const down = plan.upgrade ? `, and whichever ${counted(plan.upgrade.atOnce, "node")} the upgrade has taken` : "";
  return [
    margin
      ? `Up to ${counted(pods, "pod")} of ${counted(movers.length, "workload")} ${pods === 1 ? "needs" : "need"} a node. Wherever the others go${down}, at least ${counted(margin.nodes, "node keeps", "nodes keep")} room for each; ${margin.workload} has the fewest.`
      : "No pod needs a node.",
    ...(isPhased ? ["That rests on every change being over before a drain begins."] : []),
    ...(budgets.length > 0
      ? [`Each disruption budget allows an eviction once its pods are Ready again: ${listed(budgets)}.`]
      : []),
    ...(scenario.nodeGroups.length > 0 ? ["The autoscaler has no reason to add a node, or to move a pod."] : []),
    ...(movers.length > 0
      ? [
          `With pods that start within ${starts} and stop within ${stops}, all is over by ${formatDuration(timetable.endMs)}.`,
        ]
      : []),
  ];
}

/** An uncordon ends a drain that is still under way. Gives whether there is one after a drain. */
function checkUncordons({ plan, timetable }: Pick<Facts, "plan" | "timetable">): boolean {
  const pairs = plan.uncordons.flatMap((uncordon) =>
    timetable.episodes
      .filter(({ nodes }) => nodes?.some((node) => uncordon.nodes.includes(node)))
      .map((drain) => ({ uncordon, drain })),
  );
  forbid(
    "uncordon",
    pairs.find(({ uncordon, drain }) => uncordon.at.leastMs <= drain.at.mostMs + timetable.takesMs(drain)),
    ({ uncordon }) => `${listed(uncordon.nodes)} may be uncordoned before its drain has ended`,
  );
  return pairs.length > 0;
}

/** The trial run's own verdict covers what it met. Another run may move any of the workloads that can move. */
function checkUnmodelled({ before, after }: TrialRuns, moved: ReadonlySet<Ref>, question: Question): void {
  const { scenario, existing } = after.prepared;
  const notices = notAssumed([...before.notices(), ...after.notices()], scenario.assume);
  const activity = () => {
    const seen = activityIn(after.world, existing, scenario.nodeGroups.length > 0);
    return { ...seen, moved: new Set([...seen.moved, ...moved]) };
  };
  const against = noticesAgainst("held", question, notices, once(activity));
  demand("unmodelled", against.length === 0, notModelled(idsOf(against)));
}

async function argue(prepared: Prepared): Promise<Certification> {
  const { scenario } = prepared;
  checkActions(scenario);
  const first = new Simulation(prepared, trialChooser(scenario.seed));
  const start = first.world;
  checkCluster(prepared, start);
  checkAdmissionSetUp(prepared, start);
  const plan = planOf(scenario, start);
  const moving = movingWorkloads(plan, start);

  const runs = await trialRunsOf(first, plan);
  checkOtherChanges(plan, runs);
  checkPodAutoscalers(runs, moving);
  const movers = moversOf(moving, plan, runs);
  checkPods(scenario, plan, start, movers);
  checkAdmission(prepared, plan, runs, movers);
  const units = unitsOf(plan, runs, movers);
  const atAnyTiming = orUnmet(() => marginIn([new Layout(start, plan, movers)]));
  const inPhases = once(() => marginIn(layoutsInPhases(start, plan, movers)));

  function factsAt(slowest: Slowest) {
    const timetable = new Timetable(plan, start, units, slowest);
    const isPhased = atAnyTiming instanceof Unmet;
    if (isPhased && !changesPrecedeDrains(plan, timetable)) throw atAnyTiming;
    const margin = isPhased ? inPhases() : atAnyTiming;
    const removable = checkScaleDown(scenario, plan, start, movers, timetable);
    const restsOnTiming = checkUncordons({ plan, timetable }) || removable.length > 0 || isPhased;
    const limitMs = limitMsOf(scenario);
    const cutOff = `the run may be cut off at ${formatDuration(limitMs)}, before all is over`;
    demand("run-limit", timetable.endMs < limitMs, cutOff);
    const losesNodes = plan.upgrade !== undefined || removable.length > 0;
    if (losesNodes) checkKeptOffCordons(movers);
    return { scenario, start, plan, units, timetable, losesNodes, restsOnTiming, margin, isPhased };
  }
  const stated = factsAt(slowestIn(prepared, false));
  checkBystanders(runs, plan, moving);
  const slow = orUnmet(() => factsAt(slowestIn(prepared, true)));

  function widestClaim(expectation: Expectation | undefined): Certified {
    const claimAt = (facts: Facts) => (expectation ? claimFor(facts, expectation) : NOTHING_STUCK_CLAIM);
    const { detail, atAnyTiming } = claimAt(stated);
    const withDelays = slow instanceof Unmet ? slow : orUnmet(() => claimAt(slow));
    if (withDelays instanceof Unmet) return { detail, timings: "stated" };
    return { detail: withDelays.detail, timings: atAnyTiming && !stated.restsOnTiming ? "any" : "slow" };
  }
  const claims = runs.after.judgements().map(({ verdict, detail }, index) =>
    orUnmet(() => {
      const expectation = scenario.expect[index];
      const claim = widestClaim(expectation);
      checkUnmodelled(runs, moving, expectation ? questionOf(expectation, runs.after) : { check: "stuck" });
      // This is what judges the workloads that do not move, and an expectation that has nothing to check.
      demand("trial-run", verdict === "held", `it does not hold in the first run: ${detail}`);
      return claim;
    }),
  );
  const isStatedOnly =
    slow instanceof Unmet || claims.some((claim) => "timings" in claim && claim.timings === "stated");
  const argument = argumentOf(isStatedOnly ? stated : slow);
  return { claims, certificate: { argument, margin: stated.margin?.nodes }, run: runs.after };
}

/** Throws `OutOfBudget`. */
export async function certify(prepared: Prepared): Promise<Certification> {
  try {
    return await argue(prepared);
  } catch (error) {
    if (!(error instanceof Unmet)) throw error;
    return { claims: Array(prepared.scenario.expect.length + 1).fill(error) };
  }
}
