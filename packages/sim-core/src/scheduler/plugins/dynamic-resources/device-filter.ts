// One pod's filter: a node passes if it reaches the devices that the claims have, and has those that they lack.

import type { Node } from "../../../api/shapes/node.ts";
import { memoByIdentity } from "../../../support/memo.ts";
import type { SchedulerCache } from "../../cache/scheduler-cache.ts";
import {
  type Doubt,
  type Filter,
  type Obstacle,
  obstacle,
  type Rejection,
  unresolvable,
} from "../../framework/filter.ts";
import { type Allocation, allocate, type Grant, MOST_DEVICES_OF_A_CLAIM } from "./allocator.ts";
import type { ClaimUse, PodDemand, PodDevices } from "./pod-devices.ts";
import { exceedsLimit, subjectOf, whyNotAllocated, whyUnavailable } from "./why-not-allocated.ts";

export const DYNAMIC_RESOURCES = "DynamicResources";

const CANNOT_ALLOCATE = unresolvable(DYNAMIC_RESOURCES, "cannot allocate all claims");
const NOT_AVAILABLE = unresolvable(DYNAMIC_RESOURCES, "resourceclaim not available on the node");

function* doubtsAbout(demands: readonly PodDemand[], { brokeConstraint, gaveUp }: Allocation): Generator<Doubt> {
  const unmodelled = (what: string): Doubt => ({
    id: "scheduler/device-features",
    effect: "change",
    message: `The choice of devices rests on ${what}, which is not simulated.`,
  });
  const error = (what: string): Doubt => ({
    id: "scheduler/device-errors",
    effect: "delay",
    message: `Allocating devices meets an error: ${what}. The real scheduler may then place the pod on no node at all.`,
  });
  for (const demand of demands) {
    for (const candidates of demand.requests.flat()) {
      if (candidates.error)
        yield error(`${subjectOf(demand)}, request ${candidates.request.name}: ${candidates.error}`);
      if (candidates.unmodelled) yield unmodelled(candidates.unmodelled);
    }
    if (exceedsLimit(demand)) yield error(`${subjectOf(demand)}: more than ${MOST_DEVICES_OF_A_CLAIM} devices`);
    if (demand.constraints.some(({ matchAttribute }) => !matchAttribute))
      yield unmodelled("a constraint other than matchAttribute");
  }
  if (brokeConstraint) yield error("a request for all devices finds some that break its constraint");
  if (gaveUp) yield unmodelled("a search through very many sets of devices");
}

export class DeviceFilter implements Filter {
  readonly readsBeyondNode = true;
  readonly readsWholePod: boolean;
  readonly doubts = new Map<string, Doubt>();
  /** The claims that have kept the pod off a node which passed every other filter. */
  readonly inTheWay = new Set<ClaimUse>();
  readonly #devices: PodDevices;
  readonly #cache: SchedulerCache;
  readonly #allocationOn = memoByIdentity((node: Node) => {
    const demands = this.#devices.demandsOn(node);
    const allocation = allocate(demands);
    for (const doubt of doubtsAbout(demands, allocation)) this.doubts.set(doubt.id, doubt);
    return { demands, grants: allocation.grants };
  });

  constructor(devices: PodDevices, cache: SchedulerCache) {
    this.#devices = devices;
    this.#cache = cache;
    this.readsWholePod = !devices.isLikeReplicas;
  }

  check(slot: number): Rejection | undefined {
    const node = this.#cache.nodes[slot]!;
    if (!this.#allocationOn(node).grants) return CANNOT_ALLOCATE;
    const unavailable = this.#devices.unavailableOn(node);
    for (const use of unavailable) this.inTheWay.add(use);
    return unavailable.length > 0 ? NOT_AVAILABLE : undefined;
  }

  explain(slot: number): Obstacle[] {
    const node = this.#cache.nodes[slot]!;
    const { demands, grants } = this.#allocationOn(node);
    return [
      ...(grants ? [] : whyNotAllocated(demands)).map(({ detail, field }) => obstacle(CANNOT_ALLOCATE, detail, field)),
      ...this.#devices.unavailableOn(node).map((use) => obstacle(NOT_AVAILABLE, whyUnavailable(use), use.field)),
    ];
  }

  allocationOn(slot: number): { demands: PodDemand[]; grants: Grant[][] | undefined } {
    return this.#allocationOn(this.#cache.nodes[slot]!);
  }
}
