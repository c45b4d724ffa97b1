// Create or update, as `kubectl apply`.

import { runsAsHook } from "../../api/hooks.ts";
import { mergePatch } from "../../api/patches/merge-patch.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { RESTARTED_AT_ANNOTATION } from "../../api/well-known.ts";
import type { Answer } from "../../engine/admission-request.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { isMap, type JsonMap, nested, valueAt } from "../../support/json.ts";
import { Findings } from "../findings.ts";
import type { LastApplied } from "../manifests/last-applied.ts";
import { withNulls } from "../manifests/nulls.ts";
import { noticeDroppedFields, noticeKeptReplicas, noticeUncompared } from "./apply-guesses.ts";
import { withDoubts } from "./request-doubts.ts";
import { threeWayMerge } from "./three-way-merge.ts";
import { requestDeletion, submit } from "./user-request.ts";

/** Kinds whose spec the cluster fills in, so that a live one says little about its manifest. */
const FILLED_IN = new Set(["Pod", "Node", "Service", "Job", "PersistentVolume", "PersistentVolumeClaim", "Namespace"]);

/** What kubectl keeps in its last-applied annotation. */
const lastApplied = new Table<LastApplied>("last-applied", { followsObject: true });

export function recallLastApplied(world: World, dumped: Readonly<Record<Ref, LastApplied>>): void {
  for (const [ref, last] of Object.entries(dumped)) if (world.store.get(ref)) lastApplied.set(world, ref, last);
}

/** Where the last manifest is unknown: all the content is taken to be its, but for the count and a restart. */
function likelyManifest({ metadata: _, status: _status, ...content }: KubeObject): JsonMap {
  const ports = content.kind === "Service" && valueAt(content, ["spec", "ports"]);
  if (Array.isArray(ports)) return { spec: { ports: ports.map(({ name, port }) => ({ name, port })) } };
  if (FILLED_IN.has(content.kind)) return {};
  if (!isMap(content.spec)) return content;
  if (content.spec.workloadRef)
    return mergePatch(content, { spec: { replicas: null, template: null, selector: null } });
  if (!content.spec.template) return mergePatch(content, { spec: { replicas: null } });
  return mergePatch(content, {
    spec: { replicas: null, template: { metadata: { annotations: { [RESTARTED_AT_ANNOTATION]: null } } } },
  });
}

/**
 * kubectl removes a map that is gone from the manifest with all that others put in it. Its own annotation keeps the
 * object's annotations from ever being gone. Where the last manifest is only inferred, others' keys are spared.
 */
function withKeptMaps(manifest: KubeObject, live: KubeObject, isExact: boolean): KubeObject {
  const inferred = ["metadata.labels", "spec.template.metadata.annotations"];
  return ["metadata.annotations", ...(isExact ? [] : inferred)]
    .map((path) => path.split("."))
    .filter((path) => valueAt(live, path))
    .reduce((result, path) => mergePatch(result, nested(path, {})), manifest);
}

function merged(live: KubeObject, last: LastApplied | undefined, manifest: KubeObject): KubeObject {
  const next = withKeptMaps(manifest, live, last?.isExact ?? false);
  return threeWayMerge(live, last?.fields ?? likelyManifest(live), next, withNulls(manifest));
}

/** The values of a Secret are never read, and a snapshot leaves out a StorageClass's parameters. */
function comparable(world: World, live: KubeObject, manifest: KubeObject, last: LastApplied | undefined): KubeObject {
  if (live.kind === "Secret" && valueAt(live, ["immutable"]) === true) noticeUncompared(world, live, "data");
  const parameters = valueAt(manifest, ["parameters"]);
  if (live.kind !== "StorageClass" || !last?.isTrimmed || !parameters || "parameters" in live) return live;
  noticeUncompared(world, live, "parameters");
  return world.write(mergePatch(live, { parameters }));
}

function update(world: World, stored: KubeObject, manifest: KubeObject): Answer {
  const last = lastApplied.get(world, refOf(stored));
  const live = comparable(world, stored, manifest, last);
  const answer = submit(world, merged(live, last, manifest), manifest);
  if (!answer.admitted) return answer;
  const isCountKept = valueAt(last?.fields, ["spec", "replicas"]) === undefined;
  if (!last?.fields || (last.mayLackReplicas && isCountKept)) noticeKeptReplicas(world, live, manifest);
  if (last && !last.fields) noticeDroppedFields(world, live, answer.object);
  return answer;
}

/** Its pods go at once, so that a Job of the same name does not take them for its own. */
function removeEarlierRun(world: World, hook: Ref): boolean {
  const pods = world.store.childrenOf(hook).map(refOf);
  return [hook, ...pods].every((ref) => requestDeletion(world, ref, { gracePeriodSeconds: 0 }));
}

/** Only a manifest that `willBeReapplied` is remembered, since each one adds to the state. */
export function applyObjects(
  world: World,
  manifests: readonly KubeObject[],
  willBeReapplied = (_: KubeObject) => true,
) {
  const findings = new Findings();
  for (const manifest of manifests) {
    const ref = refOf(manifest);
    if (runsAsHook(manifest) && !removeEarlierRun(world, ref)) continue;
    const live = world.store.get(ref);
    const request = () => (live ? update(world, live, manifest) : submit(world, manifest));
    const answer = findings.attempt(() => withDoubts(world, ref, request));
    if (answer?.admitted && willBeReapplied(manifest))
      lastApplied.set(world, ref, { fields: { ...manifest }, isExact: true });
  }
  findings.throwIfAny();
}
