// The parts of policies, bindings and exceptions that decide an outcome.
import * as z from "zod";
import type { Ref } from "../../api/ref.ts";
import { type FieldPath, InputError } from "../../support/input-error.ts";
import { isMap } from "../../support/json.ts";

const texts = z.array(z.string());
const listOf = <Item extends z.ZodType>(item: Item) => z.array(item).default([]);
const expressed = z.object({ expression: z.string() });
const named = expressed.extend({ name: z.string() });
const enabled = z.object({ enabled: z.boolean().optional() }).optional();
const actions = z.array(z.enum(["Deny", "Warn", "Audit"]));

export const selector = z.object({
  matchLabels: z.record(z.string(), z.string()).optional(),
  matchExpressions: listOf(
    z.object({
      key: z.string(),
      operator: z.enum(["In", "NotIn", "Exists", "DoesNotExist"]),
      values: texts.optional(),
    }),
  ),
});

const resourceRule = z.object({
  apiGroups: texts,
  apiVersions: texts,
  resources: texts,
  operations: z.array(z.enum(["CREATE", "UPDATE", "DELETE", "CONNECT", "*"])).default(["CREATE", "UPDATE"]),
  resourceNames: texts.default([]),
  scope: z.enum(["Cluster", "Namespaced", "*"]).default("*"),
});

const matchResources = z.object({
  resourceRules: listOf(resourceRule),
  excludeResourceRules: listOf(resourceRule),
  namespaceSelector: selector.optional(),
  objectSelector: selector.optional(),
  matchPolicy: z.enum(["Exact", "Equivalent"]).default("Equivalent"),
});

const paramKind = z.object({ apiVersion: z.string(), kind: z.string() });
const paramRef = z
  .object({
    name: z.string().optional(),
    namespace: z.string().optional(),
    selector: selector.optional(),
    parameterNotFoundAction: z.enum(["Allow", "Deny"]).default("Deny"),
  })
  .refine(({ name, selector }) => !name !== !selector, "give either a name or a selector");

const validation = expressed.extend({ message: z.string().optional(), messageExpression: z.string().optional() });
const auditAnnotation = z.object({ valueExpression: z.string() });
const mutation = z.discriminatedUnion("patchType", [
  z.object({ patchType: z.literal("ApplyConfiguration"), applyConfiguration: expressed }),
  z.object({ patchType: z.literal("JSONPatch"), jsonPatch: expressed }),
]);

const policy = z.object({
  matchConstraints: matchResources.refine(({ resourceRules }) => resourceRules.length > 0, "it needs resourceRules"),
  matchConditions: listOf(named),
  variables: listOf(named),
  validations: listOf(validation),
  auditAnnotations: listOf(auditAnnotation),
  mutations: listOf(mutation),
  failurePolicy: z.enum(["Fail", "Ignore"]).default("Fail"),
});

export const kubernetesPolicySpec = policy.extend({
  paramKind: paramKind.optional(),
  reinvocationPolicy: z.enum(["Never", "IfNeeded"]).default("Never"),
});

export const bindingSpec = z.object({
  policyName: z.string(),
  paramRef: paramRef.optional(),
  matchResources: matchResources.optional(),
  validationActions: actions.default([]),
});

export const validatingBindingSpec = bindingSpec.extend({ validationActions: actions.min(1) });

export const kyvernoPolicySpec = policy.extend({
  validationActions: actions.default([]),
  webhookConfiguration: z.object({ timeoutSeconds: z.int().min(1).max(30).optional() }).optional(),
  autogen: z.object({ podControllers: z.object({ controllers: texts.optional() }).optional() }).optional(),
  evaluation: z
    .object({ admission: enabled, mutateExisting: enabled, useServerSideApply: z.boolean().optional() })
    .optional(),
  targetMatchConstraints: z.object({}).optional(),
  matchImageReferences: listOf(z.object({ glob: z.string().optional(), expression: z.string().optional() })),
  images: listOf(named),
});

export const exceptionSpec = z.object({
  policyRefs: z.array(z.object({ name: z.string(), kind: z.string() })),
  matchConditions: listOf(named),
  images: texts.default([]),
  allowedValues: texts.default([]),
  expiresAt: z.string().optional(),
});

export const celRuleSpec = z.object({
  celPreconditions: listOf(named),
  validate: z.object({
    message: z.string().optional(),
    cel: z.object({
      expressions: z.array(validation),
      variables: listOf(named),
      auditAnnotations: listOf(auditAnnotation),
      paramKind: paramKind.optional(),
      paramRef: paramRef.optional(),
    }),
  }),
});

export type MatchResources = z.infer<typeof matchResources>;
export type ResourceRule = z.infer<typeof resourceRule>;
export type ParamKind = z.infer<typeof paramKind>;
export type ParamRef = z.infer<typeof paramRef>;
export type NamedExpression = z.infer<typeof named>;
export type ValidationSpec = z.infer<typeof validation>;
export type MutationSpec = z.infer<typeof mutation>;
export type KyvernoPolicySpec = z.infer<typeof kyvernoPolicySpec>;

/** The API reads a null as an absent field. */
function withoutNulls(value: unknown): unknown {
  if (!isMap(value)) return Array.isArray(value) ? value.map(withoutNulls) : value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) => (item === null ? [] : [[key, withoutNulls(item)]])),
  );
}

export function readSpec<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  object: Ref,
  at: FieldPath = ["spec"],
): z.infer<Schema> {
  const parsed = schema.safeParse(withoutNulls(value), {
    jitless: true,
    error: ({ input }) => (input === undefined ? "this field is required" : undefined),
  });
  if (parsed.success) return parsed.data;
  throw new InputError(
    parsed.error.issues.map(({ message, path }) => ({ message, object, path: [...at, ...(path as FieldPath)] })),
  );
}
