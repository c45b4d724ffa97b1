import { expect, test } from "vitest";
import { app, autoscale, scale } from "../../provisioning/cluster-autoscaler/testing/scenarios.ts";

const inSystem = (kind, name, body) => ({
  apiVersion: "v1",
  kind,
  metadata: { name, namespace: "kube-system" },
  ...body,
});
const reported = (name, maxSize, more) => ({ name, health: { minSize: 1, maxSize }, ...more });
const status = (...nodeGroups) =>
  inSystem("ConfigMap", "cluster-autoscaler-status", { data: { status: JSON.stringify({ nodeGroups }) } });
const priorities = (text) =>
  inSystem("ConfigMap", "cluster-autoscaler-priority-expander", { data: { priorities: text } });
const BOTH = status(reported("eks-spot-0ac5", 3), reported("eks-steady-77fe", 2));

const autoscaler = (command, more) =>
  app("scaler", "100m", {
    runningOn: ["spot"],
    pod: { containers: [{ name: "main", image: "registry.k8s.io/autoscaling/cluster-autoscaler:v1.34.5", command }] },
    ...more,
  });
const flagged = (...flags) => autoscaler(["./cluster-autoscaler", ...flags]);

async function dump({ workloads = [], pods = 3, ...more }) {
  const played = await autoscale({
    nodes: ["spot", "steady"].map((name) => ({
      name,
      cpu: 2,
      memory: "8Gi",
      labels: { "eks.amazonaws.com/nodegroup": name },
    })),
    nodeGroups: [],
    objects: [BOTH],
    workloads: [app("web", "1500m", { runningOn: ["spot", "steady"] }), ...workloads],
    timeline: [scale("1m", "web", pods)],
    until: "5m",
    ...more,
  });
  const idsOf = (kind) =>
    played.simulation
      .notices()
      .filter((notice) => notice.kind === kind)
      .map(({ id }) => id);
  return {
    ...played,
    grown: played.added.map((node) => node.split("@")[0]).sort(),
    doubts: idsOf("unmodelled"),
    warnings: idsOf("warning"),
  };
}

test("the status gives the groups and their limits", async () => {
  expect(await dump({ pods: 9 })).toMatchObject({ grown: ["spot-1", "spot-2", "steady-1"], doubts: [] });
});

test("so do the flags, which count for more", async () => {
  const workloads = [flagged("--nodes=1:1:eks-spot-0ac5", "--nodes", "1:3:CX43:FSN1:steady")];
  expect((await dump({ pods: 9, workloads, objects: [status(reported("eks-spot-0ac5", 3))] })).grown).toEqual([
    "steady-1",
    "steady-2",
  ]);
});

test.each([
  [["./cluster-autoscaler", "--v=4", "--max-nodes-total=3"], undefined, 1],
  [["./cluster-autoscaler", "--max-nodes-total", "3", "--balance-similar-node-groups"], undefined, 1],
  [["/bin/sh", "-c", "./cluster-autoscaler \\\n --max-nodes-total='3'"], undefined, 1],
  [["./cluster-autoscaler", "--max-nodes-total=3"], { "max-nodes-total": 4 }, 2],
])("the command %j under the settings %j adds %i", async (command, flags, count) => {
  const { grown, doubts } = await dump({ pods: 9, workloads: [autoscaler(command)], flags });
  expect([grown.length, doubts]).toEqual([count, []]);
});

test.each([
  ["^eks-spot-", "spot-1", []],
  ["^eks-steady-", "steady-1", []],
])("the priority expander matches the cloud's name: %s", async (pattern, node, warnings) => {
  const given = {
    objects: [BOTH, priorities(`10: [.*]\n50: [${pattern}]`)],
    workloads: [flagged("--expander=priority")],
  };
  expect(await dump(given)).toMatchObject({ grown: [node], warnings });
  const nodeGroups = ["spot", "steady"].map((name) => ({
    name,
    max: 5,
    nodeSelector: { "eks.amazonaws.com/nodegroup": name },
  }));
  expect(await dump({ ...given, nodeGroups })).toMatchObject({ grown: [node], warnings });
});

test("a pattern that matches no group warns", async () => {
  const { warnings } = await dump({ objects: [BOTH, priorities("10: [^spot$]")], flags: { expander: "priority" } });
  expect(warnings).toEqual(["autoscaler/priority-pattern"]);
});

test("an entry with the cloud's name describes an empty group", async () => {
  const nodeGroups = [{ name: "big", cloudName: "eks-big-1234", max: 1, node: { cpu: 8, memory: "32Gi" } }];
  expect(await dump({ objects: [status(reported("eks-big-1234", 1))], nodeGroups })).toMatchObject({
    grown: ["big-1"],
    doubts: [],
  });
});

const counted = { health: { minSize: 1, maxSize: 3, nodeCounts: { registered: { total: 2 } } } };
const withFlag = { spec: { template: { spec: { containers: [{ name: "main", args: ["--max-nodes-total=2"] }] } } } };

test.each([
  [
    "an empty group",
    { objects: [status(reported("eks-spot-0ac5", 3), reported("eks-big-1234", 1))] },
    "group/eks-big-1234",
  ],
  [
    "a group in backoff",
    { objects: [status(reported("eks-spot-0ac5", 3, { scaleUp: { status: "Backoff" } }))] },
    "group/spot",
  ],
  ["a group with other nodes", { objects: [status(reported("eks-spot-0ac5", 3, counted))] }, "group/spot"],
  ["a status in prose", { objects: [{ ...BOTH, data: { status: "Cluster-wide:\n  Health: *" } }] }, "node-groups"],
  ["an autoscaler that is off", { workloads: [autoscaler([], { replicas: 0, runningOn: undefined })] }, "node-groups"],
  ["an unknown flag", { workloads: [flagged("--vendor-limit=3")] }, "vendor-limit"],
  ["a flag from the environment", { workloads: [flagged("--expander=$(EXPANDER)")] }, "expander"],
  ["an autoscaler that is stopped", { workloads: [flagged()], timeline: [scale("1m", "scaler", 0)] }, "changed"],
  [
    "new flags",
    { workloads: [flagged()], timeline: [{ at: "1m", patch: { target: "deployment/scaler", strategic: withFlag } }] },
    "changed",
  ],
])("%s is unmodelled", async (_name, scenario, id) => {
  expect((await dump(scenario)).doubts).toEqual([`autoscaler/${id}`]);
});

test("an autoscaler whose own pod has no node adds none", async () => {
  const timeline = [
    { at: "1m", cordon: "node/steady" },
    { at: "1m", drain: "node/spot" },
  ];
  const { grown, result } = await dump({ workloads: [flagged()], timeline, until: undefined });
  expect([grown, result.ending]).toEqual([[], "stuck"]);
});
