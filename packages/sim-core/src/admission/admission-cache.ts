// Decisions on pods, kept for their siblings. The replicas of a ReplicaSet or a Job are equal requests; those of a
// DaemonSet differ only in the node that their affinity names.

import type { KubeObject } from "../api/shapes/meta.ts";
import type { NodeSelector } from "../api/shapes/node.ts";
import type { Container, Pod, PodSpec } from "../api/shapes/pod.ts";
import type { AdmissionRequest } from "../engine/admission-request.ts";
import type { StoreReader } from "../engine/state/store.ts";
import { countOf } from "../support/collections.ts";
import { deepEqual } from "../support/json.ts";
import { memoByIdentity } from "../support/memo.ts";
import { textsIn } from "../support/walk.ts";
import type { AdmissionDecision } from "./decide.ts";
import type { Route } from "./policies/routes.ts";
import { KindVersions } from "./policies/versions.ts";

interface CachedDecision {
  pod: Pod;
  requester: string | undefined;
  route: Route;
  versions: KindVersions;
  decision: AdmissionDecision;
}

/** Enough for the revisions of a workload that share their containers, or for a small StatefulSet. */
const MOST_PER_TEMPLATE = 8;

const requiredNodesOf = ({ affinity }: PodSpec) =>
  affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;

function withRequiredNodes(spec: PodSpec, required: NodeSelector | undefined): PodSpec {
  const nodeAffinity = { ...spec.affinity?.nodeAffinity, requiredDuringSchedulingIgnoredDuringExecution: required };
  return { ...spec, affinity: { ...spec.affinity, nodeAffinity } };
}

/** Defined when the affinity is a DaemonSet's: it says which node, and nothing else. */
function pinnedNodeOf(spec: PodSpec): string | undefined {
  const terms = requiredNodesOf(spec)?.nodeSelectorTerms;
  const name = terms?.[0]?.matchFields?.[0]?.values?.[0];
  const pin = [{ matchFields: [{ key: "metadata.name", operator: "In", values: [name] }] }];
  return name !== undefined && deepEqual(terms, pin) ? name : undefined;
}

/** No policy asks for the node's name, and none changed the affinity that holds it or copied it elsewhere. */
const holdsOnAnyNode = memoByIdentity(({ pod, route, decision }: CachedDecision): boolean => {
  const name = pinnedNodeOf(pod.spec);
  if (name === undefined || route.seesPinnedNode) return false;
  const mentions = (object: KubeObject) => countOf(textsIn(object), (text) => text.includes(name));
  return decision.outcomes.every(
    ({ object, refusal }) =>
      !refusal && pinnedNodeOf((object as Pod).spec) === name && mentions(object) === mentions(pod),
  );
});

function decisionAfter(cached: CachedDecision, { spec }: Pod): AdmissionDecision | undefined {
  const { pod, decision } = cached;
  if (deepEqual(pod.spec, spec)) return decision;
  if (pinnedNodeOf(spec) === undefined || !holdsOnAnyNode(cached)) return undefined;
  const required = requiredNodesOf(spec);
  if (!deepEqual(withRequiredNodes(pod.spec, required), spec)) return undefined;
  const outcomes = decision.outcomes.map((outcome) => {
    const object = { ...outcome.object, spec: withRequiredNodes((outcome.object as Pod).spec, required) };
    return { ...outcome, object };
  });
  return { ...decision, outcomes };
}

export class AdmissionCache {
  readonly #byContainers = new WeakMap<Container[], CachedDecision[]>();

  find({ object, requester }: AdmissionRequest, route: Route, store: StoreReader): AdmissionDecision | undefined {
    const pod = object as Pod;
    for (const cached of this.#byContainers.get(pod.spec.containers) ?? []) {
      if (cached.route !== route || cached.requester !== requester) continue;
      if (!deepEqual(cached.pod.metadata, pod.metadata) || !cached.versions.areCurrentIn(store)) continue;
      const decision = decisionAfter(cached, pod);
      if (decision) return decision;
    }
    return undefined;
  }

  /**
   * `reads` are the kinds that the decision rests on. It is given back with the very spec of a sibling where the two
   * are equal, since the scheduler's caches go by identity.
   */
  keep(
    request: AdmissionRequest,
    route: Route,
    reads: readonly string[],
    fresh: AdmissionDecision,
    store: StoreReader,
  ): AdmissionDecision {
    const pod = request.object as Pod;
    const earlier = this.#byContainers.get(pod.spec.containers) ?? [];
    const outcomes = fresh.outcomes.map((outcome) => {
      const twin = earlier[0]?.decision.outcomes.find(({ object }) => deepEqual(object.spec, outcome.object.spec));
      return twin ? { ...outcome, object: { ...outcome.object, spec: twin.object.spec } } : outcome;
    });
    const decision = { ...fresh, outcomes };
    const cached = { pod, requester: request.requester, route, versions: new KindVersions(reads, store), decision };
    this.#byContainers.set(pod.spec.containers, [cached, ...earlier.slice(0, MOST_PER_TEMPLATE - 1)]);
    return decision;
  }
}
