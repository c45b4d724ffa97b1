// What the lint rules ask about a scenario: all that is in it, or that its timeline or node groups may add.

import { namespaceOfRef, type Ref, refOf } from "../../api/ref.ts";
import { matchesSelector } from "../../api/selector.ts";
import type { KubeObject, LabelSelector, Labels } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Workload } from "../../api/shapes/workloads.ts";
import { HOSTNAME_LABEL } from "../../api/well-known.ts";
import { isPod, isWorkload, templateOf, traitsOf } from "../../api/workload.ts";
import { jobTemplateOf } from "../../controllers/job/job-pods.ts";
import { modelledAmong } from "../../controllers/operators/load.ts";
import { identityOf } from "../../controllers/stateful-set/pods-and-claims.ts";
import { canAddNodes, offeredGroupsOf } from "../../provisioning/provisioners.ts";
import { isLive } from "../../scenario/manifests/live.ts";
import type { Scenario } from "../../scenario/scenario.ts";
import { requestedObjects } from "../../scenario/timeline/actions.ts";
import { entryOf } from "../../support/collections.ts";
import type { FieldPath } from "../../support/input-error.ts";

export interface LintFinding {
  rule: string;
  path: FieldPath;
  message: string;
  mend: string;
}

export interface LintWarning extends LintFinding {
  object: Ref;
}

export type LintRule = (object: KubeObject, input: LintInput) => Iterable<LintFinding>;

/** With those that a controller adds and a user can know beforehand. */
function podLabelsOf(object: Pod | Workload): Labels[] {
  if (object.kind === "Job") return [jobTemplateOf(object).metadata!.labels!];
  const labels = (isPod(object) ? object : templateOf(object)).metadata?.labels ?? {};
  if (object.kind !== "StatefulSet") return [labels];
  const { replicas = 1, ordinals } = object.spec;
  const first = ordinals?.start ?? 0;
  return Array.from({ length: Math.max(1, replicas) }, (_, at) => ({ ...labels, ...identityOf(object, first + at) }));
}

export class LintInput {
  readonly objects: readonly KubeObject[];
  readonly nodes: readonly Node[];
  /** Karpenter makes nodes to order, so `nodes` are only some of those that could be. */
  readonly hasOtherNodes: boolean;
  readonly nodeLabelKeys = new Set<string>();
  readonly #refs: ReadonlySet<Ref>;
  /** The namespaces where an operator makes objects that the input does not show. */
  readonly #operated: ReadonlySet<string | undefined>;
  /** Pods and templates: all of them under "", and by each `key=value` that they have. */
  readonly #pods = new Map<string, { namespace?: string; labels: Labels }[]>();

  constructor(scenario: Scenario) {
    const { existing } = scenario;
    this.objects = [...existing, ...requestedObjects(scenario)];
    this.#refs = new Set(this.objects.map(refOf));
    const resources = this.objects.filter(modelledAmong(scenario.operators.models)).filter((object) => !isLive(object));
    this.#operated = new Set(resources.map(({ metadata }) => metadata.namespace));
    this.nodes = [
      ...this.objects.filter((object): object is Node => object.kind === "Node"),
      ...offeredGroupsOf(scenario).map(({ node }) => node),
    ];
    this.hasOtherNodes = scenario.karpenter !== undefined;
    if (canAddNodes(scenario)) this.nodeLabelKeys.add(HOSTNAME_LABEL);
    for (const { metadata } of this.nodes) for (const key in metadata.labels) this.nodeLabelKeys.add(key);
    for (const object of this.objects) {
      if (!isPod(object) && !isWorkload(object)) continue;
      for (const labels of podLabelsOf(object)) {
        const pod = { namespace: object.metadata.namespace, labels };
        for (const pair of ["", ...pairsOf(labels)]) entryOf(this.#pods, pair, () => []).push(pod);
      }
    }
  }

  has(ref: Ref): boolean {
    return this.#refs.has(ref) || (traitsOf(ref) !== undefined && this.#operated.has(namespaceOfRef(ref)));
  }

  /** In any namespace, when none are given. */
  selectsAPod(selector: LabelSelector, namespaces?: readonly (string | undefined)[]): boolean {
    if (namespaces ? namespaces.some((namespace) => this.#operated.has(namespace)) : this.#operated.size > 0)
      return true;
    const candidates = this.#pods.get(pairsOf(selector.matchLabels)[0] ?? "") ?? [];
    return candidates.some(
      ({ namespace, labels }) => (namespaces?.includes(namespace) ?? true) && matchesSelector(selector, labels),
    );
  }
}

const pairsOf = (labels: Labels = {}) => Object.entries(labels).map(([key, value]) => `${key}=${value}`);
