import { DEVICE_CLASS } from "../../../api/devices/claims.ts";
import { describeAmount } from "../../../api/quantity.ts";
import { entryOf, sumOf } from "../../../support/collections.ts";
import { deepEqual } from "../../../support/json.ts";
import { listed } from "../../../support/phrases.ts";
import { amountIn, schedulingRequestsOf } from "../../cache/pod-requests.ts";
import { CPU, MEMORY, PODS, ROW, USED_CPU, USED_MEMORY, USED_PODS } from "../../cache/rows.ts";
import type { Filter, Obstacle, Rejection } from "../../framework/filter.ts";
import type { Plugin, ReadScope, SchedulingContext } from "../../framework/plugin.ts";
import { podsOnCandidateNodes, roomFreedKey } from "../../framework/read-keys.ts";
import { servedResourcesOf } from "../dynamic-resources/extended-resources.ts";
import { allocationScore } from "./allocation-score.ts";

const NAME = "NodeResourcesFit";

const reasonFor = (resource: string) => (resource === "pods" ? "Too many pods" : `Insufficient ${resource}`);

function otherResourcesOf({ requests: { others = {} }, args }: SchedulingContext): string[] {
  const { ignoredResources = [], ignoredResourceGroups = [] } = args.NodeResourcesFit ?? {};
  const isExtended = (resource: string) => resource.includes("/") && !resource.includes("kubernetes.io/");
  const isIgnored = (resource: string) =>
    ignoredResources.includes(resource) || ignoredResourceGroups.includes(resource.split("/")[0]!);
  return Object.keys(others).filter((resource) => !(isExtended(resource) && isIgnored(resource)));
}

function describeShortage({ cache, requests, pod }: SchedulingContext, slot: number, resource: string): Obstacle {
  const allocatable = cache.allocatable(slot, resource);
  const need = resource === "pods" ? 1 : amountIn(requests, resource);
  const free = allocatable - cache.used(slot, resource);
  const shown = (amount: number) => describeAmount(resource, amount);
  // Only those that count against this pod are on the node while it is looked at.
  const preemptors = cache.nominatedPods[slot]!.filter((other) => cache.podsOnNode[slot]!.includes(other));
  const held = sumOf(preemptors, (other) => amountIn(schedulingRequestsOf(other.pod), resource));
  const names = listed(preemptors.map((other) => other.pod.metadata.name));
  const reservation = held > 0 ? `; ${shown(held)} is held for ${names}, which preempted here` : "";
  const supply =
    need > allocatable
      ? `the whole node has ${shown(allocatable)}`
      : `${free < 0 ? "none" : shown(free)} free, ${shown(need - free)} short${reservation}`;
  return {
    plugin: NAME,
    reason: reasonFor(resource),
    detail:
      resource === "pods" ? `all ${allocatable} pod places are taken` : `needs ${shown(need)} ${resource}, ${supply}`,
    field: resource === "pods" ? undefined : requestField(pod.spec, resource),
    shortage: { resource, need, free, shortfall: need - free },
    exceedsNode: need > allocatable,
  };
}

function requestField(spec: SchedulingContext["pod"]["spec"], resource: string) {
  if (spec.resources?.requests?.[resource] !== undefined) return ["spec", "resources", "requests", resource];
  const position = spec.containers.findIndex(({ resources }) => resources?.requests?.[resource] !== undefined);
  return position < 0 ? ["spec", "containers"] : ["spec", "containers", position, "resources", "requests", resource];
}

/** A verdict is a set of bits: this one, and above it one for each resource that is short. */
const LARGER_THAN_NODE = 1;
const shortOf = (position: number) => 2 << position;

const BASIC_RESOURCES = ["pods", "cpu", "memory"];
/** By verdict. Pods that ask for nothing else share them, which keeps the tally of a failure short. */
const basicRejections = new Map<number, Rejection>();

class FitFilter implements Filter {
  readonly #context: SchedulingContext;
  readonly #resources: readonly string[];
  readonly #rejections: Map<number, Rejection>;
  /** On a node that lacks one of these, DynamicResources looks for devices. */
  readonly #ofClasses: readonly string[] | undefined;

