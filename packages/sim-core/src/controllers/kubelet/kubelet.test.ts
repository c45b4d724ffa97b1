import { describe, expect, it } from "vitest";
import { deleteObject } from "../../engine/api.ts";
import { noticesOf } from "../../engine/notices.ts";
import { node, pod } from "../../testing/builders.ts";
import { messagesOf } from "../../testing/world.ts";
import { cluster, notReady, ownedBy, pending } from "./testing/cluster.ts";

const bound = (object, options) => cluster([node("n"), object], options).bind("p", "n");
const annotated = (annotations, spec) =>
  pod("p", {
    annotations: Object.fromEntries(Object.entries(annotations).map(([k, v]) => [`simsched/${k}`, v])),
    ...spec,
  });
const probed = (readinessProbe) => ({ containers: [{ name: "main", readinessProbe }] });

describe("start-up", () => {
  it.each([
    ["the default", pod("p"), {}, 5],
    ["the setting", pod("p"), { podStartup: "200ms" }, 0.2],
    ["the annotation", annotated({ startup: "90s" }), {}, 90],
  ])("takes %s, with one timer and one write", (_, object, settings, seconds) => {
    const run = bound(object, { settings });
    const atBind = run.pod("p");
    expect(run.world.timers.all()).toHaveLength(1);
    expect(run.at(seconds - 0.001).pod("p")).toBe(atBind);
    expect(run.at(seconds).state("p")).toBe("Ready");
    expect(run.pod("p").status.startTime).toBe("2025-06-01T00:00:00Z");
    expect(run.world.timers.all()).toEqual([]);
  });

  it("leaves a pod that is never ready Running, and says why", () => {
    const run = bound(annotated({ startup: "never" })).rest();
    expect(run.state("p")).toBe("Running");
    expect(run.blockers()).toMatchObject([
      { problem: "notReady", rules: ["simsched/startup"], pods: ["Pod/default/p"] },
    ]);
  });

  it.each([
    ["a usual start", {}, {}, []],
    ["a cold start", { startup: "30s" }, {}, [5, 15, 25]],
    ["a cold start with a delayed probe", { startup: "30s" }, { initialDelaySeconds: 20, periodSeconds: 3 }, [25, 28]],
    ["a probe that waits long enough", { startup: "30s" }, { initialDelaySeconds: 25 }, []],
    ["a pod without a probe", { startup: "30s" }, undefined, []],
  ])("warns of failed probes in %s at the right times", (_, annotations, probe, times) => {
    const run = bound(annotated(annotations, probed(probe))).rest();
    expect(run.timesOf("Unhealthy")).toEqual(times);
    expect(run.state("p")).toBe("Ready");
  });

  it("stops warning of a probe that never passes", () => {
    expect(
      bound(annotated({ startup: "never" }, probed({})))
        .rest()
        .timesOf("Unhealthy"),
    ).toHaveLength(25);
  });
});

describe("shutdown", () => {
  it.each([
    ["the default", {}, undefined, 2],
    ["the annotation", { shutdown: "20s" }, undefined, 20],
    ["the default grace period at most", { shutdown: "5m" }, undefined, 30],
    ["the pod's grace period at most", {}, 1, 1],
  ])("takes %s", (_, annotations, terminationGracePeriodSeconds, seconds) => {
    const run = bound(annotated(annotations, { terminationGracePeriodSeconds })).at(10.5);
    run.do((world) => deleteObject(world, "Pod/default/p"));
    expect(run.at(10.499 + seconds).state("p")).toBe("Terminating");
    expect(run.at(10.5 + seconds).state("p")).toBe("gone");
  });

  it("keeps a pod that is deleted while it starts from ever being Ready", () => {
    const run = bound(pod("p")).at(4);
    run.do((world) => deleteObject(world, "Pod/default/p"));
    expect(run.at(5.5).pod("p").status.phase).toBe("Pending");
    expect(run.at(6).state("p")).toBe("gone");
  });
});

describe("pods that end by themselves", () => {
  it.each([
    ["Never", "0", "Succeeded"],
    ["Never", "1", "Failed"],
    ["OnFailure", "0", "Succeeded"],
    ["OnFailure", "1", "Running"],
    ["Always", "0", "Running"],
  ])("with restartPolicy %s and exit code %s are left %s", (restartPolicy, code, state) => {
    const run = bound(annotated({ "run-for": "10s", "exit-code": code }, { restartPolicy }));
    expect(run.at(14.9).state("p")).toBe("Ready");
    expect(run.at(15).state("p")).toBe(state);
    expect(run.blockers().flatMap(({ rules }) => rules)).toEqual(state === "Running" ? ["CrashLoopBackOff"] : []);
  });

  it.each([
    [{}, 65_000, ["assumption"]],
    [{ jobRunTime: "10s" }, 15_000, []],
  ])("of a Job run for a stated time, given %o", (settings, endMs, kinds) => {
    const run = bound(ownedBy("Job", "j", pod("p", { restartPolicy: "Never" })), { settings }).rest();
    expect([run.state("p"), run.world.nowMs]).toEqual(["Succeeded", endMs]);
    expect(noticesOf(run.world).map(({ kind }) => kind)).toEqual(kinds);
  });

  it("fail at their active deadline", () => {
    const run = bound(pod("p", { activeDeadlineSeconds: 20 })).rest();
    expect(run.pod("p").status).toMatchObject({ phase: "Failed", reason: "DeadlineExceeded" });
    expect(run.timesOf("DeadlineExceeded")).toEqual([20]);
  });
});

