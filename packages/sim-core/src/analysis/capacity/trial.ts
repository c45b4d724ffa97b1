// Plays the cluster at one count, and says whether that works.

import { conditionOf } from "../../api/conditions.ts";
import type { Amounts } from "../../api/pod/resources.ts";
import { controllerOf, type Ref, refOf } from "../../api/ref.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { isPod } from "../../api/workload.ts";
import type { Blocker } from "../../engine/blocker.ts";
import { detailOf, isFailedAttempt } from "../../engine/event-log.ts";
import type { World } from "../../engine/world.ts";
import type { Judgement, RunEnd } from "../../expectations/check.ts";
import type { Scenario } from "../../scenario/scenario.ts";
import { lastEntryAtMs } from "../../scenario/timeline/actions.ts";
import { leftAlone } from "../../simulation/ending/rest.ts";
import { type Extensions, prepare } from "../../simulation/prepare.ts";
import { waitOf } from "../../simulation/result/waits.ts";
import { Simulation } from "../../simulation/simulation.ts";
import { groupBy } from "../../support/collections.ts";
import { HOUR_MS } from "../../support/duration.ts";
import { availabilityRecorder } from "../drill/availability-recorder.ts";
import { disruptionOfPlace, liveNodes, zonesOf } from "../drill/plan.ts";
import type { PlannedDisruption } from "../drill/planned-disruption.ts";
import { samplesOf } from "../drill/sampled-trials.ts";
import { asSettled, newBlockers, playDisruption, type SettledCluster, settled } from "../drill/settled-cluster.ts";
import { affordableSamples, couldEndOtherwise, hasPlacedPods } from "../sampling/chance.ts";
import { startSample } from "../sampling/sampler.ts";
import { requestedBy } from "./headroom.ts";
import type { Limit, Loss } from "./result.ts";

export interface CapacityTrial {
  /** At rest, after the timeline. */
  cluster: SettledCluster;
  /** The first expectation that does not hold, or else what went wrong that no blocker tells of. */
  unmet?: Limit;
  meetsRange?: boolean;
}

/** `all`: every sample that a count is worth. `one`: only what is likeliest to fail, so that a pass is not final. */
export type Effort = "all" | "one";

export interface CapacityFailure {
  limit: Limit;
  /** Where it shows, and what waits there. */
  world: World;
  blockers: Blocker[];
}

/** Reasons for which a pod was never meant for a node, and so are no shortage. */
const PLACEMENT_PLUGINS = new Set(["TaintToleration", "NodeAffinity", "NodeUnschedulable"]);

export const isScripted = ({ timeline, expect }: Scenario): boolean => timeline.length > 0 || expect.length > 0;

/** Nothing waits in a run whose clock has stopped, nor for a bare pod that is preempted. */
function faultWithoutBlocker({ world, ranAway, prepared }: Simulation): Limit | undefined {
  if (ranAway) return { reason: "a loop that takes no time stops the run; `simsched run` tells why", waits: [] };
  const bare = new Set(prepared.given.filter((pod) => isPod(pod) && !controllerOf(pod)).map(refOf));
  const event =
    bare.size > 0 && world.log.all().find(({ reason, object }) => reason === "Preempted" && bare.has(object));
  return event ? { reason: `${event.object} is preempted, and nothing replaces it`, waits: [] } : undefined;
}

/** A cluster that is too full may add and remove nodes all day, which costs far more than the timeline did. */
const CHURN = { afterMs: HOUR_MS, events: 5000 };
const CUT_OFF: RunEnd = { atRest: false, stuck: [] };

/** Gives the first expectation that does not hold. What is not modelled casts doubt on the whole answer, not on one count. */
function playScript(simulation: Simulation): Limit | undefined {
  const { world, prepared, limitMs } = simulation;
  const { expect, timeline } = prepared.scenario;
  const firstUnmet = (end: () => RunEnd, counts: (judgement: Judgement) => boolean) =>
    prepared.monitors.flatMap((monitor, position): Limit[] => {
      const judgement = monitor.judge(world, end());
      const reason = `expectation ${expect[position]!.name} is ${judgement.verdict}`;
      return counts(judgement) ? [{ reason, detail: judgement.detail, waits: [] }] : [];
    })[0];
  if (expect.length === 0 && !timeline.some(({ everyMs }) => everyMs))
    return void simulation.runUntil(lastEntryAtMs(timeline));
  const checksAtMs = Math.min(limitMs, lastEntryAtMs(timeline) + CHURN.afterMs);
  while (simulation.step(checksAtMs));
  if (world.log.length > CHURN.events && simulation.reachWork()) {
    // The count fails whatever the rest of the run holds.
    const lost = firstUnmet(
      () => CUT_OFF,
      ({ verdict, irreversible }) => verdict === "violated" && irreversible === true,
    );
    if (lost) return lost;
  }
  simulation.run();
  return firstUnmet(
    () => simulation.ending(),
    ({ verdict }) => verdict !== "held",
  );
}

export async function playTrial(given: Scenario, extensions: Extensions = {}, turn = 0): Promise<CapacityTrial> {
  const timeline = given.timeline.filter(({ atMs }) => atMs <= (given.untilMs ?? atMs));
  const scenario = isScripted(given) ? { ...given, timeline } : leftAlone(given);
  const components = [...(extensions.components ?? []), availabilityRecorder];
  const prepared = await prepare(scenario, { ...extensions, components });
  let meetsRange = false;
  const simulation = startSample((chooser) => new Simulation(prepared, chooser), {
    seed: scenario.seed,
    turn,
    delaysFromMs: prepared.scenario.windowOpensAtMs,
    onChoice({ kind }) {
      meetsRange ||= kind === "time";
    },
  });
  const unmet = playScript(simulation);
  const cluster = settled(simulation);
  return { cluster, meetsRange, unmet: unmet ?? faultWithoutBlocker(simulation) };
}

