// The fewest nodes of a pool with which every pod runs.

import { amountsOf } from "../../api/pod/resources.ts";
import { holdsNode, isActive, isUnscheduled } from "../../api/pod/state.ts";
import { refOf } from "../../api/ref.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { NODE_GROUP_ANNOTATION, ZONE_LABEL } from "../../api/well-known.ts";
import { servingPods } from "../../controllers/nodes/serving.ts";
import type { Blocker } from "../../engine/blocker.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { World } from "../../engine/world.ts";
import { runsToCompletion } from "../../expectations/target-pods.ts";
import { groupOfNode } from "../../provisioning/cloud/node-group.ts";
import { offeredGroupsOf } from "../../provisioning/provisioners.ts";
import { MOST_NODES } from "../../scenario/limits.ts";
import type { Scenario } from "../../scenario/scenario.ts";
import { targetOf } from "../../scenario/timeline/actions.ts";
import { countOf, groupBy, sumOf } from "../../support/collections.ts";
import { InputError } from "../../support/input-error.ts";
import { liveNodes } from "../drill/plan.ts";
import type { SettledCluster } from "../drill/settled-cluster.ts";
import type { CountResult, Judge } from "./count-samples.ts";
import { CountSearch } from "./count-search.ts";
import { requestedBy } from "./headroom.ts";
import { belongsToNode, nodesOfPool, type Pool, withPool } from "./pool.ts";
import type { NodeShape } from "./result.ts";
import type { CapacityRuns } from "./runs.ts";
import type { Effort } from "./trial.ts";
import { type CapacityFailure, failureAfterLoss, failureOf, shortfallIn } from "./trial.ts";

/** Beyond one for each pod: room for a rollout's surge, and for a loss. */
const SPARE_NODES = 3;

const NEED_THEIR_NODE = new Set(["drain", "cordon", "fail"]);

/** By adding up requests, with no waste at all. Taints and selectors can only raise the true count. */
function lowerBound({ simulation, blockers }: SettledCluster, pool: readonly Node[]): number {
  const { store } = simulation.world;
  const stuck = new Set(blockers.map(({ workload }) => workload));
  const pods = store.list<Pod>("Pod").filter((pod) => {
    const workload = workloadOf(store, pod);
    return isActive(pod) && !belongsToNode(pod) && !stuck.has(workload) && !runsToCompletion(workload);
  });
  const inPool = new Set(pool.map(refOf));
  const others = store.list<Node>("Node").filter((node) => !inPool.has(refOf(node)));
  const ownGroup = pool[0]?.metadata.annotations?.[NODE_GROUP_ANNOTATION];
  const groups = offeredGroupsOf(simulation.prepared.scenario).filter(({ name }) => name !== ownGroup);
  const bounds = Object.entries(requestedBy(pods)).map(([resource, requested]) => {
    const sizeOf = (node: Node) => amountsOf(node.status.allocatable)[resource] ?? 0;
    const elsewhere = sumOf(others, sizeOf) + sumOf(groups, ({ max, node }) => max * sizeOf(node));
    const largest = pool.reduce((most, node) => Math.max(most, sizeOf(node)), 0);
    return largest > 0 ? Math.ceil((requested - elsewhere) / largest) : 0;
  });
  return Math.max(0, ...bounds);
}

/** In each of the pool's zones a new node stands idle, so another would too. */
function hasIdleNodes({ store }: World, nodes: readonly Node[], { members, models }: Pool): boolean {
  const given = new Set(members);
  const open = new Set(liveNodes(store).flatMap((node) => (node.spec.unschedulable ? [] : refOf(node))));
  const isIdle = (node: Node) =>
    !given.has(node) &&
    open.has(refOf(node)) &&
    store.podsOn(node.metadata.name).filter(holdsNode).every(belongsToNode);
  return groupBy(nodes.filter(isIdle), ({ metadata }) => metadata.labels?.[ZONE_LABEL]).size >= models.length;
}

