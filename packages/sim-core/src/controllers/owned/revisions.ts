// ControllerRevisions: the templates that a StatefulSet or DaemonSet has had.

import { controllerRefOf, ownedBy, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Pod, PodTemplate } from "../../api/shapes/pod.ts";
import type { DaemonSet, StatefulSet } from "../../api/shapes/workloads.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import type { World } from "../../engine/world.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { deleteFromHistory } from "./pod-control.ts";
import { isSameTemplate, templateHash, withLabel, withTemplateLabels } from "./template.ts";

export const REVISION_LABEL = "controller-revision-hash";
const DEFAULT_HISTORY_LIMIT = 10;

export interface ControllerRevision extends KubeObject {
  kind: "ControllerRevision";
  revision: number;
  data: { spec: { template: PodTemplate } };
}

export type Revised = StatefulSet | DaemonSet;

export const revisionOfPod = (pod: Pod): string | undefined => pod.metadata.labels?.[REVISION_LABEL];

/** What the revision's pods have in their label: a DaemonSet's hash, or for a StatefulSet the whole name. */
export const revisionHashOf = ({ metadata }: ControllerRevision): string =>
  metadata.labels?.[REVISION_LABEL] ?? metadata.name;

export const podTemplateOf = memoByIdentity((revision: ControllerRevision) =>
  withTemplateLabels(revision.data.spec.template, { [REVISION_LABEL]: revisionHashOf(revision) }),
);

export function newRevision(
  owner: Revised,
  template: PodTemplate,
  revision: number,
  label?: string,
): ControllerRevision {
  const { name, namespace } = owner.metadata;
  const isDaemonSet = owner.kind === "DaemonSet";
  const hash = label ?? templateHash(template);
  return {
    apiVersion: "apps/v1",
    kind: "ControllerRevision",
    metadata: {
      name: label && !isDaemonSet ? label : `${name}-${hash}`,
      namespace,
      labels: isDaemonSet ? { [REVISION_LABEL]: hash } : undefined,
      ownerReferences: [ownedBy(owner)],
    },
    revision,
    data: { spec: { template } },
  };
}

/** Oldest first. */
export function historyOf(store: StoreReader, owner: Revised): ControllerRevision[] {
  const ref = refOf(owner);
  // A DaemonSet has a child on every node, which is far more than there are revisions.
  const revisions =
    owner.kind === "DaemonSet"
      ? store
          .listIn<ControllerRevision>("ControllerRevision", owner.metadata.namespace)
          .filter((revision) => controllerRefOf(revision) === ref)
      : store.childrenOf<ControllerRevision>(ref, "ControllerRevision");
  // The API does not look inside `data`, and a trimmed dump may have none.
  return revisions.filter(({ data }) => data?.spec?.template?.spec).sort((a, b) => a.revision - b.revision);
}

export const revisionFor = (history: readonly ControllerRevision[], { spec }: Revised) =>
  history.findLast(({ data }) => isSameTemplate(data.spec.template, spec.template));

/** The revision of the owner's template, recorded or moved to the head of the history if need be. */
export function recordRevision(world: World, owner: Revised, history: ControllerRevision[]): ControllerRevision {
  const known = revisionFor(history, owner);
  if (known && known === history.at(-1)) return known;
  const revision = (history.at(-1)?.revision ?? 0) + 1;
  const recorded = world.write(known ? { ...known, revision } : newRevision(owner, owner.spec.template, revision));
  // Pods that the scenario gives for a new workload, and that name no revision, are of its first.
  for (const pod of revision === 1 && world.nowMs === 0 ? world.store.podsOf(refOf(owner)) : []) {
    if (!revisionOfPod(pod)) world.write(withLabel(pod, REVISION_LABEL, revisionHashOf(recorded)));
  }
  return recorded;
}

/** `labelsInUse` is asked only when the history is over its limit. */
export function trimHistory(world: World, owner: Revised, history: ControllerRevision[], labelsInUse: () => unknown[]) {
  const limit = owner.spec.revisionHistoryLimit ?? DEFAULT_HISTORY_LIMIT;
  if (history.length <= limit) return;
  const inUse = new Set(labelsInUse());
  const unused = history.filter((revision) => !inUse.has(revisionHashOf(revision)));
  const requester = owner.kind === "DaemonSet" ? "daemon-set-controller" : "statefulset-controller";
  for (const revision of unused.slice(0, Math.max(0, unused.length - limit)))
    deleteFromHistory(world, refOf(revision), requester);
}
