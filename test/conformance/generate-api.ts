// Writes the tables in api/generated from a real API server's discovery and OpenAPI documents.
import { writeFileSync } from "node:fs";
import type { Api } from "./api-client.ts";
import { startControlPlane } from "./control-plane.ts";

/** The built-in kinds that simsched knows. Objects of any other kind are ignored unless something reads them. */
const KNOWN = `Pod Node Namespace Service ConfigMap LimitRange ResourceQuota PersistentVolumeClaim PersistentVolume
  ServiceAccount Secret ReplicationController Deployment ReplicaSet StatefulSet DaemonSet ControllerRevision Job CronJob
  PodDisruptionBudget PriorityClass RuntimeClass StorageClass CSINode CSIDriver CSIStorageCapacity VolumeAttachment
  Role RoleBinding ClusterRole ClusterRoleBinding CustomResourceDefinition MutatingWebhookConfiguration
  ValidatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding MutatingAdmissionPolicy
  MutatingAdmissionPolicyBinding HorizontalPodAutoscaler DeviceClass ResourceSlice ResourceClaim
  ResourceClaimTemplate`.split(/\s+/);
/** Policies may patch these, so their fields are needed too. */
const PATCHED_ONLY = ["PodTemplate"];
const BETA_FLAGS = [
  "--runtime-config=admissionregistration.k8s.io/v1beta1=true,resource.k8s.io/v1beta1=true,resource.k8s.io/v1beta2=true",
  "--feature-gates=MutatingAdmissionPolicy=true",
];
const FOLDER = new URL("../../packages/sim-core/src/api/generated/", import.meta.url);

interface OpenApiSchema {
  $ref?: string;
  allOf?: OpenApiSchema[];
  type?: string;
  format?: string;
  items?: OpenApiSchema;
  properties?: Record<string, OpenApiSchema>;
  additionalProperties?: OpenApiSchema;
  "x-kubernetes-group-version-kind"?: { kind: string; group: string; version: string }[];
  "x-kubernetes-list-type"?: string;
  "x-kubernetes-list-map-keys"?: string[];
  "x-kubernetes-map-type"?: string;
  "x-kubernetes-patch-merge-key"?: string;
  "x-kubernetes-patch-strategy"?: string;
}

interface Resource {
  name: string;
  kind: string;
  namespaced: boolean;
  shortNames?: string[];
}

