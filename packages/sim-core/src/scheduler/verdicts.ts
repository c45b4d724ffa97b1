// What each node says to a pod that fits nowhere, remembered for the pod's replicas while that node stays as it is.
// So a wave of preemptors examines each node once, and again only after one of them has changed it.

import type { PodDisruptionBudget } from "../api/shapes/cluster.ts";
import { usesClaims } from "../api/storage/claims.ts";
import { entryOf } from "../support/collections.ts";
import { memoByIdentity } from "../support/memo.ts";
import type { Catalog } from "./cluster/catalog.ts";
import { nominatedNodeOf } from "./cluster/cluster-index.ts";
import { contentId } from "./cluster/content-id.ts";
import type { Fitting } from "./fitting.ts";
import { likenessOf } from "./likeness.ts";
import type { Rejection } from "./plugin.ts";
import { type Candidate, covers, lesserPodsOn, selectVictims } from "./victims.ts";

interface Verdict {
  node: unknown;
  residents: unknown;
  nominees: unknown;
  rejection: Rejection;
  dryRun?: { result: Candidate | Rejection; selectors: number; budgets: PodDisruptionBudget[] };
}

const MOST_TEMPLATES = 32;
const memoriesOf = memoByIdentity((_lineage: Catalog) => new Map<string, Verdict[]>());

function memoryFor({ subject: { pod, cluster }, isLocal }: Fitting): Verdict[] {
  const fresh = () => new Array<Verdict>(cluster.nodes.length);
  if (!isLocal || usesClaims(pod) || nominatedNodeOf(pod)) return fresh();
  const byLikeness = memoriesOf(cluster.catalog);
  if (byLikeness.size > MOST_TEMPLATES) byLikeness.clear();
  return entryOf(byLikeness, likenessOf(pod), fresh);
}

export class Verdicts {
  readonly fitting: Fitting;
  readonly #bySlot: Verdict[];
  #budgets: { all: Set<PodDisruptionBudget>; selectors: number } | undefined;

  constructor(fitting: Fitting) {
    this.fitting = fitting;
    this.#bySlot = memoryFor(fitting);
  }

  rejectionOn(slot: number): Rejection {
    return this.#verdictOn(slot).rejection;
  }

  /** Whom preemption would evict there, or why that would not do. */
  dryRunOn(slot: number): Candidate | Rejection {
    const verdict = this.#verdictOn(slot);
    const { all, selectors } = this.#currentBudgets();
    const known = verdict.dryRun;
    if (known?.selectors === selectors && known.budgets.every((budget) => all.has(budget))) return known.result;
    const lesser = lesserPodsOn(this.fitting, slot);
    const budgets = [...all].filter((budget) => lesser.some((other) => covers(budget, other)));
    verdict.dryRun = { result: selectVictims(this.fitting, slot, lesser, budgets), selectors, budgets };
    return verdict.dryRun.result;
  }

  #currentBudgets() {
    if (!this.#budgets) {
      const all = this.fitting.subject.store.list<PodDisruptionBudget>("PodDisruptionBudget");
      const reach = all.map(({ metadata, spec }) => `${metadata.namespace} ${contentId(spec.selector)}`);
      this.#budgets = { all: new Set(all), selectors: contentId(reach) };
    }
    return this.#budgets;
  }

  #verdictOn(slot: number): Verdict {
    const { cluster } = this.fitting.subject;
    const node = cluster.nodes[slot];
    const residents = cluster.residents[slot];
    const nominees = cluster.nominees[slot];
    const known = this.#bySlot[slot];
    if (known && known.node === node && known.residents === residents && known.nominees === nominees) return known;
    this.#bySlot[slot] = { node, residents, nominees, rejection: this.fitting.check(slot)!, dryRun: undefined };
    return this.#bySlot[slot];
  }
}
