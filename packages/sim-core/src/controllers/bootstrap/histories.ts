// Gives a StatefulSet or DaemonSet the ControllerRevisions that the input leaves out, under the names its pods have for them.

import { isReady } from "../../api/conditions.ts";
import { isActive } from "../../api/pod/state.ts";
import { refOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { DaemonSet, StatefulSet } from "../../api/shapes/workloads.ts";
import { countOf, groupBy } from "../../support/collections.ts";
import { compareText } from "../../support/json.ts";
import {
  type ControllerRevision,
  historyOf,
  newRevision,
  REVISION_LABEL,
  type Revised,
  revisionFor,
  revisionHashOf,
  revisionOfPod,
} from "../owned/revisions.ts";
import { withLabel } from "../owned/template.ts";
import { firstCreated, isObserved } from "./deployments.ts";
import type { InitialObjects } from "./initial-objects.ts";
import { templateOfPod } from "./template-of-pod.ts";

const GENERATION_ANNOTATION = "deprecated.daemonset.template.generation";
const GENERATION_LABEL = "pod-template-generation";

const podsOf = ({ store }: InitialObjects, set: Revised) => store.childrenOf<Pod>(refOf(set), "Pod");

/** What the input calls the revision of the set's template, if it says. */
function currentLabelOf(set: Revised, labelled: Pod[]): string | undefined {
  if (!isObserved(set)) return undefined;
  if (set.kind === "StatefulSet" && set.status?.updateRevision) return set.status.updateRevision;
  const generation = set.metadata.annotations?.[GENERATION_ANNOTATION];
  if (generation && labelled.some((pod) => pod.metadata.labels![GENERATION_LABEL])) {
    const updated = labelled.find((pod) => pod.metadata.labels![GENERATION_LABEL] === generation);
    return updated && revisionOfPod(updated);
  }
  const isUntouched = set.kind === "DaemonSet" && set.status?.observedGeneration && !set.status.updatedNumberScheduled;
  const groups = [...groupBy(labelled, revisionOfPod)];
  return isUntouched
    ? undefined
    : groups.sort(([, a], [, b]) => compareText(firstCreated(a), firstCreated(b))).at(-1)?.[0];
}

/** The revision of the set's template, added if need be. Pods that name no revision become of that one. */
export function ensureRevision(initial: InitialObjects, set: Revised): ControllerRevision {
  const history = historyOf(initial.store, set);
  const pods = podsOf(initial, set);
  const label = currentLabelOf(set, pods.filter(revisionOfPod));
  // The status is believed over the stored template, which may have been trimmed or defaulted differently.
  const known = history.find((revision) => revisionHashOf(revision) === label);
  const isCertain = set.kind === "StatefulSet" || known === history.at(-1);
  const number = (history.at(-1)?.revision ?? 1) + 1;
  const revision =
    revisionFor(history, set) ??
    initial.put(newRevision(set, set.spec.template, number, !known || isCertain ? label : undefined));
  for (const pod of pods)
    if (!revisionOfPod(pod)) initial.put(withLabel(pod, REVISION_LABEL, revisionHashOf(revision)));
  return revision;
}

/** Mid-rollout, a pod below the partition must come back as it was, so the old template is needed too. */
function ensureOldRevision(initial: InitialObjects, set: StatefulSet): void {
  const label = set.status?.currentRevision;
  if (historyOf(initial.store, set).some((revision) => revisionHashOf(revision) === label)) return;
  const pod = podsOf(initial, set).find((pod) => revisionOfPod(pod) === label);
  if (pod) initial.put(newRevision(set, templateOfPod(pod), 0, label));
}

export function completeHistory(initial: InitialObjects, set: StatefulSet | DaemonSet): void {
  const label = revisionHashOf(ensureRevision(initial, set));
  const pods = podsOf(initial, set).filter(isActive);
  const [all, ready, updated] = [
    pods.length,
    countOf(pods, isReady),
    countOf(pods, (pod) => revisionOfPod(pod) === label),
  ];
  if (set.kind === "StatefulSet") {
    const currentRevision = pods.map(revisionOfPod).find((other) => other !== label) ?? label;
    const counts = { replicas: all, readyReplicas: ready, updatedReplicas: updated, currentReplicas: updated };
    const status = { ...counts, currentRevision, updateRevision: label, ...set.status };
    ensureOldRevision(initial, set.status?.updateRevision ? set : initial.put({ ...set, status }));
  } else if (set.status?.desiredNumberScheduled === undefined) {
    const counts = {
      desiredNumberScheduled: all,
      updatedNumberScheduled: updated,
      numberReady: ready,
      numberAvailable: ready,
    };
    initial.put({ ...set, status: { ...counts, ...set.status } });
  }
}
