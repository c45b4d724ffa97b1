// What admission that is not simulated added to a live pod, found by comparing it with what its template would give.

import type { Labels } from "../../api/shapes/meta.ts";
import type { Toleration } from "../../api/shapes/node.ts";
import type { Container, Pod, PodSpec, Volume } from "../../api/shapes/pod.ts";
import { deepEqual, own } from "../../support/json.ts";

type GatedSpec = PodSpec & { readinessGates?: { conditionType: string }[] };

/** Init containers start in order, so it matters on which side of the pod's own an added one is. */
interface Added<Item> {
  first: Item[];
  last: Item[];
}

export interface Injection {
  containers: Added<Container>;
  initContainers: Added<Container>;
  volumes: Added<Volume>;
  tolerations: Added<Toleration>;
  readinessGates: Added<{ conditionType: string }>;
  nodeSelector: Labels;
}

const nameOf = ({ name }: { name: string }) => name;
const taintOf = ({ key, value, effect }: Toleration) => `${key}=${value ?? ""}:${effect}`;
const conditionOf = ({ conditionType }: { conditionType: string }) => conditionType;

function lacking<Item>(items: readonly Item[], others: readonly Item[], keyOf: (item: Item) => string): Item[] {
  return items.filter((item) => !others.some((other) => keyOf(other) === keyOf(item)));
}

function added<Item>(keyOf: (item: Item) => string, live: Item[] = [], expected: Item[] = []): Added<Item> {
  const extra = lacking(live, expected, keyOf);
  const firstOwn = live.findIndex((item) => !extra.includes(item));
  return { first: extra.splice(0, Math.max(firstOwn, 0)), last: extra };
}

const allOf = <Item>({ first, last }: Added<Item>) => [...first, ...last];

/** `claims` are the names of the volumes that a StatefulSet gives each pod. */
export function injectionIn(live: GatedSpec, expected: GatedSpec, claims: readonly string[]): Injection {
  const containers = added(nameOf, live.containers, expected.containers);
  const initContainers = added(nameOf, live.initContainers, expected.initContainers);
  const hasContainers = allOf(containers).length + allOf(initContainers).length > 0;
  // Nearly every pod gets a token, which matters only if an added container mounts it.
  const volumes = live.volumes?.filter(
    (volume) => !claims.includes(volume.name) && (hasContainers || !("projected" in volume)),
  );
  const selected = Object.entries(live.nodeSelector ?? {});
  return {
    containers,
    initContainers,
    volumes: added(nameOf, volumes, expected.volumes),
    tolerations: added(taintOf, live.tolerations, expected.tolerations),
    readinessGates: added(conditionOf, live.readinessGates, expected.readinessGates),
    nodeSelector: Object.fromEntries(selected.filter(([key]) => own(expected.nodeSelector, key) === undefined)),
  };
}

/** The parts that decide a pod's size or its node, in words. */
export const placementPartsOf = ({ containers, initContainers, nodeSelector }: Injection): string[] => [
  ...[...allOf(containers), ...allOf(initContainers)].map(({ name }) => `the container ${name}`),
  ...Object.keys(nodeSelector).map((key) => `the node selector ${key}`),
];

/** What the pod already has stays as it is. */
export function withInjection(pod: Pod, injection: Injection): Pod {
  const given: GatedSpec = pod.spec;
  function joined<Item>(keyOf: (item: Item) => string, extra: Added<Item>, items: Item[] | undefined, present = items) {
    const [first, last] = [extra.first, extra.last].map((side) => lacking(side, present ?? [], keyOf));
    return first!.length + last!.length > 0 ? [...first!, ...(items ?? []), ...last!] : items;
  }
  const everyContainer = [...given.containers, ...(given.initContainers ?? [])];
  const nodeSelector = { ...injection.nodeSelector, ...given.nodeSelector };
  const fields = {
    containers: joined(nameOf, injection.containers, given.containers, everyContainer),
    initContainers: joined(nameOf, injection.initContainers, given.initContainers, everyContainer),
    volumes: joined(nameOf, injection.volumes, given.volumes),
    tolerations: joined(taintOf, injection.tolerations, given.tolerations),
    readinessGates: joined(conditionOf, injection.readinessGates, given.readinessGates),
    nodeSelector: deepEqual(nodeSelector, given.nodeSelector ?? {}) ? given.nodeSelector : nodeSelector,
  };
  const changed = Object.entries(fields).filter(([field, value]) => value !== given[field as keyof GatedSpec]);
  return changed.length > 0 ? { ...pod, spec: { ...given, ...Object.fromEntries(changed) } } : pod;
}

const PLACEMENT_FIELDS = [
  "topologySpreadConstraints",
  "priorityClassName",
  "schedulerName",
  "runtimeClassName",
  "resourceClaims",
  "resources",
] as const;

/** Whether the live pod's size or placement also differs in a way that no injection gives. */
export function differsOtherwise(live: Pod, expected: Pod, { isDaemon }: { isDaemon: boolean }): boolean {
  const isSame = (field: keyof PodSpec) => deepEqual(live.spec[field], expected.spec[field]);
  const requestsOf = ({ spec }: Pod, name: string) =>
    spec.containers.find((container) => container.name === name)?.resources?.requests ?? {};
  const isResized =
    live.metadata.annotations?.vpaObservedContainers === undefined &&
    expected.spec.containers.some(({ name }) => !deepEqual(requestsOf(live, name), requestsOf(expected, name)));
  return isResized || !PLACEMENT_FIELDS.every(isSame) || !(isDaemon || isSame("affinity"));
}
