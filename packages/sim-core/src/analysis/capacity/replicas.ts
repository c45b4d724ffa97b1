// The most replicas of a workload that all run. It is scaled once the rest of the cluster has its place.

import { holdsNode, isActive } from "../../api/pod/state.ts";
import { kindOfRef, nameOfRef, parseRef, type Ref, refOf } from "../../api/ref.ts";
import { SCALABLE_KINDS } from "../../api/scale.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Deployment } from "../../api/shapes/workloads.ts";
import { type PodAutoscaler, targetRefOf } from "../../autoscaling/targets.ts";
import { topWorkloads } from "../../engine/ownership.ts";
import type { World } from "../../engine/world.ts";
import { canAddNodes } from "../../provisioning/provisioners.ts";
import { podsLeftIn } from "../../scenario/pod-limit.ts";
import type { Scenario } from "../../scenario/scenario.ts";
import { leftAlone } from "../../simulation/ending/rest.ts";
import { countOf, groupBy, sumOf } from "../../support/collections.ts";
import { InputError } from "../../support/input-error.ts";
import { memoByValue } from "../../support/memo.ts";
import { suggestionFor } from "../../support/nearest.ts";
import { listed } from "../../support/phrases.ts";
import { settledInTurn } from "../drill/layouts.ts";
import { newBlockers, type SettledCluster } from "../drill/settled-cluster.ts";
import { hasPlacedPods } from "../sampling/chance.ts";
import type { CountResult } from "./count-samples.ts";
import { CountSearch } from "./count-search.ts";
import { requestedBy } from "./headroom.ts";
import type { Loss } from "./result.ts";
import type { CapacityRuns } from "./runs.ts";
import type { Effort } from "./trial.ts";
import { failureAfterLoss, failureOf, isScripted, lossesOf, shortfallIn, trialAfterScaling } from "./trial.ts";

/** From here a count grows more slowly, since each pod too many is tried again whenever another finds a node. */
const MANY_REPLICAS = 500;

const SCALERS = new Set(["HorizontalPodAutoscaler", "ScaledObject"]);

function workloadNamed({ store }: World, text: string): Ref {
  const all = topWorkloads(store).map(refOf);
  const matches = all.filter((ref) => ref === parseRef(text) || nameOfRef(ref) === text);
  const scalable = matches.filter((ref) => SCALABLE_KINDS.includes(kindOfRef(ref)));
  if (scalable.length === 1) return scalable[0]!;
  if (scalable.length > 1)
    throw new InputError({ message: `${text} could be ${listed(scalable)}`, mend: "Write kind/namespace/name." });
  if (matches.length > 0)
    throw new InputError({
      message: `${matches[0]} has no replicas`,
      mend: `Name one of: ${SCALABLE_KINDS.join(", ")}.`,
    });
  const mend = suggestionFor(parseRef(text) ?? text, text.includes("/") ? all : all.map(nameOfRef));
  throw new InputError({ message: `there is no workload ${JSON.stringify(text)}`, mend });
}

/** An HPA or a ScaledObject would undo the count that is being tried. */
function withoutAutoscalerOf(target: Ref, scenario: Scenario): Scenario {
  const isKept = (object: KubeObject) => !SCALERS.has(object.kind) || targetRefOf(object as PodAutoscaler) !== target;
  const { existing, created, applied } = scenario;
  if ([existing, created, applied].every((objects) => objects.every(isKept))) return scenario;
  return {
    ...scenario,
    existing: existing.filter(isKept),
    created: created.filter(isKept),
    applied: applied.filter(isKept),
  };
}

/** Rules whose answer for a node does not change when another node goes. */
const OF_ONE_NODE = new Set(["NodeResourcesFit", "NodePorts", "NodeAffinity", "TaintToleration", "NodeUnschedulable"]);

/** In a cluster that is full of the workload, the places that the worst loss surely takes away. */
function roomLost({ simulation: { world, prepared }, blockers }: SettledCluster, target: Ref, loss: Loss): number {
  const rules = blockers.filter(({ workload }) => workload === target).flatMap((blocker) => blocker.rules);
  if (canAddNodes(prepared.scenario) || !rules.every((rule) => OF_ONE_NODE.has(rule))) return 0;
  const onNode = groupBy(world.store.podsOf(target).filter(isActive), ({ spec }) => spec.nodeName);
  const places = lossesOf(world, loss).map(({ nodes }) =>
    sumOf(nodes, (node) => onNode.get(nameOfRef(node))?.length ?? 0),
  );
  return places.reduce((most, count) => Math.max(most, count), 0);
}

