import { describe, expect, test } from "vitest";
import { play } from "../testing/play.ts";

const workers = (count, more) => [{ name: "worker", count, cpu: 4, memory: "4Gi", ...more }];
const web = (more) => ({ name: "web", replicas: 2, cpu: "100m", memory: "1Gi", ...more });
const running = (more) => web({ runningOn: ["worker-1", "worker-2"], ...more });
const restart = { at: "1m", restart: "deployment/web" };
const quota = (pods) => ({
  apiVersion: "v1",
  kind: "ResourceQuota",
  metadata: { name: "quota" },
  spec: { hard: { pods } },
});
const target = "deployment/web";

async function judge(check, scenario) {
  const { result } = await play({
    nodes: workers(2),
    workloads: [running()],
    ...scenario,
    expect: [{ name: "it", ...check }],
  });
  return `${result.expectations[0].verdict}: ${result.expectations[0].detail}`;
}

describe("scheduled", () => {
  const within = (limit, who = target) => ({ scheduled: { target: who, within: limit } });
  const tooBig = { workloads: [web({ memory: "9Gi" })] };
  const roomAt = (at) => ({ at, scale: { target: "deployment/hog", replicas: 0 } });
  const behindHog = { workloads: [running({ name: "hog", memory: "4Gi" }), web()] };

  test("counts the wait from the pod's creation, to the millisecond", async () => {
    const scenario = { ...behindHog, timeline: [roomAt("1m")] };
    expect(await judge({ ...within("62s"), from: "0s" }, scenario)).toMatch(/^held/);
    expect(await judge({ ...within("61999ms"), from: "0s" }, scenario)).toMatch(
      /^violated: .* took 1m2s to get a node/,
    );
  });

  test("counts a pod that is waiting when the window opens from then", async () => {
    expect(await judge(within("2s"), { ...behindHog, timeline: [roomAt("1m")] })).toMatch(/^held: .* took 2s$/);
  });

  test("is violated by a stuck run that never reaches the deadline, and left open by one that is cut off", async () => {
    expect(await judge(within("1h"), { ...tooBig, until: "1m" })).toMatch(/^violated: .* will never get a node/);
    const cutOff = { ...behindHog, timeline: [roomAt("30s")], until: "31s" };
    expect(await judge(within("1h"), cutOff)).toMatch(/^inconclusive/);
  });

  test("counts from the first refused create", async () => {
    const scenario = { objects: [quota("0")], workloads: [web()], timeline: [{ at: "1m", delete: "quota/quota" }] };
    expect(await judge({ ...within("30s"), from: "0s" }, scenario)).toMatch(/^violated: .* took 1m/);
    expect(await judge(within("30s"), { ...scenario, timeline: [] })).toMatch(/^violated: the refused pod of/);
  });

  test("counts a refused ReplicaSet as a refused pod", async () => {
    const noMoreSets = { ...quota("9"), spec: { hard: { "count/replicasets.apps": "1" } } };
    expect(await judge(within("1m"), { objects: [noMoreSets], timeline: [restart] })).toMatch(
      /^violated: from 1m on, the refused pod of Dep/,
    );
  });

  test("forgets a refused pod that is no longer wanted", async () => {
    const timeline = [{ at: "10s", scale: { target, replicas: 1 } }];
    expect(
      await judge({ ...within("30s"), from: "0s" }, { objects: [quota("1")], workloads: [web()], timeline }),
    ).toMatch(/^held/);
  });
});

describe("rolledOut", () => {
  const within = (limit) => ({ rolledOut: { target, within: limit } });

  test("times the rollout", async () => {
    expect(await judge(within("1m"), { timeline: [restart] })).toMatch(/^held: .* took 10s$/);
    expect(await judge(within("9s"), { timeline: [restart] })).toMatch(/^violated: .* took 10s to finish/);
  });

  test("is an input error when no rollout is in the window", async () => {
    await expect(judge(within("1m"), {})).rejects.toThrow("no rollout of Deployment/default/web");
    await expect(judge({ ...within("1m"), from: "5m" }, { timeline: [restart] })).rejects.toThrow(
      "starts from 5m on, so rolledOut has nothing to check",
    );
  });
});

