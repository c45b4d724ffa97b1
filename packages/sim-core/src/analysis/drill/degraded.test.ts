import { expect, test } from "vitest";
import { sourceOf } from "../../testing/play.ts";
import { updatedBaseline } from "./baseline.ts";
import { drill } from "./drill.ts";

const on = (first, second) => [...Array(first).fill("worker-1"), ...Array(second).fill("worker-2")];

function drilled(web, options?, objects = []) {
  const nodes = [{ name: "worker", count: 2, cpu: 8, memory: "16Gi" }];
  const workloads = [{ name: "web", cpu: "100m", ...web }];
  return drill(sourceOf({ nodes, workloads, objects }).resolve("base").scenario, options);
}

const degradedBy = ({ findings }) => findings.filter(({ problem }) => problem === "degraded").map(({ trial }) => trial);
const BOTH = ["drain Node/worker-1", "fail Node/worker-1"];

test.each([
  [9, 1, BOTH],
  [2, 1, BOTH],
  [2, 2, []],
  [1, 1, []],
  [3, 0, []],
])("with %i pods on one node and %i on the other, it is degraded by %j", async (first, second, trials) => {
  expect(degradedBy(await drilled({ runningOn: on(first, second) }))).toEqual(trials);
});

test("it says how few pods were left, for how long, and why", async () => {
  const { findings } = await drilled({ runningOn: on(9, 1) });
  expect(findings[0]).toMatchObject({ problem: "degraded", lasting: false, fewestReady: 1, downtime: 5 });
  expect(findings[0].why).toBe("9 of its 10 pods are on that node, and no disruption budget holds them back.");
});

test("a budget prevents it in a drain, and not in a failure", async () => {
  const spec = { maxUnavailable: 1, selector: { matchLabels: { app: "web" } } };
  const budget = { apiVersion: "policy/v1", kind: "PodDisruptionBudget", metadata: { name: "web" }, spec };
  expect(degradedBy(await drilled({ runningOn: on(9, 1) }, {}, [budget]))).toEqual(["fail Node/worker-1"]);
});

test("a rollout that stops most pods at once degrades", async () => {
  const spec = { strategy: { rollingUpdate: { maxUnavailable: 3, maxSurge: 0 } } };
  expect(degradedBy(await drilled({ runningOn: on(2, 2), spec }))).toEqual(["restart Deployment/default/web"]);
});

test("it lasts when the pods find no other node", async () => {
  const pod = {
    affinity: {
      nodeAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: {
          nodeSelectorTerms: [{ matchFields: [{ key: "metadata.name", operator: "In", values: ["worker-1"] }] }],
        },
      },
    },
  };
  const pinned = await drilled({ runningOn: on(4, 1), pod });
  expect(pinned.findings.find(({ problem }) => problem === "degraded")).toMatchObject({ lasting: true, ready: 1 });
});

test("a tolerance accepts it, and so does a baseline that has it or an outage", async () => {
  const web = { runningOn: on(9, 1) };
  expect(degradedBy(await drilled(web, { toleratedOutageMs: 60_000 }))).toEqual(["fail Node/worker-1"]);
  for (const known of [web, { runningOn: on(10, 0) }]) {
    const baseline = updatedBaseline(await drilled(known));
    expect(await drilled(web, { baseline })).toMatchObject({ ok: true, findings: [] });
  }
  const baseline = updatedBaseline(await drilled(web));
  expect(await drilled({ runningOn: on(10, 0) }, { baseline })).toMatchObject({ ok: false });
});
