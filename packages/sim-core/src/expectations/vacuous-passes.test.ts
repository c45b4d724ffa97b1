// Ways in which a check could hold although what its author meant does not.
import { describe, expect, test } from "vitest";
import { play } from "../testing/play.ts";

const HOST = "kubernetes.io/hostname";
const ZONE = "topology.kubernetes.io/zone";
const target = "deployment/web";
const workers = (count, more) => [{ name: "worker", count, cpu: 4, memory: "4Gi", ...more }];
const web = (more) => ({ name: "web", replicas: 2, cpu: "100m", memory: "1Gi", ...more });
const running = (more) => web({ runningOn: ["worker-1", "worker-2"], ...more });
const bare = (name, node) => ({ name, kind: "Pod", labels: { app: "legacy" }, runningOn: [node] });
const restart = { at: "1m", restart: target };
const drain = { at: "1m", drain: "node/worker-1" };
const scale = (at, replicas, who = target) => ({ at, scale: { target: who, replicas } });
const pin = (at, pool) => ({ at, patch: { target, merge: { spec: { template: { spec: { nodeSelector: pool } } } } } });
const quota = (pods) => ({
  apiVersion: "v1",
  kind: "ResourceQuota",
  metadata: { name: "q" },
  spec: { hard: { pods } },
});

const checksOf = (who) => [
  { scheduled: { target: who, within: "1m" } },
  { available: { target: who, atLeast: "100%" } },
  { placed: { target: who } },
  { spread: { target: who, topologyKey: HOST, maxSkew: 1 } },
];

async function judge(check, scenario) {
  const defaults = { nodes: workers(2), workloads: [running()] };
  const { result } = await play({ ...defaults, ...scenario, expect: [{ name: "it", ...check }] });
  return `${result.expectations[0].verdict}: ${result.expectations[0].detail}`;
}

describe("all", () => {
  describe.each(["Deployment", "StatefulSet", "Job", "Pod"])("with a %s that was Pending before the window", (kind) => {
    const scenario = { workloads: [running(), { name: "giant", kind, memory: "9Gi" }], timeline: [restart] };

    test.each(checksOf("all"))("violates %j", async (check) => {
      expect(await judge(check, scenario)).toMatch(/^violated: .*giant/);
    });

    test.each(checksOf({ all: true, except: [`${kind}/giant`] }))("holds %j", async (check) => {
      expect(await judge(check, scenario)).toMatch(/^held/);
    });
  });

  test("counts an earlier rollout, refusal or missing field", async () => {
    const timeline = [restart];
    const stalled = { workloads: [running(), web({ name: "giant", memory: "9Gi" })], timeline };
    expect(await judge({ rolledOut: { target: "all", within: "1m" } }, stalled)).toMatch(/^violated: .*giant/);
    const refused = { objects: [quota(2)], workloads: [running(), { name: "late", kind: "Pod" }] };
    const later = (who) => judge({ from: "1m", placed: { target: who } }, refused);
    expect(await later("all")).toMatch(/^violated: .*late was never created/);
    expect(await later({ all: true, except: ["pod/late"] })).toMatch(/^held/);
    const labelled = { workloads: [running({ labels: { team: "a" } }), running({ name: "old" })], timeline };
    expect(await judge({ admitted: { target: "all", field: "metadata.labels.team" } }, labelled)).toMatch(
      /^violated: from 1m on, Pod\/default\/old/,
    );
  });

  test.each(["job/gaint", "replicaset/web", "node/worker-1", "pod/db-0"])("refuses to leave out %s", async (ref) => {
    const workloads = [running(), { name: "db", kind: "StatefulSet" }];
    await expect(judge({ placed: { target: { all: true, except: [ref] } } }, { workloads })).rejects.toThrow(
      "is under except, but it matches no workload",
    );
  });

  test.each([{ except: [target] }, { all: true, namespace: "default" }])("%j is not a target", async (who) => {
    await expect(judge({ placed: { target: who } })).rejects.toThrow("is not a target");
  });

  test.each([
    ...checksOf({ all: true, except: [target] }),
    { evictions: { target: { all: true, except: [target] }, atMost: 0 } },
  ])("is inconclusive when nothing is left to check: %j", async (check) => {
    expect(await judge(check, { timeline: [restart] })).toMatch(/^inconclusive/);
  });

  test.each(checksOf("all"))("lets Jobs and new pods come and go, and an idle workload be: %j", async (check) => {
    const workloads = [
      running(),
      web({ name: "idle", replicas: 0 }),
      { name: "once", kind: "Job" },
      { name: "hourly", kind: "CronJob", spec: { schedule: "0 * * * *" } },
      { name: "fresh", kind: "Pod" },
    ];
    expect(await judge(check, { workloads, until: "2h" })).toMatch(/^held/);
  });

  test.each([{ at: "1m", delete: "deployment/api" }, scale("1m", 0, "deployment/api")])(
    "is not available after %j, but what is still wanted is placed",
    async (entry) => {
      const scenario = { workloads: [running(), running({ name: "api" })], timeline: [entry] };
      expect(await judge({ available: { target: "all", atLeast: 1 } }, scenario)).toMatch(/^violated: .*api .* at 1m/);
      expect(await judge({ placed: { target: "all" } }, scenario)).toMatch(/^held/);
    },
  );
});

