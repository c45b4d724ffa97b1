import { expect, test } from "vitest";
import { node, pod } from "../../../testing/builders.ts";
import { messagesOf, runWorld } from "../../../testing/world.ts";
import { nodeOf, object, podIn, schedule } from "../../testing/scheduling.ts";

const resident = (name, nodeName, more) => pod(name, { nodeName, cpu: "2", ...more });
const full = [node("n"), resident("low", "n"), resident("kept", "n", { priority: 50 })];
const urgent = pod("urgent", { cpu: "2", priority: 10 });

test("the room is kept for the preemptor while its victim stops", () => {
  const { world } = schedule([...full, urgent]);
  expect(podIn(world, "urgent").status.nominatedNodeName).toBe("n");
  expect(podIn(world, "low").status.conditions.at(-1).reason).toBe("PreemptionByScheduler");
  world.erase("Pod/default/low");
  // It goes first, because the preemptor is backing off.
  world.write(pod("newcomer", { cpu: "2" }));
  runWorld(world);
  expect([nodeOf(world, "urgent"), nodeOf(world, "newcomer")]).toEqual(["n", undefined]);
  expect(podIn(world, "urgent").status.nominatedNodeName).toBeUndefined();
});

test("it does not preempt again while a victim is still stopping", () => {
  const { world } = schedule([...full, urgent]);
  world.write(node("tiny", { cpu: "1" }));
  runWorld(world);
  expect(messagesOf(world, "FailedScheduling").at(-1)).toMatch(
    /not eligible due to a terminating pod on the nominated node\.$/,
  );
  expect(messagesOf(world, "Preempted")).toHaveLength(1);
  expect(podIn(world, "urgent").status.nominatedNodeName).toBe("n");
});

test("a more important pod takes over the nomination", () => {
  const { world } = schedule([...full, urgent]);
  world.write(pod("critical", { cpu: "2", priority: 20 }));
  runWorld(world);
  expect(podIn(world, "urgent").status.nominatedNodeName).toBeUndefined();
  world.erase("Pod/default/low");
  runWorld(world);
  expect([nodeOf(world, "critical"), nodeOf(world, "urgent")]).toEqual(["n", undefined]);
});

test("a nomination that is given up frees the room for others", () => {
  const nominee = { ...urgent, spec: { ...urgent.spec, schedulerName: "other" }, status: { nominatedNodeName: "n" } };
  const { world } = schedule([node("n", { cpu: "2" }), nominee, pod("p")]);
  expect(nodeOf(world, "p")).toBeUndefined();
  world.erase("Pod/default/urgent");
  expect(nodeOf(runWorld(world), "p")).toBe("n");
});

const victimsOver = (objects) =>
  new Set(Array.from({ length: 20 }, (_, seed) => `${schedule(objects, { seed }).first.preemption.victims}`));

test("chance decides between equal nodes, and between equal pods", () => {
  const both = new Set(["Pod/default/x", "Pod/default/y"]);
  const small = (name) => node(name, { cpu: "2" });
  expect(victimsOver([small("a"), small("b"), resident("x", "a"), resident("y", "b"), urgent])).toEqual(both);
  expect(victimsOver([node("n"), resident("x", "n"), resident("y", "n"), urgent])).toEqual(both);
});

test("a budget protects its pods only while another victim will do", () => {
  const spec = { selector: { matchLabels: { app: "db" } } };
  const budget = object(
    "PodDisruptionBudget",
    "db",
    { spec, status: { disruptionsAllowed: 0 } },
    { namespace: "default" },
  );
  const base = [node("n"), budget, resident("db", "n", { labels: { app: "db" } }), urgent];
  expect(victimsOver([...base, resident("other", "n", { priority: 5 })])).toEqual(new Set(["Pod/default/other"]));
  expect(schedule([...base, resident("other", "n", { priority: 50 })]).first.preemption).toEqual({
    node: "n",
    victims: ["Pod/default/db"],
    budgetViolations: 1,
  });
});

test("preemption that a nominee made futile is tried again when the nominee goes", () => {
  const nominee = {
    ...pod("nominee", { cpu: "2", priority: 10, schedulerName: "other" }),
    status: { nominatedNodeName: "n" },
  };
  const { world, first } = schedule([...full, nominee, urgent]);
  expect(first.preemption).toBeUndefined();
  world.erase("Pod/default/nominee");
  expect(messagesOf(runWorld(world), "Preempted")).toHaveLength(1);
});
