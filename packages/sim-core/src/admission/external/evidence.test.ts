import { describe, expect, test } from "vitest";
import { admitManifests } from "../../analysis/admit.ts";
import { drill } from "../../analysis/drill/drill.ts";
import { play, sourceOf } from "../../testing/play.ts";
import { merging } from "../testing/cluster.ts";
import {
  constraint,
  container,
  dumped,
  LATER,
  liveWeb,
  nodes,
  object,
  on,
  outcomeOf,
  WEB,
  web,
  webhook,
} from "./testing/cluster.ts";

const DOUBTED = "inconclusive webhook/guard";
const LAPSED = `inconclusive injection/${WEB}`;
const restart = (target = "deployment/web") => ({ timeline: [{ at: "1m", restart: target }] });
const injector = dumped(webhook("Mutating"));
const proxy = { containers: [container("proxy", "500m")] };
const relabelled = web({ metadata: { labels: { version: "2" } } });

async function newPodOf(scenario, workload = WEB) {
  const [pod, ...others] = (await play({ nodes, ...scenario })).world.store.podsOf(workload);
  expect([pod.metadata.uid, others]).toEqual([expect.stringMatching(/^uid-/), []]);
  return pod.spec;
}

describe("what admitted the live pods", () => {
  const onWorkloads = dumped(webhook("Validating", on("*", ["CREATE", "UPDATE"])));
  const labelledNamespace = object("v1", "Namespace", "default", { metadata: { labels: { mesh: "on" } } });

  test.each([
    ["a restart", injector, restart(), "ok"],
    ["a new image", injector, { apply: [web({ image: "web:2" })] }, "ok"],
    ["a new image, for a webhook on workloads", onWorkloads, { apply: [web({ image: "web:2" })] }, "ok"],
    ["a restart, for a constraint", dumped(constraint({})), restart(), "ok"],
    ["a new label", injector, { apply: [relabelled] }, DOUBTED],
    ["a new annotation", injector, { apply: [web({ metadata: { annotations: { a: "b" } } })] }, DOUBTED],
    [
      "a patched label",
      injector,
      { patch: [{ target: "deployment/web", merge: { spec: relabelled.spec } }], ...restart() },
      DOUBTED,
    ],
    ["another workload", injector, { workloads: [{ name: "api" }] }, DOUBTED],
    ["a label on the namespace", injector, { apply: [labelledNamespace], ...restart() }, DOUBTED],
    ["a webhook that is new", webhook("Mutating"), restart(), DOUBTED],
    [
      "a webhook that changes",
      injector,
      { apply: [webhook("Mutating", { timeoutSeconds: 1 })], ...restart() },
      DOUBTED,
    ],
    ["a webhook that is applied as it is", injector, { apply: [webhook("Mutating")], ...restart() }, "ok"],
    ["a webhook that is newer than the pods", dumped(webhook("Mutating"), LATER), restart(), DOUBTED],
    ["a constraint that is newer", dumped(constraint({}), LATER), restart(), "inconclusive gatekeeper/team"],
    ["a webhook on deletions", dumped(webhook("Validating", on("pods", ["*"]))), restart(), DOUBTED],
  ])("with %s", async (_, hook, change, outcome) => {
    expect(await outcomeOf({ objects: [hook, ...liveWeb()], ...change })).toBe(outcome);
  });

  test("is unknown for the pods of runningOn", async () => {
    const workloads = [{ name: "web", runningOn: ["n-1"] }];
    expect(await outcomeOf({ objects: [injector], workloads, ...restart() })).toBe(DOUBTED);
  });

  test("is doubted if it changed them in a way that is not copied", async () => {
    expect(await outcomeOf({ objects: [injector, ...liveWeb({ runtimeClassName: "kata" })], ...restart() })).toBe(
      DOUBTED,
    );
  });

  test("counts in admit and in a drill", async () => {
    const cluster = [injector, ...liveWeb(proxy)];
    const { status, results } = await admitManifests([web({ image: "web:2" })], cluster);
    expect([status, results[0].pod.object.spec.containers.length]).toEqual(["ok", 2]);
    expect((await admitManifests([relabelled], cluster)).status).toBe("inconclusive");

    const doubtsIn = async (objects) =>
      (await drill(sourceOf({ nodes, objects }).resolve("base").scenario)).unmodelled.map(({ id }) => id);
    expect(await doubtsIn(cluster)).toEqual([]);
    expect(await doubtsIn([webhook("Mutating"), ...liveWeb()])).toEqual(["webhook/guard"]);
  });
});

describe("what the live pods have beyond their template", () => {
  const everything = {
    ...proxy,
    initContainers: [container("network"), container("migrate"), container("agent")],
    volumes: [{ name: "certificates", emptyDir: {} }],
    tolerations: [{ key: "mesh", operator: "Exists" }],
    nodeSelector: { "kubernetes.io/os": "linux" },
  };

  test.each(["Deployment", "StatefulSet"])(
    "goes to the new pods of a %s, with no webhook in the input",
    async (kind) => {
      const objects = liveWeb(everything, web({ kind, initContainers: [container("migrate")] }));
      const spec = await newPodOf({ objects, ...restart(`${kind}/web`) }, `${kind}/default/web`);
      expect(spec).toMatchObject({
        ...everything,
        containers: [container("web"), ...proxy.containers],
        tolerations: expect.arrayContaining(everything.tolerations),
      });
    },
  );

  test("can keep a rollout from fitting", async () => {
    const objects = [injector, ...liveWeb({ containers: [container("proxy", "3")] })];
    expect(await outcomeOf({ objects, nodes: [{ ...nodes[0], count: 1 }], ...restart() })).toBe("failed");
  });

  test("is doubted once the template's labels change, or the injector goes", async () => {
    expect(await outcomeOf({ objects: liveWeb(proxy), apply: [relabelled] })).toBe(LAPSED);
    const remove = ["mutatingwebhookconfiguration/guard"];
    expect(await outcomeOf({ objects: [injector, ...liveWeb(proxy)], remove, ...restart() })).toBe(LAPSED);
    const token = { volumes: [{ name: "token", projected: {} }] };
    expect(await outcomeOf({ objects: liveWeb(token), apply: [relabelled] })).toBe("ok");
  });

  test("is left to the simulated policy that added it", async () => {
    const objects = [dumped(merging("proxy", { spec: proxy })), ...liveWeb(proxy)];
    expect((await newPodOf({ objects, ...restart() })).containers).toHaveLength(2);
    expect((await newPodOf({ objects, remove: ["clusterpolicy/proxy"], ...restart() })).containers).toHaveLength(1);
    expect(await outcomeOf({ objects, apply: [relabelled] })).toBe("ok");
  });
});
