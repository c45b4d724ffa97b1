// "Am I really spread?": each domain of a spread constraint, what it holds, and whether it counts.

import { formatSelector } from "../../api/selector-text.ts";
import { groupBy } from "../../support/collections.ts";
import { compareText, own } from "../../support/json.ts";
import { counted, foldedNames } from "../../support/phrases.ts";
import type { CycleState } from "../framework/cycle-state.ts";
import { Skew } from "../plugins/pod-topology-spread/skew.ts";
import {
  countedPods,
  exclusionOf,
  type SpreadRule,
  spreadRulesOf,
} from "../plugins/pod-topology-spread/spread-rules.ts";

export interface SpreadDomain {
  /** The label's value; null for the nodes that lack the label. */
  value: string | null;
  nodes: string[];
  /** Matching pods on its nodes. In a domain that counts, only those on the nodes that count. */
  pods: number;
  /** Why it does not count; null if it does. */
  excluded: string | null;
  setsMinimum: boolean;
  /** Why none of its nodes would take the pod, however few pods it held; null if one would. */
  closed: string | null;
}

export interface SpreadReport {
  topologyKey: string;
  maxSkew: number;
  minDomains: number | null;
  whenUnsatisfiable: "DoNotSchedule" | "ScheduleAnyway";
  /** As kubectl writes it; null when the constraint has none, and so counts no pod. */
  selector: string | null;
  /** Its place in the pod's `topologySpreadConstraints`; null for one of the scheduler's defaults. */
  position: number | null;
  /** What the skew is measured from: the emptiest domain that counts, or 0 while there are fewer than `minDomains`. */
  minimum: number;
  /** The most matching pods that a domain may hold for this pod to go there without exceeding `maxSkew`. */
  limit: number;
  domains: SpreadDomain[];
}

function reportOn(state: CycleState, rule: SpreadRule): SpreadReport {
  const { context } = state;
  const { cache, pod } = context;
  const { topologyKey, maxSkew, minDomains = null, whenUnsatisfiable } = rule.constraint;
  const skew = new Skew(context, rule);
  const podsBySlot = new Int32Array(cache.nodes.length);
  for (const presences of countedPods(context, rule))
    for (const { slot, count } of presences) podsBySlot[slot]! += count;
  const others = state.filters.filter((_, position) => state.plugins[position]!.name !== "PodTopologySpread");
  const objectorTo = (slot: number) => others.find((filter) => filter.check(slot));

  const byValue = groupBy(cache.order, (slot) => own(cache.nodes[slot]!.metadata.labels, topologyKey) ?? null);
  const domains = [...byValue].map(([value, slots]): SpreadDomain => {
    const counting = slots.filter((slot) => skew.eligible[slot] !== 0);
    const pods = (counting.length > 0 ? counting : slots).reduce((sum, slot) => sum + podsBySlot[slot]!, 0);
    const exclusion = exclusionOf(rule, pod.spec, cache.nodes[slots[0]!]!) ?? `it has no label ${topologyKey}`;
    return {
      value,
      nodes: slots.map((slot) => cache.nameOf(slot)),
      pods,
      excluded: counting.length > 0 ? null : exclusion,
      setsMinimum: counting.length > 0 && !skew.lacksDomains && pods === skew.minimum,
      closed: slots.every(objectorTo) ? (objectorTo(slots[0]!)!.explain(slots[0]!)[0]?.detail ?? null) : null,
    };
  });
  return {
    topologyKey,
    maxSkew,
    minDomains,
    whenUnsatisfiable,
    selector: rule.selector ? formatSelector(rule.selector) : null,
    position: rule.position ?? null,
    minimum: skew.minimum,
    limit: skew.limit,
    domains: domains.sort((a, b) => b.pods - a.pods || compareText(a.value ?? "", b.value ?? "")),
  };
}

export function spreadReports(state: CycleState): SpreadReport[] {
  const { hard, soft } = spreadRulesOf(state.context);
  return [...hard, ...soft].map((rule) => reportOn(state, rule));
}

function describeDomain({ pods, excluded, setsMinimum, closed }: SpreadDomain, isAlone: boolean): string {
  const held = counted(pods, "matching pod") + (isAlone || pods === 0 ? "" : " each");
  if (excluded) return `${held}; does not count, as ${excluded}`;
  const minimum = setsMinimum ? `, so ${isAlone ? "it sets" : "they set"} the minimum` : "";
  return held + minimum + (closed ? `${setsMinimum ? ", but" : ";"} ${closed}` : "");
}

/** Like domains share a row. */
export function spreadRows({ domains, limit }: SpreadReport, mostRows: number): string[][] {
  // Why else a domain is closed matters only where the constraint would let the pod in.
  const telling = domains.map((domain) => (domain.pods > limit ? { ...domain, closed: null } : domain));
  const alike = [...groupBy(telling, (domain) => describeDomain(domain, true)).values()];
  const namesIn = (group: SpreadDomain[]) => group.flatMap(({ value, nodes }) => value ?? nodes);
  const rows = alike
    .slice(0, mostRows)
    .map((group) => [foldedNames(namesIn(group), 3), describeDomain(group[0]!, group.length === 1)]);
  const hidden = alike.slice(mostRows).flat();
  return hidden.length > 0 ? [...rows, [foldedNames(namesIn(hidden), 2), `at most ${hidden[0]!.pods} each`]] : rows;
}
