// A spread constraint or an affinity term, with the domains that it has and the placed pods that it counts.

import { isActive } from "../../../api/pod/state.ts";
import { matchesSelector } from "../../../api/selector.ts";
import type { LabelSelector, Labels } from "../../../api/shapes/meta.ts";
import type { Taint } from "../../../api/shapes/node.ts";
import type { Pod, PodAffinity, PodAffinityTerm, PodSpec, TopologySpreadConstraint } from "../../../api/shapes/pod.ts";
import { isTolerated } from "../../../api/taints.ts";
import { HOSTNAME_LABEL, NAMESPACE_NAME_LABEL, PREFERRED, REQUIRED } from "../../../api/well-known.ts";
import { entryOf, groupBy } from "../../../support/collections.ts";
import { canonicalJson, own } from "../../../support/json.ts";
import { memoByIdentity, once } from "../../../support/memo.ts";
import { domainsOf } from "../instance-types/instance-type.ts";
import { isStatic } from "../node-pool.ts";
import type { ClusterState, StateNode } from "./cluster-state.ts";
import { nodeAlternativesOf } from "./preferences.ts";
import type { Requirements } from "./requirements.ts";

export interface TopologyRule {
  type: "topology spread" | "pod affinity" | "pod anti-affinity";
  key: string;
  maxSkew: number;
  minDomains: number;
  selects(pod: Pod): boolean;
  /** Whether pods on such a node count. */
  covers(taints: readonly Taint[], node: Requirements): boolean;
  /** Those that any pool could offer, even one that the pod cannot use. */
  poolDomains(): string[];
  nodesByDomain(): Map<string | undefined, StateNode[]>;
  placed(): { pod: Pod; domain: string }[];
}

type Placed = ReturnType<TopologyRule["placed"]>;
type Parts = Pick<TopologyRule, "type" | "key" | "selects"> & { selector: LabelSelector | undefined } & Partial<
    Pick<TopologyRule, "maxSkew" | "minDomains" | "covers">
  >;

const textOf = memoByIdentity((value: object) => canonicalJson(value));
const pairsOf = memoByIdentity((labels: Labels) => ["", ...Object.entries(labels).map((pair) => pair.join("="))]);
const requiredApart = ({ affinity }: PodSpec) => affinity?.podAntiAffinity?.[REQUIRED] ?? [];

const domainOf = ({ labels, name }: StateNode, key: string) =>
  own(labels, key) ?? (key === HOSTNAME_LABEL ? name : undefined);

function selectorOf({ labelSelector, matchLabelKeys = [] }: TopologySpreadConstraint, { metadata }: Pod) {
  const shared = matchLabelKeys.flatMap((key) =>
    own(metadata.labels, key) === undefined ? [] : [[key, metadata.labels![key]]],
  );
  if (!labelSelector || shared.length === 0) return labelSelector;
  return {
    ...labelSelector,
    matchLabels: { ...labelSelector.matchLabels, ...Object.fromEntries(shared) },
  } as LabelSelector;
}

function podsByLabel(nodes: readonly StateNode[]) {
  const lists = new Map<string, { pod: Pod; node: StateNode }[]>();
  for (const node of nodes) {
    for (const pod of node.pods.filter(isActive))
      for (const pair of pairsOf(pod.metadata.labels ?? {})) entryOf(lists, pair, () => []).push({ pod, node });
  }
  return lists;
}

/** Pods that ask the same share a rule. */
class TopologyRules {
  readonly #state: ClusterState;
  /** Placed pods by each `key=value` that they have, and all of them under "". */
  readonly #byLabel = once(() => podsByLabel(this.#state.nodes));
  readonly #byText = new Map<string, TopologyRule>();
  readonly #inverses = new Map<TopologyRule, { rule: TopologyRule; owners: Placed }>();

  constructor(state: ClusterState) {
    this.#state = state;
    for (const node of state.nodes) {
      for (const pod of node.pods) {
        for (const term of requiredApart(pod.spec)) {
          const domain = domainOf(node, term.topologyKey);
          if (domain !== undefined) this.#inverseOf(term, pod).owners.push({ pod, domain });
        }
      }
    }
  }

