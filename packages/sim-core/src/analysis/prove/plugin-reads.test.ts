// A proof skips an order of two steps when neither writes what the other reads. So a change that misses all that a
// scheduling cycle declares must leave its decision as it is. Each plugin is tried with as few others as it can be,
// or their reads would cover for its own.
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { withDefaults } from "../../api/defaults/defaults.ts";
import { replayChooser } from "../../engine/choices/chooser.ts";
import { Footprint } from "../../engine/state/footprint.ts";
import { schedulerCache } from "../../scheduler/cache-index.ts";
import { describeAttempt } from "../../scheduler/explain/attempt.ts";
import { decide } from "../../scheduler/framework/cycle.ts";
import { CycleState } from "../../scheduler/framework/cycle-state.ts";
import { declarePodWrites } from "../../scheduler/framework/read-keys.ts";
import { declareCycleReads } from "../../scheduler/framework/reads.ts";
import { DEFAULT_PLUGINS } from "../../scheduler/plugins/default-plugins.ts";
import { profilesOf } from "../../scheduler/profile.ts";
import { node } from "../../testing/builders.ts";
import { testWorld } from "../../testing/world.ts";
import { budget, csiNode, HOST, OBJECTS, topics, traitsOf, ZONE } from "./testing/draws.ts";

const NODES = ["a", "b"];
/** These read nothing but the pod and the nodes, which every cycle declares. */
const READING_NOTHING = `SchedulingGates PrioritySort NodeUnschedulable NodeName TaintToleration NodeAffinity
  ImageLocality DefaultBinder`.split(/\s+/);

const podOf = (name, topic, nodeName) =>
  fc
    .record({
      trait: traitsOf(topic),
      memory: fc.constantFrom("1Gi", "3Gi"),
      pool: fc.constantFrom(undefined, { [HOST]: "a" }, { [HOST]: "a" }),
    })
    .map(({ trait: { containers: [app] = [{ name: "app", image: "app" }], ...trait }, memory, pool }) =>
      withDefaults({
        apiVersion: "v1",
        kind: "Pod",
        metadata: { name, namespace: "default", labels: { tier: "front" } },
        spec: {
          ...trait,
          nodeName,
          nodeSelector: pool,
          priority: trait.priorityClassName ? 10 : 0,
          containers: [{ ...app, resources: { requests: { cpu: "100m", memory } } }],
        },
        status: { phase: "Pending" },
      }),
    );

const volume = (zone) => ({
  apiVersion: "v1",
  kind: "PersistentVolume",
  metadata: { name: "volume", labels: { [ZONE]: zone } },
  spec: { csi: { driver: "csi.example.com", volumeHandle: "volume" } },
});

const edit = (ref, change) => (world) => world.write(change(world.store.get(ref)));
const bindTo = (nodeName) => edit("Pod/default/other", (pod) => ({ ...pod, spec: { ...pod.spec, nodeName } }));

const CHANGES = {
  "bind to a": bindTo("a"),
  "bind to b": bindTo("b"),
  delete: (world) => world.erase("Pod/default/placed"),
  relabel: edit("Pod/default/placed", (pod) => ({ ...pod, metadata: { ...pod.metadata, labels: {} } })),
  "give a claim its volume": edit("PersistentVolumeClaim/default/one", (claim) => ({
    ...claim,
    spec: { ...claim.spec, volumeName: "volume" },
  })),
  "delete a claim": (world) => world.erase("PersistentVolumeClaim/default/one"),
  "lift an attach limit": (world) => world.erase("CSINode/a"),
  "delete the budget": (world) => world.erase("PodDisruptionBudget/default/front"),
};

const cases = fc.tuple(topics, fc.constantFrom(...NODES)).chain(([topic, place]) =>
  fc.record({
    pods: fc.tuple(podOf("asked", topic), podOf("other", topic), podOf("placed", topic, place)),
    change: fc.constantFrom(...Object.keys(CHANGES)),
  }),
);

const device = (kind, name, spec) => ({ apiVersion: "resource.k8s.io/v1", kind, metadata: { name }, spec });
const DEVICES = [
  device("DeviceClass", "gpu", {}),
  device("ResourceSlice", "a", { driver: "gpu", nodeName: "a", pool: { name: "a" }, devices: [{ name: "0" }] }),
  ...["asked", "other"].map((name) =>
    device("ResourceClaim", name, { devices: { requests: [{ name: "gpu", exactly: { deviceClassName: "gpu" } }] } }),
  ),
];

