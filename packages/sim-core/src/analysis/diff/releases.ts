// Flux's and Argo CD's releases in a diff: how they apply and prune, and what is unknown of those that are not rendered.

import { bareKind } from "../../api/kinds.ts";
import { kindOfRef, makeRef, namespaceOfRef, type Ref, refOf } from "../../api/ref.ts";
import { appliedBy, whyUnrendered } from "../../api/rendered.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { isPod, isWorkload } from "../../api/workload.ts";
import type { Notice } from "../../engine/notices.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { isDumped } from "../../scenario/manifests/live.ts";
import { groupBy } from "../../support/collections.ts";
import { isMap, valueAt } from "../../support/json.ts";
import { listed } from "../../support/phrases.ts";
import { textsIn } from "../../support/walk.ts";
import type { Edit } from "./edits.ts";

const FEW = 4;

export type Releases = (object: KubeObject) => KubeObject | undefined;

/** Finds the release among the objects that applies an object. */
export function releasesAmong(objects: readonly KubeObject[]): Releases {
  const named = new Set(objects.map(appliedBy));
  const releases = new Map(objects.filter((one) => named.has(refOf(one))).map((one) => [refOf(one), one]));
  return (object) => releases.get(appliedBy(object) ?? "");
}

const argoOptions = ({ metadata }: KubeObject) =>
  metadata.annotations?.["argocd.argoproj.io/sync-options"]?.split(/\s*,\s*/) ?? [];

const fluxOption = ({ metadata }: KubeObject, name: string) =>
  ({ ...metadata.labels, ...metadata.annotations })[`kustomize.toolkit.fluxcd.io/${name}`]?.toLowerCase();

/** An Application that is synced by hand is taken to be pruned then. */
function prunes({ kind, spec }: KubeObject): boolean {
  if (kind === "Kustomization") return valueAt(spec, ["prune"]) === true;
  const automated = valueAt(spec, ["syncPolicy", "automated"]);
  return !automated || valueAt(automated, ["prune"]) === true;
}

function takesItsObjectsAlong(release: KubeObject): boolean {
  const { kind, metadata, spec } = release;
  if (kind === "Application")
    return [...textsIn(metadata.finalizers)].some((name) => name.startsWith("resources-finalizer"));
  const policy = valueAt(spec, ["deletionPolicy"]) ?? "MirrorPrune";
  return policy === "MirrorPrune" ? prunes(release) : policy !== "Orphan";
}

/** It stays in the cluster when its manifest goes. `current` gives a release as the change leaves it. */
export function isKept(object: KubeObject, former: Releases, current: (release: KubeObject) => KubeObject | undefined) {
  const seen = new Set<KubeObject>();
  const stays = (one: KubeObject): boolean => {
    const isMarked =
      fluxOption(one, "prune") === "disabled" ||
      argoOptions(one).includes("Prune=false") ||
      one.metadata.annotations?.["helm.sh/resource-policy"] === "keep";
    const release = former(one);
    if (isMarked || !release || seen.has(release)) return isMarked;
    seen.add(release);
    const now = current(release);
    return now ? !prunes(now) : !takesItsObjectsAlong(release) || stays(release);
  };
  return stays(object);
}

/** It is deleted and created again when a field changes that cannot be updated. */
export function isForced(object: KubeObject, releaseOf: Releases): boolean {
  const own = fluxOption(object, "force");
  const isByRelease = own !== "disabled" && valueAt(releaseOf(object), ["spec", "force"]) === true;
  return own === "enabled" || isByRelease || argoOptions(object).includes("Force=true");
}

/** The controllers label what they apply. A stand-in's pods bear the labels of the release that it is part of. */
function isRunBy(object: KubeObject, release: KubeObject): boolean {
  const { labels = {}, annotations = {} } = object.metadata;
  const { name, namespace } = release.metadata;
  if (release.kind === "Application")
    return (
      labels["app.kubernetes.io/instance"] === name ||
      annotations["argocd.argoproj.io/tracking-id"]?.split(":")[0] === name
    );
  const group = `${release.kind === "HelmRelease" ? "helm" : "kustomize"}.toolkit.fluxcd.io`;
  return labels[`${group}/name`] === name && labels[`${group}/namespace`] === namespace;
}