  /** `spec` is the pod's, less the preferences that it has given up. */
  ownedBy(pod: Pod, spec: PodSpec): TopologyRule[] {
    const ofTerms = (type: TopologyRule["type"], terms: PodAffinity = {}) =>
      [...(terms[REQUIRED] ?? []), ...(terms[PREFERRED] ?? []).map(({ podAffinityTerm }) => podAffinityTerm)].map(
        (term) => this.#ofTerm(type, term, pod),
      );
    return [
      ...(spec.topologySpreadConstraints ?? []).map((constraint) => this.#ofSpread(constraint, pod, spec)),
      ...ofTerms("pod affinity", spec.affinity?.podAffinity),
      ...ofTerms("pod anti-affinity", spec.affinity?.podAntiAffinity),
    ];
  }

  /** Required anti-affinity also keeps out the pods that it selects. Such a rule counts the pods that own it. */
  inversesOf(pod: Pod): TopologyRule[] {
    return requiredApart(pod.spec).map((term) => this.#inverseOf(term, pod).rule);
  }

  inverses(): TopologyRule[] {
    return Array.from(this.#inverses.values(), ({ rule }) => rule);
  }

  #inverseOf(term: PodAffinityTerm, pod: Pod) {
    const direct = this.#ofTerm("pod anti-affinity", term, pod);
    return entryOf(this.#inverses, direct, () => {
      const owners: Placed = [];
      return { rule: { ...direct, nodesByDomain: () => new Map(), placed: () => owners }, owners };
    });
  }

  #ofTerm(type: TopologyRule["type"], term: PodAffinityTerm, { metadata: { namespace: home } }: Pod): TopologyRule {
    return entryOf(this.#byText, `${type} ${home} ${textOf(term)}`, () => {
      const { namespaces = [], namespaceSelector, labelSelector, topologyKey: key } = term;
      const selected = (namespaceSelector ? this.#state.world.store.list("Namespace") : [])
        .filter(({ metadata }) =>
          matchesSelector(namespaceSelector, { ...metadata.labels, [NAMESPACE_NAME_LABEL]: metadata.name }),
        )
        .map(({ metadata }) => metadata.name);
      const reach = new Set(namespaces.length > 0 || namespaceSelector ? [...namespaces, ...selected] : [home]);
      const selects = ({ metadata }: Pod) =>
        reach.has(metadata.namespace) && matchesSelector(labelSelector, metadata.labels);
      return this.#rule({ type, key, selector: labelSelector, selects }, () => true);
    });
  }

  #ofSpread(constraint: TopologySpreadConstraint, pod: Pod, spec: PodSpec): TopologyRule {
    const { topologyKey: key, maxSkew, minDomains = 0, nodeAffinityPolicy, nodeTaintsPolicy } = constraint;
    const { namespace } = pod.metadata;
    const selector = selectorOf(constraint, pod);
    const tolerations = nodeTaintsPolicy === "Honor" ? (spec.tolerations ?? []) : undefined;
    const alternatives = nodeAffinityPolicy === "Ignore" ? undefined : nodeAlternativesOf(spec);
    const text = [
      namespace,
      textOf(constraint),
      selector && textOf(selector),
      tolerations && textOf(tolerations),
      alternatives,
    ];
    return entryOf(this.#byText, text.join(" "), () => {
      const tolerates = (taints: readonly Taint[]) =>
        !tolerations || taints.every((taint) => isTolerated(taint, tolerations));
      const covers: TopologyRule["covers"] = (taints, node) =>
        tolerates(taints) && (alternatives?.some((wanted) => !node.unmet(wanted)) ?? true);
      const selects = ({ metadata }: Pod) =>
        metadata.namespace === namespace && matchesSelector(selector, metadata.labels);
      return this.#rule({ type: "topology spread", key, maxSkew, minDomains, selector, selects, covers }, tolerates);
    });
  }

  #rule({ selector, ...parts }: Parts, tolerates: (taints: readonly Taint[]) => boolean): TopologyRule {
    const { key, selects, covers = () => true } = parts;
    const state = this.#state;
    const isCounted = ({ claim, node, requirements }: StateNode) =>
      !claim?.booting && covers(node.spec.taints ?? [], requirements);
    return {
      maxSkew: 0,
      minDomains: 0,
      ...parts,
      covers,
      poolDomains: once(() =>
        state
          .templates()
          .filter(({ pool, taints }) => !isStatic(pool) && tolerates(taints))
          .flatMap(({ offered, requirements }) => domainsOf(offered, requirements, key)),
      ),
      nodesByDomain: once(() => groupBy(state.nodes.filter(isCounted), (node) => domainOf(node, key))),
      placed: once(() =>
        (this.#byLabel().get(pairsOf(selector?.matchLabels ?? {}).at(-1)!) ?? []).flatMap(({ pod, node }) => {
          const domain = domainOf(node, key);
          return domain !== undefined && selects(pod) && isCounted(node) ? { pod, domain } : [];
        }),
      ),
    };
  }
}

export const topologyRulesOf = memoByIdentity((state: ClusterState) => new TopologyRules(state));
