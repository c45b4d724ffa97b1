// What inter-pod affinity's filter and score share: which pods a term means, and counts per topology domain.

import { matchesSelector } from "../../../api/selector.ts";
import { NAMESPACE_NAME_LABEL } from "../../../api/well-known.ts";
import type { Column } from "../../cache/column.ts";
import type { Presence } from "../../cache/domain-counts.ts";
import type { AffinityTerm, PodGroup } from "../../cache/pod-groups.ts";
import type { SchedulerCache } from "../../cache/scheduler-cache.ts";
import type { SchedulingContext } from "../../framework/plugin.ts";

function coversNamespace(
  { store }: SchedulingContext,
  { term, namespace: home }: AffinityTerm,
  namespace: string,
): boolean {
  const { namespaces, namespaceSelector } = term;
  if (namespaces?.includes(namespace)) return true;
  if (!namespaceSelector) return !namespaces?.length && namespace === home;
  const labels = store.find("Namespace", undefined, namespace)?.metadata.labels;
  return matchesSelector(namespaceSelector, { ...labels, [NAMESPACE_NAME_LABEL]: namespace });
}

export const selects = (context: SchedulingContext, carried: AffinityTerm, group: PodGroup): boolean =>
  matchesSelector(carried.term.labelSelector, group.labels) && coversNamespace(context, carried, group.namespace);

export const groupsSelectedBy = (context: SchedulingContext, carried: AffinityTerm): PodGroup[] =>
  context.cache.podGroups
    .groupsSelectedBy(carried.term.labelSelector)
    .filter(({ namespace }) => coversNamespace(context, carried, namespace));

/** The terms of any pod, placed or not, that mean this one. */
export const termsSelecting = (context: SchedulingContext): AffinityTerm[] =>
  context.cache.podGroups
    .termsSelecting(context.group)
    .filter((carried) => coversNamespace(context, carried, context.group.namespace));

/** It has no term, and no term selects it. */
export const hasNoAffinity = ({ terms, cache, group }: SchedulingContext): boolean =>
  terms.length === 0 && cache.podGroups.termsSelecting(group).length === 0;

export const isRequired = ({ weight }: AffinityTerm): boolean => weight === undefined;

/** Sums by topology key and domain. What is on a node without the key counts nowhere. */
export class DomainSums {
  /** The sum of all amounts. */
  total = 0;
  readonly #cache: SchedulerCache;
  readonly #byKey: { topologyKey: string; domains: Int32Array; sums: Int32Array; isBorrowed: boolean }[] = [];

  constructor(cache: SchedulerCache) {
    this.#cache = cache;
  }

  /** Whether nothing has ever counted. */
  get isBlank(): boolean {
    return this.#byKey.length === 0;
  }

  /** Counts each of those pods once. Mostly they are all that counts, and the cluster has their sums ready. */
  count(topologyKey: string, what: PodGroup | AffinityTerm): void {
    if (!this.isBlank) {
      this.add(topologyKey, this.#cache.presenceOf(what), 1);
      return;
    }
    const { domains, counts, total } = this.#cache.countsOf(what, this.#cache.domains(topologyKey));
    if (total > 0) this.#byKey.push({ topologyKey, domains, sums: counts, isBorrowed: true });
    this.total = total;
  }

  add(topologyKey: string, presences: Iterable<Presence>, factor: number): void {
    const column = this.#cache.domains(topologyKey);
    let sums: Int32Array | undefined;
    for (const { slot, count } of presences) {
      const domain = column.values[slot]!;
      if (domain === 0) continue;
      sums ??= this.#writable(topologyKey, column);
      sums[domain]! += count * factor;
      this.total += count * factor;
    }
  }

  /** Keeps the nodes with nothing in any of their domains, as `Filter.filterBatch` does. */
  keepEmpty(slots: Int32Array, from: number, to: number): number {
    let end = to;
    for (const { domains, sums } of this.#byKey) {
      const count = end;
      end = from;
      for (let at = from; at < count; at++) if (sums[domains[slots[at]!]!] === 0) slots[end++] = slots[at]!;
    }
    return end;
  }

  /** Over all the domains that the node is in. */
  at(slot: number): number {
    let sum = 0;
    for (let position = 0; position < this.#byKey.length; position++) {
      const { domains, sums } = this.#byKey[position]!;
      sum += sums[domains[slot]!]!;
    }
    return sum;
  }

  #writable(topologyKey: string, { values: domains, largest }: Column): Int32Array {
    let entry = this.#byKey.find((other) => other.topologyKey === topologyKey);
    if (!entry) {
      entry = { topologyKey, domains, sums: new Int32Array(largest + 1), isBorrowed: false };
      this.#byKey.push(entry);
    }
    if (entry.isBorrowed) Object.assign(entry, { sums: entry.sums.slice(), isBorrowed: false });
    return entry.sums;
  }
}
