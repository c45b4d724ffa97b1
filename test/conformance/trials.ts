// Plays a case on both sides. A case that differs is played again, more patiently, on a new control plane.

import type { Scenario } from "@simsched/core/scenario/scenario";
import { canonicalJson, isMap, type JsonMap } from "@simsched/core/support/json";
import type { AdmissionCase } from "./admission-cases.ts";
import { compareAnswer } from "./answer.ts";
import { compareApplied } from "./applied.ts";
import type { ApplyCase } from "./cases/applies.ts";
import { Gate } from "./real/gate.ts";
import { Kubectl } from "./real/kubectl.ts";
import { Stage } from "./real/stage.ts";
import type { Recording } from "./recording.ts";
import { type Comparison, compareEndings } from "./simulated.ts";

/** `written` is the scenario as a recording keeps it; a file's is not kept. */
export type Case = { id: string; family: string } & (
  | { scenario: Scenario; written?: JsonMap }
  | { request: AdmissionCase }
  | { apply: ApplyCase }
);

export interface Outcome {
  /** `unconfirmed`: the first real run differed, and the patient ones did not. */
  verdict: "agrees" | "unconfirmed" | "differs";
  differences: string[];
  /** Of the first real run, for scenarios. */
  shares?: Pick<Comparison, "likeness" | "selfLikeness">;
  recording?: Recording;
}

const EFFORT = { sampleSeeds: 40, mostSeeds: 1500, mostStates: 50_000 };
/** Chance has a part in a scenario, so a rare real ending gets more than one opportunity to come again. */
const SCENARIO_REPEATS = 2;
const PATIENCE_OF_A_REPEAT = 3;

/** One lane of the run. It keeps its control plane for as long as the cases suit it. */
export class Trials {
  #open: { purpose: string; plane: Stage | Gate | Kubectl } | undefined;

  async run(subject: Case): Promise<Outcome> {
    const first = await this.#attempt(subject, 1);
    // Nothing in an apply is left to time or chance.
    if (first.verdict === "agrees" || "apply" in subject) return first;
    this.stop();
    for (let repeat = 0; repeat < ("request" in subject ? 1 : SCENARIO_REPEATS); repeat++) {
      const again = await this.#attempt(subject, PATIENCE_OF_A_REPEAT);
      if (again.verdict === "differs") return { ...again, shares: first.shares };
    }
    return { ...first, verdict: "unconfirmed" };
  }

  stop(): void {
    this.#open?.plane.stop();
    this.#open = undefined;
  }

  async #planeFor<Plane extends Stage | Gate | Kubectl>(purpose: string, start: () => Promise<Plane>): Promise<Plane> {
    if (this.#open?.purpose !== purpose) this.stop();
    this.#open ??= { purpose, plane: await start() };
    return this.#open.plane as Plane;
  }

  async #attempt(subject: Case, patience: number): Promise<Outcome> {
    const { id } = subject;
    const outcome = (differences: string[]) =>
      ({ verdict: differences.length > 0 ? "differs" : "agrees", differences }) as const;
    if ("apply" in subject) {
      const { apply } = subject;
      const applied = await (await this.#planeFor("kubectl", Kubectl.start)).play(apply);
      return { ...outcome(await compareApplied(apply, applied)), recording: { id, apply, applied } };
    }
    if ("request" in subject) {
      const { request } = subject;
      // A server that has once dropped a policy with parameters no longer sees new objects of their kind.
      const hasParameters = request.cluster.some(({ spec }) => isMap(spec) && "paramKind" in spec);
      const answer = await (await this.#planeFor(hasParameters ? id : "admission", Gate.start)).ask(request, patience);
      return { ...outcome(await compareAnswer(request, answer)), recording: { id, request, answer } };
    }
    const { scenario, written } = subject;
    const config = scenario.settings.scheduler;
    const stage = await this.#planeFor(canonicalJson(config), () => Stage.start(config));
    const endings = [await stage.play(scenario, patience)];
    const { missed, ...shares } = await compareEndings(scenario, endings, EFFORT);
    return { ...outcome(missed), shares, recording: written && { id, scenario: written, endings } };
  }
}
