import { expect, test } from "vitest";
import { nodesOfCloudGroup } from "./cloud-names.ts";

const UUID = "0ac5d2f1-9c1e-77aa-b2c4-5d6e7f8a9b0c";
const nodes = Object.entries({
  "ip-1": { "eks.amazonaws.com/nodegroup": "spot" },
  "ip-2": { "eks.amazonaws.com/nodegroup": "spot-1a" },
  "ip-3": { "alpha.eksctl.io/nodegroup-name": "ng-1" },
  "i-4": { "kops.k8s.io/instancegroup": "nodes-a" },
  "burst-5": { "hcloud/node-group": "burst" },
  "gke-prod-main-aaaa1234-x7k2": {},
  "gke-prod-main-bbbb1234-p0q1": {},
  "aks-user-12345678-vmss00000a": {},
  "md-0-x7k2p-9zq4w": {},
}).map(([name, labels]) => ({ metadata: { name, labels } }));

test.each([
  [`eks-spot-${UUID}`, ["ip-1"]],
  [`eks-spot-1a-${UUID}`, ["ip-2"]],
  ["eksctl-prod-nodegroup-ng-1-NodeGroup-1ABCDEF", ["ip-3"]],
  ["nodes-a.prod.example.com", ["i-4"]],
  ["burst", ["burst-5"]],
  [
    "https://www.googleapis.com/compute/v1/projects/p/zones/a/instanceGroups/gke-prod-main-aaaa1234-grp",
    ["gke-prod-main-aaaa1234-x7k2"],
  ],
  ["aks-user-12345678-vmss", ["aks-user-12345678-vmss00000a"]],
  ["MachineDeployment/default/md-0", ["md-0-x7k2p-9zq4w"]],
  ["MachineDeployment/default/md", []],
  ["my-spot-group", []],
])("%s has %j", (cloudName, members) => {
  expect(nodesOfCloudGroup(cloudName, nodes).map(({ metadata }) => metadata.name)).toEqual(members);
});
