// The API server's rules for the workload kinds.
import type { FieldPath } from "../../support/input-error.ts";
import { deepEqual, type JsonMap } from "../../support/json.ts";
import { matchesSelector } from "../selector.ts";
import type { IntOrPercent, LabelSelector } from "../shapes/meta.ts";
import type { PodTemplate } from "../shapes/pod.ts";
import type { Rollout } from "../shapes/rollout.ts";
import type { CronJob, DaemonSet, Deployment, Job, JobSpec, ReplicaSet, StatefulSet } from "../shapes/workloads.ts";
import { type Errors, type FieldError, invalid, notAllowed, notNegative, oneOf, required } from "./field-errors.ts";
import { changedAmong, IMMUTABLE } from "./immutable.ts";
import { annotationErrors, labelErrors, selectorErrors } from "./names.ts";
import { podSpecErrors } from "./pod.ts";

/** Scaling, the commonest update by far, keeps the template, which was sound when it was stored. */
function* templateErrors(
  path: FieldPath,
  template: PodTemplate,
  old: PodTemplate | undefined,
  claimed?: string[],
): Errors {
  if (template === old) return;
  yield* labelErrors([...path, "labels"], template.metadata?.labels);
  yield* annotationErrors([...path, "annotations"], template.metadata?.annotations);
  yield* podSpecErrors([...path, "spec"], template.spec, claimed);
}

type Replicated = Deployment | ReplicaSet | StatefulSet | DaemonSet | Rollout;

function* replicatedErrors(workload: Replicated, old: Replicated | undefined): Errors {
  const { kind, spec } = workload;
  const { template, minReadySeconds, revisionHistoryLimit } = spec;
  const selector: LabelSelector | undefined = spec.selector;
  if ("replicas" in spec) yield* notNegative(["spec", "replicas"], spec.replicas);
  if (template !== old?.spec.template || selector !== old.spec.selector) {
    if (!selector && kind !== "DaemonSet") yield required(["spec", "selector"]);
    yield* selectorErrors(["spec", "selector"], selector);
    if (selector && Object.keys(selector.matchLabels ?? {}).length + (selector.matchExpressions?.length ?? 0) === 0) {
      const noun = kind === "ReplicaSet" ? "deployment" : kind.toLowerCase();
      yield invalid(["spec", "selector"], selector, `empty selector is invalid for ${noun}`);
    }
    const labels = template.metadata?.labels;
    if (!matchesSelector(selector, labels)) {
      yield invalid(["spec", "template", "metadata", "labels"], labels, "`selector` does not match template `labels`");
    }
    const claimed = kind === "StatefulSet" ? spec.volumeClaimTemplates?.map(({ metadata }) => metadata.name) : [];
    yield* templateErrors(["spec", "template"], template, undefined, claimed);
    yield* oneOf(["spec", "template", "spec", "restartPolicy"], template.spec.restartPolicy, ["Always"]);
    if (template.spec.activeDeadlineSeconds !== undefined) {
      const detail = `activeDeadlineSeconds in ${kind === "Deployment" ? "ReplicaSet" : kind} is not Supported`;
      yield notAllowed(["spec", "template", "spec", "activeDeadlineSeconds"], detail);
    }
  }
  yield* notNegative(["spec", "minReadySeconds"], minReadySeconds);
  if (kind !== "StatefulSet") yield* notNegative(["spec", "revisionHistoryLimit"], revisionHistoryLimit);
  if (old && kind !== "StatefulSet" && !deepEqual(selector, old.spec.selector))
    yield invalid(["spec", "selector"], selector, IMMUTABLE);
}

const amountOf = (value: IntOrPercent | undefined) => Number.parseInt(String(value ?? 0), 10);

export function* boundErrors(path: FieldPath, value: IntOrPercent | undefined, isCapped = true): Errors {
  if (typeof value === "number") yield* notNegative(path, value);
  else if (isCapped && amountOf(value) > 100) yield invalid(path, value, "must not be greater than 100%");
}

