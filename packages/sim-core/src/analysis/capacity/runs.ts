// The runs behind one answer, and what they leave in doubt.

import { canAddNodes } from "../../provisioning/provisioners.ts";
import type { Scenario } from "../../scenario/scenario.ts";
import { activityIn } from "../../simulation/judgement/activity.ts";
import type { Doubts } from "../../simulation/judgement/doubts.ts";
import { doubtsOf, joinDoubts, notAssumed } from "../../simulation/judgement/doubts.ts";
import { noticesAgainst } from "../../simulation/judgement/impact.ts";
import type { Extensions } from "../../simulation/prepare.ts";
import { once } from "../../support/memo.ts";
import type { Team } from "../team.ts";
import type { Loss } from "./result.ts";
import type { CapacityTrial } from "./trial.ts";
import { playTrial } from "./trial.ts";

export type Uncertainty = Pick<CapacityRuns, "doubts" | "anyRanAway">;

/** What all the runs behind one answer share. */
export class CapacityRuns {
  doubts: Doubts = joinDoubts([]);
  readonly survive: Loss | undefined;
  /** A loop stopped the clock in one of them, so what that run would have shown is not known. */
  anyRanAway = false;
  readonly team: Team | undefined;
  readonly #extensions: Extensions | undefined;

  #runs = 0;

  constructor(survive: Loss | undefined, extensions?: Extensions, team?: Team) {
    this.team = team;
    this.survive = survive;
    this.#extensions = extensions;
  }

  async play(scenario: Scenario, turn = 0): Promise<CapacityTrial> {
    return this.noted(await playTrial(scenario, this.#extensions, turn));
  }

  /** What the work's runs leave in doubt is given with its result, and counts only once that is passed to `add`. */
  async apart<Result>(work: () => Promise<Result>): Promise<Result & Uncertainty> {
    const { doubts, anyRanAway } = this;
    [this.doubts, this.anyRanAway] = [joinDoubts([]), false];
    try {
      return { ...(await work()), doubts: this.doubts, anyRanAway: this.anyRanAway };
    } finally {
      [this.doubts, this.anyRanAway] = [doubts, anyRanAway];
    }
  }

  add({ doubts, anyRanAway }: Uncertainty): void {
    this.doubts = joinDoubts([this.doubts, doubts]);
    this.anyRanAway ||= anyRanAway;
  }

  noted(candidate: CapacityTrial): CapacityTrial {
    const { simulation } = candidate.cluster;
    const { existing, scenario } = simulation.prepared;
    // Warnings are about the input, and only the first run is of the input as it stands.
    const notices = simulation.notices().filter(({ kind }) => kind !== "warning" || this.#runs === 0);
    const activity = once(() => activityIn(simulation.world, existing, canAddNodes(scenario)));
    const against = noticesAgainst("held", { check: "stuck" }, notAssumed(notices, scenario.assume), activity);
    this.doubts = joinDoubts([this.doubts, doubtsOf(notices, scenario.assume, new Map([["answer", against]]))]);
    this.anyRanAway ||= candidate.cluster.simulation.ranAway;
    this.#runs++;
    return candidate;
  }
}
