import { refOf } from "../../api/ref.ts";
import { matchesSelector } from "../../api/selector.ts";
import { formatSelector } from "../../api/selector-text.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { HOSTNAME_LABEL, REQUIRED } from "../../api/well-known.ts";
import { deepEqual } from "../../support/json.ts";
import type { CarriedTerm, PodGroup } from "../cluster/catalog.ts";
import type { PodInfo } from "../cluster/cluster.ts";
import {
  type Filter,
  isNewOrRelabelled,
  keepWhere,
  type Obstacle,
  obstacle,
  type Plugin,
  type Rejection,
  resolvable,
  type Subject,
  unresolvable,
} from "../plugin.ts";
import { affinityScore } from "./affinity-score.ts";
import { DomainSums, groupsMeantBy, isRequired, isUnconcerned, selects, termsMeaning } from "./affinity-terms.ts";

const NAME = "InterPodAffinity";
const NO_COMPANION = unresolvable(NAME, "node(s) didn't match pod affinity rules");
const AVOIDS = resolvable(NAME, "node(s) didn't match pod anti-affinity rules");
const IS_AVOIDED = resolvable(NAME, "node(s) didn't satisfy existing pods anti-affinity rules");

const forbids = (carried: CarriedTerm) => carried.repels && isRequired(carried);

const describeTerm = ({ term: { labelSelector } }: CarriedTerm) =>
  labelSelector ? formatSelector(labelSelector) || "any labels" : "no selector";

const besideBy = (topologyKey: string) => (topologyKey === HOSTNAME_LABEL ? "on this node" : `in this ${topologyKey}`);

class AffinityFilter implements Filter {
  readonly #subject: Subject;
  /** A companion must match all of these at once. */
  readonly #wants: { carried: CarriedTerm; domains: Int32Array; companions: DomainSums }[];
  readonly #shuns: CarriedTerm[];
  readonly #shunned: DomainSums;
  readonly #objectors: DomainSums;
  readonly #isOwnCompanion: boolean;

