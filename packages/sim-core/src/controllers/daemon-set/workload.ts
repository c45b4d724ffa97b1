import { isActive } from "../../api/pod/state.ts";
import { refOf } from "../../api/ref.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { DaemonSet } from "../../api/shapes/workloads.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { countOf } from "../../support/collections.ts";
import { blankPod } from "../owned/pod-control.ts";
import {
  historyOf,
  newRevision,
  podTemplateOf,
  revisionFor,
  revisionHashOf,
  revisionOfPod,
} from "../owned/revisions.ts";
import type { WorkloadController } from "../workload-controller.ts";
import { daemonSetController } from "./daemon-set.ts";
import { placementOn } from "./placement.ts";

function isRolledOut(store: StoreReader, set: DaemonSet): boolean {
  const { desiredNumberScheduled: desired, updatedNumberScheduled = 0, numberAvailable = 0 } = set.status ?? {};
  if (desired === undefined || updatedNumberScheduled < desired || numberAvailable < desired) return false;
  const history = historyOf(store, set);
  const revision = revisionFor(history, set);
  if (!revision || revision !== history.at(-1)) return false;
  const isUpdated = (label: string | undefined) => label === revisionHashOf(revision);
  return countOf(store.podsOf(refOf(set)), (pod) => isActive(pod) && isUpdated(revisionOfPod(pod))) >= desired;
}

export const daemonSets: WorkloadController<DaemonSet> = {
  components: [daemonSetController],
  desiredPods: (store, set) => countOf(store.list<Node>("Node"), (node) => placementOn(set, node) === "run"),
  updatedPods: ({ status }) => status?.updatedNumberScheduled ?? 0,
  isRolledOut,
  firstOwnedObject: (set) => blankPod(set, podTemplateOf(newRevision(set, set.spec.template, 1))),
  requester: "daemon-set-controller",
};