describe("a bare pod that is lost", () => {
  const workloads = [running(), bare("a", "worker-1"), bare("b", "worker-2")];
  const losses = [drain, { at: "1m", fail: "node/worker-1" }, { at: "1m", delete: "node/worker-1" }];

  test.each(losses)("is still wanted after %j", async (loss) => {
    for (const who of [{ all: true, except: [target] }, { selector: "app=legacy" }]) {
      for (const check of checksOf(who).slice(1))
        expect(await judge({ ...check, from: "20m" }, { workloads, timeline: [loss] })).toMatch(/^violated/);
    }
  });

  test("is not scheduled", async () => {
    expect(await judge(checksOf("pod/a")[0], { workloads, timeline: [drain] })).toMatch(
      /^violated: from 1m on, nothing is left/,
    );
  });
});

describe("a target without pods", () => {
  test.each([...checksOf(target).slice(1), ...checksOf({ selector: "app=web" }).slice(1)])(
    "violates %j when it is scaled to zero",
    async (check) => {
      expect(await judge(check, { timeline: [scale("1m", 0)] })).toMatch(/^violated/);
    },
  );

  test.each([checksOf(target)[0], { evictions: { target, atMost: 0 } }, { rolledOut: { target, within: "1m" } }])(
    "leaves %j inconclusive",
    async (check) => {
      expect(await judge(check, { workloads: [web({ replicas: 0 })], timeline: [restart] })).toMatch(/^inconclusive/);
    },
  );

  test("is not placed if it is a Job that never ran", async () => {
    const workloads = [{ name: "batch", kind: "Job", spec: { suspend: true } }];
    expect(await judge({ placed: { target: "job/batch" } }, { workloads })).toMatch(/^violated: at the end, no pod of/);
  });

  test("is not scheduled by being taken away while it waits", async () => {
    const check = { from: "0s", scheduled: { target, within: "5m" } };
    const after = (entry) => judge(check, { workloads: [web({ memory: "9Gi" })], timeline: [entry] });
    expect(await after({ at: "1m", delete: target })).toMatch(/^violated: nothing is left/);
    expect(await after(scale("1m", 0))).toMatch(/^inconclusive/);
  });
});

describe("scheduled", () => {
  const check = { from: "0s", scheduled: { target, within: "1m" } };
  const restarts = { until: "10m", timeline: [{ at: "20s", every: "20s", restart: target }] };
  const recreate = { spec: { strategy: { type: "Recreate" } } };

  test.each([
    ["no pod fits", { workloads: [web({ replicas: 1, memory: "9Gi" })] }],
    ["no surge pod fits", { workloads: [running({ memory: "3Gi" })] }],
    ["no pod fits, with Recreate", { workloads: [web({ memory: "9Gi", ...recreate })] }],
    ["two of three fit, with Recreate", { workloads: [web({ replicas: 3, memory: "3Gi", ...recreate })] }],
    ["each surge pod is refused", { objects: [quota(2)] }],
  ])("is violated when restarts replace each waiting pod in time: %s", async (_, cluster) => {
    expect(await judge(check, { ...cluster, ...restarts })).toMatch(/^violated: the replacement for .* within 1m/);
  });

  test("holds through restarts when the pods fit", async () => {
    expect(await judge(check, restarts)).toMatch(/^held/);
  });

  test("is violated by a CronJob that replaces each Job before it gets a node", async () => {
    const spec = { schedule: "* * * * *", concurrencyPolicy: "Replace" };
    const scenario = { until: "30m", workloads: [{ name: "tick", kind: "CronJob", memory: "9Gi", spec }] };
    expect(await judge({ scheduled: { target: "cronjob/tick", within: "5m" } }, scenario)).toMatch(/^violated/);
  });

  test("adds up the waits of a pod and its replacement", async () => {
    const timeline = [
      pin("10s", { pool: "a" }),
      pin("50s", { pool: "b" }),
      pin("90s", { pool: null, [HOST]: "worker-1" }),
    ];
    expect(await judge(check, { timeline })).toMatch(/^violated: .* took 1m20s to get a node/);
    expect(await judge({ ...check, scheduled: { target, within: "80s" } }, { timeline })).toMatch(/^held/);
  });

  test("forgets a waiting pod that is no longer wanted", async () => {
    const workloads = [running({ replicas: 3, memory: "3Gi" })];
    expect(await judge(check, { workloads, timeline: [scale("30s", 2)] })).toMatch(
      /^held: .*no longer wanted after 30s/,
    );
    expect(await judge(check, { timeline: [pin("10s", { pool: "a" }), pin("40s", null)] })).toMatch(/^held/);
  });

  test("is violated by a StatefulSet that never replaces its pod on a dead node", async () => {
    const scenario = { workloads: [running({ kind: "StatefulSet" })], timeline: [{ at: "1m", fail: "node/worker-1" }] };
    expect(await judge(checksOf("sts/web")[0], scenario)).toMatch(/^violated: .* will never be created/);
  });
});