describe("admission of a pod that names its node", () => {
  const port = (hostIP) => ({ containers: [{ name: "main", ports: [{ containerPort: 80, hostPort: 80, hostIP }] }] });
  const taint = (effect) => ({ taints: [{ key: "k", effect }] });
  const gpu = { containers: [{ name: "main", resources: { limits: { "nvidia.com/gpu": 1 } } }] };
  it.each([
    ["OutOfcpu", {}, {}, { cpu: "4" }],
    ["OutOfmemory", {}, {}, { memory: "8Gi" }],
    ["OutOfpods", { pods: "1" }, {}, {}],
    ["OutOfnvidia.com/gpu", { "nvidia.com/gpu": "1" }, gpu, gpu],
    ["NodeAffinity", {}, {}, { nodeSelector: { pool: "other" } }],
    ["NodePorts", {}, port(), port("10.0.0.1")],
    ["TaintToleration", taint("NoExecute"), {}, {}],
    [undefined, {}, {}, gpu],
    [undefined, {}, port("10.0.0.2"), port("10.0.0.1")],
    [undefined, taint("NoSchedule"), {}, {}],
  ])("gives %s (case %#)", (reason, size, resident, spec) => {
    const run = cluster([
      node("n", size),
      pod("resident", { nodeName: "n", tolerations: [{ operator: "Exists" }], ...resident }),
    ]);
    run.create(pending("p", { nodeName: "n", ...spec })).rest();
    expect(run.world.log.all().find(({ type }) => type === "Warning")?.reason).toBe(reason);
    expect(run.state("p") === "Ready").toBe(reason === undefined);
  });

  it("admits pods that come together in turn", () => {
    const run = cluster([node("n")]).create(...["a", "b"].map((name) => pending(name, { nodeName: "n", cpu: "3" })));
    expect([run.rest().state("a"), run.state("b")]).toEqual(["Ready", "Failed"]);
    expect(messagesOf(run.world, "OutOfcpu")).toEqual([
      "Node didn't have enough resource: cpu, requested: 3000, used: 3000, capacity: 4000",
    ]);
  });

  it("admits that it does not make room for a critical pod", () => {
    const run = cluster([node("n")]).create(pending("p", { nodeName: "n", cpu: "5", priority: 2_000_001_000 }));
    expect(noticesOf(run.world)).toMatchObject([{ kind: "unmodelled" }]);
  });

  it("collects a new pod whose node does not exist, unless the node comes in time", () => {
    const start = () =>
      cluster([])
        .create(pending("p", { nodeName: "late" }))
        .at(30);
    expect(start().at(60).state("p")).toBe("gone");
    expect(start().create(node("late")).rest().state("p")).toBe("Ready");
  });
});

describe("pods that are already there", () => {
  it("skip admission and carry on starting", () => {
    expect(
      cluster([node("n"), pending("p", { nodeName: "n", cpu: "64" })])
        .at(5)
        .state("p"),
    ).toBe("Ready");
  });

  it("finish terminating in the time that they have left", () => {
    const leaving = annotated({ shutdown: "25s" }, { nodeName: "n" });
    Object.assign(leaving.metadata, { deletionTimestamp: "2025-06-01T00:00:20Z", deletionGracePeriodSeconds: 30 });
    expect(cluster([node("n"), leaving]).rest().world.nowMs).toBe(15_000);
  });

  it("stay not Ready if that is how they are shown", () => {
    const run = cluster([node("n"), notReady(pod("p", { nodeName: "n" }))]).rest();
    expect(run.state("p")).toBe("Running");
    expect(run.blockers()).toMatchObject([{ rules: ["ContainersNotReady"] }]);
  });

  it("are left alone on a node that the input lacks, and can still stop", () => {
    const run = cluster([pod("p", { nodeName: "elsewhere" })]).at(3600);
    expect(run.state("p")).toBe("Ready");
    expect(noticesOf(run.world)).toMatchObject([{ kind: "warning", id: "node/missing" }]);
    expect(
      run
        .do((world) => deleteObject(world, "Pod/default/p"))
        .rest()
        .state("p"),
    ).toBe("gone");
  });
});