describe("available", () => {
  const recreated = { workloads: [running({ spec: { strategy: { type: "Recreate" } } })], timeline: [restart] };

  test("looks at every moment of its window, and no other", async () => {
    const all = { available: { target, atLeast: "100%" } };
    expect(await judge(all, { timeline: [restart] })).toBe("held: from 1m on, never fewer than 2 Ready");
    expect(await judge(all, recreated)).toBe(
      "violated: from 1m on, Deployment/default/web had 0 Ready at 1m, and needs 2",
    );
    expect(await judge({ ...all, from: "2m" }, recreated)).toMatch(/^held/);
    expect(await judge({ ...all, from: "0s", until: "59s" }, recreated)).toMatch(/^held/);
  });

  test("sees that a new node has no room for its daemon", async () => {
    const tiny = {
      apiVersion: "v1",
      kind: "Node",
      metadata: { name: "tiny" },
      status: { allocatable: { cpu: 1, memory: "1Mi", pods: 9 } },
    };
    const scenario = {
      workloads: [{ name: "agent", kind: "DaemonSet", memory: "1Gi" }],
      timeline: [{ at: "1m", apply: [tiny] }],
    };
    const verdict = await judge({ available: { target: "daemonset/agent", atLeast: "100%" } }, scenario);
    expect(verdict).toMatch(/^violated: .* had 2 Ready at .*, and needs 3/);
  });

  test("under `all`, gives a new workload time to start, but it must start", async () => {
    const check = { available: { target: "all", atLeast: 1 } };
    expect(await judge(check, { workloads: [web()] })).toMatch(/^held/);
    expect(await judge(check, { workloads: [web({ memory: "9Gi" })] })).toMatch(/^violated/);
  });
});

describe("checks at the end", () => {
  const drain = { at: "1m", drain: "node/worker-1" };
  const onFirst = { target, nodeSelector: "kubernetes.io/hostname=worker-1" };

  test("placed wants all pods unless told otherwise, at its own until", async () => {
    expect(await judge({ placed: onFirst }, {})).toMatch(/^violated: .*1 of 2 run on .*; 1 on worker-2$/);
    expect(await judge({ placed: { ...onFirst, atLeast: 1 } }, { timeline: [drain] })).toMatch(/^violated/);
    expect(
      await judge({ placed: { ...onFirst, atLeast: 1 }, from: "0s", until: "30s" }, { timeline: [drain] }),
    ).toMatch(/^held/);
  });

  test("spread counts empty domains that the pods could use, and no others", async () => {
    const even = { spread: { target, topologyKey: "kubernetes.io/hostname", maxSkew: 1 } };
    const together = { workloads: [web({ runningOn: ["worker-1", "worker-1"] })] };
    expect(await judge(even, together)).toMatch(/^violated: .*2 in worker-1 and 0 in worker-2: skew 2/);
    const third = {
      nodes: workers(3),
      workloads: [web({ runningOn: ["worker-1", "worker-1", "worker-2"], replicas: 3 })],
    };
    expect(await judge(even, third)).toMatch(/^violated: .*0 in worker-3: skew 2/);
    expect(await judge(even, { ...third, timeline: [{ at: "1s", cordon: "node/worker-3" }] })).toMatch(/^held/);
    expect(await judge({ spread: { ...even.spread, minDomains: 3 } }, {})).toMatch(/^violated: .*2 domains, 3 needed/);
  });

  test("nodes and cost", async () => {
    const priced = { nodes: workers(2, { costPerHour: 0.1 }), until: "3h" };
    expect(await judge({ nodes: { atMost: 1 } }, {})).toBe(
      "violated: at the end, the cluster has 2 nodes, at most 1 allowed",
    );
    expect(await judge({ cost: { atMost: 0.4 }, from: "1h" }, priced)).toBe(
      "held: from 1h on, the window cost 0.4 in 2h",
    );
    expect(await judge({ cost: { atMost: 0.4 } }, priced)).toMatch(/^violated: the window cost 0.6/);
    expect(await judge({ cost: { atMost: 0.4 } }, { until: "3h" })).toMatch(/^inconclusive: .* has no price/);
  });

  test("drained, evictions and the replacements of evicted pods", async () => {
    const scenario = { timeline: [drain] };
    expect(await judge({ drained: { node: "worker-1", within: "1s" } }, scenario)).toMatch(/^violated: .* took 2s/);
    expect(await judge({ evictions: { target, atMost: 0 } }, scenario)).toMatch(/^violated: from 1m on, 1 eviction of/);
    expect(await judge({ evictions: { target, atMost: 0 } }, { timeline: [restart] })).toMatch(
      /^held: from 1m on, 0 evictions/,
    );
    expect(await judge({ placed: { target: { evicted: true }, nodeSelector: {} } }, scenario)).toMatch(
      /^held: .*1 of 1 run/,
    );
    await expect(judge({ drained: { node: "worker-2", within: "1s" } }, scenario)).rejects.toThrow("is not drained");
  });
});

