// One pod's filters, ready to be asked about any node.

import type { Pod } from "../../api/shapes/pod.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import type { PodInfo, SchedulerCache } from "../cache/scheduler-cache.ts";
import type { Doubt, Filter, Obstacle, Rejection } from "./filter.ts";
import { keepWhere } from "./filter.ts";
import type { Filters, Plugin, Profile, SchedulingContext } from "./plugin.ts";

/** Good until the cluster changes. */
export class CycleState implements Filters {
  readonly context: SchedulingContext;
  readonly profile: Profile;
  readonly filters: Filter[] = [];
  /** The plugin of each filter. */
  readonly plugins: Plugin[] = [];
  readonly preFilterRejection: Rejection | undefined;
  readonly onlyNodes: ReadonlySet<string> | undefined;

  constructor(pod: Pod, profile: Profile, cache: SchedulerCache, store: StoreReader) {
    const { priority, requests, group, terms } = cache.infoOf(pod);
    this.context = {
      pod,
      priority,
      requests,
      group,
      terms,
      cache,
      store,
      args: profile.args,
      features: profile.features,
    };
    this.profile = profile;
    for (const plugin of profile.filters) {
      const filter = plugin.preFilter!(this.context);
      if (!filter) continue;
      this.filters.push(filter);
      this.plugins.push(plugin);
      this.preFilterRejection ??= filter.preFilterRejection;
      this.onlyNodes ??= filter.onlyNodes;
    }
  }

  /** All that a node's answer to a replica depends on besides that node and its pods, if the filters can tell. */
  get basis(): string | undefined {
    if (!this.isSameForReplicas) return undefined;
    const parts = this.filters.map(
      (filter) => filter.basis?.() ?? (filter.update || filter.readsBeyondNode ? undefined : ""),
    );
    return parts.includes(undefined) ? undefined : parts.filter(Boolean).join("\n");
  }

  get isSameForReplicas(): boolean {
    return !this.plugins.some(({ readsWholePod }, at) => readsWholePod || this.filters[at]!.readsWholePod);
  }

  /** Those of the nodes checked so far. */
  get doubts(): Doubt[] {
    const all: Doubt[] = [];
    for (const { doubts } of this.filters) if (doubts) all.push(...doubts.values());
    return all;
  }

  /** Quicker than `check`, for when the reason does not matter. */
  fits(slot: number): boolean {
    if (this.checkAsIs(slot)) return false;
    return this.context.cache.nominatedCount === 0 || this.nominatedPodsOn(slot).length === 0 || !this.check(slot);
  }

  /** `fits` for a run of nodes; see `Filter.filterBatch`. */
  filterBatch(slots: Int32Array, from: number, to: number): number {
    const end = this.filterBatchAsIs(slots, from, to);
    return this.context.cache.nominatedCount === 0 ? end : keepWhere(slots, from, end, (slot) => this.fits(slot));
  }

  filterBatchAsIs(slots: Int32Array, from: number, to: number): number {
    let end = to;
    for (const filter of this.filters) {
      end = filter.filterBatch?.(slots, from, end) ?? keepWhere(slots, from, end, (slot) => !filter.check(slot));
    }
    return end;
  }

  /** The first rejection, with the node as it is. */
  checkAsIs(slot: number): Rejection | undefined {
    const { filters } = this;
    for (let position = 0; position < filters.length; position++) {
      const rejection = filters[position]!.check(slot);
      if (rejection) return rejection;
    }
    return undefined;
  }

  /** The pod must fit both with and without the pods that are promised the node and rank no lower. */
  check(slot: number): Rejection | undefined {
    if (this.context.cache.nominatedCount === 0) return this.checkAsIs(slot);
    const nominated = this.nominatedPodsOn(slot);
    if (nominated.length === 0) return this.checkAsIs(slot);
    return this.withPods(nominated, slot, 1, () => this.checkAsIs(slot)) ?? this.checkAsIs(slot);
  }

  nominatedPodsOn(slot: number): readonly PodInfo[] {
    const { cache, pod, priority, group } = this.context;
    const nominatedPods = cache.nominatedPods[slot]!;
    if (nominatedPods.length === 0) return nominatedPods;
    const isSelf = (other: PodInfo) =>
      other.pod.metadata.name === pod.metadata.name && other.group.namespace === group.namespace;
    return nominatedPods.filter((other) => other.priority >= priority && !isSelf(other));
  }

  /** Every rule that the node fails. */
  obstaclesAsIs(slot: number): Obstacle[] {
    return this.filters.flatMap((filter) => (filter.check(slot) ? filter.explain(slot) : []));
  }

  obstacles(slot: number): Obstacle[] {
    const withNominated = this.withPods(this.nominatedPodsOn(slot), slot, 1, () => this.obstaclesAsIs(slot));
    return withNominated.length > 0 ? withNominated : this.obstaclesAsIs(slot);
  }

  /** Looks at the node with those pods added (1) or removed (-1), and then puts it back as it was. */
  withPods<Result>(others: readonly PodInfo[], slot: number, sign: 1 | -1, look: () => Result): Result {
    const { podsOnNode } = this.context.cache;
    const before = podsOnNode[slot]!;
    podsOnNode[slot] = sign > 0 ? [...before, ...others] : before.filter((resident) => !others.includes(resident));
    for (const other of others) this.#update(other, slot, sign);
    const result = look();
    for (const other of others) this.#update(other, slot, sign > 0 ? -1 : 1);
    podsOnNode[slot] = before;
    return result;
  }

  #update(other: PodInfo, slot: number, sign: 1 | -1): void {
    this.context.cache.charge(other, slot, sign);
    for (const filter of this.filters) filter.update?.(other, slot, sign);
  }
}
