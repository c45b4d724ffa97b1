// One pod's filters, ready to be asked about any node.

import type { Pod } from "../api/shapes/pod.ts";
import type { StoreReader } from "../engine/state/store.ts";
import type { Cluster, PodInfo } from "./cluster/cluster.ts";
import {
  type Filter,
  keepWhere,
  type Obstacle,
  type Plugin,
  type Rejection,
  type Subject,
  unresolvable,
} from "./plugin.ts";
import type { Profile } from "./profile.ts";

export const NOT_NAMED = unresolvable("NodeAffinity", "node(s) didn't satisfy plugin(s) [NodeAffinity]");

/** Good until the cluster changes. */
export class Fitting {
  readonly subject: Subject;
  readonly profile: Profile;
  readonly filters: Filter[] = [];
  /** The plugin of each filter. */
  readonly plugins: Plugin[] = [];
  readonly veto: Rejection | undefined;
  readonly onlyNodes: ReadonlySet<string> | undefined;

  constructor(pod: Pod, profile: Profile, cluster: Cluster, store: StoreReader) {
    const { priority, demand, group, terms } = cluster.infoOf(pod);
    this.subject = { pod, priority, demand, group, terms, cluster, store, args: profile.args };
    this.profile = profile;
    for (const plugin of profile.filters) {
      const filter = plugin.filter!(this.subject);
      if (!filter) continue;
      this.filters.push(filter);
      this.plugins.push(plugin);
      this.veto ??= filter.veto;
      this.onlyNodes ??= filter.onlyNodes;
    }
  }

  /** Whether a node's answer depends on that node and its pods alone, and holds for replicas. */
  get isLocal(): boolean {
    return this.holdsForReplicas && this.filters.every(({ update }) => !update);
  }

  get holdsForReplicas(): boolean {
    return !this.plugins.some(({ readsWholePod }) => readsWholePod);
  }

  /** Quicker than `check`, for when the reason does not matter. */
  fits(slot: number): boolean {
    if (this.checkAsIs(slot)) return false;
    return this.subject.cluster.nomineeCount === 0 || this.rivalsOn(slot).length === 0 || !this.check(slot);
  }

  /** `fits` for a run of nodes; see `Filter.sift`. */
  sift(slots: Int32Array, from: number, to: number): number {
    let end = to;
    for (const filter of this.filters) {
      end = filter.sift?.(slots, from, end) ?? keepWhere(slots, from, end, (slot) => !filter.check(slot));
    }
    return this.subject.cluster.nomineeCount === 0 ? end : keepWhere(slots, from, end, (slot) => this.fits(slot));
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
    if (this.subject.cluster.nomineeCount === 0) return this.checkAsIs(slot);
    const rivals = this.rivalsOn(slot);
    if (rivals.length === 0) return this.checkAsIs(slot);
    return this.supposing(rivals, slot, 1, () => this.checkAsIs(slot)) ?? this.checkAsIs(slot);
  }

  rivalsOn(slot: number): readonly PodInfo[] {
    const { cluster, pod, priority, group } = this.subject;
    const nominees = cluster.nominees[slot]!;
    if (nominees.length === 0) return nominees;
    const isSelf = (other: PodInfo) =>
      other.pod.metadata.name === pod.metadata.name && other.group.namespace === group.namespace;
    return nominees.filter((other) => other.priority >= priority && !isSelf(other));
  }

  /** Every rule that the node fails. */
  obstaclesAsIs(slot: number): Obstacle[] {
    return this.filters.flatMap((filter) => (filter.check(slot) ? filter.explain(slot) : []));
  }

  obstacles(slot: number): Obstacle[] {
    const withRivals = this.supposing(this.rivalsOn(slot), slot, 1, () => this.obstaclesAsIs(slot));
    return withRivals.length > 0 ? withRivals : this.obstaclesAsIs(slot);
  }

  /** Looks at the node with those pods added (1) or removed (-1), and then puts it back as it was. */
  supposing<Result>(others: readonly PodInfo[], slot: number, sign: 1 | -1, look: () => Result): Result {
    const { residents } = this.subject.cluster;
    const before = residents[slot]!;
    residents[slot] = sign > 0 ? [...before, ...others] : before.filter((resident) => !others.includes(resident));
    for (const other of others) this.#update(other, slot, sign);
    const result = look();
    for (const other of others) this.#update(other, slot, sign > 0 ? -1 : 1);
    residents[slot] = before;
    return result;
  }

  #update(other: PodInfo, slot: number, sign: 1 | -1): void {
    this.subject.cluster.charge(other, slot, sign);
    for (const filter of this.filters) filter.update?.(other, slot, sign);
  }
}
