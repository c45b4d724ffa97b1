// `settings.scheduler`: the fields of a KubeSchedulerConfiguration.
import * as z from "zod";
import type { NodeAffinity, TopologySpreadConstraint } from "../api/shapes/pod.ts";

const percentage = z.int().min(0).max(100);
const typeFields = { apiVersion: z.string().optional(), kind: z.string().optional() };
const weightedResources = z.array(z.strictObject({ name: z.string(), weight: percentage.optional() }));

const requirements = z.array(
  z.strictObject({
    key: z.string(),
    operator: z.enum(["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]),
    values: z.array(z.string()).optional(),
  }),
);
const nodeTerm = z.strictObject({ matchExpressions: requirements.optional(), matchFields: requirements.optional() });
const nodeAffinity: z.ZodType<NodeAffinity> = z.strictObject({
  requiredDuringSchedulingIgnoredDuringExecution: z.strictObject({ nodeSelectorTerms: z.array(nodeTerm) }).optional(),
  preferredDuringSchedulingIgnoredDuringExecution: z
    .array(z.strictObject({ weight: percentage, preference: nodeTerm }))
    .optional(),
});

const inclusionPolicy = z.enum(["Honor", "Ignore"]).optional();
const spreadConstraint: z.ZodType<TopologySpreadConstraint> = z.strictObject({
  maxSkew: z.int().min(1),
  topologyKey: z.string(),
  whenUnsatisfiable: z.enum(["DoNotSchedule", "ScheduleAnyway"]),
  minDomains: z.int().min(1).optional(),
  nodeAffinityPolicy: inclusionPolicy,
  nodeTaintsPolicy: inclusionPolicy,
});

const shape = z
  .array(z.strictObject({ utilization: percentage, score: z.int().min(0).max(10) }))
  .min(1)
  .refine(
    (points) => points.every((point, at) => at === 0 || point.utilization > points[at - 1]!.utilization),
    "the points are out of order\nList them by increasing utilization.",
  );

const scoringStrategy = z
  .strictObject({
    type: z.enum(["LeastAllocated", "MostAllocated", "RequestedToCapacityRatio"]),
    resources: weightedResources.optional(),
    requestedToCapacityRatio: z.strictObject({ shape }).optional(),
  })
  .refine(
    ({ type, requestedToCapacityRatio }) => type !== "RequestedToCapacityRatio" || requestedToCapacityRatio,
    "RequestedToCapacityRatio has no shape\nAdd requestedToCapacityRatio: { shape: [{ utilization, score }] }.",
  );

const argsOf = <Shape extends z.ZodRawShape>(fields: Shape) => z.strictObject({ ...typeFields, ...fields }).partial();

const ARGS = {
  NodeResourcesFit: argsOf({
    scoringStrategy,
    ignoredResources: z.array(z.string()),
    ignoredResourceGroups: z.array(z.string()),
  }),
  NodeResourcesBalancedAllocation: argsOf({ resources: weightedResources }),
  NodeAffinity: argsOf({ addedAffinity: nodeAffinity }),
  PodTopologySpread: argsOf({
    defaultingType: z.enum(["System", "List"]),
    defaultConstraints: z.array(spreadConstraint),
  }).refine(
    ({ defaultingType, defaultConstraints }) => defaultingType === "List" || !defaultConstraints?.length,
    "defaultConstraints are not allowed beside the system defaults\nAdd defaultingType: List.",
  ),
  InterPodAffinity: argsOf({ hardPodAffinityWeight: percentage, ignorePreferredTermsOfExistingPods: z.boolean() }),
  DefaultPreemption: argsOf({ minCandidateNodesPercentage: percentage, minCandidateNodesAbsolute: z.int().min(0) }),
};

export type PluginArgs = { [Name in keyof typeof ARGS]?: z.output<(typeof ARGS)[Name]> };

const pluginConfig = z
  .strictObject({ name: z.string(), args: z.record(z.string(), z.unknown()).optional() })
  .superRefine(({ name, args = {} }, context) => {
    if (!Object.hasOwn(ARGS, name)) return;
    for (const issue of ARGS[name as keyof typeof ARGS].safeParse(args).error?.issues ?? []) {
      context.addIssue({ ...issue, path: ["args", ...issue.path] });
    }
  });

const pluginList = z.array(z.strictObject({ name: z.string(), weight: z.int().min(0).optional() })).optional();
const pluginSet = z.strictObject({ enabled: pluginList, disabled: pluginList });

const extensionPoint = z.enum([
  "multiPoint",
  "preEnqueue",
  "queueSort",
  "preFilter",
  "filter",
  "postFilter",
  "preScore",
  "score",
  "reserve",
  "permit",
  "preBind",
  "bind",
  "postBind",
]);

const profile = z.strictObject({
  schedulerName: z.string().optional(),
  percentageOfNodesToScore: percentage.optional(),
  plugins: z.partialRecord(extensionPoint, pluginSet).optional(),
  pluginConfig: z.array(pluginConfig).optional(),
});

export const DEFAULT_SCHEDULER = "default-scheduler";

/** They concern the process, not its decisions; accepted so that a real file can be pasted. */
const processFields = {
  parallelism: z.unknown(),
  leaderElection: z.unknown(),
  clientConnection: z.unknown(),
  enableProfiling: z.unknown(),
  enableContentionProfiling: z.unknown(),
  delayCacheUntilActive: z.unknown(),
};

export const schedulerSettingsSchema = z
  .strictObject({
    ...typeFields,
    ...processFields,
    percentageOfNodesToScore: percentage,
    podInitialBackoffSeconds: z.int().min(1),
    podMaxBackoffSeconds: z.int().min(1),
    profiles: z
      .array(profile)
      .refine(
        (all) => new Set(all.map(({ schedulerName = DEFAULT_SCHEDULER }) => schedulerName)).size === all.length,
        "two profiles have the same schedulerName\nGive each its own.",
      ),
    extenders: z.array(z.record(z.string(), z.unknown())),
  })
  .partial();

export type SchedulerSettings = z.output<typeof schedulerSettingsSchema>;
export type ProfileSettings = z.output<typeof profile>;
export type ExtensionPoint = z.output<typeof extensionPoint>;