/** Each group's preferred version comes first. */
async function readServer(api: Api) {
  const { groups } = await api<{ groups: { versions: { groupVersion: string }[] }[] }>("GET", "/apis");
  const schemas: Record<string, OpenApiSchema> = {};
  const served: (Resource & { apiVersion: string })[] = [];
  for (const apiVersion of ["v1", ...groups.flatMap(({ versions }) => versions.map((one) => one.groupVersion))]) {
    const path = apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`;
    const { resources } = await api<{ resources: Resource[] }>("GET", path);
    const { components } = await api<{ components: { schemas: typeof schemas } }>("GET", `/openapi/v3${path}`);
    Object.assign(schemas, components.schemas);
    served.push(...resources.filter(({ name }) => !name.includes("/")).map((one) => ({ ...one, apiVersion })));
  }
  const { gitVersion } = await api<{ gitVersion: string }>("GET", "/version");
  return { schemas, served, gitVersion };
}

const plane = await startControlPlane({ holdScheduler: true, apiserverFlags: BETA_FLAGS });
const { schemas, served, gitVersion } = await readServer(plane.api).finally(plane.stop);

const names = new Map<string, string>();
const structs: Record<string, Record<string, string>> = {};
const merging: Record<string, object> = {};

function mergingOf(schema: OpenApiSchema) {
  const strategies = schema["x-kubernetes-patch-strategy"]?.split(",") ?? [];
  const [mapType, patchKey] = [schema["x-kubernetes-map-type"], schema["x-kubernetes-patch-merge-key"]];
  return {
    listKeys: schema["x-kubernetes-list-type"] === "set" ? [] : schema["x-kubernetes-list-map-keys"],
    patchKeys: strategies.includes("merge") ? [patchKey ?? []].flat() : undefined,
    retainKeys: strategies.includes("retainKeys") || undefined,
    atomic: mapType && mapType === "atomic",
  };
}

function noteMerging(name: string, schema: OpenApiSchema): void {
  const facts = mergingOf(schema);
  if (Object.values(facts).some((fact) => fact !== undefined)) merging[name] = facts;
}

/** A name that is taken gets its group and version in front. */
function structNamed(id: string): string {
  if (names.has(id)) return names.get(id)!;
  const parts = id.split(".");
  const name = parts.at(-1)! in structs ? parts.slice(-3).join("/") : parts.at(-1)!;
  names.set(id, name);
  structs[name] = {};
  noteMerging(name, schemas[id]!);
  for (const [field, schema] of Object.entries(schemas[id]!.properties!)) {
    structs[name][field] = typeOf(schema);
    noteMerging(`${name}.${field}`, schema);
  }
  return name;
}

function typeOf(schema: OpenApiSchema): string {
  const id = (schema.allOf?.[0] ?? schema).$ref?.split("/").at(-1);
  if (id)
    return id.endsWith(".Quantity") ? "quantity" : schemas[id]!.properties ? structNamed(id) : typeOf(schemas[id]!);
  if (schema.items) return `[]${typeOf(schema.items)}`;
  if (schema.type === "object") return `{}${typeOf(schema.additionalProperties ?? {})}`;
  return schema.format === "date-time" || schema.format === "int-or-string" ? schema.format : (schema.type ?? "any");
}

function structOfKind(apiVersion: string, kind: string): string {
  const isIt = (id: string) =>
    schemas[id]!["x-kubernetes-group-version-kind"]?.some(
      (one) => one.kind === kind && [one.group, one.version].filter(Boolean).join("/") === apiVersion,
    );
  return structNamed(Object.keys(schemas).find(isIt)!);
}

function versionsOf(kind: string) {
  const versions = served.filter((resource) => resource.kind === kind);
  if (versions.length === 0) throw new Error(`${gitVersion} does not serve ${kind}`);
  return versions;
}

const kinds = KNOWN.map((kind) => {
  const { apiVersion, name: plural, namespaced, shortNames = [] } = versionsOf(kind)[0]!;
  return { kind, apiVersion, plural, namespaced, shortNames };
});
const roots = [...KNOWN, ...PATCHED_ONLY]
  .flatMap(versionsOf)
  .map(({ apiVersion, kind }) => [`${apiVersion}/${kind}`, structOfKind(apiVersion, kind)] as const);

// One line for each kind, struct or field, so that a new version of Kubernetes gives a readable diff.
const literal = (value: unknown) => JSON.stringify(value).replace(/"(\w+)":/g, "$1:");
const table = (entries: (readonly [string, unknown])[]) =>
  `{\n${entries
    .map(([key, value]) => `  "${key}": ${literal(value)},\n`)
    .sort()
    .join("")}}`;
const write = (file: string, ...parts: string[]) =>
  writeFileSync(
    new URL(file, FOLDER),
    `// biome-ignore-all format: written by \`pnpm generate:api\` from kube-apiserver ${gitVersion}\n\n${parts.join("\n\n")}\n`,
  );

write("kinds.ts", `export const BUILT_IN_KINDS = [\n${kinds.map((kind) => `  ${literal(kind)},\n`).join("")}];`);
write(
  "fields.ts",
  `export const STRUCT_BY_KIND: Record<string, string> = ${table(roots)};`,
  `export const STRUCTS: Record<string, Record<string, string>> = ${table(Object.entries(structs))};`,
  "export interface Merging { listKeys?: string[]; patchKeys?: string[]; retainKeys?: boolean; atomic?: boolean }",
  `export const MERGING: Record<string, Merging> = ${table(Object.entries(merging))};`,
);
