import { expect, test } from "vitest";
import { parseRef } from "../../api/ref.ts";
import { play } from "../../testing/play.ts";

const nodes = [{ name: "worker", cpu: 4, memory: "8Gi" }];
const podOf = (name, apiVersion, kind) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name, ownerReferences: [{ apiVersion, kind, name: "db", controller: true }] },
  spec: { nodeName: "worker", containers: [{ name: "app", image: "app" }] },
});
const workloadsOf = async (scenario) => Object.keys((await play({ nodes, ...scenario })).result.workloads).sort();

test("a kind carries its group only where another has its name", async () => {
  const postgres = podOf("a", "postgresql.cnpg.io/v1", "Cluster");
  expect(await workloadsOf({ objects: [postgres] })).toEqual(["Cluster/default/db"]);
  expect(await workloadsOf({ objects: [postgres, podOf("b", "redis.example.com/v1", "Cluster")] })).toEqual([
    "Cluster.postgresql.cnpg.io/default/db",
    "Cluster.redis.example.com/default/db",
  ]);
});

test("a built-in workload does not take the pods of a custom kind with its name", async () => {
  const scenario = { nodes, objects: [podOf("db-0", "apps.kruise.io/v1beta1", "ReplicaSet")] };
  const { result } = await play({ ...scenario, workloads: [{ name: "db", kind: "ReplicaSet" }] });
  expect(result.workloads).toMatchObject({
    "ReplicaSet/default/db": { ready: 1 },
    "ReplicaSet.apps.kruise.io/default/db": { ready: 1 },
  });
});

test("applying one kind leaves its namesake as it is", async () => {
  const gateway = (apiVersion, spec, metadata) => ({
    apiVersion,
    kind: "Gateway",
    metadata: { name: "web", ...metadata },
    spec,
  });
  const dumped = gateway("gateway.networking.k8s.io/v1", { gatewayClassName: "istio" }, { uid: "u" });
  const timeline = [{ at: "1m", apply: gateway("networking.istio.io/v1", { servers: [] }) }];
  expect((await play({ nodes, objects: [dumped], timeline })).result.status).toBe("ok");
});

test.each([
  ["deployments.apps/web", "Deployment/default/web"],
  ["deployments.v1.apps/web", "Deployment/default/web"],
  ["node.longhorn.io/storage/a", "Node.longhorn.io/storage/a"],
  ["cluster.postgresql.cnpg.io/db", "Cluster/default/db"],
  ["gateway.networking.istio.io/web", "Gateway.networking.istio.io/default/web"],
])("%s is %s", (text, ref) => {
  expect(parseRef(text, ["Cluster", "Gateway.networking.istio.io"])).toBe(ref);
});
