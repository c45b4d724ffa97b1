// From a violated scenario to the changes that fix it, each one tried and none taken on trust.

import type { Ref } from "../../api/ref.ts";
import { withinBudget } from "../../engine/budget.ts";
import type { Verdict } from "../../expectations/check.ts";
import type { ScenarioSource } from "../../scenario/scenario.ts";
import { joinDoubts } from "../../simulation/judgement/doubts.ts";
import type { Extensions } from "../../simulation/prepare.ts";
import { type RunResult, secondsOf } from "../../simulation/result/result.ts";
import { conclusionOf, type Status } from "../../simulation/verdict.ts";
import { HOUR_MS } from "../../support/duration.ts";
import type { Team } from "../team.ts";
import { type FixCandidate, tryCandidates } from "./candidates.ts";
import { canBeMadeLater, type Edits } from "./change.ts";
import { byRank, type Fix } from "./fix.ts";
import { Incident } from "./incident.ts";
import type { Decision } from "./open-decisions.ts";
import { decisionsIn, decisionsOnWaits } from "./open-decisions.ts";
import { describeVerdict, doubtIn, inWhichRun, outcomeOf, type SuggestRun, violationIn, worstOf } from "./outcome.ts";
import type { UnfixedResult } from "./prevention.ts";
import { Recoveries, type Recovery } from "./recovery.ts";
import { addedHarm, describeCost, describeHarm } from "./trade-offs.ts";
import { Trials } from "./trial.ts";

export interface Suggestions extends Pick<RunResult, "unmodelled"> {
  scenario: string;
  variant: string;
  kubernetes: string;
  /** A fix prevents the incident for certain, or nothing is wrong. */
  ok: boolean;
  status: Status;
  /** False when the budget ran out. The fixes that are given were verified all the same. */
  complete: boolean;
  /** The titles of the changes that were still to be tried when it did. */
  untried: string[];
  /** What is wrong as it stands; null when nothing is known to be. */
  incident: { detail: string; byChance?: true; totals?: RunResult["totals"] } | null;
  /** Why it cannot be told whether anything is wrong. */
  doubt?: string;
  /** Workloads that are stuck in the input already. They are no part of the incident, and no fix is sought for them. */
  alreadyStuck: Ref[];
  seeds: number;
  /** The span that totals cover, in seconds. */
  span: number;
  /** Best first. */
  fixes: Fix[];
  failed: { title: string; variant: Edits; detail: string }[];
  /** What a person must decide. None when a fix prevents the incident for certain. */
  decisions: Decision[];
}

export interface SuggestOptions {
  variant?: string;
  /** How many seeds each candidate must hold on. */
  seeds?: number;
  /** Its `budget` bounds all the work. */
  extensions?: Extensions;
  team?: Team;
}

/** Filled in as the work goes on, so that it can stop anywhere. */
interface Findings {
  /** Of the scenario as it stands. */
  outcomes: SuggestRun[];
  incident: Suggestions["incident"];
  study?: { incident: Incident; baseline: UnfixedResult; spanMs: number };
  candidates: FixCandidate[];
  untried: Set<string>;
  /** For the candidates with which it was tried. */
  recoveries: Map<FixCandidate, Recovery | undefined>;
}

const DEFAULT_SEEDS = 10;

/** Gives what plays the incident, if there is one. */
async function findIncident(trials: Trials, seeds: number, findings: Findings) {
  trials.tell("looking for the incident");
  const prepared = await trials.prepare();
  for await (const outcome of trials.sample(prepared, 0, seeds)) {
    findings.outcomes.push(outcome);
    const violation = violationIn(outcome.expectations);
    if (!violation) continue;
    findings.incident = { detail: describeVerdict(violation) + inWhichRun(outcome), totals: outcome.totals };
    return outcome.start;
  }
  const { counterexample } = await trials.search(prepared, true);
  if (counterexample) findings.incident = { detail: counterexample.detail };
  return counterexample?.start;
}

async function investigate(trials: Trials, seeds: number, findings: Findings): Promise<void> {
  const start = await findIncident(trials, seeds, findings);
  if (!start) return;
  const resolved = trials.resolve();
  const incident = await Incident.of(resolved, await trials.prepare(), start);
  const spanMs = resolved.scenario.untilMs ?? Math.ceil(incident.world.nowMs / HOUR_MS + 0.5) * HOUR_MS;
  trials.spanMs = spanMs;

  const prepared = await trials.prepare();
  const baseline = { bad: await outcomeOf(prepared, start), outcomes: [] as SuggestRun[] };
  for await (const outcome of trials.sample(prepared, 0, seeds)) baseline.outcomes.push(outcome);
  findings.incident!.totals = worstOf([baseline.bad, ...baseline.outcomes].map(({ totals }) => totals));
  if (baseline.outcomes.some(({ expectations }) => !violationIn(expectations))) findings.incident!.byChance = true;
  findings.study = { incident, baseline, spanMs };

  const { candidates, untried } = findings;
  for await (const candidate of tryCandidates(trials, incident, baseline, untried)) candidates.push(candidate);
  trials.tell("trying what recovers from the incident");
  if (incident.isLasting) await tryRecoveries(new Recoveries(trials, incident), findings);
}

