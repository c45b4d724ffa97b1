// Everything that the scheduler remembers must give what it would work out afresh.
import fc from "fast-check";
import { expect, test } from "vitest";
import { HOSTNAME_LABEL, ZONE_LABEL } from "../api/well-known.ts";
import { deleteObject } from "../engine/api.ts";
import { seededChooser } from "../engine/choices/chooser.ts";
import { messageOf } from "../engine/event-log.ts";
import { node, pod } from "../testing/builders.ts";
import { runWorld, testWorld } from "../testing/world.ts";
import { schedulerCache } from "./cache-index.ts";
import { schedulerComponents } from "./scheduler.ts";
import { required, spreadBy } from "./testing/scheduling.ts";

const SAMPLE = 100;
const APPS = ["web", "db", "cache"];
const app = fc.constantFrom(...APPS);
const key = fc.constantFrom(HOSTNAME_LABEL, ZONE_LABEL);

const nodeShape = fc.record({
  cpu: fc.constantFrom("1", "2"),
  memory: fc.constantFrom("2Gi", "3Gi"),
  labels: fc.record(
    { [ZONE_LABEL]: fc.constantFrom("a", "b", "c"), pool: fc.constant("infra") },
    { requiredKeys: [], noNullPrototype: true },
  ),
  taints: fc.constantFrom(
    undefined,
    undefined,
    undefined,
    [{ key: "x", effect: "NoSchedule" }],
    [{ key: "y", effect: "PreferNoSchedule" }],
  ),
});

const rules = fc.oneof(
  fc.constant({}),
  fc.constantFrom({ nodeSelector: { pool: "infra" } }, { tolerations: [{ operator: "Exists" }] }),
  fc
    .tuple(key, app, fc.constantFrom("DoNotSchedule", "ScheduleAnyway"))
    .map(([by, of, whenUnsatisfiable]) => spreadBy(by, of, { whenUnsatisfiable })),
  fc.tuple(fc.constantFrom("podAffinity", "podAntiAffinity"), key, app).map((args) => required(...args)),
);

const template = fc.record({
  app,
  rules,
  cpu: fc.constantFrom("100m", "600m", "1500m"),
  priority: fc.constantFrom(0, 0, 10, 20),
});

const action = fc.oneof(
  { weight: 3, arbitrary: fc.record({ create: fc.nat(3), count: fc.integer({ min: 1, max: 12 }) }) },
  fc.record({ setNode: fc.nat(140), shape: nodeShape }),
  fc.record({ removeNode: fc.nat(140) }),
  fc.record({ stop: fc.nat(200) }),
  fc.record({ finishStopping: fc.constant(true) }),
  fc.record({ fork: fc.constant(true) }),
);

const story = fc.record({
  shapes: fc.array(nodeShape, { minLength: 3, maxLength: 7 }),
  nodeCount: fc.integer({ min: 105, max: 140 }),
  isFull: fc.boolean(),
  templates: fc.array(template, { minLength: 4, maxLength: 4 }),
  actions: fc.array(action, { minLength: 8, maxLength: 16 }),
});

/** Throws the index away, and with it all that is remembered, before each attempt. */
function forgetful(world) {
  const index = world.index.bind(world);
  world.index = (wanted) => (wanted === schedulerCache ? schedulerCache.build(world) : index(wanted));
  return world;
}

/** Being watched, an attempt scores every node afresh. The bulk filters must agree with those that take one node. */
const auditor = {
  wants: () => true,
  sees({ feasible, rejected }, world) {
    expect(feasible.filter((name) => rejected.has(name))).toEqual([]);
    const passing = world.store.count("Node") - rejected.size;
    if (feasible.length !== 1) expect(feasible).toHaveLength(Math.min(passing, SAMPLE));
  },
};

function playOut({ shapes, nodeCount, isFull, templates, actions }, treat, observer) {
  const nodes = Array.from({ length: nodeCount }, (_, at) => node(`node-${at}`, shapes[at % shapes.length]));
  const podsOnNode = nodes.map(({ metadata: { name } }, at) =>
    pod(`on-${name}`, {
      nodeName: name,
      cpu: isFull ? "900m" : "200m",
      labels: { app: at % 9 === 0 ? "db" : "other" },
    }),
  );
  const models = templates.map(({ app, rules, ...spec }) => pod("", { labels: { app }, ...rules, ...spec }));
  let world = treat(testWorld(schedulerComponents({}, { observer }), [...nodes, ...podsOnNode]));
  for (const [turn, step] of actions.entries()) {
    const pods = world.store.list("Pod");
    for (let made = 0; made < (step.count ?? 0); made++) {
      const model = models[step.create];
      world.write({ ...model, metadata: { ...model.metadata, name: `pod-${turn}-${made}` } });
    }
    if ("setNode" in step) world.write(node(`node-${step.setNode}`, step.shape));
    if ("removeNode" in step) world.erase(`Node/node-${step.removeNode}`);
    if ("stop" in step) deleteObject(world, `Pod/default/${pods[step.stop % pods.length].metadata.name}`);
    for (const { metadata } of step.finishStopping ? pods : []) {
      if (metadata.deletionTimestamp) world.erase(`Pod/default/${metadata.name}`);
    }
    if (step.fork) {
      // A sibling that goes its own way must leave no trace in what the two share.
      const sibling = world.fork(seededChooser(0));
      for (const [at, model] of models.entries())
        sibling.write({ ...model, metadata: { ...model.metadata, name: `extra-${at}` } });
      sibling.write(node("node-1", { cpu: "64" }));
      runWorld(sibling);
      world = treat(world.fork(world.chooser));
    }
    runWorld(world);
  }
  return world.log.all().map((event) => `${event.reason} ${event.object} ${messageOf(event)}`);
}

test("a scheduler that remembers decides as one that rebuilds its view for every attempt", () => {
  const reasons = new Set();
  fc.assert(
    fc.property(story, (drawn) => {
      const events = playOut(drawn, (world) => world);
      expect(events).toEqual(playOut(drawn, forgetful, auditor));
      for (const event of events) reasons.add(event.split(" ")[0]);
    }),
    { seed: 134, numRuns: 20 },
  );
  expect([...reasons].sort()).toEqual(["FailedScheduling", "Preempted", "Scheduled"]);
});
