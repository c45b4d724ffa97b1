// Placement rules that are valid and do nothing, or that no node can meet.

import { allowsNode } from "../../api/selector.ts";
import { formatSelector } from "../../api/selector-text.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { PodAffinityTerm, PodSpec } from "../../api/shapes/pod.ts";
import { PREFERRED, REQUIRED } from "../../api/well-known.ts";
import { podSpecOf, templatePathOf } from "../../api/workload.ts";
import { workloadKindOf } from "../../api/workload-kind.ts";
import type { FieldPath } from "../../support/input-error.ts";
import { nearest } from "../../support/nearest.ts";
import type { LintFinding, LintInput } from "./lint-input.ts";

function* termsOf(spec: PodSpec): Generator<[what: string, FieldPath, PodAffinityTerm]> {
  for (const [index, constraint] of spec.topologySpreadConstraints?.entries() ?? []) {
    yield ["spread constraint", ["topologySpreadConstraints", index], constraint];
  }
  for (const side of ["podAffinity", "podAntiAffinity"] as const) {
    const rules = spec.affinity?.[side];
    for (const [index, term] of rules?.[REQUIRED]?.entries() ?? [])
      yield [`${side} term`, ["affinity", side, REQUIRED, index], term];
    for (const [index, { podAffinityTerm }] of rules?.[PREFERRED]?.entries() ?? []) {
      yield [`${side} term`, ["affinity", side, PREFERRED, index, "podAffinityTerm"], podAffinityTerm];
    }
  }
}

export function* uselessTerms(object: KubeObject, input: LintInput): Generator<LintFinding> {
  const spec = podSpecOf(object);
  for (const [what, inSpec, { topologyKey, labelSelector, namespaces, namespaceSelector }] of spec
    ? termsOf(spec)
    : []) {
    const path = [...templatePathOf(object.kind), "spec", ...inSpec];
    if (topologyKey && input.nodes.length > 0 && !input.nodeLabelKeys.has(topologyKey)) {
      const meant = nearest(topologyKey, input.nodeLabelKeys);
      const mend = meant ? `Did you mean ${meant}?` : "Label the nodes, or use a key that they have.";
      yield {
        rule: "topology-key",
        path: [...path, "topologyKey"],
        message: `no node has the topologyKey ${topologyKey}`,
        mend,
      };
    }
    const scope = namespaceSelector ? undefined : namespaces?.length ? namespaces : [object.metadata.namespace];
    if (!labelSelector) {
      const message = `this ${what} has no labelSelector, so it counts no pods`;
      yield { rule: "no-selector", path, message, mend: "Add one that selects the pods to count." };
    } else if (!input.selectsAPod(labelSelector, scope)) {
      const message = `the selector ${formatSelector(labelSelector)} of this ${what} matches no pod`;
      yield {
        rule: "selector",
        path: [...path, "labelSelector"],
        message,
        mend: "Compare it with the pods' labels and namespace.",
      };
    }
  }
}

/** A DaemonSet for hardware that the cluster lacks is common and harmless. */
export function* unmetNodeSelectors(object: KubeObject, { nodes, hasOtherNodes }: LintInput): Generator<LintFinding> {
  const spec = podSpecOf(object);
  if (
    !spec ||
    workloadKindOf(object.kind)?.runsOnEachNode ||
    nodes.length === 0 ||
    hasOtherNodes ||
    nodes.some((node) => allowsNode(spec, node))
  )
    return;
  const field = spec.nodeSelector ? ["nodeSelector"] : ["affinity", "nodeAffinity", REQUIRED];
  const what = spec.nodeSelector
    ? `the nodeSelector ${formatSelector({ matchLabels: spec.nodeSelector })}`
    : "its node affinity";
  const both = spec.nodeSelector && spec.affinity?.nodeAffinity?.[REQUIRED] ? ", with its node affinity," : "";
  yield {
    rule: "node-selector",
    path: [...templatePathOf(object.kind), "spec", ...field],
    message: `${what}${both} matches no node`,
    mend: "Compare it with the labels of the nodes and node groups.",
  };
}