export async function replicasJudge(given: Scenario, text: string, runs: CapacityRuns, origin: SettledCluster) {
  const target = workloadNamed(origin.simulation.world, text);
  const scenario = withoutAutoscalerOf(target, given);
  const replicasIn = ({ simulation }: SettledCluster) => simulation.world.store.get<Deployment>(target)?.spec.replicas;
  const current = replicasIn(origin)!;
  const latestMs = Math.min(scenario.timeline[0]?.atMs ?? Infinity, scenario.untilMs ?? Infinity);
  const atMs = Math.floor(Math.min(origin.simulation.world.nowMs, latestMs / 2));

  const quiet = scenario === given ? origin : (await runs.play(leftAlone(scenario))).cluster;

  // Pods that the input does not place may stand otherwise in each turn.
  const quietIn = memoByValue((turn: number) =>
    turn > 0 && hasPlacedPods(quiet.simulation.world) ? settledInTurn(quiet.simulation.prepared, turn) : quiet,
  );

  async function playAt(replicas: number, base: Scenario, turn = 0) {
    const scale = { atMs, action: "scale", args: { target, replicas } };
    const candidate = isScripted(base)
      ? await runs.play({ ...base, timeline: [scale, ...base.timeline] }, turn)
      : runs.noted(trialAfterScaling(quietIn(turn), target, replicas, turn));
    if (replicasIn(candidate.cluster) === replicas || candidate.cluster.simulation.ranAway) return candidate;
    throw new InputError({
      message: `the scenario itself changes the replicas of ${target}, so no count would stay`,
      mend: "Ask about a variant without what scales it: replace: [timeline, expect].",
    });
  }

  async function judge(replicas: number, turn: number, effort?: Effort): Promise<CountResult> {
    const trial = await playAt(replicas, scenario, turn);
    const { cluster, unmet } = trial;
    const fresh = new Set(newBlockers(turn > 0 ? quietIn(turn) : origin, cluster));
    const blockers = cluster.blockers.filter((blocker) => blocker.workload === target || fresh.has(blocker));
    const { world } = cluster.simulation;
    const stuck = failureOf(world, blockers, target);
    if (!stuck && unmet) return { trial, limit: unmet };
    const failure = stuck ?? (runs.survive && failureAfterLoss(cluster, runs.survive, { turn, effort }, target));
    const shortBy = failure && shortfallIn(failure, requestedBy(world.store.podsOf(target).slice(0, 1)));
    return { trial, limit: failure?.limit, shortBy };
  }

  return { judge, playAt, target, scenario, current };
}

export async function mostReplicas(given: Scenario, text: string, runs: CapacityRuns, origin: SettledCluster) {
  const { judge, playAt, target, scenario, current } = await replicasJudge(given, text, runs, origin);
  const most = current + podsLeftIn(origin.simulation.world);
  let replicas = 2 * current + 8;

  /** Pods come one by one, so a larger count sticks where this one does. It starts where the last one stuck. */
  async function saturation(base: Scenario): Promise<number> {
    for (; ; replicas = Math.min(most, replicas * (replicas < MANY_REPLICAS ? 4 : 2))) {
      runs.team?.tell(`filling the cluster with ${replicas} replicas`);
      const { cluster } = await playAt(replicas, base);
      const placed = countOf(cluster.simulation.world.store.podsOf(target), (pod) => isActive(pod) && holdsNode(pod));
      if (placed >= replicas && replicas < most) continue;
      return placed - (runs.survive && !isScripted(scenario) ? roomLost(cluster, target, runs.survive) : 0);
    }
  }

  const sizer = new CountSearch(judge, runs, { scenario: given, survive: runs.survive, replicasOf: text });
  const bases =
    scenario.timeline.length > 0 ? [leftAlone(scenario), { ...scenario, expect: [] }] : [leftAlone(scenario)];
  let ceiling = 1;
  for (const base of bases) ceiling = Math.max(ceiling, 1 + (await saturation(base)));
  // Ties may fall more luckily at another count.
  while (ceiling < most && (await sizer.probe(ceiling)) === "works") ceiling++;
  // Having no replicas meets no expectation about them, so with expectations 0 is no answer.
  const floor = scenario.expect.length > 0 ? 1 : 0;
  const sizing = await sizer.search(ceiling, floor, ceiling + origin.simulation.world.store.count("Pod"), -1);
  const earlier = origin.blockers.filter(({ workload }) => workload !== target);
  return { replicasOf: target, current, ...sizing, earlier, world: origin.simulation.world };
}
