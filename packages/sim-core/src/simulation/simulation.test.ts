import { describe, expect, test } from "vitest";
import { seededChooser } from "../engine/choices/chooser.ts";
import { pod } from "../testing/builders.ts";
import { play, prepared } from "../testing/play.ts";
import { Simulation } from "./simulation.ts";

const nodes = [{ name: "worker", count: 2, cpu: 4, memory: "4Gi" }];
const web = (more) => ({ name: "web", replicas: 2, cpu: "100m", memory: "1Gi", ...more });
const resultOf = async (scenario) => (await play({ nodes, ...scenario })).result;

const cronJob = {
  apiVersion: "batch/v1",
  kind: "CronJob",
  metadata: { name: "tick" },
  spec: {
    schedule: "*/5 * * * *",
    jobTemplate: {
      spec: { template: { spec: { restartPolicy: "Never", containers: [{ name: "tick", image: "tick" }] } } },
    },
  },
};

describe("an ending", () => {
  test("is settled once nothing more can change, and that is when the run ends", async () => {
    expect(await resultOf({ workloads: [web()] })).toMatchObject({ ending: "settled", endedAt: 5, ok: true });
  });

  test("is running when `until` cuts the run off", async () => {
    expect(await resultOf({ workloads: [web()], until: "3s" })).toMatchObject({ ending: "running", endedAt: 3 });
  });

  test("is stuck although a progress deadline has yet to pass, and says what waits", async () => {
    const result = await resultOf({ workloads: [web({ memory: "9Gi" })], until: "1m" });
    expect(result).toMatchObject({
      ending: "stuck",
      ok: false,
      waits: [{ workload: "Deployment/default/web", problem: "stranded" }],
    });
  });

  test("is running, not stuck, while a later timeline entry would help", async () => {
    const timeline = [{ at: "5m", scale: { target: "deployment/web", replicas: 0 } }];
    expect((await resultOf({ workloads: [web({ memory: "9Gi" })], timeline, until: "1m" })).ending).toBe("running");
  });

  test("is stuck beside a CronJob only if something is", async () => {
    expect((await resultOf({ objects: [cronJob], workloads: [web()], until: "20m" })).ending).toBe("running");
    expect((await resultOf({ objects: [cronJob], workloads: [web({ memory: "9Gi" })], until: "20m" })).ending).toBe(
      "stuck",
    );
  });

  test("is looping, with the period, when the same states come round for ever", async () => {
    const timeline = [{ at: "1m", every: "2m", delete: "pod/db-0" }];
    const result = await resultOf({
      workloads: [web({ name: "db", kind: "StatefulSet", replicas: 1 })],
      timeline,
      until: "10m",
    });
    expect(result).toMatchObject({
      ending: "looping",
      ok: false,
      loop: { period: 120, workloads: ["StatefulSet/default/db"] },
    });
  });
});

describe("a loop that takes no time ends the run and names its writer", () => {
  const tainted = { name: "edge", cpu: 4, memory: "4Gi", taints: ["dedicated=edge:NoExecute"] };
  const stampReplicaSets = {
    apiVersion: "admissionregistration.k8s.io/v1beta1",
    kind: "MutatingAdmissionPolicy",
    metadata: { name: "stamp" },
    spec: {
      matchConstraints: {
        resourceRules: [
          { apiGroups: ["apps"], apiVersions: ["v1"], operations: ["CREATE"], resources: ["replicasets"] },
        ],
      },
      reinvocationPolicy: "Never",
      mutations: [
        {
          patchType: "JSONPatch",
          jsonPatch: { expression: '[JSONPatch{op: "add", path: "/spec/template/spec/hostname", value: "x"}]' },
        },
      ],
    },
  };
  const binding = { ...stampReplicaSets, kind: "MutatingAdmissionPolicyBinding", spec: { policyName: "stamp" } };

  test.each([
    ["a template that names a tainted node", { nodes: [tainted], workloads: [web({ pod: { nodeName: "edge" } })] }],
    ["a template that names a full node", { workloads: [web({ memory: "9Gi", pod: { nodeName: "worker-1" } })] }],
    ["a policy that mutates ReplicaSets", { objects: [stampReplicaSets, binding], workloads: [web()] }],
  ])("%s", async (_, scenario) => {
    const { ending, loop, ok } = await resultOf(scenario);
    expect({ ending, ok, period: loop.period, workloads: loop.workloads }).toEqual({
      ending: "looping",
      ok: false,
      period: 0,
      workloads: ["Deployment/default/web"],
    });
    expect(loop.writer).toMatch(/\/default\/web/);
  });

  test("and nothing counts as held", async () => {
    const scenario = {
      workloads: [web({ memory: "9Gi", pod: { nodeName: "worker-1" } })],
      expect: [{ name: "few", nodes: { atMost: 9 } }],
    };
    expect((await resultOf(scenario)).expectations[0].verdict).toBe("inconclusive");
  });
});

