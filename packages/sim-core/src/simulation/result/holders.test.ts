import { expect, test } from "vitest";
import { play } from "../../testing/play.ts";

const workers = (count) => [{ name: "worker", count, cpu: 4, memory: "8Gi" }];
const sweep = {
  name: "sweep",
  kind: "CronJob",
  cpu: "1500m",
  annotations: { "simsched/run-for": "2h" },
  spec: { schedule: "* * * * *" },
};
const web = { name: "web", cpu: 1, runningOn: ["worker-1"] };
const restart = { timeline: [{ at: "4m", restart: "deployment/web" }], until: "5m" };

async function waitOf(name, kind, scenario) {
  const { waits } = (await play(scenario)).result;
  return waits.find(({ workload, kinds }) => workload.endsWith(`/${name}`) && kinds.includes(kind));
}

test("Jobs that pile up on a node are named by their CronJob", async () => {
  const wait = await waitOf("web", "NodeResourcesFit", { nodes: workers(1), workloads: [web, sweep], ...restart });
  expect(wait.holders).toMatchObject([
    { workload: "CronJob/default/sweep", resource: "cpu", amount: 3000, pods: 2, jobs: 2, nodes: ["worker-1"] },
    { workload: "Deployment/default/web", amount: 1000 },
  ]);
  expect(wait.details).toContainEqual([
    "held by",
    "CronJob/default/sweep: 3 cpu in 2 pods on worker-1 (2 of its Jobs run at once)",
  ]);
});

test("so are those that use up a quota", async () => {
  const quota = { apiVersion: "v1", kind: "ResourceQuota", metadata: { name: "q" }, spec: { hard: { pods: "3" } } };
  const scenario = { nodes: workers(4), objects: [quota], workloads: [web, sweep], ...restart };
  const { details } = await waitOf("web", "ResourceQuota", scenario);
  expect(details).toEqual([
    ["held by", "CronJob/default/sweep: 2 pods (2 of its Jobs run at once)"],
    ["", "this workload: 1 pod"],
  ]);
});

test("DaemonSets count together, and nodes that could never take the pod do not count", async () => {
  const daemon = (name) => ({ name, kind: "DaemonSet", cpu: "800m", pod: { tolerations: [{ operator: "Exists" }] } });
  const { holders, details } = await waitOf("web", "NodeResourcesFit", {
    nodes: [
      ...workers(1),
      { name: "small", cpu: 2, memory: "8Gi" },
      { name: "gpu", cpu: 4, memory: "8Gi", taints: ["gpu:NoSchedule"] },
    ],
    workloads: [daemon("logs"), daemon("mesh"), { ...web, cpu: 1 }],
    timeline: [{ at: "1m", patch: { target: "deployment/web", strategic: larger(3) } }],
  });
  expect(new Set(holders.flatMap(({ nodes }) => nodes))).toEqual(new Set(["worker-1"]));
  expect(details).toContainEqual(["held by", "DaemonSets logs and mesh: 1.6 cpu in 2 pods on worker-1"]);
});

const larger = (cpu) => ({
  spec: { template: { spec: { containers: [{ name: "web", resources: { requests: { cpu } } }] } } },
});

const failing = (workload, until) => ({
  nodes: workers(2),
  workloads: [{ ...web, runningOn: ["worker-1", "worker-2"], ...workload }],
  timeline: [{ at: "1m", fail: "node/worker-1" }],
  until,
});

test("a node that is down is named where its room is missed", async () => {
  const { downNodes, details } = await waitOf("web", "NodeResourcesFit", failing({ cpu: 3 }));
  expect(downNodes).toEqual(["worker-1"]);
  expect(details.flat().join("\n")).toContain("is not tolerated: the node is down");
});

test.each([
  [[], "unreachable:NoExecute for 300s (tolerationSeconds), so it is evicted at 6m"],
  [[{ operator: "Exists" }], "unreachable:NoExecute with no tolerationSeconds, so it is never evicted"],
])("a pod on a node that is down says how long it tolerates that", async (tolerations, words) => {
  const { details, fields } = await waitOf("web", "NodeNotReady", failing({ pod: { tolerations } }, "4m"));
  expect(details[0][0]).toContain(words);
  expect(fields[0].path.at(-1)).toBe("tolerations");
});
