// What every format of the run report is drawn from.
import type { RunResult } from "@simsched/core/simulation/result";
import type { Beat } from "@simsched/core/simulation/story";

export interface VariantReport {
  name: string;
  /** One per seed. */
  runs: RunResult[];
  /** The run that is told: the first that is not ok, else the first. */
  shown: RunResult;
  story?: Beat[];
}

export interface ScenarioReport {
  name: string;
  description?: string;
  timings: string[];
  variants: VariantReport[];
}
