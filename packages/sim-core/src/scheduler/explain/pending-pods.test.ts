import { expect, test } from "vitest";
import { HOSTNAME_LABEL } from "../../api/well-known.ts";
import { node, pod } from "../../testing/builders.ts";
import { detailsOf, schedule, spreadBy } from "../testing/scheduling.ts";

const blockersOf = (objects) => {
  const { world } = schedule(objects);
  return world.wiring.component("scheduler").blockers(world);
};
const control = node("control-1", { taints: [{ key: "control", effect: "NoSchedule" }] });
const workers = [1, 2, 3].map((number) => node(`worker-${number}`));
const onEachWorker = (more) => workers.map(({ metadata: { name } }) => pod(`on-${name}`, { nodeName: name, ...more }));

test("near misses come first, with the shortfall", () => {
  const podsOnNode = [...onEachWorker({ memory: "7Gi" }), pod("extra", { nodeName: "worker-1", memory: "512Mi" })];
  expect(blockersOf([control, ...workers, ...podsOnNode, pod("p", { memory: "1.5Gi" })])).toEqual([
    {
      workload: "Pod/default/p",
      problem: "stranded",
      summary: "The pod needs 1.5Gi of free memory, but each node that meets this fails another rule.",
      details: [
        ["worker-2..3", "needs 1.5Gi memory, 1Gi free, 512Mi short"],
        ["worker-1", "needs 1.5Gi memory, 512Mi free, 1Gi short"],
        ["control-1", "taint control:NoSchedule is not tolerated"],
      ],
      rules: ["NodeResourcesFit", "TaintToleration"],
      kinds: ["NodeResourcesFit"],
      shortage: { resource: "memory", nodes: ["worker-2", "worker-3", "worker-1"] },
      downNodes: [],
      fields: [
        { object: "Pod/default/p", path: ["spec", "containers", 0, "resources", "requests", "memory"] },
        { object: "Pod/default/p", path: ["spec", "tolerations"] },
      ],
      rejections: [["worker-2", "worker-3"], ["worker-1"], ["control-1"]].map((nodes) =>
        expect.objectContaining({ nodes }),
      ),
      pods: ["Pod/default/p"],
    },
  ]);
});

test("a spread constraint is explained by the domain that sets its minimum", () => {
  const web = { labels: { app: "web" } };
  const [blocker] = blockersOf([
    control,
    ...workers,
    ...onEachWorker(web),
    pod("p", { ...web, ...spreadBy(HOSTNAME_LABEL, "web") }),
  ]);
  expect(blocker).toMatchObject({
    summary: "The new pod needs a node with no matching pod (maxSkew 1, and the emptiest domain has 0).",
    details: [
      ["worker-1..3", "1 matching pod each"],
      ["control-1", "0 matching pods, so it sets the minimum, but taint control:NoSchedule is not tolerated"],
    ],
    rules: ["PodTopologySpread", "TaintToleration"],
  });
});

test("every rule that a node fails is given, not only the first", () => {
  const { first } = schedule([control, pod("p", { cpu: "5", nodeSelector: { pool: "infra" } })]);
  expect(detailsOf(first)).toEqual({
    "control-1": [
      "taint control:NoSchedule is not tolerated",
      "nodeSelector requires pool=infra",
      "needs 5 cpu, the whole node has 4",
    ],
  });
});

test("a pod that is being resized in place holds the larger size", () => {
  const shrinking = pod("shrinking", { nodeName: "worker-1", cpu: "1" });
  shrinking.status.containerStatuses = [{ name: "main", resources: { requests: { cpu: "3" } } }];
  expect(blockersOf([workers[0], shrinking, pod("p", { cpu: "2" })])[0].details).toEqual([
    ["worker-1", "needs 2 cpu, 1 free, 1 short"],
  ]);
});

test("a pod that names its node is not tried on the others", () => {
  const nodeSelectorTerms = [{ matchFields: [{ key: "metadata.name", operator: "In", values: ["worker-2"] }] }];
  const affinity = { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } };
  expect(schedule([...workers, pod("p", { cpu: "5", affinity })]).first.message).toContain(
    "1 Insufficient cpu, 2 node(s) didn't satisfy plugin(s) [NodeAffinity].",
  );
});
