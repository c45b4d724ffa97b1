import type { Router } from "../admission/policies/routes.ts";
import type { Ref } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { Wiring } from "../engine/wiring.ts";
import type { World } from "../engine/world.ts";
import type { ExpectationMonitor } from "../expectations/monitor.ts";
import type { Scenario } from "../scenario/scenario.ts";
import type { InputState } from "./judgement/input-state.ts";

/** What all runs of a scenario share. */
export interface Prepared {
  readonly scenario: Scenario;
  readonly wiring: Wiring<World>;
  /** What the world is loaded with: the scenario's existing objects, completed. */
  readonly existing: readonly KubeObject[];
  /** Every object that is there at the start, or that the scenario creates or applies. */
  readonly given: readonly KubeObject[];
  readonly monitors: readonly ExpectationMonitor[];
  readonly router: Router;
  readonly input: InputState;
  stuckInBase(workload: Ref): boolean;
  /** A program has added plugins, admission steps or checks, of which nothing can be assumed. */
  readonly hasUserCode: boolean;
}