test("with no `until`, an entry on the second day is played", async () => {
  const timeline = [{ at: "30h", scale: { target: "deployment/web", replicas: 0 } }];
  const up = { name: "up", from: "1m", available: { target: "deployment/web", atLeast: 1 } };
  const { ending, expectations } = await resultOf({ workloads: [web()], timeline, expect: [up] });
  expect([ending, expectations[0].verdict]).toEqual(["settled", "violated"]);
});

describe("with no expectations", () => {
  const pending = (message) => ({
    ...pod("giant", { memory: "9Gi" }),
    status: {
      phase: "Pending",
      conditions: [{ type: "PodScheduled", status: "False", reason: "Unschedulable", message }],
    },
  });
  const shortOf = (resource) =>
    pending(`0/9 nodes are available: 9 Insufficient ${resource}. preemption: not eligible.`);

  test("what was stuck in the input does not fail the run, but what is newly stuck does", async () => {
    expect(await resultOf({ objects: [shortOf("memory")] })).toMatchObject({
      ending: "stuck",
      ok: true,
      waits: [{ inInput: true }],
    });
    expect((await resultOf({ objects: [shortOf("memory")], workloads: [web({ memory: "9Gi" })] })).ok).toBe(false);
  });

  test("a Pending pod's recorded reason is compared with ours", async () => {
    const warnings = async (resource) =>
      (await resultOf({ objects: [shortOf(resource)] })).notices.filter(({ id }) => id.startsWith("pending-reason/"));
    expect(await warnings("memory")).toEqual([]);
    expect((await warnings("cpu"))[0].message).toMatch(
      /for "Insufficient cpu", but simsched finds "Insufficient memory"/,
    );
  });
});

test("downtime and replaced pods count from the first timeline entry", async () => {
  const workloads = [web({ spec: { strategy: { type: "Recreate" } } })];
  const { totals, workloads: summary } = await resultOf({
    workloads,
    timeline: [{ at: "1m", restart: "deployment/web" }],
  });
  expect(totals).toMatchObject({ downtime: 7, missingReplicaTime: 14, evictions: 0 });
  expect(summary["Deployment/default/web"]).toEqual({
    desired: 2,
    ready: 2,
    unscheduled: 0,
    updated: 2,
    replaced: 2,
    nodes: { "worker-1": 1, "worker-2": 1 },
  });
});

test("a fork has its origin's fingerprint until one of them moves", async () => {
  const origin = new Simulation(await prepared({ nodes, workloads: [web()] }), seededChooser(1)).runUntil(1000);
  const fork = origin.fork(seededChooser(2));
  const before = origin.fingerprint();
  expect(fork.fingerprint()).toBe(before);
  expect(fork.run().fingerprint()).not.toBe(before);
  expect(origin.fingerprint()).toBe(before);
});