const DEVICE_CHANGES = {
  "take the device": edit("ResourceClaim/default/other", (claim) => ({
    ...claim,
    status: { allocation: { devices: { results: [{ request: "gpu", driver: "gpu", pool: "a", device: "0" }] } } },
  })),
  "withdraw the device": (world) => world.erase("ResourceSlice/a"),
  "delete the device's class": (world) => world.erase("DeviceClass/gpu"),
  "delete the resource claim": (world) => world.erase("ResourceClaim/default/asked"),
};

/** Drawn apart, so that the rare cases of the other plugins stay as likely. */
const casesWithDevices = fc.tuple(cases, fc.option(fc.constantFrom(...Object.keys(DEVICE_CHANGES)), { freq: 2 })).map(
  ([
    {
      pods: [asked, ...others],
      change,
    },
    ofDevices,
  ]) => ({
    pods: [
      { ...asked, spec: { ...asked.spec, resourceClaims: [{ name: "gpu", resourceClaimName: "asked" }] } },
      ...others,
    ],
    change: ofDevices ?? change,
  }),
);

const inDefault = (object) =>
  /Claim$|Budget$/.test(object.kind) ? { ...object, metadata: { ...object.metadata, namespace: "default" } } : object;

const CLUSTER = [
  ...NODES.map((name) => node(name, { memory: "4Gi", labels: { [ZONE]: name } })),
  ...[...OBJECTS, ...DEVICES, budget(0), volume("a"), ...NODES.map(csiNode)].map(inDefault),
];

function profileWith(names) {
  const multiPoint = {
    disabled: [{ name: "*" }],
    enabled: [...new Set(["NodeAffinity", ...names])].map((name) => ({ name })),
  };
  return [...profilesOf({ profiles: [{ plugins: { multiPoint } }] }).values()][0];
}

function cycleIn(world, profile) {
  const state = new CycleState(world.store.get("Pod/default/asked"), profile, world.index(schedulerCache), world.store);
  const decision = decide(world, "Pod/default/asked", state, undefined, new Map());
  const footprint = new Footprint();
  declareCycleReads(state, !decision.failure, footprint);
  const { feasible, scores, message, preemption } = describeAttempt(state, decision);
  return { reads: footprint.reads, decision: { feasible, scores, message, preemption } };
}

const declaringWrites = {
  name: "writes",
  watches: { Pod: (change, world) => world.footprint && declarePodWrites(change, world.footprint) },
};

const readsCoverDecision = (profile, drawn = cases) =>
  fc.property(drawn, ({ pods, change }) => {
    const world = testWorld([declaringWrites], [...CLUSTER, ...pods]).fork(replayChooser([], 1));
    const before = cycleIn(world, profile);
    const footprint = new Footprint();
    world.footprint = footprint;
    (CHANGES[change] ?? DEVICE_CHANGES[change])(world);
    world.footprint = undefined;
    const after = cycleIn(world, profile);
    // A search may see either order first.
    for (const { reads } of [before, after])
      if (![...footprint.writes].some((key) => reads.has(key))) expect(after.decision).toEqual(before.decision);
  });

const RUNS = { seed: 1, numRuns: 1500, unbiased: true, endOnFailure: true };
const plugins = DEFAULT_PLUGINS.map(({ plugin }) => plugin);

/** Preemption needs a filter to get past. */
const profileFor = ({ name }) => profileWith(name === "DefaultPreemption" ? ["NodeResourcesFit", name] : [name]);

const casesFor = ({ name }) => (name === "DynamicResources" ? casesWithDevices : cases);

test.each([
  ["without", cases],
  ["with", casesWithDevices],
])("the default profile decides by what it declares, %s devices", (_, drawn) =>
  fc.assert(readsCoverDecision(profileWith(plugins.map(({ name }) => name)), drawn), RUNS),
);

test.each(plugins)("$name decides by what it declares", (plugin) =>
  fc.assert(readsCoverDecision(profileFor(plugin), casesFor(plugin)), RUNS),
);

test.each(plugins.filter(({ name }) => !READING_NOTHING.includes(name)))(
  "that fails without the reads of $name",
  (plugin) => {
    const reads = vi.spyOn(plugin, "reads").mockReturnValue([]);
    onTestFinished(() => reads.mockRestore());
    expect(fc.check(readsCoverDecision(profileFor(plugin), casesFor(plugin)), RUNS).errorInstance?.name).toBe(
      "AssertionError",
    );
  },
);
