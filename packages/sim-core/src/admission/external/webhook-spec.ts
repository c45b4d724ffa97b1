// The entries of a webhook configuration, with the API's defaults.
import * as z from "zod";
import { refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { valueAt } from "../../support/json.ts";
import { readSpec, selector } from "../cel/specs.ts";

const listOrAll = z.array(z.string()).default(["*"]);

const webhookSpec = z.object({
  name: z.string(),
  rules: z
    .array(
      z.object({
        apiGroups: listOrAll,
        apiVersions: listOrAll,
        resources: listOrAll,
        operations: z.array(z.enum(["CREATE", "UPDATE", "DELETE", "CONNECT", "*"])).default(["*"]),
        scope: z.enum(["Cluster", "Namespaced", "*"]).default("*"),
      }),
    )
    .default([]),
  matchPolicy: z.enum(["Exact", "Equivalent"]).default("Equivalent"),
  namespaceSelector: selector.prefault({}),
  objectSelector: selector.prefault({}),
  // A snapshot keeps only their names.
  matchConditions: z.array(z.object({ expression: z.string().optional() })).default([]),
  failurePolicy: z.enum(["Fail", "Ignore"]).default("Fail"),
  timeoutSeconds: z.int().default(10),
  clientConfig: z
    .object({
      service: z
        .object({ namespace: z.string(), name: z.string(), path: z.string().default(""), port: z.int().default(443) })
        .optional(),
    })
    .default({}),
});

export type WebhookSpec = z.output<typeof webhookSpec>;

/** Throws `InputError`. */
export const webhooksIn = (configuration: KubeObject): WebhookSpec[] =>
  readSpec(z.array(webhookSpec), valueAt(configuration, ["webhooks"]) ?? [], refOf(configuration), ["webhooks"]);