describe("spread", () => {
  const nodes = ["a", "b"].map((zone) => ({ name: zone, cpu: 4, memory: "4Gi", zone }));
  const even = (more) => ({ spread: { target, topologyKey: ZONE, maxSkew: 1, ...more } });
  const zoned = (more, ...timeline) => ({ nodes, workloads: [web({ runningOn: ["a", "b"], ...more })], timeline });

  test("is violated while wanted pods have no node", async () => {
    expect(await judge(even(), zoned({ memory: "3Gi" }, scale("1m", 6)))).toMatch(/^violated: .*4 without a node/);
    expect(await judge(even(), { ...zoned({}, scale("1m", 6)), objects: [quota(2)] })).toMatch(/^violated/);
  });

  test("does not count a pod on a dead node", async () => {
    const staying = { pod: { tolerations: [{ operator: "Exists" }] } };
    expect(await judge(even(), zoned(staying, { at: "1m", fail: "zone/b" }))).toMatch(/^violated: .*1 without a node/);
  });

  test.each([{ fail: "zone/b" }, { drain: "node/b" }, { delete: "node/b" }, pin("1m", { [ZONE]: "a" })])(
    "is violated when one domain is left after %j, unless one is said to be enough",
    async (action) => {
      const scenario = zoned({}, { at: "1m", ...action });
      expect(await judge({ ...even(), from: "20m" }, scenario)).toMatch(/^violated: .*2 in a: only one domain is left/);
      expect(await judge(even({ minDomains: 1 }), scenario)).toMatch(/^held/);
    },
  );

  test("holds in a cluster that only ever had one domain", async () => {
    expect(await judge(even(), { nodes: workers(2, { zone: "a" }) })).toMatch(/^held/);
  });
});

describe("rolledOut", () => {
  const check = { rolledOut: { target, within: "10m" } };
  const stall = pin("1m", { pool: "none" });

  test("is violated by a rollout that is rolled back, though the rollback itself can hold", async () => {
    const timeline = [stall, pin("2m", null)];
    expect(await judge(check, { timeline })).toMatch(/^violated: .* was rolled back before/);
    expect(await judge({ ...check, from: "2m" }, { timeline })).toMatch(/^held/);
  });

  test("holds of one that is fixed by a third template, or undone once it has finished", async () => {
    expect(await judge(check, { timeline: [stall, pin("2m", { pool: null, [HOST]: "worker-1" })] })).toMatch(/^held/);
    expect(await judge(check, { timeline: [pin("1m", { [HOST]: "worker-1" }), pin("2m", null)] })).toMatch(/^held/);
  });

  test("is violated by one that ends by being scaled to zero", async () => {
    expect(await judge(check, { timeline: [stall, scale("2m", 0)] })).toMatch(/^violated: .* stopped wanting pods/);
  });

  test("is violated by a refused change that follows a good one", async () => {
    const pause = { at: "2m", patch: { target, merge: { spec: { paused: true } } } };
    const timeline = [restart, pause, { ...restart, at: "3m" }];
    expect(await judge(check, { timeline })).toMatch(/^violated: from 1m on, the change to .* was refused/);
  });

  test("is inconclusive when a partition holds every pod back", async () => {
    const spec = { updateStrategy: { type: "RollingUpdate", rollingUpdate: { partition: 2 } } };
    const scenario = {
      workloads: [running({ kind: "StatefulSet", spec })],
      timeline: [{ at: "1m", restart: "sts/web" }],
    };
    expect(await judge({ rolledOut: { target: "sts/web", within: "1m" } }, scenario)).toMatch(/^inconclusive/);
  });
});

