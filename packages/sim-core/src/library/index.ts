// The public API of @simsched/core. Each name here is a promise for ever.
export type { CapacityResult } from "../analysis/capacity/result.ts";
export type { DiffResult } from "../analysis/diff/result.ts";
export type { DrillResult } from "../analysis/drill/result.ts";
export type { Explanation, NodeExplanation, PodExplanation } from "../analysis/explain/explanation.ts";
export type { ProofResult } from "../analysis/prove/prove.ts";
export type { Suggestions } from "../analysis/suggest/suggest.ts";
export type { RunEvent, RunResult } from "../simulation/result/result.ts";
export { InputError } from "../support/input-error.ts";
export { assertScenario } from "./assert-scenario.ts";
export type { Cluster, KubeNode, KubeObject, Pod } from "./cluster.ts";
export type { ScenarioDefinition } from "./definition.ts";
export { diff } from "./diff.ts";
export type { AdmissionStep, CustomCheck, Extensions, SchedulerPlugin } from "./extensions.ts";
export { capacity, drill, explain, prove, run, suggest } from "./questions.ts";
export { buildScenario, parseScenario, type Scenario } from "./scenario.ts";
export { type Simulation, simulate } from "./simulate.ts";
