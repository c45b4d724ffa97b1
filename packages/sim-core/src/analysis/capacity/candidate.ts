// Plays the cluster at one count, and says whether that works.

import { conditionOf } from "../../api/conditions.ts";
import { controllerOf, type Ref, refOf } from "../../api/ref.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { isPod } from "../../api/workload.ts";
import type { Blocker } from "../../engine/blocker.ts";
import { seededChooser } from "../../engine/choices/chooser.ts";
import { detailOf } from "../../engine/event-log.ts";
import type { World } from "../../engine/world.ts";
import type { Scenario } from "../../scenario/scenario.ts";
import { leftAlone } from "../../simulation/ending/rest.ts";
import { type Extensions, prepare } from "../../simulation/prepare.ts";
import { waitOf } from "../../simulation/result/waits.ts";
import { Simulation } from "../../simulation/simulation.ts";
import { groupBy } from "../../support/collections.ts";
import { liveNodes, type Move, placeMove, zonesOf } from "../drill/plan.ts";
import { serviceRecord } from "../drill/service-record.ts";
import { aftermathOf, newBlockers, type Stage, settled, staged } from "../drill/stage.ts";
import type { Limit, Loss } from "./result.ts";

export interface Candidate {
  /** At rest, after the timeline. */
  stage: Stage;
  /** The first expectation that does not hold, or else what went wrong that no blocker tells of. */
  unmet?: Limit;
}

export interface Failure {
  limit: Limit;
  /** Where it shows, and what waits there. */
  world: World;
  blockers: Blocker[];
}

/** Reasons for which a pod was never meant for a node, and so are no shortage. */
const NOT_MEANT_FOR_IT = new Set(["TaintToleration", "NodeAffinity", "NodeUnschedulable"]);

export const isScripted = ({ timeline, expect }: Scenario): boolean => timeline.length > 0 || expect.length > 0;

/** Nothing waits in a run whose clock has stopped, nor for a bare pod that is preempted. */
function silentFault({ world, ranAway, prepared }: Simulation): Limit | undefined {
  if (ranAway) return { reason: "a loop that takes no time stops the run; `simsched run` tells why", waits: [] };
  const bare = new Set(prepared.given.filter((pod) => isPod(pod) && !controllerOf(pod)).map(refOf));
  const event =
    bare.size > 0 && world.log.all().find(({ reason, object }) => reason === "Preempted" && bare.has(object));
  return event ? { reason: `${event.object} is preempted, and nothing replaces it`, waits: [] } : undefined;
}

export async function playCandidate(given: Scenario, extensions: Extensions = {}): Promise<Candidate> {
  const timeline = given.timeline.filter(({ atMs }) => atMs <= (given.untilMs ?? atMs));
  const scenario = isScripted(given) ? { ...given, timeline } : leftAlone(given);
  const components = [...(extensions.components ?? []), serviceRecord];
  const prepared = await prepare(scenario, { ...extensions, components });
  const simulation = new Simulation(prepared, seededChooser(scenario.seed));
  if (scenario.expect.length > 0 || scenario.timeline.some(({ everyMs }) => everyMs)) simulation.run();
  else simulation.runUntil(prepared.scenario.timeline.at(-1)?.atMs ?? 0);
  // What is not modelled casts doubt on the whole answer, not on one count.
  const [unmet] = prepared.followers.flatMap((follower, position): Limit[] => {
    const { verdict, detail } = follower.judge(simulation.world, simulation.ending());
    const reason = `expectation ${scenario.expect[position]!.name} is ${verdict}`;
    return verdict === "held" ? [] : [{ reason, detail, waits: [] }];
  });
  const stage = settled(simulation);
  return { stage, unmet: unmet ?? silentFault(simulation) };
}

/** Far cheaper than playing the cluster again, where no expectation has to follow it from the start. */
export function candidateAfterScaling(origin: Stage, target: Ref, replicas: number): Candidate {
  const move = {
    name: "scale",
    kind: "scale",
    actions: [{ scale: { target, replicas } }],
    rollouts: [target],
    nodes: [],
  };
  const stage = staged(aftermathOf(origin, move));
  return { stage, unmet: silentFault(stage.simulation) };
}

/** The scheduler's own reasons, less those that are no shortage. */
function schedulerReasons({ log }: World, pod: Pod | undefined): string | undefined {
  const message = pod && conditionOf(pod, "PodScheduled")?.message;
  const failure =
    pod && log.all().findLast(({ reason, object }) => reason === "FailedScheduling" && object === refOf(pod));
  const reasons = failure ? detailOf(failure, "FailedScheduling")!.reasons : [];
  const shortages = reasons.filter(({ plugin }) => !NOT_MEANT_FOR_IT.has(plugin));
  return (shortages.length > 0 ? shortages : reasons).map(({ reason }) => reason).join(", ") || message;
}

/** `subject` is the workload that the question is about; its own troubles are told first. */
export function failureOf(world: World, given: readonly Blocker[], subject?: Ref): Failure | undefined {
  const rank = ({ workload, problem }: Blocker) =>
    Number(workload !== subject) * 2 + Number(problem === "rolloutStalled");
  const blockers = given.toSorted((a, b) => rank(a) - rank(b));
  const [first] = blockers;
  if (!first) return undefined;
  const pod = first.problem === "stranded" && first.pods?.[0] ? world.store.get<Pod>(first.pods[0]) : undefined;
  const reason = schedulerReasons(world, pod) ?? first.summary;
  return { world, blockers, limit: { reason, waits: blockers.map((blocker) => waitOf(world, blocker, false)) } };
}

/** The machines are gone for good, so that a StatefulSet may replace its pods. The fullest go first. */
export function lossesOf({ store }: World, loss: Loss): Move[] {
  const nodes = liveNodes(store);
  const places = loss === "zone" ? zonesOf(nodes) : groupBy(nodes, refOf);
  const load = (members: Node[]) => members.flatMap(({ metadata }) => store.podsOn(metadata.name)).length;
  return [...places]
    .map(([place, members]) => ({ place, members, pods: load(members) }))
    .sort((a, b) => b.pods - a.pods)
    .map(({ place, members }) => ({
      ...placeMove("delete", place, members),
      name: place,
      actions: members.map((node) => ({ delete: refOf(node) })),
    }));
}

export function failureAfterLoss(stage: Stage, loss: Loss, subject?: Ref): Failure | undefined {
  for (const move of lossesOf(stage.simulation.world, loss)) {
    const aftermath = aftermathOf(stage, move);
    const failure = failureOf(aftermath.simulation.world, newBlockers(stage, aftermath), subject);
    if (failure) return { ...failure, limit: { ...failure.limit, without: move.name } };
  }
  return undefined;
}
