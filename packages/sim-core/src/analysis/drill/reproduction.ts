// A finding as the fields of a scenario that includes the drilled one, checked by running it.

import { refOf } from "../../api/ref.ts";
import { seededChooser } from "../../engine/choices/chooser.ts";
import type { ScenarioSource } from "../../scenario/scenario.ts";
import { SUSPENSION } from "../../simulation/ending/rest.ts";
import { prepare } from "../../simulation/prepare.ts";
import { Simulation } from "../../simulation/simulation.ts";
import { formatDuration, MINUTE_MS } from "../../support/duration.ts";
import { InputError } from "../../support/input-error.ts";
import type { JsonMap } from "../../support/json.ts";
import type { Played } from "./drill.ts";
import type { DrillRunner } from "./drill-runner.ts";
import type { DrillProblem, Finding } from "./result.ts";

const SEEDS_TRIED = 25;
/** Time past the end of the trial, in which a problem that would clear by itself may do so. */
const GRACE_MINUTES = 10;

const EXPECTATION_NAMES: Record<DrillProblem, string> = {
  outage: "stays-up",
  stranded: "gets-a-place",
  rolloutStalled: "rolls-out",
  drainBlocked: "drains",
  degraded: "keeps-half",
};

const minutes = (count: number) => formatDuration(count * MINUTE_MS);

/** What the finding contradicts, and from when. */
export function expectationOf(finding: Finding, isRefused: boolean, startsAt: number, endsAt: number) {
  const { workload: target, problem, lasting, causes } = finding;
  const [from, within] = [minutes(startsAt), minutes(endsAt - startsAt)];
  const atEnd = (atLeast: number | string) => ({ from: minutes(endsAt), available: { target, atLeast } });
  if (problem === "outage") return lasting ? atEnd(1) : { from, available: { target, atLeast: 1 } };
  if (problem === "degraded") return { from, available: { target, atLeast: finding.fewestReady! + 1 } };
  if (problem === "drainBlocked") return { from, drained: { node: causes.find(({ node }) => node)!.node, within } };
  if (isRefused) return { from, event: { target, reason: "Refused", atMost: 0 } };
  if (problem === "rolloutStalled") return { from, rolledOut: { target, within } };
  return causes.some((cause) => cause.problem === "stranded" || cause.problem === "refused")
    ? { from, scheduled: { target, within } }
    : atEnd("100%");
}

/** With another seed the cluster may settle otherwise, and lack what the timeline names. */
function isViolated(simulation: Simulation): boolean {
  try {
    return simulation.run().judgements()[0]!.verdict === "violated";
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

/** A finding that depends on chance, and that no seed tried repeats, is declared under `sometimesViolates`. */
export async function reproductionOf(
  source: ScenarioSource,
  { scenario, cluster, plan }: DrillRunner,
  { item, result }: Played,
  finding: Finding,
): Promise<JsonMap> {
  const times = result.timesMs.map((atMs) => Math.ceil(atMs / MINUTE_MS));
  const endsAt = times.at(-1)! + GRACE_MINUTES;
  const name = EXPECTATION_NAMES[finding.problem];
  const cronJobs = cluster.simulation.world.store.list("CronJob").map(refOf);
  const given = new Set([...scenario.existing, ...scenario.created, ...scenario.applied].map(refOf));
  const patch = cronJobs.filter((target) => given.has(target)).map((target) => ({ target, merge: SUSPENSION }));
  const fields = {
    until: minutes(endsAt + 1),
    replace: ["timeline", "expect"],
    ...(patch.length > 0 && { patch }),
    // The apply is no timeline entry: the scenario's times count from it.
    timeline: item.flatMap((position, turn) => {
      const { kind, actions } = plan.moves[position]!;
      return kind === "apply" ? [] : actions.map((action) => ({ at: minutes(times[turn]!), ...action }));
    }),
    expect: [{ name, ...expectationOf(finding, result.refused.includes(finding.workload), times.at(-2)!, endsAt) }],
  };

  const prepared = await prepare(source.resolve(scenario.variant, fields).scenario);
  const seeds = Array.from({ length: SEEDS_TRIED }, (_, offset) => scenario.seed + offset);
  const seed = seeds.find((candidate) => isViolated(new Simulation(prepared, seededChooser(candidate))));
  return { seed: seed ?? scenario.seed, ...fields, [seed === undefined ? "sometimesViolates" : "violates"]: [name] };
}
