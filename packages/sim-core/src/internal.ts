// INTERNAL: what the command line needs of the core. It is not published, and any name here may change.
export { ROUTINE_RULES } from "./admission/draft.ts";
export { GATEKEEPER_GROUPS, isGatekeeperPolicy } from "./admission/external/kinds.ts";
export { hasWildcard, matchesWildcard } from "./admission/kyverno/patterns/wildcard.ts";
export { NAMESPACE_PLACEMENT } from "./admission/namespace-placement.ts";
export { type AdmissionReport, type AdmissionResult, admitManifests, type RuleChanges } from "./analysis/admit.ts";
export { capacity, countJob } from "./analysis/capacity/capacity.ts";
export type {
  Attempt,
  CapacityQuestion,
  CapacityResult,
  NodeRoom,
  NodeShape,
  PoolRoom,
  Room,
  Sizing,
} from "./analysis/capacity/result.ts";
export { WHAT_IFS, type WhatIf } from "./analysis/capacity/result.ts";
export { type Candidate, type Decision, decide } from "./analysis/decision/decision.ts";
export { outlinesOf, type VariantOutline } from "./analysis/decision/outline.ts";
export type { JudgedVariant, Standing } from "./analysis/decision/standing.ts";
export { changesOfVariant, type VariantChange } from "./analysis/decision/variant-changes.ts";
export { stagedDiff } from "./analysis/diff/diff.ts";
export type { ChangedLine, DiffFinding, DiffResult } from "./analysis/diff/result.ts";
export { type Baseline, parseBaseline, updatedBaseline } from "./analysis/drill/baseline.ts";
export { conclude, joinDrills } from "./analysis/drill/drill.ts";
export { DrillRunner, type Played, type TrialResult } from "./analysis/drill/drill-runner.ts";
export { withFixes } from "./analysis/drill/groups/fixes.ts";
export { findingsIn, groupFindings, trialPhrases } from "./analysis/drill/groups/groups.ts";
export { reproductionOf } from "./analysis/drill/groups/reproduction.ts";
export { nameOfTrial, type PlanOptions, type Trial } from "./analysis/drill/plan.ts";
export {
  type DrillFix,
  type DrillGroup,
  type DrillProblem,
  type DrillResult,
  type Finding,
  type FindingGroup,
  hasNodes,
  type Signature,
} from "./analysis/drill/result.ts";
export { totalOf } from "./analysis/explain/attempt-fields.ts";
export { explain } from "./analysis/explain/explain.ts";
export type { Explanation, NodeExplanation, PodExplanation } from "./analysis/explain/explanation.ts";
export { lintNotices } from "./analysis/lint/lint.ts";
export { type Remark, type Validation, validate } from "./analysis/lint/validate.ts";
export { playDiffFinding, playDrillFix, playDrillGroup } from "./analysis/playback/finding-playback.ts";
export type {
  AttemptSummary,
  NodePhase,
  NodeTrack,
  Playback,
  PodPhase,
  PodTrack,
  WorkloadTrack,
} from "./analysis/playback/playback.ts";
export { PLAYBACK_LIMITS, type PlaybackOptions, recordPlayback } from "./analysis/playback/record-playback.ts";
export { INPUT_MS, latest, type Series, valueAtTime, varies } from "./analysis/playback/series.ts";
export type { DistinctEnding } from "./analysis/prove/endings.ts";
export { type ExpectationProof, type ProofResult, prove } from "./analysis/prove/prove.ts";
export { choicesOfToken, parseReplayToken } from "./analysis/prove/replay-token.ts";
export { type DecisiveChoice, hasDelays } from "./analysis/sampling/counterexample.ts";
export type { Difference } from "./analysis/suggest/differences.ts";
export type { Fix } from "./analysis/suggest/fix.ts";
export { type FilePlan, type MapEdit, NoDiff, planFor } from "./analysis/suggest/in-files/plan.ts";
export { isSameScenario } from "./analysis/suggest/in-files/same-scenario.ts";
export { type Suggestions, suggest } from "./analysis/suggest/suggest.ts";
export { sampleJob } from "./analysis/suggest/trial.ts";
export type { HelperJob, Team } from "./analysis/team.ts";
export { groupOf, isKnownKind, type KindInfo, KNOWN_KINDS, kindNamed } from "./api/kinds.ts";
export type { Amounts } from "./api/pod/resources.ts";
export { commandSleepMs, hookSleepMs } from "./api/pod/sleeps.ts";
export { isSidecar } from "./api/pod/traits.ts";
export { describeAmount, parseQuantity } from "./api/quantity.ts";
export { controllerOf, kindOfRef, nameOfRef, refOf } from "./api/ref.ts";
export { formatSelector } from "./api/selector-text.ts";
export type { ConfigMap } from "./api/shapes/cluster.ts";
export type { KubeObject, Labels } from "./api/shapes/meta.ts";
export type { Container, PodTemplate } from "./api/shapes/pod.ts";
export { driverTraits } from "./api/storage/drivers.ts";
export {
  APP_ARMOR_ANNOTATION,
  LAST_APPLIED_ANNOTATION,
  PREFERRED,
  PROVIDER_POOL_LABELS,
  REQUIRED,
} from "./api/well-known.ts";
export { isPod, templatePathOf } from "./api/workload.ts";
export { WORKLOAD_KINDS } from "./api/workload-kind.ts";
export { policyIn } from "./autoscaling/descheduler/source.ts";
export { isSameTemplate, templateHash } from "./controllers/owned/template.ts";
export { type ChoiceKind, replayChooser, seededChooser } from "./engine/choices/chooser.ts";
export type { Notice } from "./engine/notices.ts";
export { NOTHING_STUCK } from "./expectations/check.ts";
export { fixBudgetOf, timeBudget } from "./library/time-budget.ts";
export { decode } from "./node/decode.ts";
export { filesAt, readText, STDIN } from "./node/disk.ts";
export { isUneditedExport, withExportHeader } from "./node/export-header.ts";
export { checkOut } from "./node/git-revision.ts";
export {
  inputWords,
  type ReadOptions,
  readEachScenario,
  readInput,
  readManifests,
  readScenarios,
} from "./node/read.ts";
export { readChange } from "./node/read-change.ts";
export { type Role, roleOf } from "./node/role.ts";
export { soleSource } from "./node/sole-source.ts";
export { nodesOfCloudGroup, providerPoolOf } from "./provisioning/cloud/cloud-names.ts";
export { flagsOfContainer, runsAutoscaler } from "./provisioning/cluster-autoscaler/deployment.ts";
export {
  autoscalerSettingsSchema,
  GROUP_FLAGS,
  isWithoutEffect,
  REPEATED_FLAGS,
} from "./provisioning/cluster-autoscaler/settings.ts";
export { runsKarpenter } from "./provisioning/karpenter/controller.ts";
export { KARPENTER_FLAGS, variableOf } from "./provisioning/karpenter/settings.ts";
export { groupsInStatus, isAutoscalerStatus, STATUS_NAME } from "./scenario/cluster-autoscaler/status.ts";
export { scenarioJsonSchema } from "./scenario/format/json-schema.ts";
export { BASE_VARIANT } from "./scenario/format/schema.ts";
export { MOST_FILE_BYTES } from "./scenario/limits.ts";
export { locatedProblem, locating } from "./scenario/locating.ts";
export {
  type Gap,
  type InferredGroup,
  noticesOnGaps,
  type SnapshotFacts,
  TRIMMED_ANNOTATION,
} from "./scenario/manifests/snapshot.ts";
export { UNMODELLED } from "./scenario/manifests/unmodelled.ts";
export type { Locate, Resolved, Scenario, ScenarioSource } from "./scenario/scenario.ts";
export { taintField } from "./scenario/shorthands/nodes.ts";
export { blankStarter, starterFor } from "./scenario/starter.ts";
export type { ReportKind } from "./scenario/text/own-output.ts";
export { type SpreadReport, spreadRows } from "./scheduler/explain/spread-report.ts";
export { fixedTimings } from "./simulation/fixed-timings.ts";
export {
  type Doubts,
  idsToAssume,
  joinDoubts,
  notModelled,
  type UnmodelledEntry,
} from "./simulation/judgement/doubts.ts";
export { prepare } from "./simulation/prepare.ts";
export type { Prepared } from "./simulation/prepared.ts";
export { changeRecorder } from "./simulation/result/change-recorder.ts";
export { holderRows } from "./simulation/result/holders.ts";
export type { ExpectationResult, RunEvent, RunResult } from "./simulation/result/result.ts";
export { shortened, type TimelineLine, timelineLinesOf } from "./simulation/result/timeline-lines.ts";
export { countedFromOneTime, countedUntilOneTime, type Figure, figuresFor } from "./simulation/result/totals.ts";
export { locateWaits, type Wait, type WaitField, withoutSummaries } from "./simulation/result/waits.ts";
export { simulationsOf } from "./simulation/shared-start.ts";
export { Simulation } from "./simulation/simulation.ts";
export { type Status, statusOf, worstStatus } from "./simulation/verdict.ts";
export { countOf, entryOf, groupBy, sumOf } from "./support/collections.ts";
export { formatDuration, MINUTE_MS, parseDuration, SECOND_MS } from "./support/duration.ts";
export { hashText, NAME_ALPHABET } from "./support/hash.ts";
export {
  describeProblem,
  type FieldPath,
  formatLocation,
  formatPath,
  InputError,
  type Problem,
  type SourceLocation,
} from "./support/input-error.ts";
export { compareText, isMap, type JsonMap, own, setOwn } from "./support/json.ts";
export { suggestionFor } from "./support/nearest.ts";
export { counted, foldedNames, listed, oneLine } from "./support/phrases.ts";
export { hasText, mapsIn, textsIn } from "./support/walk.ts";