describe("event and admitted", () => {
  const stranded = { workloads: [web({ memory: "9Gi" })] };

  test("event wants one unless atMost is given", async () => {
    expect(
      await judge({ event: { reason: "FailedScheduling", target, matches: "Insufficient (cpu|memory)" } }, stranded),
    ).toMatch(/^held/);
    expect(await judge({ event: { reason: "FailedScheduling", matches: "Insufficient cpu" } }, stranded)).toMatch(
      /^violated: 0 /,
    );
    expect(await judge({ event: { type: "Warning", atMost: 0 } }, stranded)).toMatch(
      /^violated: .*the first: FailedScheduling/,
    );
    expect(await judge({ event: { type: "Warning", atMost: 0 } }, { timeline: [restart] })).toMatch(/^held/);
  });

  test("admitted looks at the pod as admission left it", async () => {
    const scenario = { workloads: [web()] };
    const tolerates = (key) => ({ admitted: { target, field: "spec.tolerations", contains: { key } } });
    expect(await judge(tolerates("node.kubernetes.io/not-ready"), scenario)).toBe("held: 2 pods with spec.tolerations");
    expect(await judge(tolerates("other"), scenario)).toMatch(/^violated: .* lacks that entry/);
    expect(await judge({ admitted: { target, field: 'metadata.labels["app"]', equals: "db" } }, scenario)).toMatch(
      /^violated/,
    );
  });
});

describe("nothing passes silently", () => {
  test.each(["pod/web-0", { selector: "app=wbe" }, { selector: { app: "web" }, namespace: "other" }])(
    "the target %j, which matches nothing, is an input error",
    async (nothing) => {
      await expect(judge({ evictions: { target: nothing, atMost: 0 } }, {})).rejects.toThrow(
        "nothing in this scenario matches",
      );
    },
  );

  test("what is not modelled makes a pass inconclusive until it is assumed", async () => {
    const scenario = {
      workloads: [running(), web({ name: "batch", pod: { schedulerName: "volcano" } })],
      timeline: [restart],
    };
    const check = { available: { target, atLeast: 2 } };
    const { result } = await play({ nodes: workers(2), ...scenario });
    expect(await judge(check, scenario)).toMatch(/^inconclusive: .* is not modelled$/);
    expect(await judge(check, { ...scenario, assume: result.unmodelled.map(({ id }) => id) })).toMatch(/^held/);
  });
});

describe("nothing passes for want of pods", () => {
  const hostname = "kubernetes.io/hostname";
  const pinned = { pod: { nodeSelector: { [hostname]: "worker-1" } } };
  const drain = { at: "10m", drain: "node/worker-1" };
  const checksOf = (who) => [
    { available: { target: who, atLeast: "50%" } },
    { placed: { target: who } },
    { spread: { target: who, topologyKey: hostname, maxSkew: 1 } },
  ];

  test.each([...checksOf(target), ...checksOf({ selector: "app=web" })])(
    "when the target is deleted: %j",
    async (check) => {
      expect(await judge(check, { timeline: [{ at: "1m", delete: target }] })).toMatch(/^violated/);
    },
  );

  test.each([...checksOf("all"), { scheduled: { target: { selector: "app=late" }, within: "1m" } }])(
    "when admission keeps an object out: %j",
    async (check) => {
      const scenario = { objects: [quota(2)], workloads: [running(), { name: "late", kind: "Pod" }] };
      expect(await judge(check, scenario)).toMatch(/^violated: Pod\/default\/late was never created: .*quota/);
    },
  );

  test("when a rollout is refused or deleted", async () => {
    const check = { rolledOut: { target, within: "5m" } };
    const paused = { workloads: [running({ spec: { paused: true } })], timeline: [restart] };
    expect(await judge(check, paused)).toMatch(/^violated: from 1m on, the change to .* was refused/);
    const deleted = { timeline: [restart, { at: "61s", delete: target }] };
    expect(await judge(check, deleted)).toMatch(/^violated: .* was deleted before its rollout finished/);
  });

  test("when a Job is named, or runs out of time with no node", async () => {
    const job = { name: "batch", kind: "Job", annotations: { "simsched/run-for": "1h" } };
    const evicted = { workloads: [{ ...job, ...pinned }], timeline: [drain] };
    expect(await judge({ available: { target: "job/batch", atLeast: 1 } }, evicted)).toMatch(/^violated/);
    const late = { workloads: [{ ...job, cpu: 9, spec: { activeDeadlineSeconds: 30 } }] };
    expect(await judge({ scheduled: { target: "job/batch", within: "1m" } }, late)).toMatch(/^violated/);
  });

  test.each([...checksOf("all"), { available: { target: { selector: "app=db" }, atLeast: "100%" } }])(
    "when an operator owns the pod: %j",
    async (check) => {
      const ownerReferences = [
        { apiVersion: "db.example/v1", kind: "Cluster", name: "db", uid: "1", controller: true },
      ];
      const pod = {
        apiVersion: "v1",
        kind: "Pod",
        metadata: { name: "db-1", labels: { app: "db" }, ownerReferences },
        spec: { nodeName: "worker-1", ...pinned.pod, containers: [{ name: "db", image: "db" }] },
      };
      expect(await judge(check, { workloads: [], objects: [pod], timeline: [drain] })).toMatch(/^violated/);
    },
  );

  test.each(checksOf("all").slice(0, 2))(
    "when a workload was only starting as the window opened: %j",
    async (check) => {
      const workloads = [web({ ...pinned, annotations: { "simsched/startup": "90s" } })];
      expect(await judge({ ...check, from: "1m" }, { workloads, timeline: [drain] })).toMatch(/^violated/);
    },
  );

  test("when the pod's node is down", async () => {
    const workloads = [running({ pod: { tolerations: [{ operator: "Exists" }] } })];
    const scenario = { workloads, timeline: [{ at: "1m", fail: "node/worker-1" }] };
    expect(await judge({ placed: { target } }, scenario)).toMatch(/^violated: .* 1 of 2 run/);
  });
});