export async function poolJudge(
  scenario: Scenario,
  pool: Pool,
  runs: CapacityRuns,
  origin: SettledCluster,
  shape?: NodeShape,
) {
  const { store } = origin.simulation.world;
  const current = pool.members.length;
  const waiting = countOf(store.list<Pod>("Pod"), isUnscheduled);
  const roomy = nodesOfPool(scenario, pool, Math.min(MOST_NODES, current + pool.models.length + waiting), shape);
  const reference = (await runs.play(withPool(scenario, pool, roomy))).cluster;
  const { world } = reference.simulation;
  const isSame = (a: Blocker) => (b: Blocker) => a.workload === b.workload && a.problem === b.problem;
  // What a dump shows stuck, and more nodes do not free, is no part of the question.
  const earlier = reference.blockers.filter(
    (blocker) => origin.blockers.some(isSame(blocker)) && origin.simulation.prepared.input.isBlocked(blocker),
  );

  async function judge(count: number, turn: number, effort?: Effort): Promise<CountResult> {
    const nodes = nodesOfPool(scenario, pool, count, shape);
    const trial = await runs.play(withPool(scenario, pool, nodes), turn);
    const { cluster, unmet } = trial;
    const here = cluster.simulation.world;
    const isExcused = (blocker: Blocker) =>
      earlier.some(isSame(blocker)) && servingPods(here, blocker.workload) >= servingPods(world, blocker.workload);
    const verdictOn = (failure: CapacityFailure): CountResult => ({
      trial,
      limit: failure.limit,
      isHopeless:
        failure.blockers.some(({ problem }) => problem === "stranded") && hasIdleNodes(failure.world, nodes, pool),
      shortBy: shortfallIn(failure, amountsOf(roomy.at(-1)!.status.allocatable)),
    });
    const stuck = failureOf(
      here,
      cluster.blockers.filter((blocker) => !isExcused(blocker)),
    );
    if (stuck) return verdictOn(stuck);
    if (unmet) return { trial, limit: unmet };
    const lost = runs.survive && failureAfterLoss(cluster, runs.survive, { turn, effort });
    return lost ? verdictOn(lost) : { trial };
  }

  /** The timeline or an expectation may name a node that a smaller pool does not have. */
  const judgeOrRefuse: Judge = (count, turn, effort) =>
    judge(count, turn, effort).catch((error) => {
      if (!(error instanceof InputError) || count >= current) throw error;
      return { limit: { reason: `the scenario needs more: ${error.problems[0]!.message}`, waits: [] } };
    });
  return { judge: judgeOrRefuse, reference, roomy, earlier };
}

/** A smaller pool lacks a node that the timeline does something to, and nothing there makes it anew. */
function neededByTimeline({ timeline, untilMs = Infinity, nodeGroups }: Scenario, { members }: Pool): number {
  const played = timeline.filter(({ atMs, slackMs = 0 }) => atMs + slackMs <= untilMs);
  const named = new Set(played.filter(({ action }) => NEED_THEIR_NODE.has(action)).map(targetOf));
  const addsNodes =
    members.some((node) => groupOfNode(nodeGroups, node)) || timeline.some(({ action }) => action === "apply");
  return addsNodes ? 0 : members.findLastIndex((node) => named.has(refOf(node))) + 1;
}

export async function fewestNodes(
  scenario: Scenario,
  pool: Pool,
  runs: CapacityRuns,
  origin: SettledCluster,
  shape?: NodeShape,
) {
  const { judge, reference, roomy, earlier } = await poolJudge(scenario, pool, runs, origin, shape);
  const { world } = reference.simulation;
  const current = pool.members.length;
  const sizer = new CountSearch(judge, runs, { scenario, survive: runs.survive, pool, shape });
  const pods = countOf(world.store.list<Pod>("Pod"), (pod) => isActive(pod) && !belongsToNode(pod));
  let from = Math.max(0, lowerBound(reference, roomy) - 1, neededByTimeline(scenario, pool) - 1);
  // The bound is verified, not trusted: an autoscaler may size pods otherwise at another count.
  while (from > 0 && (await sizer.probe(from)) === "works") from--;
  const most = Math.min(MOST_NODES, Math.max(from, current, pods) * (runs.survive === "zone" ? 2 : 1) + SPARE_NODES);
  return { sizing: await sizer.search(from, most, pods + current, 1), earlier, world };
}