describe("a window that misses the timeline", () => {
  const calm = { evictions: { target, atMost: 0 } };

  test.each([calm, ...checksOf(target), { nodes: { atLeast: 2 } }])(
    "is inconclusive when the run ends before an entry: %j",
    async (check) => {
      const scenario = { until: "5m", timeline: [restart, { ...drain, at: "10m" }] };
      expect(await judge(check, scenario)).toMatch(/^inconclusive: the run ended before the timeline entry at 10m/);
      expect(await judge({ ...check, until: "5m" }, scenario)).toMatch(/^held/);
    },
  );

  test.each([calm, ...checksOf(target).slice(0, 2), { event: { type: "Warning", atMost: 0 } }])(
    "is inconclusive when it closes before anything happens, unless its start is given: %j",
    async (check) => {
      const scenario = { timeline: [drain] };
      expect(await judge({ ...check, until: "30s" }, scenario)).toMatch(/^inconclusive: nothing happens before/);
      expect(await judge({ ...check, from: "0s", until: "30s" }, scenario)).toMatch(/^held/);
    },
  );

  test("is inconclusive when it opens after the run", async () => {
    expect(await judge({ ...calm, from: "2h" }, { until: "1h" })).toMatch(/^inconclusive: .* before the window opened/);
  });

  test("has no admission latency to show", async () => {
    const check = { admissionLatency: { atMost: "1s" } };
    expect(await judge({ ...check, from: "5m" }, { timeline: [restart] })).toMatch(
      /^inconclusive: no request was made/,
    );
    expect(await judge(check, { timeline: [restart] })).toBe("held: from 1m on, no request called a webhook");
  });
});

describe("cost", () => {
  const priced = workers(2, { costPerHour: 1 });
  const extra = { name: "extra", cpu: 1, memory: "1Gi" };

  test("is inconclusive while any node has no price", async () => {
    const within = (atMost, scenario) => judge({ cost: { atMost } }, { until: "1h", nodes: priced, ...scenario });
    expect(await within(0, { nodes: workers(2) })).toMatch(/^inconclusive: .* has no price/);
    expect(await within(5, { nodes: [...priced, extra] })).toMatch(/^inconclusive: .*Node\/extra has no price/);
    expect(await within(1, { nodes: [...priced, extra] })).toMatch(/^violated/);
    expect(await within(5, { nodes: [...priced, { ...extra, costPerHour: 0 }] })).toBe("held: the window cost 2 in 1h");
    const nodeGroups = [{ name: "large", max: 1, node: { cpu: 4, memory: "16Gi" } }];
    expect(await within(5, { nodeGroups, workloads: [web({ replicas: 1, memory: "9Gi" })] })).toMatch(
      /^inconclusive: .*Node\/large.* has no price/,
    );
  });

  test("is inconclusive over no time", async () => {
    expect(await judge({ from: "1h", cost: { atMost: 1 } }, { nodes: priced })).toMatch(
      /^inconclusive: no time passed/,
    );
  });
});

test("a node that is down counts towards atMost only", async () => {
  const scenario = { timeline: [{ at: "1m", fail: "node/worker-1" }] };
  expect(await judge({ nodes: { atLeast: 2 } }, scenario)).toMatch(/^violated: .*2 nodes \(1 down\)/);
  expect(await judge({ nodes: { atMost: 1 } }, scenario)).toMatch(/^violated/);
});

test("old pods do not make a workload admitted while its new ones are refused", async () => {
  const check = { admitted: { target, field: "spec.containers" } };
  expect(await judge(check, { objects: [quota(2)], timeline: [restart] })).toMatch(/^violated: .*quota/);
});

test("a drain that is called off has not finished", async () => {
  const spec = { maxUnavailable: 0, selector: { matchLabels: { app: "web" } } };
  const objects = [{ apiVersion: "policy/v1", kind: "PodDisruptionBudget", metadata: { name: "web" }, spec }];
  const timeline = [drain, { at: "2m", uncordon: "node/worker-1" }];
  expect(await judge({ drained: { node: "worker-1", within: "5m" } }, { objects, timeline })).toMatch(
    /^violated: .* was given up/,
  );
});
