// What a change names for the first time, and nothing is seen to provide. A run takes that to be in the cluster, but it is
// just as likely a slip of the keyboard or a manifest that was left out.

import { isKnownKind } from "../../api/kinds.ts";
import { kindOfRef, makeRef, nameOfRef, namespaceOfRef, type Ref, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { podSpecOf } from "../../api/workload.ts";
import { type PodAutoscaler, targetRefOf } from "../../autoscaling/targets.ts";
import { objectsNeededBy } from "../../controllers/kubelet/missing-objects.ts";
import type { Notice } from "../../engine/notices.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { mayOwnPods } from "../../scenario/manifests/pod-owners.ts";
import { valueAt } from "../../support/json.ts";
import { textsIn } from "../../support/walk.ts";
import type { Edit } from "./edits.ts";

const BUILT_IN = /^Namespace\/(?:default|kube-\w+|kube-node-lease)$|\/kube-root-ca\.crt$|^ServiceAccount\/.*\/default$/;

function namedBy(object: KubeObject): Ref[] {
  const { namespace } = object.metadata;
  const account = podSpecOf(object)?.serviceAccountName;
  return [
    ...(namespace ? [makeRef("Namespace", undefined, namespace)] : []),
    ...(account ? [makeRef("ServiceAccount", namespace, account)] : []),
    ...objectsNeededBy(object),
    ...(/^(?:HorizontalPodAutoscaler|ScaledObject)$/.test(object.kind) ? [targetRefOf(object as PodAutoscaler)] : []),
  ];
}

/** Custom resources, such as an ExternalSecret, a Certificate or a database, make objects that they name or that start with their name. */
function mayMake(maker: KubeObject, wanted: Ref): boolean {
  const name = nameOfRef(wanted);
  if (kindOfRef(wanted) === "Namespace") {
    const isTarget = ["targetNamespace", "destination.namespace"].some(
      (field) => valueAt(maker.spec, field.split(".")) === name,
    );
    return isTarget && /"createNamespace":true|CreateNamespace=true/.test(JSON.stringify(maker.spec));
  }
  if (isKnownKind(maker) || podSpecOf(maker) || /^(?:HelmRelease|Kustomization|Application)$/.test(maker.kind))
    return false;
  if ((maker.metadata.namespace ?? namespaceOfRef(wanted)) !== namespaceOfRef(wanted)) return false;
  const makesNamesakes = mayOwnPods(maker) || /Secret|Bundle|Account|User/.test(maker.kind);
  return (
    (makesNamesakes && `${name}-`.startsWith(`${maker.metadata.name}-`)) || [...textsIn(maker.spec)].includes(name)
  );
}

/** `earlier` are BASE's objects and the cluster's. What those name is taken to be there. `store` is the cluster after the change. */
export function noticesOnReferences(
  edits: readonly Edit[],
  earlier: readonly KubeObject[],
  head: readonly KubeObject[],
  store: StoreReader,
): Notice[] {
  const all = [...earlier, ...head];
  const known = new Set([...all.map(refOf), ...earlier.flatMap(namedBy)]);
  const listsNamespaces = all.some(({ kind }) => kind === "Namespace");
  const isMissing = (wanted: Ref) =>
    !known.has(wanted) &&
    !BUILT_IN.test(wanted) &&
    (listsNamespaces || kindOfRef(wanted) !== "Namespace") &&
    !store.get(wanted) &&
    !all.some((maker) => mayMake(maker, wanted));
  return edits.flatMap(({ object, after }) =>
    (after ? namedBy(after) : []).filter(isMissing).map((wanted) => ({
      kind: "unmodelled",
      id: `missing/${wanted}`,
      object,
      message: `${object} now needs ${wanted}, which is neither in the repository nor in --cluster. Check the name, and that something creates it.`,
      impact: { effect: "delay" },
    })),
  );
}