async function tryRecoveries(trials: Recoveries, { study, candidates, recoveries }: Findings): Promise<void> {
  const isNeedless = ({ smaller }: FixCandidate): boolean =>
    smaller !== undefined && (recoveries.get(smaller) !== undefined || isNeedless(smaller));
  const possible = candidates.filter(({ change }) => canBeMadeLater(change.edits, study!.incident.resolved));
  for (const candidate of possible.filter(({ prevention }) => prevention.prevents)) {
    recoveries.set(candidate, await trials.with(candidate.change.edits));
  }
  for (const candidate of possible) {
    const { parts, change, prevention } = candidate;
    if (prevention.prevents || prevention.strands || parts.length > 1 || isNeedless(candidate)) continue;
    const recovery = await trials.with(change.edits);
    if (recovery?.needsChange && !recovery.isDoubted) recoveries.set(candidate, recovery);
  }
}

function fixOf(candidate: FixCandidate, { study, recoveries, incident: asItStands }: Findings): Fix {
  const { incident, baseline, spanMs } = study!;
  const { change, prevention } = candidate;
  const recovery = recoveries.get(candidate);
  const changed = prevention.prevents ? prevention.outcomes : [];
  const totals = changed.length > 0 ? worstOf(changed.map((outcome) => outcome.totals)) : undefined;
  const comparisons = [{ changed, unchanged: baseline.outcomes }, ...(recovery ? [recovery] : [])];
  const harm = addedHarm(comparisons, incident.concerned);
  const cost = totals ? describeCost(totals, asItStands!.totals!, spanMs) : [];
  return {
    title: change.title,
    tradeOff: [change.tradeOff ?? [], describeHarm(harm), cost].flat().join(" ") || undefined,
    lastResort: change.isLastResort ?? false,
    harm,
    variant: change.edits,
    prevents: prevention.prevents,
    proved: prevention.prevents && prevention.proved,
    caveat: prevention.prevents ? prevention.caveat : prevention.detail,
    recovers: recoveries.has(candidate) && !recovery?.isDoubted ? recovery !== undefined : null,
    followUp: recovery?.followUp ?? [],
    totals,
  };
}

/** Single changes, each in the largest form that was tried. */
function failuresIn({ candidates, recoveries }: Findings): Suggestions["failed"] {
  const superseded = new Set(candidates.map(({ smaller }) => smaller));
  return candidates.flatMap((candidate) => {
    const { parts, change, prevention } = candidate;
    if (prevention.prevents || parts.length > 1 || recoveries.has(candidate) || superseded.has(candidate)) return [];
    return { title: change.title, variant: change.edits, detail: prevention.detail };
  });
}

/** On the claim that the scenario holds, as it stands or with one of the fixes. */
function verdictOn({
  incident,
  doubt,
  fixes,
  complete,
}: Pick<Suggestions, "incident" | "doubt" | "fixes" | "complete">): Verdict {
  if (!incident) return doubt === undefined ? "held" : "inconclusive";
  const preventing = fixes.filter(({ prevents }) => prevents);
  if (preventing.some(({ caveat }) => caveat === undefined)) return "held";
  return preventing.length > 0 || !complete ? "inconclusive" : "violated";
}

export async function suggest(source: ScenarioSource, options: SuggestOptions = {}): Promise<Suggestions> {
  const { variant = "base", seeds = DEFAULT_SEEDS, extensions = {} } = options;
  const trials = new Trials(source, variant, extensions, options.team);
  const findings: Findings = {
    outcomes: [],
    incident: null,
    candidates: [],
    untried: new Set(),
    recoveries: new Map(),
  };
  const complete = (await withinBudget(() => investigate(trials, seeds, findings).then(() => true))) ?? false;

  const { outcomes, incident, study, candidates, recoveries } = findings;
  const open = doubtIn(outcomes.flatMap(({ expectations }) => expectations));
  const doubt = open ? describeVerdict(open) : complete ? undefined : "the budget ran out first";
  const working = candidates.filter((candidate) => candidate.prevention.prevents || recoveries.has(candidate));
  const withFixes = candidates.flatMap(({ prevention }) => (prevention.prevents ? prevention.outcomes : []));
  const unmodelled = [...outcomes, ...withFixes].flatMap((outcome) => outcome.unmodelled);
  const stuck = new Set(outcomes.flatMap(({ alreadyStuck }) => alreadyStuck));
  const answer = {
    complete,
    untried: [...findings.untried],
    incident,
    doubt: incident ? undefined : doubt,
    alreadyStuck: [...stuck].filter((workload) => !study?.incident.concerned.has(workload)),
    seeds,
    span: secondsOf(study?.spanMs ?? 0),
    fixes: working.map((candidate) => fixOf(candidate, findings)).sort(byRank),
    failed: failuresIn(findings),
    unmodelled: joinDoubts([{ unmodelled, notices: [] }]).unmodelled,
  };
  const kubernetes = source.resolve(variant).scenario.features.version;
  const verdict = verdictOn(answer);
  const waits = outcomes[0]?.lasting.filter(({ workload }) => !stuck.has(workload)) ?? [];
  const decisions = verdict === "held" ? [] : study ? decisionsIn(study.incident) : decisionsOnWaits(waits);
  return { scenario: source.name, variant, kubernetes, ...conclusionOf([{ verdict }]), ...answer, decisions };
}
