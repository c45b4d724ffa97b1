// What a scheduling cycle depends on, told finely enough that a search need not order cycles which cannot meet.

import { type Ref, refOf } from "../api/ref.ts";
import type { Pod, PodAffinityTerm } from "../api/shapes/pod.ts";
import type { Change } from "../engine/component.ts";
import { type Footprint, podsOnKey } from "../engine/state/footprint.ts";
import { countsTheSame, heldNodeOf, nominatedNodeOf, STORAGE_KINDS } from "./cluster/cluster-index.ts";
import type { Fitting } from "./fitting.ts";
import { claimsOf } from "./plugins/claims.ts";
import { nodeResourcesFit } from "./plugins/node-resources-fit.ts";
import { spreadRulesOf } from "./plugins/spread-rules.ts";
import { slotsInPlay } from "./search.ts";

/** Written when the pod is given another attempt. */
export const queuedKey = (pod: Ref): string => `queued ${pod}`;
/** Pods of one priority are tried again in the order in which they failed, which decides who gets room later. */
const parkedKey = (priority: number) => `parked-at ${priority}`;
/** Written when a pod on the node, or promised it, goes or changes in size. */
const roomFreedKey = (nodeName: string) => `room-freed ${nodeName}`;
/** Written when a pod with that label (or any pod) comes to a node, leaves it or is relabelled. */
const labelledKey = (label: string) => `placed-with ${label}`;
/** Written when a pod whose affinity terms need that label (or none in particular) comes or goes. */
const seekingKey = (label: string) => `placed-seeking ${label}`;
const ANY_LABEL = "*";

const labelsOf = ({ metadata: { labels = {} } }: Pod) => [
  ANY_LABEL,
  ...Object.entries(labels).map(([key, value]) => `${key}=${value}`),
];

/** A label that every pod which the selector matches has. */
function neededBy(selector: PodAffinityTerm["labelSelector"]): string {
  const [label] = Object.entries(selector?.matchLabels ?? {});
  return label ? label.join("=") : ANY_LABEL;
}

function termsOf({ spec: { affinity } }: Pod): PodAffinityTerm[] {
  return [affinity?.podAffinity, affinity?.podAntiAffinity].flatMap((rules) => [
    ...(rules?.requiredDuringSchedulingIgnoredDuringExecution ?? []),
    ...(rules?.preferredDuringSchedulingIgnoredDuringExecution?.map(({ podAffinityTerm }) => podAffinityTerm) ?? []),
  ]);
}

export function declarePodWrites({ before, after }: Change<Pod>, { writes }: Footprint): void {
  const placeOf = (pod: Pod | undefined) => heldNodeOf(pod) ?? nominatedNodeOf(pod);
  const [left, taken] = [placeOf(before), placeOf(after)];
  if (left === taken && (left === undefined || countsTheSame(before!, after!))) return;
  if (left !== undefined) writes.add(roomFreedKey(left));
  for (const pod of [before, after]) {
    const nodeName = placeOf(pod);
    if (nodeName === undefined) continue;
    writes.add(podsOnKey(nodeName));
    for (const label of labelsOf(pod!)) writes.add(labelledKey(label));
    for (const { labelSelector } of termsOf(pod!)) writes.add(seekingKey(neededBy(labelSelector)));
  }
}

/** The nodes that would take the pod if no other pod were anywhere. */
function openSlots(fitting: Fitting): number[] {
  const fixed = fitting.filters.filter((_, position) => fitting.plugins[position]!.ignoresPods);
  return [...slotsInPlay(fitting)].filter((slot) => fixed.every((filter) => !filter.check(slot)));
}

/** Whether the node has room for this pod and for every other that is pending, in whatever order they come. */
function hasRoomForAll(fitting: Fitting, slot: number): boolean {
  const { cluster, store } = fitting.subject;
  const pending = store.list<Pod>("Pod").filter((pod) => !pod.spec.nodeName && pod !== fitting.subject.pod);
  const rivals = pending.map((pod) => cluster.infoOf(pod));
  return fitting.supposing(rivals, slot, 1, () => !fitting.checkAsIs(slot));
}

export function declareCycleReads(fitting: Fitting, fits: boolean, footprint: Footprint): void {
  const { reads } = footprint;
  const { subject, plugins } = fitting;
  const { pod, cluster } = subject;
  const open = openSlots(fitting);
  const { hard, soft } = spreadRulesOf(subject);
  const isScored = open.length > 1;
  for (const key of ["Node", "Namespace", "Service", refOf(pod), queuedKey(refOf(pod))]) reads.add(key);
  if (!fits) footprint.overwrite(parkedKey(subject.priority));
  if (!fits && cluster.hasPodBelow(subject.priority)) reads.add("PodDisruptionBudget");
  const claims = claimsOf(pod, subject.store);
  if (claims.length > 0) for (const key of STORAGE_KINDS) reads.add(key);
  // A pod on any node may hold such a claim.
  if (claims.some(({ claim }) => claim?.spec.accessModes?.includes("ReadWriteOncePod")))
    reads.add(labelledKey(ANY_LABEL));
  for (const label of labelsOf(pod)) reads.add(seekingKey(label));
  for (const { labelSelector } of termsOf(pod)) reads.add(labelledKey(neededBy(labelSelector)));
  for (const { selector } of isScored ? [...hard, ...soft] : hard) reads.add(labelledKey(neededBy(selector)));

  const needsOnlyRoom = plugins.every((plugin) => plugin.ignoresPods || plugin === nodeResourcesFit);
  const isForegone = fits && open.length === 1 && needsOnlyRoom && hasRoomForAll(fitting, open[0]!);
  for (const slot of open) reads.add((isForegone ? roomFreedKey : podsOnKey)(cluster.nameOf(slot)));
}
