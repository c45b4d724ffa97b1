import { refOf } from "../../../api/ref.ts";
import { matchesSelector } from "../../../api/selector.ts";
import { formatSelector } from "../../../api/selector-text.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { HOSTNAME_LABEL, REQUIRED } from "../../../api/well-known.ts";
import { deepEqual } from "../../../support/json.ts";
import type { AffinityTerm, PodGroup } from "../../cache/pod-groups.ts";
import type { PodInfo } from "../../cache/scheduler-cache.ts";
import type { Filter, Obstacle, Rejection } from "../../framework/filter.ts";
import { keepWhere, obstacle, resolvable, unresolvable } from "../../framework/filter.ts";
import { isNewOrRelabelled, type Plugin, type SchedulingContext } from "../../framework/plugin.ts";
import { affinityTermsOf, podsMatching, podsSelecting } from "../../framework/read-keys.ts";
import { affinityScore } from "./affinity-score.ts";
import { DomainSums, groupsSelectedBy, hasNoAffinity, isRequired, selects, termsSelecting } from "./affinity-terms.ts";

const NAME = "InterPodAffinity";
const AFFINITY_MISMATCH = unresolvable(NAME, "node(s) didn't match pod affinity rules");
const ANTI_AFFINITY_MISMATCH = resolvable(NAME, "node(s) didn't match pod anti-affinity rules");
const EXISTING_ANTI_AFFINITY = resolvable(NAME, "node(s) didn't satisfy existing pods anti-affinity rules");

const forbids = (carried: AffinityTerm) => carried.isAntiAffinity && isRequired(carried);

const describeTerm = ({ term: { labelSelector } }: AffinityTerm) =>
  labelSelector ? formatSelector(labelSelector) || "any labels" : "no selector";

const besideBy = (topologyKey: string) => (topologyKey === HOSTNAME_LABEL ? "on this node" : `in this ${topologyKey}`);

class AffinityFilter implements Filter {
  readonly #context: SchedulingContext;
  /** A companion must match all of these at once. */
  readonly #affinityTerms: { carried: AffinityTerm; domains: Int32Array; affinityCounts: DomainSums }[];
  readonly #antiAffinityTerms: AffinityTerm[];
  readonly #antiAffinityCounts: DomainSums;
  readonly #existingAntiAffinity: DomainSums;
  readonly #matchesOwnAffinity: boolean;

