// Why Karpenter neither consolidates nor replaces a node.

import { nodeRef, refOf } from "../../../api/ref.ts";
import type { DisruptionReason } from "../../../api/shapes/karpenter.ts";
import type { Node } from "../../../api/shapes/node.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { budgetsCovering } from "../../../controllers/disruption/budget-index.ts";
import type { Blocker } from "../../../engine/blocker.ts";
import { workloadOf } from "../../../engine/ownership.ts";
import type { World } from "../../../engine/world.ts";
import { groupBy } from "../../../support/collections.ts";
import { compareText } from "../../../support/json.ts";
import { foldedNames } from "../../../support/phrases.ts";
import type { NodeStays } from "../../provisioner.ts";
import type { KarpenterConfig } from "../config.ts";
import { isRunning } from "../controller.ts";
import { nodeClaims } from "../node-claims.ts";
import { ClusterState } from "../scheduling/cluster-state.ts";
import { FIRST_OPTIONS } from "../scheduling/placement.ts";
import { type Command, commandOf, describeCommand } from "./commands.ts";
import { consolidate, isObstacle } from "./consolidation.ts";
import { hasDriftedNodes } from "./drift.ts";
import { replaceDrifted } from "./methods.ts";
import { type Candidate, type Obstacle, obstacleToDrift, Survey } from "./survey.ts";

const surveyOf = (world: World, config: KarpenterConfig) => new Survey(new ClusterState(world, config), FIRST_OPTIONS);

/** All that stands in the way, and what would be done without that. */
function outlookOf(survey: Survey, candidate: Candidate): { obstacles: Obstacle[]; command?: Command } {
  const { drift, isEmpty, ofNode, ofPods, ofPolicy, pool } = candidate;
  const { world, config } = survey.state;
  const reason: DisruptionReason = drift ? "Drifted" : isEmpty ? "Empty" : "Underutilized";
  const outcome = drift
    ? replaceDrifted(survey, candidate)
    : isEmpty
      ? commandOf(reason, [candidate], undefined, [])
      : consolidate(survey, [candidate]);
  const { left, most, text } = survey.allowanceOf(pool, reason);
  const obstacles: (Obstacle | undefined)[] = [
    isRunning(world, config) ? undefined : { rule: "KarpenterDown", text: `${config.controller} has no Ready pod` },
    ...(drift ? [obstacleToDrift(candidate)] : [ofNode, ofPods, ofPolicy]),
    left > 0
      ? undefined
      : { rule: "Budget", text, isPassing: most > 0 && survey.state.nodes.some((node) => node.isMarkedForDeletion) },
    isObstacle(outcome) ? outcome : undefined,
  ];
  return {
    obstacles: obstacles.filter((one) => one !== undefined),
    command: isObstacle(outcome) ? undefined : outcome,
  };
}

/** Undefined for a node that is not Karpenter's. It changes nothing. */
export function explainStay(world: World, config: KarpenterConfig, node: Node): NodeStays | undefined {
  const [ref, { name }] = [refOf(node), node.metadata];
  const claim = nodeClaims.get(world, name);
  if (!claim) return undefined;
  const survey = surveyOf(world, config);
  const candidate = survey.nodes.find((one) => one.name === name);
  const { obstacles = [], command } = candidate ? outlookOf(survey, candidate) : {};
  const drifted = candidate?.drift ? ` It is drifted: ${candidate.drift}.` : "";
  const willAct = command && obstacles.every(({ isPassing }) => isPassing);
  const verdict = !candidate
    ? `Karpenter is removing ${ref}.`
    : willAct
      ? `If nothing changes, Karpenter will ${describeCommand(command)}.`
      : `Karpenter keeps ${ref}.`;
  const summary = verdict + drifted;
  const reasons = obstacles.map(({ rule, text, pod }) => ({ rule, text, pod }));
  return {
    node: ref,
    group: claim.pool,
    reasons,
    summary,
    lines: [summary, ...reasons.map(({ text }) => `  ${text}`)],
  };
}

/** A budget of 0 or `do-not-disrupt` holds a drifted node on purpose; these do not. */
const UNWANTED = new Set(["PodDisruptionBudget", "NoPlaceToMovePods"]);

/** The drifted nodes that cannot be replaced. */
export function driftBlockers(world: World, config: KarpenterConfig): Blocker[] {
  if (!hasDriftedNodes(world)) return [];
  const survey = surveyOf(world, config);
  const held = survey.nodes.flatMap((candidate) => {
    const obstacle = candidate.drift && outlookOf(survey, candidate).obstacles.find(({ rule }) => UNWANTED.has(rule));
    if (!obstacle) return [];
    const pod = world.store.get<Pod>(obstacle.pod!)!;
    return { ...obstacle, pod, name: candidate.name, drift: candidate.drift, workload: workloadOf(world.store, pod) };
  });
  const byName = held.sort((a, b) => compareText(a.name, b.name));
  return [...groupBy(byName, ({ workload, rule }) => `${workload} ${rule}`).values()].map((alike): Blocker => {
    const { workload, rule, text, pod, name, drift } = alike[0]!;
    const summary = `Karpenter cannot replace ${foldedNames(alike.map((one) => one.name))}, drifted because ${drift}: ${text}.`;
    const budgets = rule === "PodDisruptionBudget" ? budgetsCovering(world, pod) : [];
    const fields = budgets.map((object) => ({ object, path: ["spec"] }));
    const pods = alike.map((one) => refOf(one.pod));
    return {
      workload,
      problem: "drainBlocked",
      node: nodeRef(name),
      pods,
      summary,
      rules: [rule],
      kinds: [rule],
      fields,
    };
  });
}
