// `settings.autoscaler`: the flags of cluster-autoscaler, under their own names. Durations become milliseconds.
import * as z from "zod";
import type { Features } from "../../api/features.ts";
import { durationField } from "../../api/field-schemas.ts";
import { HOUR_MS } from "../../support/duration.ts";

/** Helm values often hold a flag's value as text. */
const fromText = (input: unknown) => {
  if (input === "true" || input === "false") return input === "true";
  return typeof input === "string" && /^-?\d*\.?\d+$/.test(input) ? Number(input) : input;
};

const toggle = (initial: boolean) => z.preprocess(fromText, z.boolean()).default(initial);
/** For a flag whose default depends on the version or on another flag: see `flagsOf`. */
const unset = <Value>(value: z.ZodType<Value>) => z.preprocess(fromText, value).optional();
const count = (initial: number) => z.preprocess(fromText, z.int().min(0)).default(initial);
const fraction = (initial: number, most = 1) => z.preprocess(fromText, z.number().min(0).max(most)).default(initial);
const duration = (initial: string) => durationField.prefault(initial);
/** A flag that may be repeated. */
const several = <Item>(item: z.ZodType<Item>) =>
  z.preprocess((input) => (typeof input === "string" ? [input] : input), z.array(item)).default([]);

const range = (initial: string) =>
  z
    .string()
    .regex(/^\d+:\d+$/, 'this is not a range\nWrite min:max in quotes, such as "0:64".')
    .transform((text) => ({ min: Number(text.split(":")[0]), max: Number(text.split(":")[1]) }))
    .refine(({ min, max }) => min <= max, "the minimum is above the maximum\nWrite min:max.")
    .prefault(initial);

const EXPANDERS = ["least-waste", "least-nodes", "most-pods", "priority", "random", "price", "grpc"] as const;
export type ExpanderName = (typeof EXPANDERS)[number];

const expanderChain = z
  .preprocess(
    (input) => (typeof input === "string" ? input.split(",").map((name) => name.trim()) : input),
    z
      .array(z.enum(EXPANDERS))
      .min(1)
      .refine((names) => new Set(names).size === names.length, "an expander is named twice\nName each one once.")
      .refine((names) => !names.slice(0, -1).includes("random"), "random leaves no tie to break\nPut it last."),
  )
  .optional();

/** Real flags that can change what happens and are not simulated, with the values at which they change nothing. */
export const UNSIMULATED_FLAGS: Readonly<Record<string, readonly string[]>> = {
  "allowed-scheduler-names": [""],
  "async-node-groups": ["false"],
  "bypassed-scheduler-names": [""],
  "capacity-buffer-pod-injection-enabled": ["false"],
  "capacity-quotas-enabled": ["false"],
  "drain-priority-config": [""],
  "enable-csi-node-aware-scheduling": ["false"],
  "enable-dynamic-resource-allocation": ["false"],
  "enable-proactive-scaleup": ["false"],
  "enable-provisioning-requests": ["false"],
  estimator: ["binpacking"],
  "fastpath-binpacking-enabled": ["false"],
  "gpu-total": [""],
  "max-node-startup-time": ["15m", "15m0s"],
  "node-autoprovisioning-enabled": ["false"],
  "node-deletion-batcher-interval": ["0", "0s"],
  "node-info-cache-expire-time": ["87600h"],
  "parallel-drain": ["true"],
  "salvo-scale-up": ["false"],
  "scale-from-unschedulable": ["false"],
  "scale-up-from-zero": ["true"],
  "scheduler-config-file": [""],
};

export const REPEATED_FLAGS = [
  "startup-taint",
  "ignore-taint",
  "status-taint",
  "balancing-ignore-label",
  "balancing-label",
];

/** Real flags about the process, the cloud account, or a feature that another flag turns on. */
const FLAGS_WITHOUT_EFFECT = `address alsologtostderr aws-use-static-instance-list bulk-mig-instances-listing-enabled
  capacity-buffer-controller-enabled capacity-buffer-pod-dry-run-enabled check-capacity-batch-processing
  check-capacity-processor-instance check-capacity-provisioning-request-batch-timebox
  check-capacity-provisioning-request-max-batch-size cloud-config cloud-provider cluster-name
  cluster-snapshot-parallelism clusterapi-cloud-config-authoritative debugging-snapshot-enabled
  dynamic-node-delete-delay-after-taint-enabled emit-per-nodegroup-metrics feature-gates force-delete-failed-nodes
  gce-concurrent-refreshes gce-expander-ephemeral-storage-support gce-mig-instances-min-refresh-wait-time
  grpc-expander-cert grpc-expander-url kube-api-content-type kube-client-burst kube-client-qps kubeconfig kubernetes
  leader-elect leader-elect-lease-duration leader-elect-renew-deadline leader-elect-resource-lock
  leader-elect-resource-name leader-elect-retry-period logging-format logtostderr max-autoprovisioned-node-group-count
  max-binpacking-time max-bulk-soft-taint-time max-failing-time max-inactivity max-node-skip-eval-time-tracker-enabled
  max-nodegroup-binpacking-duration max-startup-time node-deletion-candidate-ttl node-deletion-delay-timeout
  node-group-auto-discovery node-removal-latency-tracking-enabled nodes parallel-scale-up pod-injection-limit
  predicate-parallelism profiling provisioning-request-initial-backoff-time
  provisioning-request-max-backoff-cache-size provisioning-request-max-backoff-time record-duplicated-events regional
  salvo-scale-up-budget scale-down-candidates-pool-min-count scale-down-candidates-pool-ratio
  scale-down-non-empty-candidates-count scale-down-simulation-timeout
  scaleup-simulation-for-skipped-node-groups-enabled stderrthreshold user-agent v vmodule write-status-configmap`;

