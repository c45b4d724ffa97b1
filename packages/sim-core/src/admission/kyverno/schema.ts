// The shape of Kyverno's ClusterPolicy, Policy and PolicyException, as far as it is simulated.
import * as z from "zod";
import { OPERATOR_NAMES, operatorNamed } from "./conditions/operators.ts";

const text = z.string().optional();
const texts = z.array(z.string()).optional();
const flag = z.boolean().optional();
const anything = z.unknown().optional();
const textMap = z.record(z.string(), z.coerce.string()).optional();
const operation = z.enum(["CREATE", "UPDATE", "DELETE", "CONNECT"]);
const failurePolicy = z.enum(["Fail", "Ignore"]).optional();
const failureAction = z.enum(["Enforce", "Audit", "enforce", "audit"]);

export const selectorSchema = z.strictObject({
  matchLabels: textMap,
  matchExpressions: z
    .array(z.object({ key: z.string(), operator: z.enum(["In", "NotIn", "Exists", "DoesNotExist"]), values: texts }))
    .optional(),
});
const selector = selectorSchema.optional();

const filterShape = {
  resources: z
    .strictObject({
      kinds: texts,
      name: text,
      names: texts,
      namespaces: texts,
      annotations: textMap,
      selector,
      namespaceSelector: selector,
      operations: z.array(operation).optional(),
    })
    .optional(),
  subjects: z.array(z.object({ kind: z.string(), name: z.string(), namespace: text })).optional(),
  roles: texts,
  clusterRoles: texts,
};
const filter = z.strictObject(filterShape);
const match = z.strictObject({ any: z.array(filter).optional(), all: z.array(filter).optional(), ...filterShape });

const condition = z.object({
  key: anything,
  operator: z.string().refine(operatorNamed, `this is not an operator\nUse one of ${OPERATOR_NAMES.join(", ")}.`),
  value: anything,
  message: text,
});
const conditionList = z.array(condition);
const conditions = z.union([conditionList, z.object({ any: conditionList.optional(), all: conditionList.optional() })]);

const contextEntry = z.object({
  name: z.string(),
  variable: z.object({ value: anything, jmesPath: text, default: anything }).optional(),
  configMap: z.object({ name: z.string(), namespace: text }).optional(),
  apiCall: z.object({ urlPath: text, method: text, service: anything, jmesPath: text, default: anything }).optional(),
  imageRegistry: anything,
  globalReference: anything,
});

const guardShape = { context: z.array(contextEntry).optional(), preconditions: conditions.optional() };
const loopShape = { ...guardShape, list: z.string() };
const patchShape = { patchStrategicMerge: anything, patchesJson6902: text };
const checkShape = {
  pattern: anything,
  anyPattern: z.array(z.unknown()).optional(),
  deny: z.object({ conditions: conditions.optional() }).optional(),
};

type Nesting<Loop> = Loop & { foreach?: Nesting<Loop>[] };

const flatMutationLoop = z.object({
  ...loopShape,
  ...patchShape,
  order: z.enum(["Ascending", "Descending"]).optional(),
});
const mutationLoop: z.ZodType<MutationLoop> = flatMutationLoop.extend({
  foreach: z.lazy(() => z.array(mutationLoop)).optional(),
});

const flatValidationLoop = z.object({ ...loopShape, ...checkShape, elementScope: flag });
const validationLoop: z.ZodType<ValidationLoop> = flatValidationLoop.extend({
  foreach: z.lazy(() => z.array(validationLoop)).optional(),
});

const identityShape = { apiVersion: text, kind: text, name: text, namespace: text };

const mutation = z.object({
  ...patchShape,
  foreach: z.array(mutationLoop).optional(),
  targets: z.array(z.object({ ...identityShape, ...guardShape, kind: z.string(), selector: anything })).optional(),
  mutateExistingOnPolicyUpdate: flag,
});

const overrides = z
  .array(z.object({ action: failureAction, namespaces: texts, namespaceSelector: selector }))
  .optional();
const exemption = z.object({ controlName: z.string(), images: texts, restrictedField: text, values: texts });

const validation = z.object({
  ...checkShape,
  foreach: z.array(validationLoop).optional(),
  cel: anything,
  manifests: anything,
  assert: anything,
  podSecurity: z
    .object({
      level: z.enum(["privileged", "baseline", "restricted"]),
      version: text,
      exclude: z.array(exemption).optional(),
    })
    .optional(),
  message: text,
  failureAction: failureAction.optional(),
  failureActionOverrides: overrides,
  allowExistingViolations: flag,
});

const blueprint = z.object({
  ...identityShape,
  data: anything,
  clone: z.object({ name: text, namespace: text }).optional(),
  cloneList: z.object({ kinds: texts, namespace: text, selector: anything }).optional(),
});

const generation = blueprint.extend({
  foreach: z.array(blueprint.extend(loopShape)).optional(),
  synchronize: flag,
  generateExisting: flag,
  orphanDownstreamOnPolicyDelete: flag,
});

const imageExtractor = z.object({ path: z.string(), value: text, jmesPath: text });

const rule = z.object({
  ...guardShape,
  name: z.string().min(1),
  match,
  exclude: match.optional(),
  skipBackgroundRequests: flag,
  mutate: mutation.optional(),
  validate: validation.optional(),
  generate: generation.optional(),
  imageExtractors: z.record(z.string(), z.array(imageExtractor)).optional(),
  verifyImages: z.array(z.object({ image: text, imageReferences: texts, skipImageReferences: texts })).optional(),
});

const timeoutSeconds = z.int().min(1).max(30).optional();

export const policySchema = z.object({
  rules: z.array(rule).default([]),
  admission: flag,
  applyRules: z.enum(["All", "One"]).optional(),
  failurePolicy,
  webhookTimeoutSeconds: timeoutSeconds,
  webhookConfiguration: z
    .object({ failurePolicy, timeoutSeconds, matchConditions: z.array(z.unknown()).optional() })
    .optional(),
  validationFailureAction: failureAction.optional(),
  validationFailureActionOverrides: overrides,
  generateExisting: flag,
  generateExistingOnPolicyUpdate: flag,
  mutateExistingOnPolicyUpdate: flag,
});

export const exceptionSchema = z.object({
  exceptions: z.array(z.object({ policyName: z.string(), ruleNames: z.array(z.string()) })),
  match,
  conditions: conditions.optional(),
  podSecurity: z.array(exemption).optional(),
});

export type PolicySpec = z.infer<typeof policySchema>;
export type ExceptionSpec = z.infer<typeof exceptionSchema>;
export type RuleSpec = z.infer<typeof rule>;
export type Match = z.infer<typeof match>;
export type Filter = z.infer<typeof filter>;
export type Condition = z.infer<typeof condition>;
export type Conditions = z.infer<typeof conditions>;
export type ContextEntry = z.infer<typeof contextEntry>;
export type Mutation = z.infer<typeof mutation>;
export type MutationLoop = Nesting<z.infer<typeof flatMutationLoop>>;
export type Validation = z.infer<typeof validation>;
export type ValidationLoop = Nesting<z.infer<typeof flatValidationLoop>>;
export type Exemption = z.infer<typeof exemption>;
export type Blueprint = z.infer<typeof blueprint>;
