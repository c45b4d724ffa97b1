// The spread constraints that apply to a pod, its own or the scheduler's defaults, and the nodes that count for each.

import { controllerRefOf } from "../../../api/ref.ts";
import { allowsNode, hasLabels } from "../../../api/selector.ts";
import type { Service } from "../../../api/shapes/cluster.ts";
import type { KubeObject, LabelSelector, Labels } from "../../../api/shapes/meta.ts";
import type { Node } from "../../../api/shapes/node.ts";
import type { PodSpec, TopologySpreadConstraint } from "../../../api/shapes/pod.ts";
import { blockingTaint } from "../../../api/taints.ts";
import { HOSTNAME_LABEL, ZONE_LABEL } from "../../../api/well-known.ts";
import { own } from "../../../support/json.ts";
import { memoByIdentity, memoOfLast } from "../../../support/memo.ts";
import type { Column } from "../../cache/column.ts";
import { contentId } from "../../cache/content-id.ts";
import type { Presence } from "../../cache/domain-counts.ts";
import type { PodGroup } from "../../cache/pod-groups.ts";
import type { SchedulingContext } from "../../framework/plugin.ts";
import { nodeRulesKey } from "../node-affinity.ts";

export interface SpreadRule {
  constraint: TopologySpreadConstraint;
  /** Its place in the pod's own list; absent for a default. */
  position: number | undefined;
  /** With `matchLabelKeys` merged in. */
  selector: LabelSelector | undefined;
  /** A node that lacks one of these labels is left out. */
  requiredKeys: string[];
  columnKey: string;
}

export interface SpreadRules {
  hard: SpreadRule[];
  soft: SpreadRule[];
}

const NO_RULES: SpreadRules = { hard: [], soft: [] };

const SYSTEM_DEFAULTS: TopologySpreadConstraint[] = [
  { topologyKey: HOSTNAME_LABEL, maxSkew: 3, whenUnsatisfiable: "ScheduleAnyway" },
  { topologyKey: ZONE_LABEL, maxSkew: 5, whenUnsatisfiable: "ScheduleAnyway" },
];

const isEmpty = memoByIdentity(
  ({ matchLabels = {}, matchExpressions = [] }: LabelSelector) =>
    Object.keys(matchLabels).length + matchExpressions.length === 0,
);

function ownerSelectorOf({ pod, store }: SchedulingContext): LabelSelector | undefined {
  const ref = controllerRefOf(pod);
  const owner = ref === undefined ? undefined : store.get<KubeObject & { spec?: { selector?: object } }>(ref);
  if (owner?.kind === "ReplicationController") return { matchLabels: owner.spec?.selector as Labels | undefined };
  return owner?.kind === "ReplicaSet" || owner?.kind === "StatefulSet" ? owner.spec?.selector : undefined;
}

const siblings = new WeakMap<PodGroup, { services: unknown; owner: unknown; selector: LabelSelector | undefined }>();

/** Default constraints spread the pods that share this one's Services and controller. */
function siblingSelectorOf(context: SchedulingContext): LabelSelector | undefined {
  const { store, group } = context;
  const services = store.versionOf("Service");
  const owner = ownerSelectorOf(context);
  const known = siblings.get(group);
  if (known && known.services === services && known.owner === owner) return known.selector;
  const fronting = store
    .listIn<Service>("Service", group.namespace)
    .flatMap(({ spec }) => (spec?.selector && hasLabels(spec.selector, group.labels) ? [spec.selector] : []));
  const merged =
    fronting.length > 0 ? { ...owner, matchLabels: Object.assign({}, ...fronting, owner?.matchLabels) } : owner;
  const selector = merged && !isEmpty(merged) ? merged : undefined;
  siblings.set(group, { services, owner, selector });
  return selector;
}

export function selectorOf({ labelSelector, matchLabelKeys }: TopologySpreadConstraint, labels: Labels | undefined) {
  if (!labelSelector || !matchLabelKeys) return labelSelector;
  const present = matchLabelKeys.filter((key) => own(labels, key) !== undefined);
  const added = present.map((key) => ({ key, operator: "In" as const, values: [labels![key]!] }));
  return { ...labelSelector, matchExpressions: [...(labelSelector.matchExpressions ?? []), ...added] };
}