/** The releases that are not rendered, and whose pods the cluster does not show either. */
export function unseenAmong(manifests: readonly KubeObject[], cluster: readonly KubeObject[]): KubeObject[] {
  const running = cluster.filter((object) => isWorkload(object) || isPod(object));
  const dumped = new Set(running.some(isDumped) ? cluster.filter(isDumped).map(refOf) : []);
  const releaseOf = releasesAmong(manifests);
  const isHeld = (release?: KubeObject) =>
    release && (dumped.has(refOf(release)) || running.some((object) => isRunBy(object, release)));
  return manifests.filter((one) => whyUnrendered(one) && !isHeld(one.kind === "Unrendered" ? releaseOf(one) : one));
}

function noticeOnUnseen(release: KubeObject): Notice {
  const ref = refOf(release);
  const message = `${ref} is not rendered: ${whyUnrendered(release)}. Its pods are not in --cluster, and this change may affect them.`;
  return { kind: "unmodelled", id: `resource/${ref}`, object: ref, message, impact: { effect: "add" } };
}

function noticeOnUnseenPods(owners: readonly Ref[], growing: ReadonlySet<Ref>): Notice {
  const kinds = [...groupBy(owners, (ref) => bareKind(kindOfRef(ref)))].sort(([, a], [, b]) => b.length - a.length);
  const many = `${owners.length} objects of the kinds ${listed(kinds.map(([kind]) => kind))}`;
  const names = owners.length <= FEW ? listed(owners) : many;
  const [first] = growing;
  const stake = first
    ? `Those pods may be using the room that the new pods of ${first} need`
    : "Those pods take room too, and must meet the same rules";
  const message = `The pods of ${names} are neither rendered nor in --cluster. ${stake}. Give a snapshot that has them, or --charts.`;
  return { kind: "unmodelled", id: "input/unseen-pods", message, impact: { effect: "add" } };
}

/**
 * To settle BASE is no change to its releases and custom resources, whatever the run made of that. What remains of them
 * has an id of its own, so that to assume it does not also accept every later change to one.
 */
export function withUnseenPods(
  standing: readonly Notice[],
  base: readonly KubeObject[],
  unseen: readonly KubeObject[],
  growing: ReadonlySet<Ref>,
): Notice[] {
  const unrendered = new Set<Ref | undefined>(base.filter(whyUnrendered).map(refOf));
  const others = standing.filter(({ object }) => !unrendered.has(object));
  const isOwner = ({ id, impact }: Notice) => impact?.effect === "add" && /^(?:resource|autoscaler)\//.test(id);
  const owners = [...new Set([...unseen.map(refOf), ...others.filter(isOwner).map(({ object }) => object!)])];
  return [
    ...others.filter((notice) => !isOwner(notice)),
    ...(owners.length > 0 ? [noticeOnUnseenPods(owners, growing)] : []),
  ];
}

const homeOf = ({ metadata, spec }: KubeObject) =>
  valueAt(spec, ["targetNamespace"]) ?? valueAt(spec, ["destination", "namespace"]) ?? metadata.namespace;

/** An autoscaler whose target is not there, or something that pods need and that is now gone. */
function mayConcernUnseenPods({ object, before, after }: Edit, store: StoreReader): boolean {
  const manifest = (after ?? before)!;
  if (/^(?:ConfigMap|Secret|ServiceAccount|PersistentVolumeClaim)$/.test(manifest.kind)) return !store.get(object);
  const target = valueAt(manifest.spec, ["scaleTargetRef"]) ?? valueAt(manifest.spec, ["targetRef"]);
  if (!/PodAutoscaler$|^ScaledObject$/.test(manifest.kind) || !isMap(target)) return false;
  return !store.get(makeRef(String(target.kind ?? "Deployment"), manifest.metadata.namespace, String(target.name)));
}

/** On the unseen releases that may have pods in the namespace of such an edit. `store` is the cluster after it. */
export function noticesOnNeighbours(
  unseen: readonly KubeObject[],
  edits: readonly Edit[],
  store: StoreReader,
): Notice[] {
  const near = edits.filter((edit) => mayConcernUnseenPods(edit, store));
  const namespaces = new Set<unknown>(near.map(({ object }) => namespaceOfRef(object)));
  const isPlaced = ({ kind }: KubeObject) => kind === "HelmRelease" || kind === "Application";
  return unseen.filter((one) => (isPlaced(one) ? namespaces.has(homeOf(one)) : near.length > 0)).map(noticeOnUnseen);
}