/** Far cheaper than playing the cluster again, where no expectation has to follow it from the start. */
export function trialAfterScaling(origin: SettledCluster, target: Ref, replicas: number, turn = 0): CapacityTrial {
  const disruption = {
    name: "scale",
    kind: "scale",
    actions: [{ scale: { target, replicas } }],
    rollouts: [target],
    nodes: [],
  };
  const end = playDisruption(origin, disruption, turn);
  const cluster = asSettled(end);
  return { cluster, meetsRange: end.meetsRange, unmet: faultWithoutBlocker(cluster.simulation) };
}

/** Where its pods went matters if there is a loss to survive or an expectation to meet, even if none had to wait. */
export function samplesWorth({ cluster, meetsRange }: CapacityTrial, survive: Loss | undefined): number {
  const { world, prepared } = cluster.simulation;
  const isLayoutJudged = survive !== undefined || prepared.scenario.expect.length > 0;
  const couldMatter = meetsRange || (isLayoutJudged && hasPlacedPods(world)) || couldEndOtherwise(world);
  const losses = survive ? world.store.count("Pod") : 0;
  return couldMatter ? affordableSamples(world.log.length + losses) : 1;
}

/** The scheduler's own reasons, less those that are no shortage. */
function schedulerReasons({ log }: World, pod: Pod | undefined): string | undefined {
  const message = pod && conditionOf(pod, "PodScheduled")?.message;
  const failure = pod && log.all().findLast((event) => isFailedAttempt(event) && event.object === refOf(pod));
  const reasons = failure ? detailOf(failure, "FailedScheduling")!.reasons : [];
  const shortages = reasons.filter(({ plugin }) => !PLACEMENT_PLUGINS.has(plugin));
  return (shortages.length > 0 ? shortages : reasons).map(({ reason }) => reason).join(", ") || message;
}

/** `subject` is the workload that the question is about; its own troubles are told first. */
export function failureOf(world: World, given: readonly Blocker[], subject?: Ref): CapacityFailure | undefined {
  const rank = ({ workload, problem }: Blocker) =>
    Number(workload !== subject) * 2 + Number(problem === "rolloutStalled");
  const blockers = given.toSorted((a, b) => rank(a) - rank(b));
  const [first] = blockers;
  if (!first) return undefined;
  const pod = first.problem === "stranded" && first.pods?.[0] ? world.store.get<Pod>(first.pods[0]) : undefined;
  const reason = schedulerReasons(world, pod) ?? first.summary;
  return { world, blockers, limit: { reason, waits: blockers.map((blocker) => waitOf(world, blocker, false)) } };
}

/** How many of `unit`, a node's room or a replica's requests, the stranded pods ask for. */
export function shortfallIn({ world, blockers }: CapacityFailure, unit: Amounts): number {
  const stranded = blockers.flatMap(({ problem, pods = [] }) => (problem === "stranded" ? pods : []));
  const requested = requestedBy(stranded.flatMap((ref) => world.store.get<Pod>(ref) ?? []));
  return Math.ceil(Math.max(...Object.entries(requested).map(([name, amount]) => amount / (unit[name] || Infinity))));
}

/** The machines are gone for good, so that a StatefulSet may replace its pods. The fullest go first. */
export function lossesOf({ store }: World, loss: Loss): PlannedDisruption[] {
  const nodes = liveNodes(store);
  const places = loss === "zone" ? zonesOf(nodes) : groupBy(nodes, refOf);
  const load = (members: Node[]) => members.flatMap(({ metadata }) => store.podsOn(metadata.name)).length;
  return [...places]
    .map(([place, members]) => ({ place, members, pods: load(members) }))
    .sort((a, b) => b.pods - a.pods)
    .map(({ place, members }) => ({
      ...disruptionOfPlace("delete", place, members),
      name: place,
      actions: members.map((node) => ({ delete: refOf(node) })),
    }));
}

/** Of hundreds of nodes only the fullest are sampled; the others are lost once in each turn. */
const SAMPLED_LOSSES = { allUpTo: 150, fullest: 3 };
const LIKELIEST_LOSSES = 20;

/** In turn 0 each loss is sampled. A later turn is another layout, on which each is played once. */
export function failureAfterLoss(
  cluster: SettledCluster,
  loss: Loss,
  { turn, effort }: { turn: number; effort?: Effort },
  subject?: Ref,
): CapacityFailure | undefined {
  const losses = lossesOf(cluster.simulation.world, loss).slice(0, effort === "one" ? LIKELIEST_LOSSES : undefined);
  for (const [rank, disruption] of losses.entries()) {
    const isSampled = turn === 0 && (losses.length <= SAMPLED_LOSSES.allUpTo || rank < SAMPLED_LOSSES.fullest);
    let hasWorked = false;
    for (const trialEnd of isSampled ? samplesOf(cluster, disruption) : [playDisruption(cluster, disruption, turn)]) {
      const failure = failureOf(trialEnd.simulation.world, newBlockers(cluster, trialEnd), subject);
      const chance = hasWorked && ({ byChance: true } as const);
      if (failure) return { ...failure, limit: { ...failure.limit, without: disruption.name, ...chance } };
      hasWorked = true;
    }
  }
  return undefined;
}