function* deploymentErrors(deployment: Deployment, old?: Deployment): Errors {
  yield* replicatedErrors(deployment, old);
  const { strategy, progressDeadlineSeconds, minReadySeconds = 0 } = deployment.spec;
  const at = ["spec", "strategy", "rollingUpdate"];
  yield* oneOf(["spec", "strategy"], strategy?.type, ["Recreate", "RollingUpdate"]);
  if (strategy?.type === "Recreate" && strategy.rollingUpdate) {
    yield notAllowed(at, "may not be specified when strategy `type` is 'Recreate'");
  } else if (strategy?.rollingUpdate) {
    const { maxSurge, maxUnavailable } = strategy.rollingUpdate;
    yield* boundErrors([...at, "maxUnavailable"], maxUnavailable);
    yield* boundErrors([...at, "maxSurge"], maxSurge, false);
    if (amountOf(maxSurge) === 0 && amountOf(maxUnavailable) === 0) {
      yield invalid([...at, "maxUnavailable"], maxUnavailable, "may not be 0 when `maxSurge` is 0");
    }
  }
  if (progressDeadlineSeconds !== undefined && progressDeadlineSeconds <= minReadySeconds) {
    yield invalid(["spec", "progressDeadlineSeconds"], progressDeadlineSeconds, "must be greater than minReadySeconds");
  }
}

/** Argo's controller finds these, and does nothing more for the Rollout. */
function* rolloutErrors(rollout: Rollout): Errors {
  const { workloadRef, strategy } = rollout.spec;
  const { canary, blueGreen } = strategy;
  if (!workloadRef) yield* replicatedErrors(rollout, undefined);
  if (!canary === !blueGreen) yield required(["spec", "strategy"], "exactly one of canary and blueGreen");
  const at = ["spec", "strategy", "canary"];
  if (amountOf(canary?.maxSurge ?? 1) === 0 && amountOf(canary?.maxUnavailable ?? 1) === 0)
    yield invalid([...at, "maxSurge"], canary!.maxSurge, "MaxSurge and MaxUnavailable both can not be zero");
  const whole = canary?.trafficRouting?.maxTrafficWeight ?? 100;
  for (const [index, { setWeight = 0, setCanaryScale }] of canary?.steps?.entries() ?? []) {
    if (setWeight > whole) yield invalid([...at, "steps", index, "setWeight"], setWeight, `must be at most ${whole}`);
    if (setCanaryScale && !canary!.trafficRouting) yield required([...at, "trafficRouting"], "setCanaryScale needs it");
  }
}

const STATEFUL_SET_MUTABLE =
  "replicas ordinals template updateStrategy revisionHistoryLimit persistentVolumeClaimRetentionPolicy minReadySeconds".split(
    " ",
  );

/** Without what the server adds to claim templates, which a dump has and a manifest lacks. */
function fixedPartOf({ spec }: StatefulSet): JsonMap {
  const volumeClaimTemplates = spec.volumeClaimTemplates?.map(({ metadata, spec }) => ({ metadata, spec }));
  const entries = Object.entries({ ...spec, volumeClaimTemplates });
  return Object.fromEntries(entries.filter(([field]) => !STATEFUL_SET_MUTABLE.includes(field)));
}

function* statefulSetErrors(set: StatefulSet, old?: StatefulSet): Errors {
  const { podManagementPolicy, updateStrategy, ordinals } = set.spec;
  if (podManagementPolicy && podManagementPolicy !== "OrderedReady" && podManagementPolicy !== "Parallel") {
    yield invalid(["spec", "podManagementPolicy"], podManagementPolicy, "must be 'OrderedReady' or 'Parallel'");
  }
  const at = ["spec", "updateStrategy"];
  if (updateStrategy?.type === "OnDelete" && updateStrategy.rollingUpdate) {
    yield invalid(
      [...at, "rollingUpdate"],
      updateStrategy.rollingUpdate,
      "only allowed for updateStrategy 'RollingUpdate'",
    );
  } else if (updateStrategy?.type && updateStrategy.type !== "OnDelete" && updateStrategy.type !== "RollingUpdate") {
    yield invalid(at, updateStrategy, "must be 'RollingUpdate' or 'OnDelete'");
  }
  yield* notNegative([...at, "rollingUpdate", "partition"], updateStrategy?.rollingUpdate?.partition);
  yield* notNegative(["spec", "ordinals", "start"], ordinals?.start);
  yield* replicatedErrors(set, old);
  if (old && !deepEqual(fixedPartOf(set), fixedPartOf(old))) {
    const quoted = STATEFUL_SET_MUTABLE.map((field) => `'${field}'`);
    const fields = `${quoted.slice(0, -1).join(", ")} and ${quoted.at(-1)}`;
    yield notAllowed(["spec"], `updates to statefulset spec for fields other than ${fields} are forbidden`);
  }
}

