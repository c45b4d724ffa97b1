// Does a change end the incident once it has happened? Existing pods keep their priority and their revision.

import type { Scenario } from "../../scenario/scenario.ts";
import { HOUR_MS, MINUTE_MS } from "../../support/duration.ts";
import { InputError } from "../../support/input-error.ts";
import type { JsonMap } from "../../support/json.ts";
import { asTimelineActions, type Edits } from "./change.ts";
import type { Incident } from "./incident.ts";
import { doubtIn, outcomeOf, type SuggestRun } from "./outcome.ts";
import type { Comparison } from "./trade-offs.ts";
import type { Trials } from "./trial.ts";

export interface Recovery extends Comparison {
  followUp: JsonMap[];
  /** False when the follow-up, or waiting, ends the incident without the change. */
  needsChange: boolean;
  /** Something that is not modelled could undo it. */
  isDoubted: boolean;
}

const END_STATE_CHECKS = new Set(["placed", "spread"]);

export class Recoveries {
  readonly #trials: Trials;
  readonly #incident: Incident;
  /** None; deleting the stuck pods; restarting their workloads. */
  readonly #followUps: JsonMap[][];
  readonly #withoutChange = new Map<JsonMap[], SuggestRun | undefined>();

  constructor(trials: Trials, incident: Incident) {
    this.#trials = trials;
    this.#incident = incident;
    const { pods, workloads } = incident.lasting;
    const actions = [pods.map((pod) => ({ delete: pod })), workloads.map((ref) => ({ restart: ref }))];
    this.#followUps = [[], ...actions.filter(({ length }) => length > 0)];
  }

  /** With the first follow-up that works, if any does. */
  async with(edits: Edits): Promise<Recovery | undefined> {
    for (const followUp of this.#followUps) {
      const outcome = await this.#play(edits, followUp);
      if (!this.#endsWell(outcome)) continue;
      const needsChange = !this.#endsWell(await this.#playUnchanged(followUp));
      const leftAlone = await this.#playUnchanged(this.#followUps[0]!);
      const isDoubted = doubtIn(outcome!.expectations) !== undefined;
      return { followUp, needsChange, isDoubted, changed: [outcome!], unchanged: leftAlone ? [leftAlone] : [] };
    }
    return undefined;
  }

  #endsWell(outcome: SuggestRun | undefined): boolean {
    return (
      outcome?.simulated.every(({ verdict }) => verdict === "held") === true &&
      !outcome.lasting.some(({ workload }) => this.#incident.lasting.workloads.includes(workload))
    );
  }

  async #playUnchanged(followUp: JsonMap[]): Promise<SuggestRun | undefined> {
    if (!this.#withoutChange.has(followUp)) this.#withoutChange.set(followUp, await this.#play({}, followUp));
    return this.#withoutChange.get(followUp);
  }

  async #play(edits: Edits, followUp: JsonMap[]): Promise<SuggestRun | undefined> {
    const atMs = this.#incident.quietFromMs + MINUTE_MS;
    const timeline = [
      ...asTimelineActions(edits).map((action) => ({ at: `${atMs}ms`, ...action })),
      ...followUp.map((action) => ({ at: `${atMs + MINUTE_MS}ms`, ...action })),
    ];
    const endState = (scenario: Scenario) => ({
      ...scenario,
      untilMs: atMs + HOUR_MS,
      expect: scenario.expect.filter(({ check, untilMs }) => END_STATE_CHECKS.has(check) && untilMs === undefined),
    });
    try {
      return await outcomeOf(await this.#trials.prepare({ timeline }, endState), this.#incident.start);
    } catch (error) {
      // A step that makes no sense by then, such as deleting a pod that the change itself has replaced.
      if (error instanceof InputError) return undefined;
      throw error;
    }
  }
}
