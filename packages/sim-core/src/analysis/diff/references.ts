// What a change names for the first time, and nothing is seen to provide. A run takes that to be in the cluster, but it is
// just as likely a slip of the keyboard or a manifest that was left out.

import { isKnownKind } from "../../api/kinds.ts";
import { kindOfRef, makeRef, nameOfRef, namespaceOfRef, type Ref, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { podSpecOf } from "../../api/workload.ts";
import { type PodAutoscaler, targetRefOf } from "../../autoscaling/targets.ts";
import { objectsNeededBy } from "../../controllers/kubelet/missing-objects.ts";
import type { Notice } from "../../engine/notices.ts";
import { topWorkloads } from "../../engine/ownership.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { isDumped } from "../../scenario/manifests/live.ts";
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
    ...(podSpecOf(object)?.imagePullSecrets ?? []).flatMap(({ name }) =>
      name ? makeRef("Secret", namespace, name) : [],
    ),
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

const onMissing = (wanted: Ref, object: Ref, message: string): Notice => ({
  kind: "unmodelled",
  id: `missing/${wanted}`,
  object,
  message,
  impact: { effect: "delay" },
});

/** What a custom resource has made goes with it. `store` is the cluster after the change. */
export function noticesOnLostMakers(edits: readonly Edit[], head: readonly KubeObject[], store: StoreReader): Notice[] {
  const makers = edits.filter(({ before }) => before && !isKnownKind(before) && before.metadata.namespace);
  return makers.flatMap(({ object, before }) =>
    topWorkloads(store)
      .filter(({ metadata }) => metadata.namespace === before!.metadata.namespace)
      .flatMap((workload) =>
        namedBy(workload)
          .filter((wanted) => kindOfRef(wanted) === "Secret" && mayMake(before!, wanted))
          .filter((wanted) => !head.some((other) => refOf(other) === wanted || mayMake(other, wanted)))
          .map((wanted) =>
            onMissing(
              wanted,
              object,
              `${refOf(workload)} needs ${wanted}, which ${object} may have been creating, and no longer will.`,
            ),
          ),
      ),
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
  const listsNamespaces = [...head, ...earlier.filter(isDumped)].some(({ kind }) => kind === "Namespace");
  const isMissing = (wanted: Ref) =>
    !known.has(wanted) &&
    !BUILT_IN.test(wanted) &&
    // A run makes up the namespaces that it lacks.
    (kindOfRef(wanted) === "Namespace" ? listsNamespaces : !store.get(wanted)) &&
    !all.some((maker) => mayMake(maker, wanted));
  return edits.flatMap(({ object, after }) =>
    (after ? namedBy(after) : [])
      .filter(isMissing)
      .map((wanted) =>
        onMissing(
          wanted,
          object,
          `${object} now needs ${wanted}, which is neither in the repository nor in --cluster. Check the name, and that something creates it.`,
        ),
      ),
  );
}
