// What a scheduling cycle depends on, told finely enough that a search need not order cycles which cannot meet.

import { type Ref, refOf } from "../../api/ref.ts";
import type { Footprint } from "../../engine/state/footprint.ts";
import type { CycleState } from "./cycle-state.ts";
import { slotsToFilter } from "./search.ts";

/** Written when the pod is given another attempt. */
export const queuedKey = (pod: Ref): string => `queued ${pod}`;
/** The nodes that would take the pod if no other pod were anywhere. */
function openNodesOf(state: CycleState): number[] {
  const fixed = state.filters.filter((_, position) => state.plugins[position]!.ignoresPods);
  return [...slotsToFilter(state)].filter((slot) => fixed.every((filter) => !filter.check(slot)));
}

export function declareCycleReads(state: CycleState, fits: boolean, footprint: Footprint): void {
  const { context, profile } = state;
  const ref = refOf(context.pod);
  for (const key of ["Node", ref, queuedKey(ref)]) footprint.reads.add(key);

  const nodesFeasibleIfEmpty = openNodesOf(state);
  const scorers = profile.scorers.map(({ plugin }) => plugin);
  for (const plugin of new Set([...profile.filters, ...scorers, ...profile.postFilters])) {
    const keys = plugin.reads({
      context,
      nodesFeasibleIfEmpty,
      filter: state.filters[state.plugins.indexOf(plugin)],
      isScored: nodesFeasibleIfEmpty.length > 1 && scorers.includes(plugin),
      isPostFiltered: !fits && profile.postFilters.includes(plugin),
      withPods: (...given) => state.withPods(...given),
    });
    for (const key of keys) footprint.reads.add(key);
  }
}