  constructor(context: SchedulingContext, existingAntiAffinity: DomainSums) {
    const { cache, terms, group } = context;
    this.#context = context;
    this.#existingAntiAffinity = existingAntiAffinity;
    this.#antiAffinityTerms = terms.filter(forbids);
    this.#antiAffinityCounts = new DomainSums(cache);
    for (const carried of this.#antiAffinityTerms) {
      for (const other of groupsSelectedBy(context, carried)) {
        this.#antiAffinityCounts.count(carried.term.topologyKey, other);
      }
    }
    this.#affinityTerms = terms
      .filter((carried) => !carried.isAntiAffinity && isRequired(carried))
      .map((carried) => ({
        carried,
        domains: cache.domains(carried.term.topologyKey).values,
        affinityCounts: new DomainSums(cache),
      }));
    for (const { carried, affinityCounts } of this.#affinityTerms) {
      for (const other of groupsSelectedBy(context, carried)) {
        if (this.#matchesAffinity(other)) affinityCounts.count(carried.term.topologyKey, other);
      }
    }
    this.#matchesOwnAffinity = this.#matchesAffinity(group);
  }

  check(slot: number): Rejection | undefined {
    if (this.#affinityTerms.length > 0 && this.#unmetAffinity(slot).length > 0) return AFFINITY_MISMATCH;
    if (this.#antiAffinityCounts.at(slot) > 0) return ANTI_AFFINITY_MISMATCH;
    return this.#existingAntiAffinity.at(slot) > 0 ? EXISTING_ANTI_AFFINITY : undefined;
  }

  filterBatch(slots: Int32Array, from: number, to: number): number {
    const end = this.#existingAntiAffinity.keepEmpty(slots, from, this.#antiAffinityCounts.keepEmpty(slots, from, to));
    return this.#affinityTerms.length === 0
      ? end
      : keepWhere(slots, from, end, (slot) => this.#unmetAffinity(slot).length === 0);
  }

  update({ group, terms }: PodInfo, slot: number, sign: 1 | -1): void {
    const context = this.#context;
    const add = (sums: DomainSums, { term }: AffinityTerm) => sums.add(term.topologyKey, [{ slot, count: 1 }], sign);
    for (const carried of terms) {
      if (forbids(carried) && selects(context, carried, context.group)) add(this.#existingAntiAffinity, carried);
    }
    for (const carried of this.#antiAffinityTerms)
      if (selects(context, carried, group)) add(this.#antiAffinityCounts, carried);
    if (this.#matchesAffinity(group))
      for (const { carried, affinityCounts } of this.#affinityTerms) add(affinityCounts, carried);
  }

  explain(slot: number): Obstacle[] {
    const context = this.#context;
    const obstacles = this.#unmetAffinity(slot).map((want) => {
      const { topologyKey } = want.carried.term;
      const detail = `pod affinity finds no pod with ${describeTerm(want.carried)} in the same ${topologyKey}`;
      return obstacle(AFFINITY_MISMATCH, detail, [
        "spec",
        "affinity",
        "podAffinity",
        REQUIRED,
        this.#affinityTerms.indexOf(want),
      ]);
    });
    for (const [position, carried] of this.#antiAffinityTerms.entries()) {
      const other = this.#neighbour(slot, carried, groupsSelectedBy(context, carried));
      if (!other) continue;
      const detail = `anti-affinity: a pod with ${describeTerm(carried)} is ${besideBy(carried.term.topologyKey)}`;
      obstacles.push(
        obstacle(ANTI_AFFINITY_MISMATCH, detail, ["spec", "affinity", "podAntiAffinity", REQUIRED, position]),
      );
    }
    // A sibling's term is the pod's own term seen from the other side, and is not worth a second line.
    for (const carried of termsSelecting(context).filter(forbids)) {
      const other = this.#neighbour(slot, carried, [carried]);
      if (!other || (this.#antiAffinityTerms.includes(carried) && this.#antiAffinityCounts.at(slot) > 0)) continue;
      const detail = `${refOf(other.pod)} is ${besideBy(carried.term.topologyKey)}, and has anti-affinity to ${describeTerm(carried)}`;
      obstacles.push(obstacle(EXISTING_ANTI_AFFINITY, detail, ["metadata", "labels"]));
    }
    return obstacles;
  }

  #matchesAffinity(group: PodGroup): boolean {
    return this.#affinityTerms.every(({ carried }) => selects(this.#context, carried, group));
  }

  /** The first pod of a set that wants to be together may go to any node that has the labels. */
  #unmetAffinity(slot: number) {
    const isFirst =
      this.#matchesOwnAffinity && this.#affinityTerms.every(({ affinityCounts }) => affinityCounts.total === 0);
    return this.#affinityTerms.filter(
      ({ domains, affinityCounts }) => domains[slot] === 0 || (!isFirst && affinityCounts.at(slot) <= 0),
    );
  }

  /** A pod in the node's domain that is of one of those groups, or carries one of those terms. */
  #neighbour(slot: number, { term }: AffinityTerm, wanted: (PodGroup | AffinityTerm)[]): PodInfo | undefined {
    const { cache } = this.#context;
    const domains = cache.domains(term.topologyKey).values;
    if (domains[slot] === 0) return undefined;
    const findOn = (other: number) =>
      cache.podsOnNode[other]!.find(({ group, terms }) => [group, ...terms].some((what) => wanted.includes(what)));
    const here = findOn(slot);
    if (here) return here;
    for (const what of wanted) {
      for (const other of cache.presenceOf(what)) if (domains[other.slot] === domains[slot]) return findOn(other.slot);
    }
    return undefined;
  }
}

/** By labels alone, so it errs towards another attempt. */
const means = (pod: Pod, kind: "podAffinity" | "podAntiAffinity", other: Pod) =>
  pod.spec.affinity?.[kind]?.[REQUIRED]?.some((term) => matchesSelector(term.labelSelector, other.metadata.labels)) ??
  false;

const isRelabelled = (before: Pod, after: Pod) => !deepEqual(before.metadata.labels, after.metadata.labels);

export const interPodAffinity: Plugin = {
  name: NAME,
  needs: "a node that pod affinity and anti-affinity allow",
  preFilter(context) {
    if (hasNoAffinity(context)) return undefined;
    const existingAntiAffinity = new DomainSums(context.cache);
    for (const carried of termsSelecting(context)) {
      if (forbids(carried)) existingAntiAffinity.count(carried.term.topologyKey, carried);
    }
    return existingAntiAffinity.isBlank && !context.terms.some(isRequired)
      ? undefined
      : new AffinityFilter(context, existingAntiAffinity);
  },
  score: (context, slots, scores) => (hasNoAffinity(context) ? undefined : affinityScore(context, slots, scores)),
  kinds: ["Namespace"],
  reads: ({ context: { pod } }) => [
    "Namespace",
    ...podsSelecting(pod),
    ...affinityTermsOf(pod).map(({ labelSelector }) => podsMatching(labelSelector)),
  ],
  queueingHints: {
    podArrived: (pod, other) => means(pod, "podAffinity", other),
    podLeft: (pod, other) => means(pod, "podAntiAffinity", other),
    podChanged: (pod, before, after) =>
      isRelabelled(before, after) && (means(pod, "podAffinity", after) || means(pod, "podAntiAffinity", before)),
    nodeChanged: isNewOrRelabelled,
  },
  flushHints: {
    // Upstream's hint reads the waiting pod's terms only, and so misses the end of another pod's objection.
    podLeft: (pod, other) => means(pod, "podAffinity", other) || means(other, "podAntiAffinity", pod),
    podChanged: (pod, before, after) => isRelabelled(before, after) && means(before, "podAntiAffinity", pod),
    nodeChanged: (_pod, _before, after) => !after,
    objectChanged: (_pod, { kind }) => kind === "Namespace",
  },
};
