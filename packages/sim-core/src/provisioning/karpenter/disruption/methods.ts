// The four ways in which the loop looks for nodes to take away, in the order in which it tries them.

import { nodeRef } from "../../../api/ref.ts";
import type { DisruptionReason, NodePool } from "../../../api/shapes/karpenter.ts";
import { inAnyOrder } from "../../../engine/choices/any-order.ts";
import { groupBy } from "../../../support/collections.ts";
import { reportOnce } from "../events.ts";
import { isStatic, poolRef } from "../node-pool.ts";
import { isOverLimit, purchaseOf } from "../provisioning/launch.ts";
import { anyNodeOf, roomForNodes } from "../provisioning/static-pools.ts";
import { doubtUnknownTypes } from "../provisioning/unknown-types.ts";
import { type Command, commandOf } from "./commands.ts";
import { consolidate, isObstacle } from "./consolidation.ts";
import { type Candidate, mayConsolidate, type Obstacle, obstacleToDrift, type Survey } from "./survey.ts";
import { tryWithout } from "./trial.ts";

const MOST_NODES_AT_ONCE = 101;

export interface Method {
  name: string;
  reason: DisruptionReason;
  /** It checks its decision again after a wait, and sleeps once it has found nothing. */
  isCautious: boolean;
  takes(candidate: Candidate): boolean;
  /** `candidates` are of pools whose budget allows at least one. */
  decide(survey: Survey, candidates: readonly Candidate[]): Command | undefined;
}

/** Lowest first. Upstream's sort leaves ties to chance. */
function* ranked(
  { ties }: Survey,
  candidates: readonly Candidate[],
  rankOf: (candidate: Candidate) => number,
): Generator<Candidate> {
  for (const [, equals] of [...groupBy(candidates, rankOf)].sort(([a], [b]) => a - b))
    yield* inAnyOrder(
      ties,
      "tie",
      "next node to disrupt",
      equals.map((one) => [one]),
      ({ name }) => name,
    );
}

const byCost = ({ cost }: Candidate) => cost;

/** The first of each pool, as many as its budget allows. */
export function withinBudgets(survey: Survey, candidates: readonly Candidate[], reason: DisruptionReason): Candidate[] {
  const fitsAll = [...groupBy(candidates, ({ pool }) => pool)].every(
    ([pool, own]) => own.length <= survey.allowanceOf(pool, reason).left,
  );
  if (fitsAll && reason === "Empty") return [...candidates];
  const left = new Map(
    candidates.map(({ pool }) => [pool, survey.allowanceOf(pool, reason).left] as [NodePool, number]),
  );
  const taken: Candidate[] = [];
  for (const candidate of ranked(survey, candidates, byCost)) {
    if (left.get(candidate.pool)! > 0) taken.push(candidate);
    left.set(candidate.pool, left.get(candidate.pool)! - 1);
    if ([...left.values()].every((count) => count <= 0)) break;
  }
  return taken;
}

export function replaceDrifted(survey: Survey, candidate: Candidate): Command | Obstacle {
  const { state } = survey;
  if (isStatic(candidate.pool)) {
    const template = state.templates().find(({ pool }) => pool === candidate.pool);
    return template?.types.length && roomForNodes(state, candidate.pool) > 0
      ? commandOf("Drifted", [candidate], undefined, [anyNodeOf(template)])
      : { rule: "Limits", text: "its pool can launch no replacement" };
  }
  const trial = tryWithout(survey, [candidate]);
  const full = trial.claims.find(({ template }) => isOverLimit(state, template));
  if (trial.obstacle && survey.ties === state.world)
    doubtUnknownTypes(state, trial.failures.values(), { effect: "any" });
  if (full) return { rule: "Limits", text: `its pods need a new node, and ${full.template.name} is past its limits` };
  return trial.obstacle ?? commandOf("Drifted", [candidate], trial, trial.claims.map(purchaseOf));
}

function firstThatPasses(
  survey: Survey,
  candidates: Iterable<Candidate>,
  reason: "DisruptionBlocked" | "Unconsolidatable",
  attempt: (candidate: Candidate) => Command | Obstacle,
) {
  for (const candidate of candidates) {
    const outcome = attempt(candidate);
    if (!isObstacle(outcome)) return outcome;
    if (outcome.message) reportOnce(survey.state.world, reason, nodeRef(candidate.name), outcome.message);
  }
  return undefined;
}

/** A binary search for the longest run of the cheapest nodes, two or more, that can go together. */
function consolidateMany(survey: Survey, all: readonly Candidate[]): Command | undefined {
  const most = [...groupBy(all, ({ pool }) => pool)].reduce(
    (sum, [pool, own]) => sum + Math.min(own.length, survey.allowanceOf(pool, "Underutilized").left),
    0,
  );
  const candidates = most < 2 ? [] : withinBudgets(survey, all, "Underutilized");
  let found: Command | undefined;
  for (let [low, high] = [2, Math.min(candidates.length, MOST_NODES_AT_ONCE)]; low <= high; ) {
    const count = Math.floor((low + high) / 2);
    const outcome = consolidate(survey, candidates.slice(0, count));
    if (isObstacle(outcome)) high = count - 1;
    else [found, low] = [outcome, count + 1];
  }
  return found;
}

function* poolsTakingTurns(survey: Survey, candidates: readonly Candidate[]): Generator<Candidate> {
  const pools = [...groupBy(candidates, ({ pool }) => pool).values()].map((own) => [own]);
  const turns = Array.from(
    inAnyOrder(survey.ties, "tie", "next pool to consolidate", pools, ([first]) => first!.claim.pool),
    (own) => ranked(survey, own, byCost),
  );
  for (const turn of turns) {
    const { done, value } = turn.next();
    if (done) continue;
    yield value;
    turns.push(turn);
  }
}

const isUnderutilized = (candidate: Candidate) => mayConsolidate(candidate) && !candidate.isEmpty;

export const METHODS: readonly Method[] = [
  {
    name: "emptiness",
    reason: "Empty",
    isCautious: true,
    takes: (candidate) => mayConsolidate(candidate) && candidate.isEmpty,
    decide: (survey, candidates) => commandOf("Empty", withinBudgets(survey, candidates, "Empty"), undefined, []),
  },
  {
    name: "drift",
    reason: "Drifted",
    isCautious: false,
    takes: (candidate) => candidate.drift !== undefined && !obstacleToDrift(candidate),
    decide: (survey, candidates) =>
      firstThatPasses(
        survey,
        ranked(survey, candidates, ({ isEmpty }) => Number(!isEmpty)),
        "DisruptionBlocked",
        (one) => replaceDrifted(survey, one),
      ),
  },
  { name: "multi-node", reason: "Underutilized", isCautious: true, takes: isUnderutilized, decide: consolidateMany },
  {
    name: "single-node",
    reason: "Underutilized",
    isCautious: true,
    takes: isUnderutilized,
    decide: (survey, candidates) =>
      firstThatPasses(survey, poolsTakingTurns(survey, candidates), "Unconsolidatable", (one) =>
        consolidate(survey, [one]),
      ),
  },
];

export function reportBudget({ state }: Survey, { metadata }: NodePool, reason: DisruptionReason): void {
  reportOnce(
    state.world,
    "DisruptionBlocked",
    poolRef(metadata.name),
    `No allowed disruptions for disruption reason ${reason} due to blocking budget`,
  );
}
