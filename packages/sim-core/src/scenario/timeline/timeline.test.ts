import { describe, expect, it } from "vitest";
import { pod, workload } from "../../testing/builders.ts";
import { play } from "../../testing/play.ts";
import { messagesOf } from "../../testing/world.ts";
import { withHeader } from "../testing/scenarios.ts";
import { threeWayMerge } from "./three-way-merge.ts";

const nodes = [{ name: "n", cpu: 8, memory: "16Gi" }];
const WEB = "Deployment/default/web";
const web = (options) => workload("Deployment", "web", options);
const playing = (objects, ...steps) =>
  play({ nodes, objects, timeline: steps.map((step, index) => ({ at: `${index + 1}m`, ...step })) });

describe("apply", () => {
  it("keeps the live count and a restart, so the same manifest rolls nothing", async () => {
    const { world } = await playing(
      [web()],
      { scale: { target: WEB, replicas: 3 } },
      { restart: WEB },
      { apply: [web()] },
    );
    expect(world.store.get(WEB).spec.replicas).toBe(3);
    expect(world.store.list("ReplicaSet")).toHaveLength(2);
    expect(world.store.get(WEB).metadata.generation).toBe(3);
  });

  it("removes what the last manifest had, and keeps what a patch added", async () => {
    const patch = { target: WEB, merge: { spec: { minReadySeconds: 7 } } };
    const before = web({ pod: { nodeSelector: { "kubernetes.io/os": "linux" } } });
    const { world } = await playing([before], { patch }, { apply: [web({ strategy: { type: "Recreate" } })] });
    const { spec } = world.store.get(WEB);
    expect([spec.template.spec.nodeSelector, spec.minReadySeconds, spec.strategy]).toEqual([
      undefined,
      7,
      { type: "Recreate" },
    ]);
  });

  it.each([false, true])("over what was already there rolls only a change (%s)", async (isChanged) => {
    const live = {
      ...web({ replicas: 2, pod: { nodeSelector: { "kubernetes.io/os": "linux" } } }),
      status: { replicas: 2 },
    };
    const { status: _, ...same } = live;
    const { world } = await playing([live], { apply: [isChanged ? web() : same] });
    expect(world.store.get(WEB).spec.replicas).toBe(2);
    expect(world.store.list("ReplicaSet")).toHaveLength(isChanged ? 2 : 1);
  });

  it("merges lists by key", () => {
    const of = (...names) => ({ apiVersion: "v1", kind: "Pod", spec: { containers: names.map((name) => ({ name })) } });
    expect(threeWayMerge(of("injected", "a", "b"), of("a", "b"), of("a", "c"))).toEqual(of("injected", "a", "c"));
  });
});

describe("the timeline", () => {
  it("plays entries of one time in order, and repeats", async () => {
    const scale = (replicas) => ({ scale: { target: WEB, replicas } });
    const timeline = [
      { at: "1m", every: "2m", ...scale(2) },
      { at: "1m", ...scale(3) },
    ];
    const { world } = await play({ nodes, objects: [web()], timeline, until: "6m" });
    expect(messagesOf(world, "Action").map((message) => message.at(-1))).toEqual(["2", "3", "2", "2"]);
  });

  it("is the cause of what follows", async () => {
    const { world } = await playing([web()], { restart: WEB });
    const scheduled = world.log.all().findLast(({ reason }) => reason === "Scheduled");
    expect(world.log.causesOf(scheduled.id).at(-1)).toMatchObject({ reason: "Action", object: WEB, atMs: 60_000 });
  });

  it.each([WEB, "namespace/default"])("deletes %s with all that is in it", async (target) => {
    const { world } = await playing([web({ replicas: 2 })], { delete: target });
    expect(["Deployment", "ReplicaSet", "Pod"].map((kind) => world.store.count(kind))).toEqual([0, 0, 0]);
  });

  it("reports a refusal as an outcome, until a later request succeeds", async () => {
    const { status: _, ...urgent } = pod("p", { priorityClassName: "urgent" });
    const refused = await playing([urgent]);
    expect(messagesOf(refused.world, "Refused")).toEqual([
      expect.stringContaining("no PriorityClass with name urgent"),
    ]);
    expect(refused.result.ending).toBe("stuck");
    const priorityClass = {
      apiVersion: "scheduling.k8s.io/v1",
      kind: "PriorityClass",
      metadata: { name: "urgent" },
      value: 1,
    };
    expect((await playing([urgent], { apply: [priorityClass, urgent] })).result.ending).toBe("settled");
  });

  it("takes a change to an immutable field as an outcome too", async () => {
    const labels = { app: "other" };
    const merge = { spec: { selector: { matchLabels: labels }, template: { metadata: { labels } } } };
    const { world } = await playing([web()], { patch: { target: WEB, merge } });
    expect(messagesOf(world, "Refused")).toEqual([expect.stringContaining("field is immutable")]);
  });

  it("counts a quota for bare pods that are created with it", async () => {
    const quota = { apiVersion: "v1", kind: "ResourceQuota", metadata: { name: "q" }, spec: { hard: { pods: "1" } } };
    const { world } = await playing([...["a", "b"].map((name) => ({ ...pod(name), status: {} })), quota]);
    expect(messagesOf(world, "Refused")).toEqual([expect.stringContaining('pods "b" is forbidden: exceeded quota')]);
  });

  it.each([
    [
      "workloads:\n- name: web\n  spec:\n    replicas: -1",
      /scenario.yaml:4:15: Deployment\/default\/web: spec.replicas/,
    ],
    ["timeline:\n- { at: 1m, delete: pod/gone }", /scenario.yaml:2:3: Pod\/default\/gone does not exist/],
    [
      "workloads: [{ name: web }]\ntimeline:\n- { at: 1m, patch: { target: deploy/web, merge: { spec: { replicas: x } } } }",
      /scenario.yaml:3:3: .*spec.replicas/,
    ],
  ])("takes %j as bad input, at its line", (body, expected) =>
    expect(play(withHeader(body))).rejects.toThrow(expected),
  );
});

it("refuses a patch to status, which would otherwise do nothing unnoticed", async () => {
  const patch = { target: "node/n", merge: { status: { allocatable: { cpu: "1" } } } };
  await expect(playing([], { patch })).rejects.toThrow("the patch changes the status of Node/n");
});
