import * as z from "zod";
import { countField, durationField, labelsField, quantityField } from "../../api/field-schemas.ts";
import { kindNamed } from "../../api/kinds.ts";
import { PatchError } from "../../api/patches/patch-error.ts";
import { strategicMerge } from "../../api/patches/strategic-merge.ts";
import type { KubeObject, Labels } from "../../api/shapes/meta.ts";
import { templatePathOf } from "../../api/workload.ts";
import { WORKLOAD_KINDS, workloadKindOf } from "../../api/workload-kind.ts";
import { type FieldPath, InputError } from "../../support/input-error.ts";
import { type JsonMap, nested, valueAt } from "../../support/json.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { mapField, objectNameField } from "../format/fields.ts";
import type { Entry } from "../format/section.ts";
import { MOST_REPLICAS } from "../limits.ts";
import { withProvenance } from "../manifests/provenance.ts";
import { withoutNulls } from "../manifests/tidy.ts";
import type { Origin } from "../text/origin.ts";
import { spreadField } from "./spread.ts";

export const workloadSchema = z
  .strictObject({
    name: objectNameField,
    namespace: objectNameField.default("default"),
    kind: z.enum([...WORKLOAD_KINDS, "Pod"]).default("Deployment"),
    replicas: countField.max(MOST_REPLICAS).optional().describe("Default: as many as runningOn lists, else 1."),
    cpu: quantityField.optional().describe("The CPU that each pod requests."),
    memory: quantityField.optional().describe("The memory that each pod requests."),
    resources: z.record(z.string(), quantityField).optional().describe("Other resources, as requests and limits."),
    labels: labelsField.optional().describe("For the workload and its pods, besides app=NAME."),
    annotations: labelsField.optional().describe("For the workload and its pods."),
    runningOn: z.array(z.string()).optional().describe("The node of each pod that is already running at time 0."),
    age: durationField.optional().describe("How long those pods have been running."),
    spread: spreadField.optional(),
    pod: mapField.optional().describe("Merged into the pod spec."),
    spec: mapField.optional().describe("Merged into the workload's spec."),
  })
  .superRefine(({ kind, replicas, runningOn, spec }, context) => {
    const refuse = (key: string, message: string) => context.addIssue({ code: "custom", path: [key], message });
    const most = kind === "Pod" ? 1 : replicas;
    if (replicas !== undefined && workloadKindOf(kind)?.runsOnEachNode)
      refuse("replicas", "a DaemonSet has a pod per node\nRemove it.");
    else if (replicas !== undefined && replicas !== most)
      refuse("replicas", "a Pod has no replicas\nUse a Deployment.");
    else if (runningOn && most !== undefined && runningOn.length > most) {
      refuse(
        "runningOn",
        `this lists ${runningOn.length} pods, but there can be only ${most}\nList one node per replica.`,
      );
    }
    if (kind !== "CronJob") return;
    if (runningOn) refuse("runningOn", "a CronJob has no pods of its own\nGive the running one as a Job.");
    if (!spec?.schedule) refuse("spec", 'a CronJob needs a schedule\nAdd spec: { schedule: "0 * * * *" }.');
  });

export type WorkloadEntry = z.output<typeof workloadSchema>;

function podSpecOf({ name, kind, cpu, memory, resources, spread, runningOn }: WorkloadEntry, selector: JsonMap) {
  const requests = { ...(cpu && { cpu }), ...(memory && { memory }), ...resources };
  const container = { name: name.replaceAll(".", "-"), image: `example.com/${name}:1` };
  return {
    containers: [{ ...container, resources: { requests, ...(resources && { limits: resources }) } }],
    ...(workloadKindOf(kind)?.runsToCompletion && { restartPolicy: "Never" }),
    ...(spread && {
      topologySpreadConstraints: spread.map((constraint) => ({ labelSelector: selector, ...constraint })),
    }),
    ...(kind === "Pod" && runningOn?.[0] && { nodeName: runningOn[0] }),
  };
}

function specOf(entry: WorkloadEntry, metadata: { labels: Labels }): JsonMap {
  const { name, kind, runningOn, replicas = runningOn?.length || 1 } = entry;
  const selector = { matchLabels: { app: metadata.labels.app } };
  const template = { metadata, spec: podSpecOf(entry, selector) };
  const job = { parallelism: replicas, completions: replicas, template };
  switch (kind) {
    case "Pod":
      return template.spec;
    case "Job":
      return job;
    case "CronJob":
      return { jobTemplate: { spec: job } };
    case "DaemonSet":
      return { selector, template };
    case "StatefulSet":
      return { replicas, serviceName: name, selector, template };
    case "Rollout":
      return { replicas, selector, template, strategy: entry.spec?.strategy ? {} : { canary: {} } };
    default:
      return { replicas, selector, template };
  }
}

function fieldOfWorkload({ value: entry, origin, written }: Entry<WorkloadEntry>, path: FieldPath): Origin {
  const templatePath = templatePathOf(entry.kind);
  const inTemplate = templatePath.every((key, index) => path[index] === key);
  const [section, ...rest] = inTemplate ? path.slice(templatePath.length) : path;
  if (valueAt(entry, path) !== undefined) return origin.at(...path);
  if (section !== "spec") return origin.at(...rest);
  if (!inTemplate) return entry.spec && String(rest[0]) in entry.spec ? origin.at(...path) : origin.at(...rest);
  if (valueAt(entry.pod, rest) !== undefined) return origin.at("pod", ...rest);
  if (rest[0] === "topologySpreadConstraints" && entry.spread)
    return origin.at("spread", ...rest.slice(Array.isArray(written.spread) ? 1 : 2));
  if (rest[0] === "containers" && rest[2] === "resources")
    return origin.at(rest[4] ?? (entry.memory ? "memory" : "cpu"));
  return entry.pod && String(rest[0]) in entry.pod ? origin.at("pod", ...rest) : origin;
}

function expand(written: Entry<WorkloadEntry>): KubeObject {
  const { name, namespace, kind, annotations, pod, spec } = written.value;
  const shared = { labels: { app: name, ...written.value.labels }, ...(annotations && { annotations }) };
  const { apiVersion } = kindNamed(kind)!;
  let object: KubeObject = {
    apiVersion,
    kind,
    metadata: { name, namespace, ...shared },
    spec: specOf(written.value, shared),
  };
  const patches = { pod: pod && nested([...templatePathOf(kind), "spec"], pod), spec: spec && { spec } };
  for (const [key, patch] of Object.entries(patches)) {
    try {
      if (patch) object = withoutNulls(strategicMerge(object, patch) as KubeObject);
    } catch (error) {
      if (!(error instanceof PatchError)) throw error;
      const mend = `List items merge by their key, such as name; the container here is named ${name}.`;
      throw new InputError(written.origin.at(key).problem(`this cannot be merged: ${error.message}`, mend));
    }
  }
  return withProvenance(object, (path) => fieldOfWorkload(written, path));
}

/** Variants get the same object, and so share its defaults, its validation and its hashes. */
export const expandWorkload = memoByIdentity(expand);