function compile(
  { pod, group }: SchedulingContext,
  constraints: TopologySpreadConstraint[],
  given?: LabelSelector,
): SpreadRules {
  const rulesFor = (action: TopologySpreadConstraint["whenUnsatisfiable"]) => {
    const alike = constraints.filter(({ whenUnsatisfiable }) => whenUnsatisfiable === action);
    // The system defaults must work on nodes without a zone.
    const requiredKeys = constraints === SYSTEM_DEFAULTS ? [] : alike.map(({ topologyKey }) => topologyKey);
    return alike.map((constraint) => {
      const byAffinity = constraint.nodeAffinityPolicy !== "Ignore" && nodeRulesKey(pod.spec);
      const byTaints = constraint.nodeTaintsPolicy === "Honor" && contentId(pod.spec.tolerations);
      return {
        constraint,
        position: given ? undefined : constraints.indexOf(constraint),
        selector: given ?? selectorOf(constraint, group.labels),
        requiredKeys,
        columnKey: `spread ${constraint.topologyKey} ${requiredKeys} ${byAffinity} ${byTaints}`,
      };
    });
  };
  return { hard: rulesFor("DoNotSchedule"), soft: rulesFor("ScheduleAnyway") };
}

/** By spec, then by what the selectors are made from: two revisions of a workload may share one spec. */
const compiledFor = memoByIdentity((_: PodSpec) => new WeakMap<object, { constraints: unknown; rules: SpreadRules }>());

/** Both the filter and the score ask. */
export const spreadRulesOf = memoOfLast((context: SchedulingContext): SpreadRules => {
  const { spec } = context.pod;
  const { defaultingType, defaultConstraints } = context.args.PodTopologySpread ?? {};
  const hasOwn = !!spec.topologySpreadConstraints?.length;
  const defaults = defaultingType === "List" ? defaultConstraints : SYSTEM_DEFAULTS;
  const constraints = hasOwn ? spec.topologySpreadConstraints : defaults;
  const siblingSelector = hasOwn ? undefined : siblingSelectorOf(context);
  if (!constraints || (!hasOwn && !siblingSelector)) return NO_RULES;
  const basis = siblingSelector ?? context.group;
  const known = compiledFor(spec).get(basis);
  if (known?.constraints === constraints) return known.rules;
  const rules = compile(context, constraints, siblingSelector);
  compiledFor(spec).set(basis, { constraints, rules });
  return rules;
});

/** Why the pods on that node do not count, and its domain does not either. */
export function exclusionOf({ constraint, requiredKeys }: SpreadRule, spec: PodSpec, node: Node): string | undefined {
  const missing = requiredKeys.find((key) => own(node.metadata.labels, key) === undefined);
  if (missing !== undefined) return `it has no label ${missing}`;
  if (constraint.nodeAffinityPolicy !== "Ignore" && !allowsNode(spec, node)) {
    return "the pod's node affinity or selector rules it out";
  }
  if (constraint.nodeTaintsPolicy === "Honor" && blockingTaint(node, spec.tolerations)) {
    return "its taint is not tolerated and nodeTaintsPolicy is Honor";
  }
  return undefined;
}

/** Each node's domain, or 0 where it is left out. */
export const eligibleDomains = ({ cache, pod }: SchedulingContext, rule: SpreadRule): Column =>
  cache.perNodeValues(rule.columnKey, (node) =>
    exclusionOf(rule, pod.spec, node) ? 0 : cache.domainOf(node, rule.constraint.topologyKey),
  );

/** The pods that count: an empty selector counts none, and nor does a pod that is terminating. */
export const countedGroups = ({ cache, group }: SchedulingContext, { selector }: SpreadRule): readonly PodGroup[] =>
  selector && !isEmpty(selector) ? cache.podGroups.livingGroupsSelectedBy(selector, group.namespace) : [];

/** Where they are. */
export const countedPods = (context: SchedulingContext, rule: SpreadRule): Iterable<Presence>[] =>
  countedGroups(context, rule).map((group) => context.cache.presenceOf(group));
