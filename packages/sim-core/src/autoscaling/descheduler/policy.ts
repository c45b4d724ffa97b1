// The descheduler's own policy format, with the checks that it makes when it starts.
import * as z from "zod";
import { countField, durationField, labelsField, selectorField } from "../../api/field-schemas.ts";
import { own } from "../../support/json.ts";

const names = z.array(z.string());
const flag = z.boolean().optional();
const limit = countField.optional();
const percentages = z.record(z.string(), z.number().min(0).max(100));
const thresholds = percentages.refine(
  (given) => Object.keys(given).length > 0,
  "this is empty\nAdd cpu, memory or pods.",
);

const labelSelector = z
  .strictObject({
    matchLabels: labelsField.optional(),
    matchExpressions: z
      .array(
        z.strictObject({
          key: z.string(),
          operator: z.enum(["In", "NotIn", "Exists", "DoesNotExist"]),
          values: names.optional(),
        }),
      )
      .optional(),
  })
  .optional();

const namespaces = z
  .strictObject({ include: names.optional(), exclude: names.optional() })
  .refine(({ include, exclude }) => !include?.length || !exclude?.length, "this both includes and excludes\nKeep one.")
  .optional();

const scope = { namespaces, labelSelector };
const utilization = {
  thresholds,
  numberOfNodes: countField.default(0),
  evictableNamespaces: z.strictObject({ exclude: names.optional() }).optional(),
};

const ARGS = {
  DefaultEvictor: z.strictObject({
    nodeSelector: selectorField.optional(),
    labelSelector,
    namespaceLabelSelector: labelSelector,
    priorityThreshold: z.strictObject({ value: z.int().optional(), name: z.string().optional() }).optional(),
    nodeFit: flag,
    minReplicas: limit,
    minPodAge: durationField.optional(),
    noEvictionPolicy: z.enum(["Preferred", "Mandatory"]).optional(),
    podProtections: z
      .strictObject({
        defaultDisabled: z
          .array(z.enum(["PodsWithLocalStorage", "DaemonSetPods", "SystemCriticalPods", "FailedBarePods"]))
          .optional(),
        config: z
          .strictObject({
            PodsWithPVC: z
              .strictObject({ protectedStorageClasses: z.array(z.strictObject({ name: z.string() })).optional() })
              .optional(),
          })
          .optional(),
        extraEnabled: z.array(z.enum(["PodsWithPVC", "PodsWithoutPDB", "PodsWithResourceClaims"])).optional(),
      })
      .optional(),
    evictLocalStoragePods: flag,
    evictDaemonSetPods: flag,
    evictSystemCriticalPods: flag,
    evictFailedBarePods: flag,
    ignorePvcPods: flag,
    ignorePodsWithoutPDB: flag,
  }),
  RemovePodsViolatingNodeAffinity: z.strictObject({
    ...scope,
    nodeAffinityType: z
      .array(
        z.enum(["requiredDuringSchedulingIgnoredDuringExecution", "preferredDuringSchedulingIgnoredDuringExecution"]),
      )
      .min(1),
  }),
  RemovePodsViolatingNodeTaints: z.strictObject({
    ...scope,
    includePreferNoSchedule: flag,
    includedTaints: names.optional(),
    excludedTaints: names.optional(),
  }),
  RemovePodsViolatingInterPodAntiAffinity: z.strictObject(scope),
  RemovePodsHavingTooManyRestarts: z.strictObject({
    ...scope,
    podRestartThreshold: countField.min(1),
    includingInitContainers: flag,
    states: names.optional(),
  }),
  RemoveDuplicates: z.strictObject({ namespaces, excludeOwnerKinds: names.optional() }),
  RemovePodsViolatingTopologySpreadConstraint: z.strictObject({
    ...scope,
    constraints: z.array(z.enum(["DoNotSchedule", "ScheduleAnyway"])).optional(),
    topologyBalanceNodeFit: z.boolean().default(true),
  }),
  LowNodeUtilization: z
    .strictObject({
      ...utilization,
      targetThresholds: thresholds,
      useDeviationThresholds: flag,
      evictionLimits: z.strictObject({ node: limit }).optional(),
      metricsUtilization: z.unknown().optional(),
    })
    .refine(
      ({ thresholds: low, targetThresholds: high, useDeviationThresholds }) =>
        Object.keys(low).length === Object.keys(high).length &&
        Object.entries(low).every(
          ([name, percent]) => (own(high, name) ?? -1) >= (useDeviationThresholds ? 0 : percent),
        ),
      { path: ["targetThresholds"], message: "this does not go with thresholds\nList the same resources, none lower." },
    ),
  HighNodeUtilization: z.strictObject({
    ...utilization,
    evictionModes: z.array(z.literal("OnlyThresholdingResources")).optional(),
  }),
};

