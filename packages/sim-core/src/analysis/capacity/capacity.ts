// How much fits, and how little suffices.

import { parseQuantity } from "../../api/quantity.ts";
import { NODE_COST_ANNOTATION } from "../../api/well-known.ts";
import type { Blocker } from "../../engine/blocker.ts";
import type { World } from "../../engine/world.ts";
import { offeredGroupsOf } from "../../provisioning/provisioners.ts";
import type { Locate, Resolved, Scenario, ScenarioSource } from "../../scenario/scenario.ts";
import { leftAlone } from "../../simulation/ending/rest.ts";
import { heldFixedIn } from "../../simulation/fixed-timings.ts";
import { doubtsOf, idsToAssume, notAssumed } from "../../simulation/judgement/doubts.ts";
import type { Extensions } from "../../simulation/prepare.ts";
import { locateWaits, waitOf } from "../../simulation/result/waits.ts";
import { conclusionOf, type Outcome, UNKNOWN } from "../../simulation/verdict.ts";
import { InputError } from "../../support/input-error.ts";
import { liveNodes, zonesOf } from "../drill/plan.ts";
import { newBlockers, type SettledCluster } from "../drill/settled-cluster.ts";
import type { Team } from "../team.ts";
import { countPlayer } from "./count-samples.ts";
import type { CountSetup } from "./count-search.ts";
import { headroomOf } from "./headroom.ts";
import { noticesOnMissingRequests } from "./missing-requests.ts";
import { fewestNodes, poolJudge } from "./nodes.ts";
import { poolNamed } from "./pool.ts";
import { mostReplicas, replicasJudge } from "./replicas.ts";
import type { CapacityQuestion, CapacityResult, Sizing } from "./result.ts";
import { CapacityRuns } from "./runs.ts";
import type { Effort } from "./trial.ts";
import { noticesOnUnmet, supposing, suppositionsIn } from "./what-if.ts";

/** `earlier` are blockers in `world`. */
type Answer = Sizing & Partial<Omit<CapacityResult, "earlier" | "broken">> & { earlier: Blocker[]; world: World };

const AS_IT_IS = "as it is";

function checkQuestion({ replicasOf, nodesOf, survive, shapes = [] }: CapacityQuestion): void {
  const refuse = (message: string, mend: string) => new InputError({ message, mend });
  if (replicasOf !== undefined && nodesOf !== undefined)
    throw refuse("these are two questions", "Ask for the replicas of a workload, or for the nodes of a pool.");
  if (survive && replicasOf === undefined && nodesOf === undefined)
    throw refuse(
      "surviving a loss is a condition on a count",
      "Add --replicas-of or --nodes-of, or use simsched drill.",
    );
  if (shapes.length > 0 && nodesOf === undefined)
    throw refuse("shapes are compared for one pool", "Name it with --nodes-of.");
  for (const { name, allocatable } of shapes) {
    const bad = Object.entries(allocatable).find(([, size]) => (parseQuantity(size)?.nanos ?? -1n) < 0n);
    if (bad) throw refuse(`shape ${name}: ${bad.join("=")} is not a quantity`, "Write it as in cpu=8 or memory=16Gi.");
  }
}

function located<Given extends Sizing>(sizing: Given, locate: Locate): Given {
  const { limit } = sizing;
  return limit ? { ...sizing, limit: { ...limit, waits: locateWaits(limit.waits, locate) } } : sizing;
}

async function sizePool(
  resolved: Resolved,
  { nodesOf, shapes = [] }: CapacityQuestion,
  runs: CapacityRuns,
  origin: SettledCluster,
) {
  const { scenario, locate } = resolved;
  const pool = poolNamed(resolved, nodesOf!);
  const { sizing, ...apart } = await fewestNodes(scenario, pool, runs, origin);
  const spared = pool.members.slice(sizing.answer ?? pool.members.length).map(({ metadata }) => metadata.name);
  const answer = { nodesOf, current: pool.members.length, spared, ...sizing, ...apart };
  if (shapes.length === 0) return answer;

  const rowOf = (name: string, sizing: Sizing, isPriced: boolean) =>
    located({ name, ...sizing, costPerHour: isPriced ? sizing.costPerHour : undefined }, locate);
  const hasPrice = Number(pool.models[0]!.metadata.annotations?.[NODE_COST_ANNOTATION]) > 0;
  const rows = [rowOf(AS_IT_IS, sizing, hasPrice)];
  for (const shape of shapes) {
    const other = await fewestNodes(scenario, pool, runs, origin, shape);
    rows.push(rowOf(shape.name, other.sizing, shape.costPerHour !== undefined));
  }
  const last = Number.MAX_VALUE;
  rows.sort((a, b) => (a.costPerHour ?? last) - (b.costPerHour ?? last) || (a.answer ?? last) - (b.answer ?? last));
  return { ...answer, shapes: rows };
}

