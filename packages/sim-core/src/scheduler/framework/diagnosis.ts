// What each node says to a pod that fits nowhere, remembered for the pod's replicas while that node stays as it is.
// So a wave of preemptors examines each node once, and again only after one of them has changed it.

import { usesClaims } from "../../api/storage/claims.ts";
import { entryOf } from "../../support/collections.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { nominatedNodeOf } from "../cache/assignment.ts";
import type { PodGroups } from "../cache/pod-groups.ts";
import { podSignature } from "../cache/pod-signature.ts";
import type { CycleState } from "./cycle-state.ts";
import type { Rejection } from "./filter.ts";
import { unresolvable } from "./filter.ts";
import type { Diagnosis } from "./plugin.ts";
import type { RejectionCounts } from "./rejection-counts.ts";
import { addTo } from "./rejection-counts.ts";
import { slotsToFilter } from "./search.ts";

const NOT_NAMED = unresolvable("NodeAffinity", "node(s) didn't satisfy plugin(s) [NodeAffinity]");

interface NodeStatus {
  node: unknown;
  pods: unknown;
  nominatedPods: unknown;
  rejection: Rejection;
}

/** By slot. */
type NodeToStatus = NodeStatus[];

const MOST_SIGNATURES = 32;
/** All forks of a cluster share their `PodGroups`. */
const statusesBySignature = memoByIdentity((_: PodGroups) => new Map<string, NodeToStatus>());

function knownStatuses({ context: { pod, cache }, isLocal }: CycleState): NodeToStatus {
  const fresh = () => new Array<NodeStatus>(cache.nodes.length);
  if (!isLocal || usesClaims(pod) || nominatedNodeOf(pod)) return fresh();
  const bySignature = statusesBySignature(cache.podGroups);
  if (bySignature.size > MOST_SIGNATURES) bySignature.clear();
  return entryOf(bySignature, podSignature(pod), fresh);
}

export function diagnose(state: CycleState): Diagnosis {
  const { cache } = state.context;
  const statuses = knownStatuses(state);
  function statusOn(slot: number): NodeStatus {
    const node = cache.nodes[slot];
    const pods = cache.podsOnNode[slot];
    const nominatedPods = cache.nominatedPods[slot];
    const known = statuses[slot];
    if (known && known.node === node && known.pods === pods && known.nominatedPods === nominatedPods) return known;
    statuses[slot] = { node, pods, nominatedPods, rejection: state.check(slot)! };
    return statuses[slot];
  }

  const slots = slotsToFilter(state);
  const tally: RejectionCounts = new Map();
  const potentialNodes: number[] = [];
  for (const slot of slots) {
    const { rejection } = statusOn(slot);
    addTo(tally, rejection);
    if (rejection.preemptionMayHelp) potentialNodes.push(slot);
  }
  addTo(tally, state.preFilterRejection ?? NOT_NAMED, cache.order.length - slots.length);
  return { filters: state, tally, potentialNodes, statusOn };
}