export type PluginName = keyof typeof ARGS;
export type ArgsOf<Name extends PluginName> = z.output<(typeof ARGS)[Name]>;
export type PluginScope = z.output<z.ZodObject<typeof scope>>;

const pluginSet = z.strictObject({ enabled: names.optional(), disabled: names.optional() }).optional();

const pluginConfig = z.strictObject({ name: z.string(), args: z.unknown().optional() });

const profileSchema = z
  .strictObject({
    name: z.string().optional(),
    pluginConfig: z.array(pluginConfig).default([]),
    plugins: z.looseObject({ deschedule: pluginSet, balance: pluginSet }).default({}),
  })
  .transform(({ pluginConfig: configs, plugins }, context) => {
    const [deschedule, balance] = [plugins.deschedule?.enabled ?? [], plugins.balance?.enabled ?? []];
    const args: Record<string, unknown> = {};
    for (const name of new Set(["DefaultEvictor", ...deschedule, ...balance])) {
      const schema = own<z.ZodType>(ARGS, name);
      const at = configs.findIndex((config) => config.name === name);
      if (at < 0 && schema && name !== "DefaultEvictor") {
        const message = `${name} is enabled and has no entry here, so the descheduler skips the profile\nAdd - name: ${name}.`;
        context.addIssue({ code: "custom", path: ["pluginConfig"], message });
      } else if (schema)
        args[name] = parsedWithin(context, schema, configs[at]?.args ?? {}, ["pluginConfig", at, "args"]);
    }
    return { deschedule, balance, args: args as { [Name in PluginName]: ArgsOf<Name> } };
  });

/** The issues are passed on raw, so that whoever parses the whole policy words them. */
function parsedWithin(context: z.RefinementCtx, schema: z.ZodType, value: unknown, path: PropertyKey[]): unknown {
  const raw: z.core.$ZodRawIssue[] = [];
  const result = schema.safeParse(value, { jitless: true, error: (issue) => void raw.push(issue) });
  for (const issue of result.error?.issues ?? []) {
    const original = raw.find((other) => other.code === issue.code && (other.path ?? []).join() === issue.path.join());
    context.issues.push({ ...(original ?? issue), path: [...path, ...issue.path] } as z.core.$ZodRawIssue);
  }
  return result.data;
}

export const policySchema = z.strictObject({
  apiVersion: z.literal("descheduler/v1alpha2"),
  kind: z.literal("DeschedulerPolicy"),
  profiles: z.array(profileSchema).default([]),
  nodeSelector: selectorField.optional(),
  maxNoOfPodsToEvictPerNode: limit,
  maxNoOfPodsToEvictPerNamespace: limit,
  maxNoOfPodsToEvictTotal: limit,
  gracePeriodSeconds: limit,
  metadata: z.unknown().optional(),
  evictionFailureEventNotification: flag,
  metricsCollector: z.unknown().optional(),
  metricsProviders: z.unknown().optional(),
});

export type DeschedulerPolicy = z.output<typeof policySchema>;
export type DeschedulerProfile = DeschedulerPolicy["profiles"][number];
