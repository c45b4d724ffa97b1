// `kind: OperatorModel`: how a custom resource becomes workloads, as data. Any text in a template may hold `${CEL}`.

import * as z from "zod";
import { bareKind, groupOf } from "../../api/kinds.ts";
import type { Typed } from "../../api/shapes/meta.ts";
import { isMap } from "../../support/json.ts";

export const MODEL_TYPE = { apiVersion: "simsched/v1", kind: "OperatorModel" } as const;

/** What every expression sees, besides the model's own variables. */
export const BUILT_IN_NAMES = ["name", "labels", "annotations", "spec", "item", "pod"];

const expression = z
  .string()
  .regex(/^\s*\$\{.*\}\s*$/s, "this is not an expression\nWrite CEL between ${ and }, as in ${spec.replicas > 1}.");
const template = z.record(z.string(), z.unknown());
const paths = z
  .array(
    z
      .string()
      .regex(
        /^(?:spec(?:\.[\w-]+)+|annotations\..+)$/,
        "this is not the path of a field\nWrite it as spec.storage.size, or annotations.example.com/paused.",
      ),
  )
  .default([]);
const namedValues = <Value extends z.ZodType>(value: Value) =>
  z.record(z.string(), value).superRefine((values, context) => {
    for (const name of Object.keys(values)) {
      const refuse = (message: string) => context.addIssue({ code: "custom", path: [name], message });
      if (!/^[a-z]\w*$/i.test(name)) refuse("this cannot be a name in CEL\nUse letters and digits.");
      else if ([...BUILT_IN_NAMES, "variables"].includes(name)) refuse("this name is taken\nChoose another.");
    }
  });
const resourceType = z.strictObject({
  group: z.string().regex(/^[a-z\d-]+(?:\.[a-z\d-]+)+$/, "this is not a custom API group\nWrite it as example.com."),
  kind: z.string().regex(/^[A-Z]\w*$/, "this is not a kind\nSpell it as the resource's manifest does."),
});
const restartsOn = paths.describe("Fields of the resource whose change only replaces the pods.");

const objectRule = z.strictObject({
  when: expression.optional(),
  forEach: expression.optional().describe("A list. One object is made for each `item` of it."),
  object: template,
  restartsOn,
  neverUpdates: paths.describe("Fields of the object that stay as they were created."),
  recreatesOn: paths.describe("Fields of the object whose change deletes it and creates it anew."),
  prune: z.boolean().default(true).describe("Delete the object once the resource no longer asks for it."),
});

const podsRule = z.strictObject({
  owner: template.optional().describe("The apiVersion, kind and name of what owns the pods. Default: the resource."),
  namePrefix: z.string(),
  firstOrdinal: z.int().min(0).default(0),
  replicas: z.union([z.int().min(0), expression]),
  startsInOrder: z.boolean().default(false).describe("A new pod is added only while all others are Ready."),
  template: template.describe("A pod's metadata and spec. `pod` is its name."),
  claims: z.union([z.array(template), expression]).default([]),
  restartsOn,
  primary: z
    .strictObject({
      labels: z.record(z.string(), z.string()),
      replicaLabels: z.record(z.string(), z.string()),
      onUpdate: z.union([z.enum(["restart", "switchover", "wait"]), expression]).default("restart"),
    })
    .optional()
    .describe("One pod leads, and hands over when it is lost or its node is drained."),
});

export const operatorModelSchema = z.strictObject({
  apiVersion: z.literal(MODEL_TYPE.apiVersion),
  kind: z.literal(MODEL_TYPE.kind),
  metadata: z.looseObject({ name: z.string() }),
  spec: z.strictObject({
    resource: resourceType,
    user: z.string().optional().describe("Who makes the operator's requests: system:serviceaccount:NAMESPACE:NAME."),
    reads: paths.describe("The fields that expressions see."),
    ignores: paths.describe("Fields that change no pod."),
    digests: paths.describe("Fields that other models see only as one hash, the `digest` of a related resource."),
    defaults: template.default({}).describe("What the resource's spec has where its manifest is silent."),
    related: namedValues(resourceType).default({}).describe("Lists of other resources of the namespace."),
    variables: namedValues(z.unknown()).default({}).describe("Templates. Each may use those before it."),
    unmodelled: z.array(z.strictObject({ when: expression, message: z.string() })).default([]),
    objects: z.array(objectRule).default([]),
    pods: podsRule.optional().describe("For an operator that manages pods itself."),
  }),
});

export type Model = z.output<typeof operatorModelSchema>["spec"];
export type WrittenModel = z.input<typeof operatorModelSchema>["spec"];
export type ObjectRule = z.output<typeof objectRule>;
export type ResourceType = z.output<typeof resourceType>;

export const isOperatorModel = (value: unknown): boolean =>
  isMap(value) && value.kind === MODEL_TYPE.kind && value.apiVersion === MODEL_TYPE.apiVersion;

/** As kubectl writes a kind with its group: `Cluster.postgresql.cnpg.io`. */
export const nameOfType = ({ kind, group }: ResourceType): string => `${kind}.${group}`;

export const typeNameOf = ({ apiVersion, kind }: Typed): string =>
  nameOfType({ kind: bareKind(kind), group: groupOf(apiVersion) });
