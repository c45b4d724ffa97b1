// A finding as the fields of a scenario that includes the drilled one, checked by running it.

import { refOf } from "../../../api/ref.ts";
import { seededChooser } from "../../../engine/choices/chooser.ts";
import { NOTHING_STUCK } from "../../../expectations/check.ts";
import type { ScenarioSource } from "../../../scenario/scenario.ts";
import { SUSPENSION } from "../../../simulation/ending/rest.ts";
import { prepare } from "../../../simulation/prepare.ts";
import type { Prepared } from "../../../simulation/prepared.ts";
import { Simulation } from "../../../simulation/simulation.ts";
import { formatDuration, MINUTE_MS } from "../../../support/duration.ts";
import { InputError } from "../../../support/input-error.ts";
import type { JsonMap } from "../../../support/json.ts";
import type { DrillRunner, Played } from "../drill-runner.ts";
import type { DrillFix, DrillGroup, DrillProblem, Finding, Replay } from "../result.ts";
import { isOfPlacement } from "./cause.ts";

const SEEDS_TRIED = 25;
/** Time past the end of the trial, in which a problem that would clear by itself may do so. */
const GRACE_MINUTES = 10;

/** Time before the disruption, in which a fix can move pods. */
const ROLLOUT_MINUTES = 30;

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

export function replayOf({ scenario, cluster, plan }: DrillRunner, { item, result }: Played, finding: Finding): Replay {
  const delay = isOfPlacement(finding.cause) ? ROLLOUT_MINUTES : 0;
  const times = result.timesMs.map((atMs) => delay + Math.ceil(atMs / MINUTE_MS));
  const endsAt = times.at(-1)! + GRACE_MINUTES;
  const name = EXPECTATION_NAMES[finding.problem];
  const cronJobs = cluster.simulation.world.store.list("CronJob").map(refOf);
  const given = new Set([...scenario.existing, ...scenario.created, ...scenario.applied].map(refOf));
  const patch = cronJobs.filter((target) => given.has(target)).map((target) => ({ target, merge: SUSPENSION }));
  return {
    seed: scenario.seed,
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
}

/** The replay and the fix as one variant. */
export const withFix = (replay: Replay, fix: DrillFix["variant"]): JsonMap => ({
  ...replay,
  ...fix,
  patch: [...(replay.patch ?? []), ...(fix.patch ?? [])],
  timeline: [...(fix.timeline ?? []), ...replay.timeline],
});

/** The first of that many seeds on which the first expectation is violated. */
export const seedShowing = (prepared: Prepared, from: number, count: number): number | undefined =>
  Array.from({ length: count }, (_, offset) => from + offset).find((seed) =>
    isViolated(new Simulation(prepared, seededChooser(seed))),
  );

const variantOf = ({ title, tradeOff, variant, endsStuck }: DrillFix): JsonMap => ({
  name: "fix",
  description: [`${title}.`, tradeOff].filter(Boolean).join(" "),
  ...variant,
  violates: endsStuck ? [NOTHING_STUCK] : [],
});

/** A finding that depends on chance, and that no seed tried repeats, is declared under `sometimesViolates`. */
export async function reproductionOf(source: ScenarioSource, variant: string, { replay, fix }: DrillGroup) {
  const seed = seedShowing(await prepare(source.resolve(variant, replay).scenario), replay.seed, SEEDS_TRIED);
  return {
    ...replay,
    seed: seed ?? replay.seed,
    [seed === undefined ? "sometimesViolates" : "violates"]: [replay.expect[0].name],
    ...(fix && { variants: [variantOf(fix)] }),
  };
}
