import { expect, it } from "vitest";
import { play } from "../../testing/play.ts";
import { doubtsIn, messagesOf, nodes, object } from "../testing/lifecycle.ts";

const pressed = (type) => {
  const conditions = ["Ready", type].map((type) => ({ type, status: "True" }));
  return object("Node", "pressed", {}, { status: { allocatable: { cpu: 4, memory: "8Gi", pods: 110 }, conditions } });
};
const tolerant = { tolerations: [{ operator: "Exists" }] };
const sized = { containers: [{ name: "c", image: "c", resources: { requests: { cpu: "1" } } }] };

it.each([
  ["DiskPressure", { ...sized, ...tolerant }, "Failed"],
  ["PIDPressure", { ...sized, nodeName: "pressed" }, "Failed"],
  ["MemoryPressure", { nodeName: "pressed" }, "Failed"],
  ["MemoryPressure", { ...sized, nodeName: "pressed" }, "Running"],
  ["MemoryPressure", tolerant, "Running"],
  ["DiskPressure", { ...tolerant, priorityClassName: "system-node-critical" }, "Running"],
])("under %s a pod with %j ends %s", async (type, fields, phase) => {
  const pod = object("Pod", "p", {}, { spec: { containers: [{ name: "c", image: "c" }], ...fields } });
  const { world, result } = await play({ objects: [pressed(type)], timeline: [{ at: "1m", apply: [pod] }] });
  expect(world.store.get("Pod/default/p").status.phase).toBe(phase);
  expect(messagesOf(world, "Evicted")).toEqual(phase === "Failed" ? [`The node had condition: [${type}]. `] : []);
  expect(doubtsIn(result)).toEqual(phase === "Running" && !fields.priorityClassName ? ["pressure/pressed"] : []);
});

it.each([
  ["Deployment", undefined],
  ["Deployment", "2m"],
  ["DaemonSet", undefined],
  ["DaemonSet", "2m"],
])("a %s whose pods keep being refused does not pass, until %s", async (kind, until) => {
  const { result } = await play({
    objects: [pressed("DiskPressure")],
    workloads: [{ name: "a", kind, pod: tolerant }],
    until,
  });
  expect(result.status).not.toBe("ok");
});

it.each([
  ["there", ["pressure/pressed"]],
  ["elsewhere", []],
])("the availability of pods that run %s is doubted for %j", async (name, ids) => {
  const { result } = await play({
    nodes,
    objects: [pressed("MemoryPressure")],
    workloads: [
      { name: "there", runningOn: ["pressed"] },
      { name: "elsewhere", runningOn: ["worker-1"] },
    ],
    timeline: [{ at: "1m", restart: "deployment/elsewhere" }],
    expect: [{ name: "up", available: { target: `deployment/${name}`, atLeast: 1 } }],
  });
  expect(doubtsIn(result)).toEqual(ids);
});
