// Tries a change on the scenario: in place from the start, and applied once the incident has happened.

import { type Chooser, replayChooser, seededChooser } from "../../engine/chooser.ts";
import type { Verdict } from "../../expectations/check.ts";
import { HOUR_MS, MINUTE_MS } from "../../objects/duration.ts";
import { InputError } from "../../objects/input-error.ts";
import type { JsonMap } from "../../objects/json.ts";
import type { Ref } from "../../objects/ref.ts";
import type { Scenario, ScenarioSource } from "../../scenario/scenario.ts";
import { NOTHING_STUCK, verdictsOf } from "../../simulation/nothing-stuck.ts";
import { type Extensions, type Prepared, prepare } from "../../simulation/prepare.ts";
import type { RunResult } from "../../simulation/result.ts";
import { Simulation } from "../../simulation/simulation.ts";
import { prove } from "../prove/prove.ts";
import { parseReplayToken } from "../prove/replay-token.ts";
import { asTimelineActions, type Edits } from "./change.ts";
import type { Incident } from "./incident.ts";

export type Evidence =
  /** `proved` when a search completed; otherwise it held on every seed that was tried. */
  | { verdict: "held"; proved: boolean; totals: RunResult["totals"] }
  | { verdict: "inconclusive"; detail: string; totals: RunResult["totals"] }
  | { verdict: "violated"; detail: string; chooser?: () => Chooser };

/** Counted in objects hashed, not in time, so that the same input gives the same answer. */
const SEARCH_BUDGET = 300_000;
const END_STATE_CHECKS = new Set(["placed", "spread"]);

function detailOfFirst(verdict: Verdict, results: readonly RunResult[]): string | undefined {
  const first = results.flatMap(verdictsOf).find((judgement) => judgement.verdict === verdict);
  return first && (first.name === NOTHING_STUCK ? first.detail : `${first.name}: ${first.detail}`);
}

export class Trials {
  readonly #source: ScenarioSource;
  readonly #variant: string;
  readonly #seeds: readonly number[];
  readonly #extensions: Extensions;
  /** Candidates are compared over the same span, or one that ends sooner would look cheaper. */
  spanMs: number | undefined;

  constructor(source: ScenarioSource, variant: string, seeds: readonly number[], extensions: Extensions) {
    this.#source = source;
    this.#variant = variant;
    this.#seeds = seeds;
    this.#extensions = extensions;
  }

  /** What the file declares does not matter here: every expectation is to hold. */
  prepare(extra: JsonMap = {}, adjust = (scenario: Scenario) => scenario): Promise<Prepared> {
    const { scenario } = this.#source.resolve(this.#variant, extra);
    const untilMs = scenario.untilMs ?? this.spanMs;
    return prepare(adjust({ ...scenario, untilMs, violates: [], sometimesViolates: [] }), this.#extensions);
  }

  /** On each seed, and then, as far as the budget goes, in every way that chance can fall. */
  async evidenceFor(prepared: Prepared): Promise<Evidence> {
    const results: RunResult[] = [];
    for (const seed of this.#seeds) {
      const result = new Simulation(prepared, seededChooser(seed)).run().result({ events: false });
      const detail = detailOfFirst("violated", [result]);
      if (detail) return { verdict: "violated", detail, chooser: () => seededChooser(seed) };
      results.push(result);
    }
    const worstOf = (key: string) => Math.max(...results.map(({ totals }) => totals[key as keyof typeof totals]));
    const totals = Object.fromEntries(
      Object.keys(results[0]!.totals).map((key) => [key, worstOf(key)]),
    ) as RunResult["totals"];
    const doubt = detailOfFirst("inconclusive", results);
    if (doubt) return { verdict: "inconclusive", detail: doubt, totals };

    const size = prepared.existing.length + prepared.scenario.created.length + 20;
    const proof = await prove(prepared, { shouldStop: (explored) => explored * size > SEARCH_BUDGET });
    const refuted = proof.expectations.find(({ replay }) => replay);
    if (!refuted) return { verdict: "held", proved: proof.ok, totals };
    const chooser = () => replayChooser(parseReplayToken(refuted.replay!), prepared.scenario.seed);
    return { verdict: "violated", detail: `${refuted.name}, by bad luck: ${refuted.detail}`, chooser };
  }

  async prevention(edits: Edits): Promise<Evidence> {
    try {
      return await this.evidenceFor(await this.prepare({ ...edits }));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return { verdict: "violated", detail: `it cannot be applied: ${error.problems[0]!.message}` };
    }
  }

  /**
   * The steps that end the incident once it has happened, if any do: the change alone, or with the stuck pods
   * deleted, or with their workloads restarted. Existing pods keep their priority and their revision.
   */
  async recovery(edits: Edits, incident: Incident, chooser: () => Chooser, stuck: { pods: Ref[]; workloads: Ref[] }) {
    const atMs = incident.quietFromMs + MINUTE_MS;
    const followUps: JsonMap[][] = [
      [],
      stuck.pods.map((pod) => ({ delete: pod })),
      stuck.workloads.map((ref) => ({ restart: ref })),
    ];
    for (const followUp of followUps.filter((steps, at) => at === 0 || steps.length > 0)) {
      const timeline = [
        ...asTimelineActions(edits).map((action) => ({ at: `${atMs}ms`, ...action })),
        ...followUp.map((action) => ({ at: `${atMs + MINUTE_MS}ms`, ...action })),
      ];
      if (await this.#endsWell(timeline, atMs + HOUR_MS, chooser())) return followUp;
    }
    return undefined;
  }

  async #endsWell(timeline: JsonMap[], untilMs: number, chooser: Chooser): Promise<boolean> {
    const endState = (scenario: Scenario) => ({
      ...scenario,
      untilMs,
      expect: scenario.expect.filter(({ check, untilMs }) => END_STATE_CHECKS.has(check) && untilMs === undefined),
    });
    try {
      const prepared = await this.prepare({ timeline }, endState);
      const { ending, waits, expectations } = new Simulation(prepared, chooser).run().result({ events: false });
      return (
        ending !== "looping" &&
        waits.every(({ inInput }) => inInput) &&
        expectations.every(({ verdict }) => verdict !== "violated")
      );
    } catch (error) {
      // A step that makes no sense by then, such as deleting a pod that the change itself has replaced.
      if (error instanceof InputError) return false;
      throw error;
    }
  }
}
