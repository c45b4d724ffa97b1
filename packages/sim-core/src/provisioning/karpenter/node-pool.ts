// What a NodePool says, with the defaults of its CRD.

import { NODE_POOL_LABEL } from "../../api/karpenter-names.ts";
import type { Ref } from "../../api/ref.ts";
import type { NodeClaimSpec, NodeClass, NodePool } from "../../api/shapes/karpenter.ts";
import type { KubeObject, Labels } from "../../api/shapes/meta.ts";
import { formatTaint } from "../../api/taints.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { parseDuration } from "../../support/duration.ts";
import { hashText } from "../../support/hash.ts";
import { canonicalJson } from "../../support/json.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { Requirements } from "./scheduling/requirements.ts";

/** An older or anonymized snapshot has pools by name only, which cannot be simulated. */
export const isNodePool = (object: KubeObject): object is NodePool =>
  object.kind === "NodePool" &&
  object.apiVersion === "karpenter.sh/v1" &&
  (object as NodePool).spec?.template !== undefined;

export const poolRef = (name: string): Ref => `NodePool/${name}`;

export const poolsIn = (store: StoreReader): NodePool[] => store.list("NodePool").filter(isNodePool);

export function poolNamed(store: StoreReader, name: string): NodePool | undefined {
  const pool = store.get(poolRef(name));
  return pool && isNodePool(pool) ? pool : undefined;
}

export const poolNameOf = ({ metadata }: KubeObject): string | undefined => metadata.labels?.[NODE_POOL_LABEL];

export const isStatic = ({ spec }: NodePool): boolean => spec.replicas !== undefined;

export function nodeClassRefOf({ spec }: NodePool): Ref {
  const { kind = "EC2NodeClass", name = "default" } = spec.template.spec.nodeClassRef ?? {};
  return `${kind}/${name}`;
}

/** These three are undefined for `Never`. */
export const consolidateAfterMsOf = ({ spec }: NodePool) => parseDuration(spec.disruption?.consolidateAfter ?? "0s");
export const expireAfterMsOf = ({ expireAfter = "720h" }: NodeClaimSpec) => parseDuration(expireAfter);
export const gracePeriodMsOf = ({ terminationGracePeriod = "Never" }: NodeClaimSpec) =>
  parseDuration(terminationGracePeriod);

/** Those that every node of the pool gets. */
export function labelsOfPool({ metadata, spec }: NodePool): Labels {
  const {
    group = "karpenter.k8s.aws",
    kind = "EC2NodeClass",
    name = "default",
  } = spec.template.spec.nodeClassRef ?? {};
  return {
    ...spec.template.metadata?.labels,
    [NODE_POOL_LABEL]: metadata.name,
    [`${group}/${kind.toLowerCase()}`]: name,
  };
}

export const requirementsOfPool = memoByIdentity((pool: NodePool) =>
  Requirements.of(pool.spec.template.spec.requirements).and(Requirements.ofLabels(labelsOfPool(pool))),
);

/** A node whose pool has another one now is drifted. Requirements are compared with the node's labels instead. */
export const templateHashOf = memoByIdentity((pool: NodePool): number => {
  const { metadata: { labels = {}, annotations = {} } = {}, spec } = pool.spec.template;
  const taints = [spec.taints, spec.startupTaints].map((list = []) => list.map(formatTaint).sort());
  const lifetimes = [expireAfterMsOf(spec), gracePeriodMsOf(spec)];
  return hashText(canonicalJson([labels, annotations, taints, lifetimes, nodeClassRefOf(pool)]));
});

export const nodeClassHashOf = memoByIdentity(({ spec = {} }: NodeClass): number => hashText(canonicalJson(spec)));
