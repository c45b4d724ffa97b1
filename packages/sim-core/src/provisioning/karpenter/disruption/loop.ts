// One turn of the disruption loop: the first method that finds something acts, and the loop starts again.

import { nodeRef } from "../../../api/ref.ts";
import type { Component } from "../../../engine/component.ts";
import { Table } from "../../../engine/state/table.ts";
import type { World } from "../../../engine/world.ts";
import { SECOND_MS } from "../../../support/duration.ts";
import type { KarpenterConfig } from "../config.ts";
import { isRunning } from "../controller.ts";
import { reportOnce } from "../events.ts";
import { nodeClaims } from "../node-claims.ts";
import { consolidateAfterMsOf, poolsIn } from "../node-pool.ts";
import { ClusterState } from "../scheduling/cluster-state.ts";
import { type Command, startCommand } from "./commands.ts";
import { stillHolds } from "./consolidation.ts";
import { hasDriftedNodes } from "./drift.ts";
import { asleepUntilMs, beginTurn, DISRUPTION, endTurn, hold, noteChange, putToSleep, skipTurn } from "./loop-timer.ts";
import { METHODS, type Method, reportBudget, withinBudgets } from "./methods.ts";
import { Survey } from "./survey.ts";
import { driftBlockers } from "./why-node-stays.ts";

const BUDGET_SCHEDULE = "karpenter-budget-schedule";
const VALIDATION_DELAY_MS = 15 * SECOND_MS;

const awaitingValidation = new Table<{ method: string; command: Command }>("karpenter-decisions");

const hasAnythingToJudge = (world: World): boolean =>
  (poolsIn(world.store).some((pool) => consolidateAfterMsOf(pool) !== undefined) &&
    nodeClaims.rows(world).some(([, { initializedAtMs }]) => initializedAtMs !== undefined)) ||
  hasDriftedNodes(world);

function decide(survey: Survey, method: Method): Command | undefined {
  const { world } = survey.state;
  const all = survey.nodes.filter(method.takes);
  if (all.length === 0 || survey.isBefore(asleepUntilMs(world, method.name))) return undefined;
  const allowed = all.filter(({ pool }) => survey.allowanceOf(pool, method.reason).left > 0);
  for (const pool of new Set(all.map((candidate) => candidate.pool)))
    if (survey.allowanceOf(pool, method.reason).most === 0) reportBudget(survey, pool, method.reason);
  const command = allowed.length > 0 ? method.decide(survey, allowed) : undefined;
  if (!command && method.isCautious && allowed.length === all.length) putToSleep(world, method.name);
  return command;
}

/** Empty nodes go on as far as they still can; a consolidation is all or nothing. */
function validated(survey: Survey, method: Method, command: Command): Command | undefined {
  const still = survey.nodes.filter((candidate) => command.nodes.includes(candidate.name) && method.takes(candidate));
  const allowed = withinBudgets(survey, still, method.reason);
  if (method.reason === "Empty")
    return allowed.length > 0 ? { ...command, nodes: allowed.map(({ name }) => name) } : undefined;
  return allowed.length === command.nodes.length && stillHolds(survey, allowed, command) ? command : undefined;
}

function reportObstacles({ state, nodes }: Survey): void {
  for (const { name, ofNode, ofPods } of nodes) {
    const message = (ofNode ?? ofPods)?.message;
    if (message) reportOnce(state.world, "DisruptionBlocked", nodeRef(name), message);
  }
}

/** What to do now, or to check again first. After a check that fails, the turn goes on with the next method. */
function nextCommand(survey: Survey): { command: Command; toValidate?: Method } | undefined {
  const { world } = survey.state;
  const awaiting = awaitingValidation.get(world, "");
  const held = METHODS.findIndex(({ name }) => name === awaiting?.method);
  if (awaiting) {
    awaitingValidation.delete(world, "");
    const command = validated(survey, METHODS[held]!, awaiting.command);
    if (command) return { command };
    noteChange(world, "minor");
  }
  reportObstacles(survey);
  for (const method of METHODS.slice(held + 1)) {
    const command = decide(survey, method);
    if (command) return { command, toValidate: method.isCautious ? method : undefined };
  }
  return undefined;
}

function takeTurn(world: World, config: KarpenterConfig): void {
  // A turn answers to the state of the cluster, not to whichever change woke it.
  world.cause = undefined;
  const survey = new Survey(new ClusterState(world, config), world);
  const { command, toValidate } = nextCommand(survey) ?? {};
  if (command && toValidate) {
    awaitingValidation.set(world, "", { method: toValidate.name, command });
    hold(world, VALIDATION_DELAY_MS);
  } else if (command && startCommand(survey.state, command)) world.wakeAt(DISRUPTION, "", world.nowMs);
  else {
    // A replacement was sold out, which the next turn knows.
    if (command) noteChange(world, "major");
    if (survey.budgetsChangeAtMs <= config.endsAtMs) world.wakeAt(BUDGET_SCHEDULE, "", survey.budgetsChangeAtMs);
    endTurn(world, survey.deadlineMs);
  }
}

function step(world: World, config: KarpenterConfig): void {
  const hasWork = awaitingValidation.size(world) > 0 || (isRunning(world, config) && hasAnythingToJudge(world));
  if (!hasWork) skipTurn(world);
  else if (beginTurn(world)) takeTurn(world, config);
}

export const disruptionLoop = (config: KarpenterConfig): Component[] => [
  {
    name: DISRUPTION,
    step: (_key, world) => step(world, config),
    blockers: (world) => driftBlockers(world, config),
  },
  { name: BUDGET_SCHEDULE, immediate: true, recurring: true, step: (_key, world) => noteChange(world, "minor") },
];
