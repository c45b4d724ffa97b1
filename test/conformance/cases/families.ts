import type { JsonMap } from "@simsched/core/support/json";
import { churn } from "./churn.ts";
import { decision, wakeUp } from "./decisions.ts";
import { deviceDecision, deviceRelease } from "./devices.ts";
import { Dice } from "./dice.ts";
import { drain, noExecute, preemption } from "./disruptions.ts";
import { jobs } from "./jobs.ts";
import { type Plot, scenarioOf } from "./parts.ts";
import { neighbours, overlap, quota, rollout } from "./rollouts.ts";
import { volumes } from "./volumes.ts";

export const SCENARIO_FAMILIES: Record<string, (dice: Dice) => Plot> = {
  rollout,
  overlap,
  neighbours,
  quota,
  churn,
  drain,
  "no-execute": noExecute,
  preemption,
  volumes,
  jobs,
  decision,
  "wake-up": wakeUp,
  "device-decision": deviceDecision,
  "device-release": deviceRelease,
};

export function randomScenario(family: string, seed: number): JsonMap {
  const name = `${family}-${seed}`;
  return scenarioOf(name, SCENARIO_FAMILIES[family]!(Dice.seeded(name)));
}