test("a drain that a blocked upgrade never reaches is violated", async () => {
  const budget = {
    apiVersion: "policy/v1",
    kind: "PodDisruptionBudget",
    metadata: { name: "web" },
    spec: { maxUnavailable: 0, selector: { matchLabels: { app: "web" } } },
  };
  for (const node of ["worker-1", "worker-2"]) {
    const scenario = { objects: [budget], timeline: [{ at: "1m", upgrade: {} }] };
    expect(await judge({ drained: { node, within: "5m" } }, scenario)).toMatch(/^violated: .* allows no eviction/);
  }
});

test("a cost is left open when the run stops before the window closes, even at rest", async () => {
  const scenario = { until: "1h", nodes: workers(2, { costPerHour: 1 }) };
  expect(await judge({ until: "10h", cost: { atMost: 5 } }, scenario)).toMatch(/^inconclusive/);
});

test("with no expectations, stranding more pods of a workload that was stuck already is not ok", async () => {
  const scenario = { nodes: workers(2), workloads: [running({ replicas: 3, memory: "3Gi" })] };
  expect((await play(scenario)).result.ok).toBe(true);
  expect((await play({ ...scenario, timeline: [{ at: "1m", drain: "node/worker-1" }] })).result.ok).toBe(false);
});

test("a Job that has finished is judged by where it ran", async () => {
  const scenario = { workloads: [{ name: "batch", kind: "Job" }] };
  const on = (nodeSelector) => judge({ placed: { target: "job/batch", nodeSelector } }, scenario);
  expect(await on("gpu")).toMatch(/^violated: .* 0 of 1 ran on nodes with gpu; 1 on worker-/);
  expect(await on("!gpu")).toMatch(/^held/);
});

describe("an event that must never occur", () => {
  const never = (reason, more) => ({ from: "1m", event: { reason, atMost: 0, ...more } });
  const tooBig = { workloads: [web({ memory: "9Gi" })] };

  test("counts the scheduler's later try at a pod that was waiting when the window opened", async () => {
    expect(await judge(never("FailedScheduling"), tooBig)).toMatch(/^violated: .* at 6m: .*Insufficient memory/);
    expect(await judge(never("FailedScheduling", { target: "all" }), tooBig)).toMatch(/^violated/);
  });

  test("may be a missed progress deadline", async () => {
    expect(await judge(never("ProgressDeadlineExceeded"), tooBig)).toMatch(/^violated/);
  });

  test("may not be misspelt", async () => {
    await expect(judge(never("FailedSchedulling"))).rejects.toThrow(/Did you mean FailedScheduling\?/);
  });
});

test("a target that is no pod or workload is an input error, except for events", async () => {
  const scenario = { timeline: [{ at: "1m", drain: "node/worker-1" }] };
  await expect(judge({ evictions: { target: "node/worker-1", atMost: 0 } }, scenario)).rejects.toThrow(
    /matches the target/,
  );
  expect(await judge({ event: { target: "node/worker-1" } }, scenario)).toMatch(/^held/);
});

test("a window that closes before the first timeline entry opens at 0", async () => {
  const scenario = { workloads: [web({ memory: "9Gi" })], timeline: [restart] };
  expect(await judge({ until: "30s", event: { reason: "FailedScheduling", atMost: 0 } }, scenario)).toMatch(
    /^violated/,
  );
});

test("a CronJob that was never due has not been shown to be scheduled", async () => {
  const workloads = [{ name: "yearly", kind: "CronJob", cpu: 9, spec: { schedule: "0 0 1 6 *" } }];
  expect(await judge({ scheduled: { target: "cronjob/yearly", within: "1m" } }, { workloads })).toMatch(
    /^inconclusive/,
  );
});
