// Sharing a scale-up between groups that differ in little but their zone.

import { type Amounts, amountsOf } from "../../../api/pod/resources.ts";
import { requestsOf } from "../../../api/pod/traits.ts";
import { HOSTNAME_LABEL, REGION_LABEL, ZONE_LABEL } from "../../../api/well-known.ts";
import { sumOf } from "../../../support/collections.ts";
import { own } from "../../../support/json.ts";
import { type NodeGroupState, roomAbove } from "../cluster-state.ts";
import type { AutoscalerFlags } from "../settings.ts";
import type { Template } from "../snapshot.ts";

/** Those that upstream ignores everywhere, then those that it ignores on AWS, GKE and Azure. */
const LABELS_THAT_MAY_DIFFER = new Set([
  HOSTNAME_LABEL,
  ZONE_LABEL,
  REGION_LABEL,
  "failure-domain.beta.kubernetes.io/zone",
  "failure-domain.beta.kubernetes.io/region",
  "beta.kubernetes.io/fluentd-ds-ready",
  "kops.k8s.io/instancegroup",
  "alpha.eksctl.io/instance-id",
  "alpha.eksctl.io/nodegroup-name",
  "eks.amazonaws.com/nodegroup",
  "k8s.amazonaws.com/eniConfig",
  "lifecycle",
  "topology.ebs.csi.aws.com/zone",
  "topology.k8s.aws/zone-id",
  "topology.gke.io/zone",
  "agentpool",
  "kubernetes.azure.com/agentpool",
  "topology.disk.csi.azure.com/zone",
]);

const keysOf = (a: object = {}, b: object = {}) => Object.keys({ ...a, ...b });

function areClose(a: Amounts, b: Amounts, ratioOf: (resource: string) => number): boolean {
  return keysOf(a, b).every((resource) => {
    const [x, y] = [own(a, resource), own(b, resource)];
    return x !== undefined && y !== undefined && Math.abs(x - y) <= Math.max(x, y) * ratioOf(resource);
  });
}

function sizesOf({ node: { status }, pods }: Template) {
  const allocatable = amountsOf(status.allocatable);
  const left = ([resource, amount]: [string, number]) => [
    resource,
    amount - sumOf(pods, ({ spec }) => own(requestsOf(spec), resource) ?? 0),
  ];
  const free: Amounts = Object.fromEntries(Object.entries(allocatable).map(left));
  return { capacity: amountsOf(status.capacity), allocatable, free };
}

export function areSimilar(first: Template, second: Template, flags: AutoscalerFlags): boolean {
  const [labels, otherLabels] = [first.node.metadata.labels, second.node.metadata.labels];
  const isShared = (label: string) =>
    own(labels, label) !== undefined && own(labels, label) === own(otherLabels, label);
  if (flags["balancing-label"].length > 0) return flags["balancing-label"].every(isShared);
  const mayDiffer = (label: string) =>
    LABELS_THAT_MAY_DIFFER.has(label) || flags["balancing-ignore-label"].includes(label);
  const [a, b] = [sizesOf(first), sizesOf(second)];
  return (
    areClose(a.capacity, b.capacity, (resource) => (resource === "memory" ? flags["memory-difference-ratio"] : 0)) &&
    areClose(a.allocatable, b.allocatable, () => flags["max-allocatable-difference-ratio"]) &&
    areClose(a.free, b.free, () => flags["max-free-difference-ratio"]) &&
    keysOf(labels, otherLabels).every((label) => mayDiffer(label) || isShared(label))
  );
}

export interface Increase {
  own: NodeGroupState;
  count: number;
}

/** Each node goes to the smallest group with room; of equal ones, to the one that began smaller, then to the first. */
export function shareOut(groups: readonly NodeGroupState[], nodeCount: number): Increase[] {
  const shares = groups
    .map((clusterState) => ({ own: clusterState, count: 0 }))
    .sort((a, b) => a.own.target - b.own.target);
  const sizeOf = (share: Increase) => share.own.target + share.count;
  const givenTo = (sharing: NodeGroupState[]) =>
    sumOf(shares, ({ own, count }) => (own.sharing === sharing ? count : 0));
  for (let given = 0; given < nodeCount; given++) {
    const open = shares.filter(({ own }) => givenTo(own.sharing) < roomAbove(own));
    if (open.length === 0) break;
    open.reduce((smallest, share) => (sizeOf(share) < sizeOf(smallest) ? share : smallest)).count++;
  }
  return shares.filter(({ count }) => count > 0);
}