/** More nodes may be what the applied manifests need, so a question about nodes takes them in. */
async function brokenByApply(
  { nodesOf, whatIf = [] }: CapacityQuestion,
  scenario: Scenario,
  runs: CapacityRuns,
  cluster: SettledCluster,
) {
  if (scenario.applied.length === 0 || nodesOf !== undefined) return [];
  // What was stuck already does not fit at a larger size either.
  if (whatIf.length > 0) return cluster.blockers;
  return newBlockers((await runs.play(leftAlone({ ...scenario, applied: [] }))).cluster, cluster);
}

async function answerTo(
  question: CapacityQuestion,
  resolved: Resolved,
  runs: CapacityRuns,
  cluster: SettledCluster,
): Promise<Answer> {
  const { world } = cluster.simulation;
  const groupNodes = offeredGroupsOf(resolved.scenario).map(({ node }) => node);
  if (question.survive === "zone" && zonesOf([...liveNodes(world.store), ...groupNodes]).length === 0)
    throw new InputError({ message: "no node is in a zone", mend: "Give the nodes a zone, or use --survive node." });
  if (question.replicasOf !== undefined) return mostReplicas(resolved.scenario, question.replicasOf, runs, cluster);
  if (question.nodesOf !== undefined) return sizePool(resolved, question, runs, cluster);
  const headroom = headroomOf(world, resolved);
  return { answer: null, limitedBy: null, exhaustive: true, tried: [], headroom, earlier: cluster.blockers, world };
}

async function settled(given: Scenario, { whatIf = [] }: CapacityQuestion, runs: CapacityRuns) {
  const play = async (scenario: Scenario) => (await runs.play(leftAlone(scenario))).cluster;
  const asGiven = await play(given);
  const suppositions = suppositionsIn(asGiven.simulation.world.store, whatIf);
  const scenario = suppositions.length > 0 ? supposing(given, suppositions) : given;
  const cluster = suppositions.length > 0 ? await play(scenario) : asGiven;
  const unmet = noticesOnUnmet(suppositions, cluster);
  const notices = [...unmet, ...noticesOnMissingRequests(cluster.simulation.world.store)];
  const affected = new Map([["answer", notAssumed(unmet, scenario.assume)]]);
  runs.add({ doubts: doubtsOf(notices, scenario.assume, affected), anyRanAway: false });
  return { scenario, cluster };
}

/** Every count that is reported to work has been played, with the timeline and expectations. Throws `InputError`. */
export async function capacity(
  source: ScenarioSource,
  question: CapacityQuestion = {},
  extensions?: Extensions,
  team?: Team,
): Promise<CapacityResult> {
  checkQuestion(question);
  const given = source.resolve(question.variant ?? "base");
  const runs = new CapacityRuns(question.survive, extensions, team);
  const seeded = { ...given.scenario, seed: question.seed ?? given.scenario.seed };
  const { scenario, cluster } = await settled(seeded, question, runs);
  const { earlier, world, ...answer } = await answerTo(question, { ...given, scenario }, runs, cluster);
  const broken = (await brokenByApply(question, scenario, runs, cluster)).filter(
    ({ workload }) => workload !== answer.replicasOf,
  );
  const waitsOf = (blockers: readonly Blocker[], where: World, inInput: boolean) =>
    locateWaits(
      blockers.map((blocker) => waitOf(where, blocker, inInput)),
      given.locate,
    );
  const { doubts, anyRanAway } = runs;
  const isUnsure = idsToAssume([doubts]).length > 0 || anyRanAway || (answer.answer === null && !answer.exhaustive);
  const outcome: Outcome = isUnsure ? UNKNOWN : { verdict: broken.length > 0 ? "violated" : "held" };
  return {
    scenario: scenario.name,
    variant: scenario.variant,
    seed: scenario.seed,
    ...conclusionOf([outcome]),
    survive: question.survive,
    whatIf: question.whatIf,
    ...located(answer, given.locate),
    earlier: waitsOf(
      earlier.filter((blocker) => !broken.includes(blocker)),
      world,
      true,
    ),
    broken: waitsOf(broken, cluster.simulation.world, false),
    heldFixed: heldFixedIn(scenario),
    ...doubts,
  };
}

/** What another thread does for `capacity`. */
export async function countJob(setup: CountSetup & { effort: Effort }) {
  const { scenario, survive } = setup;
  const runs = new CapacityRuns(survive);
  const { cluster } = await runs.play(leftAlone(scenario));
  const { judge } = await ("pool" in setup
    ? poolJudge(scenario, setup.pool, runs, cluster, setup.shape)
    : replicasJudge(scenario, setup.replicasOf, runs, cluster));
  return countPlayer(judge, runs, setup.effort);
}
