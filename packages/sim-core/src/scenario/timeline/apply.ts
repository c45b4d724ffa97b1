// Create or update, as `kubectl apply`.
import { deleteObject } from "../../engine/api.ts";
import { Table } from "../../engine/table.ts";
import type { World } from "../../engine/world.ts";
import { runsAsHook } from "../../objects/hooks.ts";
import { isMap, type JsonMap } from "../../objects/json.ts";
import { mergePatch } from "../../objects/patches/merge-patch.ts";
import { type Ref, refOf } from "../../objects/ref.ts";
import type { KubeObject } from "../../objects/shapes/meta.ts";
import { Findings } from "../findings.ts";
import { withDoubts } from "./request-doubts.ts";
import { threeWayMerge } from "./three-way-merge.ts";
import { submit } from "./user-request.ts";

export const RESTARTED_AT_ANNOTATION = "kubectl.kubernetes.io/restartedAt";

/** Kinds whose spec the cluster fills in, so that a live one says little about its manifest. */
const FILLED_IN = new Set(["Pod", "Node", "Service", "Job", "PersistentVolume", "PersistentVolumeClaim", "Namespace"]);

/** What kubectl keeps in its last-applied annotation. */
const lastApplied = new Table<KubeObject>("last-applied", { followsObject: true });

/** For an object that was already there: all its content is taken to be its manifest's, but for a restart. */
function likelyManifest({ metadata: _, status: _status, ...content }: KubeObject): JsonMap {
  if (FILLED_IN.has(content.kind)) return {};
  if (!isMap(content.spec) || !content.spec.template) return content;
  return mergePatch(content, {
    spec: { template: { metadata: { annotations: { [RESTARTED_AT_ANNOTATION]: null } } } },
  });
}

/** Where a map is gone from the manifest, only the keys that the manifest had in it go. */
function withTemplateAnnotations(manifest: KubeObject, live: KubeObject): KubeObject {
  const hasThem = (live.spec as { template?: { metadata?: JsonMap } } | undefined)?.template?.metadata?.annotations;
  return hasThem ? mergePatch(manifest, { spec: { template: { metadata: { annotations: {} } } } }) : manifest;
}

function merged(live: KubeObject, last: unknown, manifest: KubeObject): KubeObject {
  const withoutCount = mergePatch(last, { spec: { replicas: null } });
  const metadata = { ...manifest.metadata };
  for (const map of ["labels", "annotations"] as const) if (live.metadata[map]) metadata[map] ??= {};
  return threeWayMerge(
    live,
    isMap(live.spec) ? withoutCount : last,
    withTemplateAnnotations({ ...manifest, metadata }, live),
  );
}

/** Its pods go at once, so that a Job of the same name does not take them for its own. */
function removeEarlierRun(world: World, hook: Ref): void {
  const pods = world.store.childrenOf(hook).map(refOf);
  for (const ref of [hook, ...pods]) deleteObject(world, ref, { gracePeriodSeconds: 0 });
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
    if (runsAsHook(manifest)) removeEarlierRun(world, ref);
    const live = world.store.get(ref);
    const object = live ? merged(live, lastApplied.get(world, ref) ?? likelyManifest(live), manifest) : manifest;
    const answer = findings.attempt(() => withDoubts(world, ref, () => submit(world, object, manifest)));
    if (answer?.admitted && willBeReapplied(manifest)) lastApplied.set(world, ref, manifest);
  }
  findings.throwIfAny();
}