describe("a run with no expectations that `until` cuts off", () => {
  const slow = web({ name: "slow", annotations: { "simsched/startup": "5m" } });
  const hopeless = web({ memory: "9Gi" });

  test("is not ok if a pod that waits would go on waiting", async () => {
    expect(await resultOf({ workloads: [hopeless, slow], until: "2m" })).toMatchObject({
      ending: "running",
      status: "failed",
    });
  });

  test("is ok if time alone would mend it", async () => {
    const job = { name: "batch", kind: "Job", replicas: 3, memory: "3Gi" };
    expect(await resultOf({ workloads: [job], until: "30s" })).toMatchObject({ ending: "running", status: "ok" });
  });
});

test("a periodic loop is put down to what sets it off, not to the controller that makes up for it", async () => {
  const tolerations = [{ key: "brief", operator: "Exists", effect: "NoExecute", tolerationSeconds: 30 }];
  const tainted = [{ ...nodes[0], taints: ["brief:NoExecute"] }];
  const { loop } = await resultOf({
    nodes: tainted,
    workloads: [web({ replicas: 1, pod: { tolerations } })],
    until: "5m",
  });
  expect(loop.writer).toMatch(/^taint/);
});

test("a cordon is given once as the reason for a wait", async () => {
  const timeline = [
    { at: "0s", cordon: "node/worker" },
    { at: "1m", scale: { target: "deployment/web", replicas: 1 } },
  ];
  const { waits } = await resultOf({
    nodes: [{ name: "worker", cpu: 4, memory: "4Gi" }],
    workloads: [web({ replicas: 0 })],
    timeline,
  });
  expect(waits[0].details).toEqual([["worker", "cordoned"]]);
});

test("a DaemonSet's pod is explained by its own node alone", async () => {
  const workloads = [
    web({ replicas: 1, cpu: 4, runningOn: ["worker-1"] }),
    { name: "agent", kind: "DaemonSet", cpu: 1 },
  ];
  expect((await resultOf({ workloads })).waits).toMatchObject([
    {
      summary: "The pod can run only on worker-1, and needs 1 free cpu.",
      details: [
        ["worker-1", "needs 1 cpu, 0 free, 1 short"],
        ["held by", "Deployment/default/web: 4 cpu in 1 pod on worker-1"],
      ],
    },
  ]);
});

describe("harm to an input that was well is not put down to the input", () => {
  const workloads = [web({ runningOn: ["worker-1", "worker-1"] })];

  test("when a recommendation strands a pod", async () => {
    const vpa = {
      apiVersion: "autoscaling.k8s.io/v1",
      kind: "VerticalPodAutoscaler",
      metadata: { name: "web" },
      spec: { targetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "web" } },
      status: {
        recommendation: {
          containerRecommendations: [
            { containerName: "web", target: { memory: "9Gi" }, lowerBound: { memory: "8Gi" } },
          ],
        },
      },
    };
    expect(await resultOf({ workloads, objects: [vpa] })).toMatchObject({ ending: "stuck", ok: false });
  });

  test("when a new descheduler policy loops", async () => {
    const policy = {
      apiVersion: "descheduler/v1alpha2",
      kind: "DeschedulerPolicy",
      profiles: [
        {
          name: "even",
          pluginConfig: [{ name: "RemoveDuplicates" }],
          plugins: { balance: { enabled: ["RemoveDuplicates"] } },
        },
      ],
    };
    const full = web({ name: "hog", replicas: 1, cpu: 4, runningOn: ["worker-2"] });
    const result = await resultOf({ workloads: [...workloads, full], objects: [policy], until: "10m" });
    expect(result).toMatchObject({ ending: "looping", ok: false });
  });
});

test("a pod that is written as Running, with no conditions, is Ready", async () => {
  const sketch = {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "old" },
    spec: { nodeName: "worker-1", containers: [{ name: "old", image: "old" }] },
    status: { phase: "Running", startTime: "2025-01-01T00:00:00Z" },
  };
  expect(await resultOf({ objects: [sketch] })).toMatchObject({
    ending: "settled",
    workloads: { "Pod/default/old": { ready: 1 } },
  });
});
