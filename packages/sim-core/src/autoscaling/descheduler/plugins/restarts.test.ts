import { expect, test } from "vitest";
import { play } from "../../../testing/play.ts";

const PLUGIN = "RemovePodsHavingTooManyRestarts";
const CRASHING = { state: { waiting: { reason: "CrashLoopBackOff" } } };

const podWith = (app, init) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: {
    name: "db",
    ownerReferences: [{ apiVersion: "example.com/v1", kind: "Base", name: "db", controller: true }],
  },
  spec: {
    nodeName: "n-1",
    containers: [{ name: "app", image: "app" }],
    initContainers: [{ name: "init", image: "app" }],
  },
  status: {
    phase: "Running",
    containerStatuses: [{ name: "app", ...app }],
    initContainerStatuses: [{ name: "init", restartCount: init }],
  },
});

test.each([
  [{}, { restartCount: 100 }, 0, "evicted"],
  [{}, { restartCount: 99 }, 1, "kept"],
  [{ includingInitContainers: true }, { restartCount: 99 }, 1, "evicted"],
  [{ states: ["CrashLoopBackOff"] }, { restartCount: 100 }, 0, "kept"],
  [{ states: ["CrashLoopBackOff"] }, { restartCount: 100, ...CRASHING }, 0, "evicted"],
  [{}, { restartCount: 20, ...CRASHING }, 0, "doubted"],
])("with %j, a container with %j and %i restarts of its init container is %s", async (args, app, init, fate) => {
  const pluginConfig = [{ name: PLUGIN, args: { podRestartThreshold: 100, ...args } }];
  const profiles = [{ pluginConfig, plugins: { deschedule: { enabled: [PLUGIN] } } }];
  const { world, result } = await play({
    nodes: [{ name: "n", count: 2, cpu: 2, memory: "4Gi" }],
    objects: [podWith(app, init), { apiVersion: "descheduler/v1alpha2", kind: "DeschedulerPolicy", profiles }],
  });
  const isEvicted = world.log.all().some(({ reason }) => reason === PLUGIN);
  const isDoubted = result.unmodelled.some(({ id }) => id === `descheduler/${PLUGIN}`);
  expect(isEvicted ? "evicted" : isDoubted ? "doubted" : "kept").toBe(fate);
});
