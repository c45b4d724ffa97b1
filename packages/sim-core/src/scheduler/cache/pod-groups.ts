// Pods are counted by what selectors can tell apart, so a selector is matched once per label set, not once per pod.
// The catalog only grows and says nothing of where pods are, so all forks of a cluster share one.

import { isTerminating } from "../../api/pod/state.ts";
import { matchesSelector } from "../../api/selector.ts";
import type { LabelSelector, Labels } from "../../api/shapes/meta.ts";
import type { Affinity, Pod, PodAffinityTerm } from "../../api/shapes/pod.ts";
import { entryOf } from "../../support/collections.ts";
import { contentId } from "./content-id.ts";

export interface PodGroup {
  readonly id: number;
  readonly namespace: string;
  readonly labels: Labels | undefined;
  readonly terminating: boolean;
}

/** An affinity or anti-affinity term, as the pods of one namespace carry it. */
export interface AffinityTerm {
  readonly term: PodAffinityTerm;
  readonly namespace: string;
  readonly isAntiAffinity: boolean;
  /** Absent when the term is required. */
  readonly weight: number | undefined;
}

/** The matches among the first `seen` items of a list that only grows. */
interface Matches<Item> {
  seen: number;
  items: Item[];
}

function caughtUp<Item>(matches: Matches<Item>, all: readonly Item[], accepts: (item: Item) => boolean): Item[] {
  for (; matches.seen < all.length; matches.seen++) {
    if (accepts(all[matches.seen]!)) matches.items.push(all[matches.seen]!);
  }
  return matches.items;
}

const NO_TERMS: readonly AffinityTerm[] = [];

export class PodGroups {
  readonly #groups: PodGroup[] = [];
  readonly #groupsByLabelSet = new Map<number, PodGroup[]>();
  readonly #groupsByLabel = new Map<string, PodGroup[]>();
  readonly #selected = new Map<number, Matches<PodGroup> & { among: PodGroup[] }>();
  readonly #living = new WeakMap<LabelSelector, { groupCount: number; namespace: string; groups: PodGroup[] }>();
  readonly #terms: AffinityTerm[] = [];
  readonly #termsByAffinity = new Map<string, AffinityTerm[]>();
  readonly #selecting = new Map<PodGroup, Matches<AffinityTerm>>();

  groupOf(pod: Pod): PodGroup {
    const { labels, namespace = "default" } = pod.metadata;
    const terminating = isTerminating(pod);
    const alike = entryOf(this.#groupsByLabelSet, contentId(labels), () => []);
    for (const group of alike) if (group.namespace === namespace && group.terminating === terminating) return group;
    const group = { id: this.#groups.length, namespace, labels, terminating };
    alike.push(group);
    this.#groups.push(group);
    for (const key in labels) this.#groupsWith(key, labels[key]!).push(group);
    return group;
  }

  termsOf({ metadata: { namespace = "default" }, spec: { affinity } }: Pod): readonly AffinityTerm[] {
    if (!affinity?.podAffinity && !affinity?.podAntiAffinity) return NO_TERMS;
    const key = `${contentId(affinity.podAffinity)} ${contentId(affinity.podAntiAffinity)} ${namespace}`;
    return entryOf(this.#termsByAffinity, key, () => {
      const terms = affinityTerms(affinity, namespace);
      this.#terms.push(...terms);
      return terms;
    });
  }

  /** In every namespace. */
  groupsSelectedBy(selector: LabelSelector | undefined): readonly PodGroup[] {
    if (!selector) return [];
    const matches = entryOf(this.#selected, contentId(selector), () => ({
      seen: 0,
      items: [],
      among: this.#narrowestListFor(selector),
    }));
    return caughtUp(matches, matches.among, ({ labels }) => matchesSelector(selector, labels));
  }

  /** Those that a spread constraint counts: in that namespace, and not terminating. */
  livingGroupsSelectedBy(selector: LabelSelector, namespace: string): readonly PodGroup[] {
    const known = this.#living.get(selector);
    if (known?.groupCount === this.#groups.length && known.namespace === namespace) return known.groups;
    const groups = this.groupsSelectedBy(selector).filter((one) => one.namespace === namespace && !one.terminating);
    this.#living.set(selector, { groupCount: this.#groups.length, namespace, groups });
    return groups;
  }

  /** By labels alone; the caller checks namespaces, whose own labels can change. */
  termsSelecting(group: PodGroup): readonly AffinityTerm[] {
    if (this.#terms.length === 0) return NO_TERMS;
    const matches = entryOf(this.#selecting, group, () => ({ seen: 0, items: [] }));
    return caughtUp(matches, this.#terms, ({ term }) => matchesSelector(term.labelSelector, group.labels));
  }

  #groupsWith(key: string, value: string): PodGroup[] {
    return entryOf(this.#groupsByLabel, `${key}=${value}`, () => []);
  }

  #narrowestListFor({ matchLabels = {}, matchExpressions = [] }: LabelSelector): PodGroup[] {
    const lists = Object.entries(matchLabels).map(([key, value]) => this.#groupsWith(key, value));
    for (const { key, operator, values } of matchExpressions) {
      if (operator === "In" && values?.length === 1) lists.push(this.#groupsWith(key, values[0]!));
    }
    return lists.reduce((best, list) => (list.length <= best.length ? list : best), this.#groups);
  }
}

function affinityTerms({ podAffinity, podAntiAffinity }: Affinity, namespace: string): AffinityTerm[] {
  return [podAffinity, podAntiAffinity].flatMap((rules, position) => {
    const isAntiAffinity = position === 1;
    const required = rules?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
    const preferred = rules?.preferredDuringSchedulingIgnoredDuringExecution ?? [];
    return [
      ...required.map((term) => ({ term, namespace, isAntiAffinity, weight: undefined })),
      ...preferred.map(({ podAffinityTerm, weight }) => ({ term: podAffinityTerm, namespace, isAntiAffinity, weight })),
    ];
  });
}
