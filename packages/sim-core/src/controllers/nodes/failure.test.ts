import { describe, expect, it } from "vitest";
import { ZONE_LABEL } from "../../api/well-known.ts";
import { deleteObject } from "../../engine/api.ts";
import { InputError } from "../../support/input-error.ts";
import { node, pod } from "../../testing/builders.ts";
import { messagesOf } from "../../testing/world.ts";
import { cluster, ownedBy, pending } from "../kubelet/testing/cluster.ts";

const UNREACHABLE = "node.kubernetes.io/unreachable";
const on = (options) => pod("p", { nodeName: "n", ...options });
const failed = (...objects) => cluster([node("n"), node("m"), ...objects]).act("fail", "node/n");
const zone = (name, count) =>
  Array.from({ length: count }, (_, at) => node(`${name}${at}`, { labels: { [ZONE_LABEL]: name } }));

describe("a node that fails", () => {
  it("looks well for 50s, and keeps its pods for 300s more", () => {
    const run = failed(on()).at(49);
    expect([run.state("p"), run.taints("n")]).toEqual(["Ready", []]);
    expect([run.at(50).state("p"), run.taints("n")]).toEqual([
      "Running",
      ["unreachable:NoSchedule", "unreachable:NoExecute"],
    ]);
    expect(run.rest().timesOf("TaintManagerEviction")).toEqual([350]);
    expect(messagesOf(run.world, "TaintManagerEviction")).toEqual(["Marking for deletion Pod default/p"]);
    expect(run.state("p")).toBe("Terminating");
  });

  it("starts no pod until it recovers", () => {
    const run = failed(pod("p")).bind("p", "n").at(100);
    expect(run.state("p")).toBe("Pending");
    expect(run.act("recover", "node/n").at(105).state("p")).toBe("Ready");
  });

  it("keeps its pods if it recovers in time", () => {
    const run = failed(on()).at(200).act("recover", "node/n").rest();
    expect([run.state("p"), run.taints("n"), run.world.nowMs]).toEqual(["Ready", [], 205_000]);
    expect(messagesOf(run.world, "TaintManagerEviction")).toEqual(["Cancelling deletion of Pod default/p"]);
  });

  it("goes on with a cold start that the failure cut into", () => {
    const containers = [{ name: "main", readinessProbe: {} }];
    const run = cluster([
      node("n"),
      node("m"),
      pending("p", { nodeName: "n", containers, annotations: { "simsched/startup": "30s" } }),
    ]);
    expect(run.at(10).act("fail", "node/n").at(100).act("recover", "node/n").rest().state("p")).toBe("Ready");
  });

  const outOfService = (run) =>
    run.edit("Node/n", { taints: [{ key: "node.kubernetes.io/out-of-service", effect: "NoExecute" }] });
  it.each([
    ["recovers", (run) => run.act("recover", "node/n"), 0],
    ["is deleted", (run) => run.do((world) => deleteObject(world, "Node/n")), 60],
    ["is marked out of service", outOfService, 20],
  ])("holds a StatefulSet's pod until it %s", (_, mend, seconds) => {
    const run = failed(ownedBy("StatefulSet", "db", on())).at(1000);
    expect(run.blockers()).toMatchObject([{ workload: "StatefulSet/default/db", rules: ["NodeNotReady"] }]);
    expect([mend(run).rest().state("p"), run.world.nowMs / 1000]).toEqual(["gone", 1000 + seconds]);
  });

  it("is no fault of a daemon", () => {
    const run = failed(ownedBy("DaemonSet", "d", on({ tolerations: [{ operator: "Exists" }] }))).rest();
    expect([run.state("p"), run.blockers()]).toEqual(["Running", []]);
  });

  it("must exist", () => {
    expect(() => cluster([node("n")]).act("fail", "node/x")).toThrow(InputError);
    expect(() => cluster(zone("a", 1)).act("fail", "zone/b")).toThrow('there is no zone "b"');
  });
});

it("carries on the countdown of a node that the input shows unreachable", () => {
  const down = node("n", { taints: [{ key: UNREACHABLE, effect: "NoExecute", timeAdded: "2025-05-31T23:58:00Z" }] });
  down.status.conditions = [{ type: "Ready", status: "Unknown" }];
  const run = cluster([down, node("m"), on()]).rest();
  expect([run.timesOf("TaintManagerEviction"), run.state("p")]).toEqual([[180], "Terminating"]);
  expect(run.taints("n")).toContain("unreachable:NoSchedule");
});

describe("the pace of eviction", () => {
  it.each([
    ["a few nodes: one every 10s", 10, 3, 1, [50, 60, 70]],
    ["most of a small zone: none", 5, 3, 1, []],
    ["two of three: too few to count as an outage", 3, 2, 1, [50, 60]],
    ["a whole zone: one every 10s", 3, 3, 1, [50, 60, 70]],
    ["every node: none", 3, 3, 0, []],
    ["most of a large zone: one every 100s", 51, 29, 1, Array.from({ length: 29 }, (_, at) => 50 + 100 * at)],
  ])("for %s", (_, size, down, elsewhere, times) => {
    const tolerations = [{ key: UNREACHABLE, operator: "Exists", tolerationSeconds: 0 }];
    const pods = zone("a", down).map(({ metadata: { name } }) => pod(name, { nodeName: name, tolerations }));
    const run = cluster([...zone("a", size), ...zone("b", elsewhere), ...pods]);
    for (const { metadata } of pods) run.act("fail", `node/${metadata.name}`);
    expect(run.rest().timesOf("TaintManagerEviction")).toEqual(times);
    expect(run.blockers().some(({ details }) => /evicts nothing/.test(details))).toBe(times.length === 0);
  });

  it("is called off when the last zone fails too", () => {
    const run = cluster([...zone("a", 1), ...zone("b", 1), pod("p", { nodeName: "a0" })]);
    run.act("fail", "zone/a").at(100).act("fail", "zone/b").rest();
    expect([run.state("p"), run.taints("a0")]).toEqual(["Running", ["unreachable:NoSchedule"]]);
  });
});

describe("a NoExecute taint", () => {
  const tolerating = (key, tolerationSeconds) => ({ key, operator: "Exists", tolerationSeconds });
  it.each([
    ["is not tolerated", [tolerating("a")], [10]],
    ["is tolerated for ever", [tolerating("a"), tolerating("b")], []],
    ["is tolerated for a time", [tolerating("a", 60), tolerating("b", 20)], [30]],
    ["matches two tolerations", [tolerating(undefined, 40), tolerating("b", 5)], [50]],
  ])("that %s", (_, tolerations, times) => {
    const run = cluster([node("n"), on({ tolerations })]).at(10);
    run.edit("Node/n", { taints: ["a", "b"].map((key) => ({ key, effect: "NoExecute" })) }).rest();
    expect(run.timesOf("TaintManagerEviction")).toEqual(times);
  });

  it("counts from the binding for a pod that comes later", () => {
    const run = cluster([
      node("n", { taints: [{ key: "a", effect: "NoExecute" }] }),
      pod("p", { tolerations: [tolerating("a", 60)] }),
    ]);
    expect(run.at(100).bind("p", "n").rest().timesOf("TaintManagerEviction")).toEqual([160]);
  });
});
