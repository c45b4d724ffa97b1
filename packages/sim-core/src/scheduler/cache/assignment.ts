// Where the scheduler counts a pod.

import { holdsNode, isUnscheduled } from "../../api/pod/state.ts";
import type { Pod } from "../../api/shapes/pod.ts";

export const nominatedNodeOf = (pod: Pod | undefined): string | undefined =>
  pod?.status.nominatedNodeName && isUnscheduled(pod) ? pod.status.nominatedNodeName : undefined;

export const assignedNodeOf = (pod: Pod | undefined): string | undefined =>
  pod && holdsNode(pod) ? pod.spec.nodeName : undefined;

export const isSameForScheduling = (before: Pod, after: Pod): boolean =>
  before.spec === after.spec &&
  before.metadata.labels === after.metadata.labels &&
  before.metadata.deletionTimestamp === after.metadata.deletionTimestamp &&
  before.status.containerStatuses === after.status.containerStatuses;
