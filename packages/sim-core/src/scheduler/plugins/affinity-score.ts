// InterPodAffinity's score: the weights of the pod's preferences for others, and of theirs for it.
import type { CarriedTerm } from "../cluster/catalog.ts";
import { MAX_SCORE, type Subject } from "../plugin.ts";
import { DomainSums, groupsMeantBy, isRequired, termsMeaning } from "./affinity-terms.ts";

export function affinityScore(subject: Subject, slots: Int32Array, scores: Int32Array): Int32Array | undefined {
  const { cluster, terms, args } = subject;
  const { hardPodAffinityWeight = 1, ignorePreferredTermsOfExistingPods } = args.InterPodAffinity ?? {};
  const preferences = terms.filter((carried) => !isRequired(carried));
  if (ignorePreferredTermsOfExistingPods && preferences.length === 0) return undefined;
  const pullOf = ({ repels, weight }: CarriedTerm) => (repels ? -(weight ?? 0) : (weight ?? hardPodAffinityWeight));
  const pulls = new DomainSums(cluster);
  for (const carried of preferences) {
    for (const group of groupsMeantBy(subject, carried)) {
      pulls.add(carried.term.topologyKey, cluster.presenceOf(group), pullOf(carried));
    }
  }
  for (const carried of termsMeaning(subject)) {
    if (pullOf(carried) !== 0) pulls.add(carried.term.topologyKey, cluster.presenceOf(carried), pullOf(carried));
  }
  if (pulls.isBlank) return undefined;

  let least = 2 ** 30;
  let most = -least;
  for (let at = 0; at < slots.length; at++) {
    const pull = pulls.at(slots[at]!);
    scores[at] = pull;
    if (pull < least) least = pull;
    if (pull > most) most = pull;
  }
  for (let at = 0; at < slots.length; at++) {
    scores[at] = most === least ? 0 : MAX_SCORE * ((scores[at]! - least) / (most - least));
  }
  return scores;
}
