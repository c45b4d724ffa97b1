// No object says which nodes are in a provider's group, but providers name groups after pools, and nodes after groups.

import type { KubeObject } from "../../api/shapes/meta.ts";
import { PROVIDER_POOL_LABELS } from "../../api/well-known.ts";

type Named = Pick<KubeObject, "metadata">;

const POOL_IN_NAME: [label: string, name: RegExp][] = [
  ["eks.amazonaws.com/nodegroup", /^eks-(.+?)-(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]+)$/],
  ["alpha.eksctl.io/nodegroup-name", /^eksctl-.+?-nodegroup-(.+)-NodeGroup-\w+$/],
  ["kops.k8s.io/instancegroup", /^([^.]+)\./],
  ...[...PROVIDER_POOL_LABELS, "doks.digitalocean.com/node-pool-id"].map((label): [string, RegExp] => [
    label,
    /^(.+)$/,
  ]),
];

/** For GKE, AKS and Cluster API: what the names of the group's nodes begin with, and what follows. */
const NODE_NAMES: [name: RegExp, rest: RegExp][] = [
  [/(?:^|\/)(gke-[^/]+)-grp$/, /^-\w+$/],
  [/^(aks-.+-vmss)$/, /^[\da-z]{6}$/],
  [/^MachineDeployment\/[^/]+\/(.+)$/, /^-\w{5,10}-\w{5}$/],
  [/^MachineSet\/[^/]+\/(.+)$/, /^-\w{5}$/],
];

export function nodesOfCloudGroup<Node extends Named>(cloudName: string, nodes: readonly Node[]): Node[] {
  const pools = POOL_IN_NAME.map(([label, name]) => ({ label, pool: name.exec(cloudName)?.[1] }));
  const stems = NODE_NAMES.map(([name, rest]) => ({ stem: name.exec(cloudName)?.[1], rest }));
  return nodes.filter(
    ({ metadata: { name, labels } }) =>
      pools.some(({ label, pool }) => pool && labels?.[label] === pool) ||
      stems.some(({ stem, rest }) => stem && name.startsWith(stem) && rest.test(name.slice(stem.length))),
  );
}

/** The pool that a provider's label puts the node in. */
export const providerPoolOf = ({ metadata: { labels } }: Named): string | undefined =>
  PROVIDER_POOL_LABELS.map((label) => labels?.[label]).find(Boolean);