  constructor(subject: Subject, objectors: DomainSums) {
    const { cluster, terms, group } = subject;
    this.#subject = subject;
    this.#objectors = objectors;
    this.#shuns = terms.filter(forbids);
    this.#shunned = new DomainSums(cluster);
    for (const carried of this.#shuns) {
      for (const other of groupsMeantBy(subject, carried)) {
        this.#shunned.count(carried.term.topologyKey, other);
      }
    }
    this.#wants = terms
      .filter((carried) => !carried.repels && isRequired(carried))
      .map((carried) => ({
        carried,
        domains: cluster.domains(carried.term.topologyKey).values,
        companions: new DomainSums(cluster),
      }));
    for (const { carried, companions } of this.#wants) {
      for (const other of groupsMeantBy(subject, carried)) {
        if (this.#isCompanion(other)) companions.count(carried.term.topologyKey, other);
      }
    }
    this.#isOwnCompanion = this.#isCompanion(group);
  }

  check(slot: number): Rejection | undefined {
    if (this.#wants.length > 0 && this.#unmetWants(slot).length > 0) return NO_COMPANION;
    if (this.#shunned.at(slot) > 0) return AVOIDS;
    return this.#objectors.at(slot) > 0 ? IS_AVOIDED : undefined;
  }

  sift(slots: Int32Array, from: number, to: number): number {
    const end = this.#objectors.siftEmpty(slots, from, this.#shunned.siftEmpty(slots, from, to));
    return this.#wants.length === 0 ? end : keepWhere(slots, from, end, (slot) => this.#unmetWants(slot).length === 0);
  }

  update({ group, terms }: PodInfo, slot: number, sign: 1 | -1): void {
    const subject = this.#subject;
    const add = (sums: DomainSums, { term }: CarriedTerm) => sums.add(term.topologyKey, [{ slot, count: 1 }], sign);
    for (const carried of terms) {
      if (forbids(carried) && selects(subject, carried, subject.group)) add(this.#objectors, carried);
    }
    for (const carried of this.#shuns) if (selects(subject, carried, group)) add(this.#shunned, carried);
    if (this.#isCompanion(group)) for (const { carried, companions } of this.#wants) add(companions, carried);
  }

  explain(slot: number): Obstacle[] {
    const subject = this.#subject;
    const obstacles = this.#unmetWants(slot).map((want) => {
      const { topologyKey } = want.carried.term;
      const detail = `pod affinity finds no pod with ${describeTerm(want.carried)} in the same ${topologyKey}`;
      return obstacle(NO_COMPANION, detail, ["spec", "affinity", "podAffinity", REQUIRED, this.#wants.indexOf(want)]);
    });
    for (const [position, carried] of this.#shuns.entries()) {
      const other = this.#neighbour(slot, carried, groupsMeantBy(subject, carried));
      if (!other) continue;
      const detail = `anti-affinity: a pod with ${describeTerm(carried)} is ${besideBy(carried.term.topologyKey)}`;
      obstacles.push(obstacle(AVOIDS, detail, ["spec", "affinity", "podAntiAffinity", REQUIRED, position]));
    }
    // A sibling's term is the pod's own term seen from the other side, and is not worth a second line.
    for (const carried of termsMeaning(subject).filter(forbids)) {
      const other = this.#neighbour(slot, carried, [carried]);
      if (!other || (this.#shuns.includes(carried) && this.#shunned.at(slot) > 0)) continue;
      const detail = `${refOf(other.pod)} is ${besideBy(carried.term.topologyKey)}, and has anti-affinity to ${describeTerm(carried)}`;
      obstacles.push(obstacle(IS_AVOIDED, detail, ["metadata", "labels"]));
    }
    return obstacles;
  }

  #isCompanion(group: PodGroup): boolean {
    return this.#wants.every(({ carried }) => selects(this.#subject, carried, group));
  }

  /** The first pod of a set that wants to be together may go to any node that has the labels. */
  #unmetWants(slot: number) {
    const isFirst = this.#isOwnCompanion && this.#wants.every(({ companions }) => companions.total === 0);
    return this.#wants.filter(
      ({ domains, companions }) => domains[slot] === 0 || (!isFirst && companions.at(slot) <= 0),
    );
  }

  /** A pod in the node's domain that is of one of those groups, or carries one of those terms. */
  #neighbour(slot: number, { term }: CarriedTerm, wanted: (PodGroup | CarriedTerm)[]): PodInfo | undefined {
    const { cluster } = this.#subject;
    const domains = cluster.domains(term.topologyKey).values;
    if (domains[slot] === 0) return undefined;
    const findOn = (other: number) =>
      cluster.residents[other]!.find(({ group, terms }) => [group, ...terms].some((what) => wanted.includes(what)));
    const here = findOn(slot);
    if (here) return here;
    for (const what of wanted) {
      for (const other of cluster.presenceOf(what))
        if (domains[other.slot] === domains[slot]) return findOn(other.slot);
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
  filter(subject) {
    if (isUnconcerned(subject)) return undefined;
    const objectors = new DomainSums(subject.cluster);
    for (const carried of termsMeaning(subject)) {
      if (forbids(carried)) objectors.count(carried.term.topologyKey, carried);
    }
    return objectors.isBlank && !subject.terms.some(isRequired) ? undefined : new AffinityFilter(subject, objectors);
  },
  score: (subject, slots, scores) => (isUnconcerned(subject) ? undefined : affinityScore(subject, slots, scores)),
  retryWhen: {
    podArrived: (pod, other) => means(pod, "podAffinity", other),
    podLeft: (pod, other) => means(pod, "podAntiAffinity", other),
    podChanged: (pod, before, after) =>
      isRelabelled(before, after) && (means(pod, "podAffinity", after) || means(pod, "podAntiAffinity", before)),
    nodeChanged: isNewOrRelabelled,
  },
  retryLateWhen: {
    // Upstream's hint reads the waiting pod's terms only, and so misses the end of another pod's objection.
    podLeft: (pod, other) => means(pod, "podAffinity", other) || means(other, "podAntiAffinity", pod),
    podChanged: (pod, before, after) => isRelabelled(before, after) && means(before, "podAntiAffinity", pod),
    nodeChanged: (_pod, _before, after) => !after,
    objectChanged: (_pod, { kind }) => kind === "Namespace",
  },
};