  constructor(context: SchedulingContext) {
    const { others } = context.requests;
    this.#context = context;
    this.#resources = others ? [...BASIC_RESOURCES, ...otherResourcesOf(context)] : BASIC_RESOURCES;
    this.#rejections = others ? new Map() : basicRejections;
    this.#ofClasses =
      others && servedResourcesOf(context.pod, context.store, context.features).map(({ resource }) => resource);
  }

  check(slot: number): Rejection | undefined {
    const verdict = this.#verdictOn(slot);
    if (verdict === 0) return undefined;
    return this.#rejectionFor(this.#context.features.smallNodesAreUnresolvable ? verdict : verdict & ~LARGER_THAN_NODE);
  }

  filterBatch(slots: Int32Array, from: number, to: number): number {
    let end = from;
    for (let at = from; at < to; at++) if (this.#verdictOn(slots[at]!) === 0) slots[end++] = slots[at]!;
    return end;
  }

  explain(slot: number): Obstacle[] {
    return this.#shortIn(this.#verdictOn(slot)).map((resource) => describeShortage(this.#context, slot, resource));
  }

  #verdictOn(slot: number): number {
    const { cache, requests } = this.#context;
    const { rows } = cache;
    const { cpuMilli, memoryBytes } = requests;
    const row = slot * ROW;
    let verdict = rows[row + USED_PODS]! >= rows[row + PODS]! ? shortOf(0) : 0;
    if (cpuMilli > 0 && cpuMilli > rows[row + CPU]! - rows[row + USED_CPU]!) {
      verdict |= shortOf(1) | (cpuMilli > rows[row + CPU]! ? LARGER_THAN_NODE : 0);
    }
    if (memoryBytes > 0 && memoryBytes > rows[row + MEMORY]! - rows[row + USED_MEMORY]!) {
      verdict |= shortOf(2) | (memoryBytes > rows[row + MEMORY]! ? LARGER_THAN_NODE : 0);
    }
    for (let position = BASIC_RESOURCES.length; position < this.#resources.length; position++) {
      const resource = this.#resources[position]!;
      if (this.#ofClasses?.includes(resource) && cache.allocatable(slot, resource) === 0) continue;
      const beyondNode = amountIn(requests, resource) - cache.allocatable(slot, resource);
      if (beyondNode + cache.used(slot, resource) <= 0) continue;
      verdict |= shortOf(position) | (beyondNode > 0 ? LARGER_THAN_NODE : 0);
    }
    return verdict;
  }

  #shortIn(verdict: number): string[] {
    return this.#resources.filter((_, position) => verdict & shortOf(position));
  }

  #rejectionFor(verdict: number): Rejection {
    return entryOf(this.#rejections, verdict, () => ({
      plugin: NAME,
      reasons: this.#shortIn(verdict).map(reasonFor),
      preemptionMayHelp: !(verdict & LARGER_THAN_NODE),
    }));
  }
}

/** Whether the node has room for this pod and for every other that is pending, in whatever order they come. */
function hasRoomForAll({ context: { cache, store, pod }, filter, withPods }: ReadScope, slot: number): boolean {
  const pending = store.unboundPods().filter((other) => other !== pod);
  return withPods(
    pending.map((other) => cache.infoOf(other)),
    slot,
    1,
    () => !filter?.check(slot),
  );
}

export const nodeResourcesFit: Plugin = {
  name: NAME,
  preFilter: (context) => new FitFilter(context),
  score: allocationScore,
  reads(scope) {
    const { context, nodesFeasibleIfEmpty, isScored } = scope;
    const isSettled = nodesFeasibleIfEmpty.length === 1 && !isScored && hasRoomForAll(scope, nodesFeasibleIfEmpty[0]!);
    const rooms = isSettled
      ? [roomFreedKey(context.cache.nameOf(nodesFeasibleIfEmpty[0]!))]
      : podsOnCandidateNodes(scope);
    return context.requests.others ? [...rooms, DEVICE_CLASS] : rooms;
  },
  kinds: [DEVICE_CLASS],
  queueingHints: {
    objectChanged: (pod, { kind }) => kind === DEVICE_CLASS && schedulingRequestsOf(pod).others !== undefined,
    podLeft: () => true,
    podChanged: (_pod, before, after) => !deepEqual(schedulingRequestsOf(before), schedulingRequestsOf(after)),
    nodeChanged: (_pod, before, after) => !!after && !deepEqual(before?.status.allocatable, after.status.allocatable),
  },
};
