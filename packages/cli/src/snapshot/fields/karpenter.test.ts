import { expect, it } from "vitest";
import {
  app,
  dumped,
  dumpedNode,
  nodeClass,
  oneOf,
  pool,
  TYPE,
} from "../../../../sim-core/src/provisioning/karpenter/testing/scenarios.ts";
import { play } from "../../../../sim-core/src/testing/play.ts";
import { pseudonyms, realNames } from "../pseudonyms.ts";
import { takeSnapshot } from "../take.ts";
import { answer } from "../testing/fake-api.mjs";

const SECRET = "hunter2";
const env = [
  { name: "KARPENTER_SERVICE", value: SECRET },
  { name: "INTERRUPTION_QUEUE", value: SECRET },
  { name: "BATCH_IDLE_DURATION", value: "7s" },
];
const labels = { app: "karpenter" };
const cluster = [
  ...dumpedNode("old", { type: "m6i.large", cpu: "2", claim: { terminationGracePeriod: "1h" } }),
  dumped(pool({ requirements: [oneOf(TYPE, "m6i.2xlarge")], limits: { cpu: "100" } })),
  dumped(
    nodeClass({ userData: SECRET, role: SECRET, kubelet: { maxPods: 17 } }, { subnets: [{ id: SECRET, zone: "b" }] }),
  ),
  dumped({
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: "karpenter", namespace: "default" },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [{ name: "controller", image: "mirror/k:1", env }] } },
    },
  }),
];

async function playSnapshot(naming) {
  const { lines } = await takeSnapshot(async (path) => JSON.stringify(answer(cluster, path)), naming);
  const items = [...lines.values()].flat();
  const timeline = [{ at: "5m", scale: { target: "deployment/web", replicas: 1 } }];
  const played = await play({
    objects: items.map((line) => JSON.parse(line)),
    workloads: [app("web", 7, { replicas: 0 })],
    timeline,
  });
  return { text: items.join(), ...played };
}

it("keeps what Karpenter decides by, and nothing else of a node class or its environment", async () => {
  const { text, result, world, simulation } = await playSnapshot(realNames);
  expect(text).not.toContain(SECRET);
  expect(result.status).toBe("ok");
  expect(result.nodes).toContainEqual(expect.objectContaining({ instanceType: "m6i.2xlarge", zone: "b" }));
  expect(world.store.get("Node/default-1").status.allocatable.pods).toBe("17");
  expect(simulation.prepared.scenario.karpenter.flags).toMatchObject({
    "batch-idle-duration": 7000,
    "interruption-queue": "set",
  });
});

it("leaves Karpenter unmodelled where names are replaced", async () => {
  const { text, result } = await playSnapshot(pseudonyms());
  expect(text).not.toMatch(/hunter2|m6i/);
  expect(result.status).toBe("inconclusive");
});
