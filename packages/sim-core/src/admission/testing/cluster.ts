// A cluster with nothing in it but admission, and small policies to put there.
import { createObject } from "../../engine/api.ts";
import { deepFreeze } from "../../support/json.ts";
import { podSpec } from "../../testing/builders.ts";
import { testWorld } from "../../testing/world.ts";
import { loadAdmission } from "../chain.ts";
import { settleExisting } from "../existing.ts";
import { admissionSettingsSchema } from "../settings.ts";

export async function clusterOf(objects, { settings = {}, steps, later = [], ...options } = {}) {
  const { admit, review, components } = await loadAdmission({
    settings: admissionSettingsSchema.parse(settings),
    objects: [...objects, ...later],
    steps,
  });
  const world = testWorld(components, settleExisting(objects), { admit, review, ...options });
  return { world, create: (object) => createObject(world, object) };
}

/** A pod as a controller asks for it. */
export const replica = ({ kind = "ReplicaSet", namespace = "default", labels = { app: "web" }, ...spec } = {}) =>
  deepFreeze({
    apiVersion: "v1",
    kind: "Pod",
    metadata: {
      name: "",
      generateName: "web-",
      namespace,
      labels,
      ownerReferences: [{ apiVersion: "apps/v1", kind, name: "web", controller: true }],
    },
    spec: podSpec(spec),
  });

export const policy = (name, rule, { kinds = ["Pod"], ...spec } = {}) => ({
  apiVersion: "kyverno.io/v1",
  kind: "ClusterPolicy",
  metadata: { name },
  spec: { rules: [{ name: "rule", match: { any: [{ resources: { kinds } }] }, ...rule }], ...spec },
});

export const merging = (name, patchStrategicMerge, spec) => policy(name, { mutate: { patchStrategicMerge } }, spec);

export const requiring = (name, pattern, spec) =>
  policy(name, { validate: { failureAction: "Enforce", message: "no", pattern } }, spec);

export const namespaced = (kind, name, spec) => ({
  apiVersion: "v1",
  kind,
  metadata: { name, namespace: "default" },
  spec,
});

export const priorityClass = (name, value, more) => ({
  apiVersion: "scheduling.k8s.io/v1",
  kind: "PriorityClass",
  metadata: { name },
  value,
  ...more,
});
