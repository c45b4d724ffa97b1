// What is remembered from step to step, held against a world that works everything out anew.
import fc from "fast-check";
import { expect, test } from "vitest";
import { isUnscheduled } from "../api/pod/state.ts";
import { refOf } from "../api/ref.ts";
import { stallOf as deploymentStall } from "../controllers/deployment/stalled-rollout.ts";
import { stallOf as statefulSetStall } from "../controllers/stateful-set/stalled-rollout.ts";
import { seededChooser } from "../engine/choices/chooser.ts";
import { schedulerCache } from "../scheduler/cache-index.ts";
import { CycleState } from "../scheduler/framework/cycle-state.ts";
import { failureOf } from "../scheduler/framework/failure.ts";
import { profileFor, profilesOf } from "../scheduler/profile.ts";
import { prepared } from "../testing/play.ts";
import { blockersOf } from "./ending/ending.ts";
import { Simulation } from "./simulation.ts";

const workload = fc.record({
  kind: fc.constantFrom("Deployment", "Deployment", "StatefulSet"),
  replicas: fc.integer({ min: 1, max: 5 }),
  cpu: fc.constantFrom("500m", "1", "1500m"),
  spreadBy: fc.constantFrom(undefined, "topology.kubernetes.io/zone", "kubernetes.io/hostname"),
  isImportant: fc.boolean(),
  hasBudget: fc.boolean(),
});

const action = fc.constantFrom({ drain: "node/a-1" }, { fail: "node/b-1" }, { cordon: "node/a-2" }, "restart");

const scenarios = fc
  .record({
    workloads: fc.array(workload, { minLength: 2, maxLength: 4 }),
    actions: fc.array(action, { maxLength: 3 }),
  })
  .map(({ workloads, actions }) => ({
    nodes: ["a", "b"].map((zone) => ({ name: zone, zone, count: 2, cpu: 2, memory: "8Gi" })),
    workloads: workloads.map(({ kind, replicas, cpu, spreadBy, isImportant }, at) => ({
      name: `w${at}`,
      kind,
      replicas: isImportant ? 0 : replicas,
      cpu,
      spread: spreadBy && { topologyKey: spreadBy },
      pod: isImportant ? { priorityClassName: "high" } : {},
    })),
    objects: [
      { apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass", metadata: { name: "high" }, value: 9 },
      ...workloads.flatMap(({ hasBudget }, at) => {
        const spec = { maxUnavailable: 1, selector: { matchLabels: { app: `w${at}` } } };
        return hasBudget
          ? { apiVersion: "policy/v1", kind: "PodDisruptionBudget", metadata: { name: `w${at}` }, spec }
          : [];
      }),
    ],
    timeline: [
      ...workloads.map(({ kind, replicas }, at) => ({ at: "1m", scale: { target: `${kind}/w${at}`, replicas } })),
      ...actions.map((one, at) => ({
        at: `${at + 2}m`,
        ...(one === "restart" ? { restart: `${workloads[0].kind}/w0` } : one),
      })),
    ],
  }));

async function atEveryStep(look) {
  await fc.assert(
    fc.asyncProperty(scenarios, fc.nat(), async (scenario, seed) => {
      let simulation = new Simulation(await prepared(scenario), seededChooser(seed));
      for (let steps = 0; steps < 400 && simulation.step(); steps++) {
        if (steps % 7 === 0) simulation = simulation.fork(simulation.world.chooser);
        look(simulation);
      }
    }),
    { numRuns: 40 },
  );
}

test("a failed attempt says what it would with no memory of earlier ones", async () => {
  let compared = 0;
  await atEveryStep(({ world, prepared: { scenario } }) => {
    const copy = world.fork(undefined);
    for (const pod of world.store.unboundPods().filter(isUnscheduled).slice(0, 3)) {
      const profile = profileFor(pod, profilesOf(scenario.settings.scheduler, scenario.features));
      const [kept, fresh] = [world.index(schedulerCache), schedulerCache.build(world)].map((cache) => {
        const state = new CycleState(pod, profile, cache, world.store);
        if (cache.order.some((slot) => state.fits(slot))) return undefined;
        copy.chooser = seededChooser(1);
        const { message, nomination } = failureOf(copy, state);
        compared++;
        return [
          message,
          nomination && [cache.nameOf(nomination.slot), nomination.victims.map(({ pod }) => refOf(pod))],
        ];
      });
      expect(kept).toEqual(fresh);
    }
  });
  expect(compared).toBeGreaterThan(100);
});

test("the stalled rollouts are those that a look at every workload finds", async () => {
  let found = 0;
  await atEveryStep(({ world }) => {
    const stalled = Object.entries({ Deployment: deploymentStall, StatefulSet: statefulSetStall }).flatMap(
      ([kind, stallOf]) => world.store.list(kind).filter((object) => stallOf(world, object)),
    );
    const blockers = blockersOf(world).filter(({ problem }) => problem === "rolloutStalled");
    expect(blockers.map(({ workload }) => workload).sort()).toEqual(stalled.map(refOf).sort());
    found += stalled.length;
  });
  expect(found).toBeGreaterThan(100);
});

test("a StatefulSet's new pod waits for its volume, however late the old pod's kubelet acts", async () => {
  const claim = {
    metadata: { name: "data" },
    spec: { storageClassName: "ssd", accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
  };
  const scenario = await prepared({
    nodes: [{ name: "n", count: 2, cpu: 2, memory: "8Gi" }],
    workloads: [{ name: "db", kind: "StatefulSet", runningOn: ["n-1"], spec: { volumeClaimTemplates: [claim] } }],
    objects: [
      {
        apiVersion: "storage.k8s.io/v1",
        kind: "StorageClass",
        metadata: { name: "ssd" },
        provisioner: "ebs.csi.aws.com",
        volumeBindingMode: "WaitForFirstConsumer",
      },
    ],
    timeline: [{ at: "1m", delete: "node/n-1" }],
  });
  const kubeletLast = {
    noiseSeed: 1,
    choose: ({ count, label }) =>
      Math.max(
        0,
        [...Array(count).keys()].findIndex((at) => !label(at).startsWith("kubelet")),
      ),
  };
  const simulation = new Simulation(scenario, kubeletLast).runUntil(3 * 60_000);
  expect(simulation.world.store.get("Pod/default/db-0")).toMatchObject({
    spec: { nodeName: "n-2" },
    status: { phase: "Pending" },
  });
  expect(simulation.run().ending().kind).toBe("settled");
});
