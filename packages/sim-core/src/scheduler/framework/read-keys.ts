// The keys with which plugins say which pods they have read, and the writes that go with them.

import type { LabelSelector } from "../../api/shapes/meta.ts";
import type { Pod, PodAffinityTerm } from "../../api/shapes/pod.ts";
import type { Change } from "../../engine/component.ts";
import { type Footprint, podsOnKey } from "../../engine/state/footprint.ts";
import { assignedNodeOf, isSameForScheduling, nominatedNodeOf } from "../cache/assignment.ts";
import type { ReadScope } from "./plugin.ts";

/** Written when a pod on the node, or promised it, goes or changes in size. */
export const roomFreedKey = (nodeName: string) => `room-freed ${nodeName}`;
/** Written when a pod with that label (or any pod) comes to a node, leaves it or is relabelled. */
const placedKey = (label: string) => `placed-with ${label}`;
/** Written when a pod whose affinity terms need that label (or none in particular) comes or goes. */
const seekingKey = (label: string) => `placed-seeking ${label}`;
const ANY_LABEL = "*";

const labelsOf = ({ metadata: { labels = {} } }: Pod) => [
  ANY_LABEL,
  ...Object.entries(labels).map(([key, value]) => `${key}=${value}`),
];

/** A label that every pod which the selector matches has. */
function neededBy(selector: LabelSelector | undefined): string {
  const [label] = Object.entries(selector?.matchLabels ?? {});
  return label ? label.join("=") : ANY_LABEL;
}

export function affinityTermsOf({ spec: { affinity } }: Pod): PodAffinityTerm[] {
  return [affinity?.podAffinity, affinity?.podAntiAffinity].flatMap((rules) => [
    ...(rules?.requiredDuringSchedulingIgnoredDuringExecution ?? []),
    ...(rules?.preferredDuringSchedulingIgnoredDuringExecution?.map(({ podAffinityTerm }) => podAffinityTerm) ?? []),
  ]);
}

/** For a plugin that counts the pods which that selector matches, wherever they are. */
export const podsMatching = (selector: LabelSelector | undefined): string => placedKey(neededBy(selector));

export const PODS_ANYWHERE = placedKey(ANY_LABEL);

/** For a plugin that heeds the affinity terms of placed pods. */
export const podsSelecting = (pod: Pod): string[] => labelsOf(pod).map(seekingKey);

/** For a plugin that looks at the pods on each node. */
export const podsOnCandidateNodes = ({ context: { cache }, nodesFeasibleIfEmpty }: ReadScope): string[] =>
  nodesFeasibleIfEmpty.map((slot) => podsOnKey(cache.nameOf(slot)));

export function declarePodWrites({ before, after }: Change<Pod>, { writes }: Footprint): void {
  const placeOf = (pod: Pod | undefined) => assignedNodeOf(pod) ?? nominatedNodeOf(pod);
  const [left, taken] = [placeOf(before), placeOf(after)];
  if (left === taken && (left === undefined || isSameForScheduling(before!, after!))) return;
  if (left !== undefined) writes.add(roomFreedKey(left));
  for (const pod of [before, after]) {
    const nodeName = placeOf(pod);
    if (nodeName === undefined) continue;
    writes.add(podsOnKey(nodeName));
    for (const label of labelsOf(pod!)) writes.add(placedKey(label));
    for (const { labelSelector } of affinityTermsOf(pod!)) writes.add(seekingKey(neededBy(labelSelector)));
  }
}
