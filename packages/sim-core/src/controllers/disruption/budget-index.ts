// Which budgets cover a pod, and running counts of each budget's pods, so that no change rescans a namespace.

import { isActive, isServing } from "../../api/pod/state.ts";
import { controllerRefOf, type Ref, refOf } from "../../api/ref.ts";
import { matchesSelector } from "../../api/selector.ts";
import type { PodDisruptionBudget } from "../../api/shapes/cluster.ts";
import type { LabelSelector } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Change, Index } from "../../engine/component.ts";
import { ForkableMap } from "../../engine/state/forkable-map.ts";
import type { World } from "../../engine/world.ts";
import { entryOf } from "../../support/collections.ts";

/** Stands in a footprint for all selectors, which change far less often than the budgets' status does. */
export const SELECTORS_KEY = "budget-selectors";

export interface HealthCounts {
  pods: number;
  healthy: number;
  /** Per controller, how many of the pods it has, and how many of those are active. */
  owners: Map<Ref, { pods: number; active: number }>;
}

/** Budgets by namespace, then by one label that their selector demands; under "" if it demands none. */
type Selectors = Map<string | undefined, Map<string, { ref: Ref; selector?: LabelSelector }[]>>;

/** Both parts are dropped when a selector changes, and made again when next needed. */
interface Coverage {
  selectors?: Selectors;
  tallies?: ForkableMap<Ref, HealthCounts>;
}

const NO_BUDGETS: readonly Ref[] = [];
const emptyTally = (): HealthCounts => ({ pods: 0, healthy: 0, owners: new Map() });

function indexSelectors(budgets: readonly PodDisruptionBudget[]): Selectors {
  const selectors: Selectors = new Map();
  for (const budget of budgets) {
    const { selector } = budget.spec;
    const byLabel = entryOf(selectors, budget.metadata.namespace, () => new Map());
    const labels = Object.entries(selector?.matchLabels ?? {}).map(([key, value]) => `${key}=${value}`);
    const [rarest = ""] = labels.sort((a, b) => (byLabel.get(a)?.length ?? 0) - (byLabel.get(b)?.length ?? 0));
    entryOf(byLabel, rarest, () => []).push({ ref: refOf(budget), selector });
  }
  return selectors;
}

function covering(selectors: Selectors, { metadata: { namespace, labels = {} } }: Pod): readonly Ref[] {
  const byLabel = selectors.get(namespace);
  if (!byLabel) return NO_BUDGETS;
  const refs: Ref[] = [];
  const collect = (label: string) => {
    for (const { ref, selector } of byLabel.get(label) ?? []) if (matchesSelector(selector, labels)) refs.push(ref);
  };
  collect("");
  for (const key in labels) collect(`${key}=${labels[key]}`);
  return refs;
}

function count(selectors: Selectors, tallies: ForkableMap<Ref, HealthCounts>, pod: Pod, sign: 1 | -1): void {
  for (const budget of covering(selectors, pod)) {
    // Forks share the old one.
    const old = tallies.get(budget) ?? emptyTally();
    const tally = { ...old, owners: new Map(old.owners) };
    tallies.set(budget, tally);
    tally.pods += sign;
    if (isServing(pod)) tally.healthy += sign;
    const owner = controllerRefOf(pod);
    if (owner === undefined) continue;
    const { pods = 0, active = 0 } = tally.owners.get(owner) ?? {};
    if (pods + sign === 0) tally.owners.delete(owner);
    else tally.owners.set(owner, { pods: pods + sign, active: active + (isActive(pod) ? sign : 0) });
  }
}

/** False for the many changes to a pod that no budget can see, such as its binding. */
export const concernsBudgets = ({ before, after }: Change<Pod>): boolean =>
  !before ||
  !after ||
  before.metadata !== after.metadata ||
  isServing(before) !== isServing(after) ||
  isActive(before) !== isActive(after);

const coverage: Index<Coverage> = {
  declaresReads: true,
  build: () => ({}),
  fork: ({ selectors, tallies }) => ({ selectors, tallies: tallies?.fork() }),
  watches: {
    PodDisruptionBudget({ before, after }: Change<PodDisruptionBudget>, value) {
      if (before?.spec === after?.spec) return;
      value.selectors = undefined;
      value.tallies = undefined;
    },
    Pod(change: Change<Pod>, { selectors, tallies }) {
      if (!selectors || !tallies || !concernsBudgets(change)) return;
      if (change.before) count(selectors, tallies, change.before, -1);
      if (change.after) count(selectors, tallies, change.after, 1);
    },
  },
};

function selectorsIn(world: World): Selectors {
  const value = world.index(coverage);
  world.footprint?.reads.add(SELECTORS_KEY);
  value.selectors ??= world.withoutFootprint(() => indexSelectors(world.store.list("PodDisruptionBudget")));
  return value.selectors;
}

export const budgetsCovering = (world: World, pod: Pod): readonly Ref[] => covering(selectorsIn(world), pod);

/** Whatever changes a tally to any effect also writes the budget, so reading the budget declares this read. */
export function healthCountsOf(world: World, budget: Ref): HealthCounts {
  const selectors = selectorsIn(world);
  const value = world.index(coverage);
  if (!value.tallies) {
    value.tallies = new ForkableMap();
    for (const pod of world.withoutFootprint(() => world.store.list<Pod>("Pod")))
      count(selectors, value.tallies, pod, 1);
  }
  return value.tallies.get(budget) ?? emptyTally();
}