/** These say which groups there are. They set nothing, but a change to them matters. */
export const GROUP_FLAGS = ["nodes", "node-group-auto-discovery"];

export const isWithoutEffect = (flag: string): boolean => FLAGS_WITHOUT_EFFECT.split(/\s+/).includes(flag);

const scalar = z.union([z.string(), z.number(), z.boolean()]);
const anyValue = z.union([scalar, z.array(scalar)]).optional();
const acceptedOnly: Record<never, never> = Object.fromEntries(
  [...Object.keys(UNSIMULATED_FLAGS), ...FLAGS_WITHOUT_EFFECT.split(/\s+/)].map((flag) => [flag, anyValue]),
);

export const autoscalerSettingsSchema = z
  .strictObject({
    "scan-interval": durationField.refine((ms) => ms > 0, "the loop needs a period\nWrite 10s.").prefault("10s"),
    "frequent-loops-enabled": unset(z.boolean()),
    namespace: z.string().default("kube-system"),
    "status-config-map-name": z.string().default("cluster-autoscaler-status"),
    "ok-total-unready-count": count(3),
    "max-total-unready-percentage": fraction(45, 100),
    "expendable-pods-priority-cutoff": z.preprocess(fromText, z.int()).default(-10),
    "startup-taint": several(z.string()),
    "ignore-taint": several(z.string()),
    "status-taint": several(z.string()),

    "new-pod-scale-up-delay": duration("0s"),
    expander: expanderChain,
    "force-ds": toggle(false),
    "enforce-node-group-min-size": toggle(false),
    "max-nodes-total": count(0),
    "max-nodes-per-scaleup": count(1000),
    "cores-total": range("0:320000"),
    "memory-total": range("0:6400000"),
    "balance-similar-node-groups": toggle(false),
    "balancing-ignore-label": several(z.string()),
    "balancing-label": several(z.string()),
    "memory-difference-ratio": fraction(0.015),
    "max-allocatable-difference-ratio": fraction(0.05),
    "max-free-difference-ratio": fraction(0.05),
    "max-node-provision-time": duration("15m"),
    "force-delete-unregistered-nodes": toggle(false),
    "initial-node-group-backoff-duration": duration("5m"),
    "max-node-group-backoff-duration": duration("30m"),
    "node-group-backoff-reset-timeout": duration("3h"),

    "scale-down-enabled": toggle(true),
    "scale-down-unready-enabled": toggle(true),
    "scale-down-utilization-threshold": fraction(0.5),
    "scale-down-gpu-utilization-threshold": fraction(0.5),
    "ignore-daemonsets-utilization": toggle(false),
    "ignore-mirror-pods-utilization": toggle(false),
    "scale-down-unneeded-time": duration("10m"),
    "scale-down-unready-time": duration("20m"),
    "scale-down-delay-after-add": duration("10m"),
    "scale-down-delay-after-delete": duration("0s"),
    "scale-down-delay-type-local": toggle(false),
    "unremovable-node-recheck-timeout": duration("5m"),
    "max-bulk-soft-taint-count": count(10),
    "max-scale-down-parallelism": unset(z.int().min(0)),
    "max-empty-bulk-delete": count(10),
    "max-drain-parallelism": count(1),
    "skip-nodes-with-system-pods": toggle(true),
    "skip-nodes-with-local-storage": toggle(true),
    "skip-nodes-with-custom-controller-pods": toggle(true),
    "blocking-system-pod-distruption-timeout": durationField.optional(),
    "min-replica-count": count(0),
    "cordon-node-before-terminating": unset(z.boolean()),
    "node-delete-delay-after-taint": duration("5s"),
    "max-graceful-termination-sec": count(600),
    "max-pod-eviction-time": duration("2m"),
    "daemonset-eviction-for-empty-nodes": toggle(false),
    "daemonset-eviction-for-occupied-nodes": toggle(true),
    // It follows errors of the API or the provider, which never happen here; a failed drain does not start it.
    "scale-down-delay-after-failure": duration("3m"),
    ...acceptedOnly,
  })
  .prefault({});

export type AutoscalerSettings = z.output<typeof autoscalerSettingsSchema>;

/** With the defaults that depend on the version. The autoscaler is taken to be of the cluster's own minor version. */
export const flagsOf = (settings: AutoscalerSettings, features: Features) => ({
  ...settings,
  "frequent-loops-enabled": settings["frequent-loops-enabled"] ?? features.autoscalerFrequentLoops,
  "max-scale-down-parallelism": settings["max-scale-down-parallelism"] ?? settings["max-empty-bulk-delete"],
  expander: settings.expander ?? ([features.autoscalerLeastWaste ? "least-waste" : "random"] as ExpanderName[]),
  "blocking-system-pod-distruption-timeout":
    settings["blocking-system-pod-distruption-timeout"] ??
    (features.autoscalerSystemPodTimeout ? HOUR_MS : Number.POSITIVE_INFINITY),
  "cordon-node-before-terminating": settings["cordon-node-before-terminating"] ?? features.autoscalerCordonsBeforeDrain,
});

export type AutoscalerFlags = ReturnType<typeof flagsOf>;
