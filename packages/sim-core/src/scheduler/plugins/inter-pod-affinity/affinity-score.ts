// InterPodAffinity's score: the weights of the pod's preferences for others, and of theirs for it.
import type { AffinityTerm } from "../../cache/pod-groups.ts";
import { MAX_SCORE, type SchedulingContext } from "../../framework/plugin.ts";
import { DomainSums, groupsSelectedBy, isRequired, termsSelecting } from "./affinity-terms.ts";

export function affinityScore(
  context: SchedulingContext,
  slots: Int32Array,
  scores: Int32Array,
): Int32Array | undefined {
  const { cache, terms, args } = context;
  const { hardPodAffinityWeight = 1, ignorePreferredTermsOfExistingPods } = args.InterPodAffinity ?? {};
  const preferences = terms.filter((carried) => !isRequired(carried));
  if (ignorePreferredTermsOfExistingPods && preferences.length === 0) return undefined;
  const pullOf = ({ isAntiAffinity, weight }: AffinityTerm) =>
    isAntiAffinity ? -(weight ?? 0) : (weight ?? hardPodAffinityWeight);
  const pulls = new DomainSums(cache);
  for (const carried of preferences) {
    for (const group of groupsSelectedBy(context, carried)) {
      pulls.add(carried.term.topologyKey, cache.presenceOf(group), pullOf(carried));
    }
  }
  for (const carried of termsSelecting(context)) {
    if (pullOf(carried) !== 0) pulls.add(carried.term.topologyKey, cache.presenceOf(carried), pullOf(carried));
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