function* daemonSetErrors(set: DaemonSet, old?: DaemonSet): Errors {
  yield* replicatedErrors(set, old);
  const { type, rollingUpdate } = set.spec.updateStrategy ?? {};
  yield* oneOf(["spec", "updateStrategy"], type, ["RollingUpdate", "OnDelete"]);
  if (type !== "RollingUpdate" || !rollingUpdate) return;
  const at = (field: string) => ["spec", "updateStrategy", "rollingUpdate", field];
  const { maxSurge, maxUnavailable } = rollingUpdate;
  yield* boundErrors(at("maxUnavailable"), maxUnavailable);
  yield* boundErrors(at("maxSurge"), maxSurge);
  const [surges, stops] = [amountOf(maxSurge) !== 0, amountOf(maxUnavailable) !== 0];
  if (surges && stops) yield invalid(at("maxSurge"), maxSurge, "may not be set when maxUnavailable is non-zero");
  if (!surges && !stops) yield required(at("maxUnavailable"), "cannot be 0 when maxSurge is 0");
}

function* jobSpecErrors(path: FieldPath, spec: JobSpec, old?: JobSpec): Errors {
  for (const field of [
    "parallelism",
    "completions",
    "activeDeadlineSeconds",
    "backoffLimit",
    "ttlSecondsAfterFinished",
  ] as const) {
    yield* notNegative([...path, field], spec[field]);
  }
  yield* oneOf([...path, "completionMode"], spec.completionMode, ["NonIndexed", "Indexed"]);
  if (spec.completionMode === "Indexed" && spec.completions === undefined) {
    yield required([...path, "completions"], "when completion mode is Indexed");
  }
  yield* templateErrors([...path, "template"], spec.template, old?.template);
  if (spec.template.spec.restartPolicy === "Always") {
    yield required([...path, "template", "spec", "restartPolicy"], 'valid values: "OnFailure", "Never"');
  }
}

/** The server prints the whole template here, which could hold secrets. */
const changedTemplate = (): FieldError => invalid(["spec", "template"], {}, IMMUTABLE);

const JOB_FIXED = "selector completionMode podFailurePolicy backoffLimitPerIndex managedBy successPolicy"
  .split(" ")
  .map((field) => `spec.${field}`);

/** A Job that has never started may still be told where to run. */
function withoutSteering({ spec }: PodTemplate): JsonMap {
  const { nodeSelector: _selector, tolerations: _tolerations, schedulingGates: _gates, affinity, ...rest } = spec;
  return { ...rest, podAffinity: affinity?.podAffinity, podAntiAffinity: affinity?.podAntiAffinity };
}

function* jobErrors({ spec }: Job, old?: Job): Errors {
  yield* jobSpecErrors(["spec"], spec, old?.spec);
  if (!old) return;
  if (spec.completions !== old.spec.completions && spec.completionMode !== "Indexed") {
    yield invalid(["spec", "completions"], spec.completions, IMMUTABLE);
  }
  const mayBeSteered = old.spec.suspend && !old.status?.startTime;
  const fixedPart = (template: PodTemplate) => (mayBeSteered ? withoutSteering(template) : template);
  if (!deepEqual(fixedPart(spec.template), fixedPart(old.spec.template))) yield changedTemplate();
  yield* changedAmong(JOB_FIXED, { spec }, old);
}

function* cronJobErrors({ spec }: CronJob, old?: CronJob): Errors {
  yield* notNegative(["spec", "startingDeadlineSeconds"], spec.startingDeadlineSeconds);
  yield* oneOf(["spec", "concurrencyPolicy"], spec.concurrencyPolicy, ["Allow", "Forbid", "Replace"]);
  yield* jobSpecErrors(["spec", "jobTemplate", "spec"], spec.jobTemplate.spec, old?.spec.jobTemplate.spec);
}

export const WORKLOAD_RULES = {
  Deployment: deploymentErrors,
  ReplicaSet: replicatedErrors,
  StatefulSet: statefulSetErrors,
  DaemonSet: daemonSetErrors,
  Job: jobErrors,
  CronJob: cronJobErrors,
  Rollout: rolloutErrors,
};
