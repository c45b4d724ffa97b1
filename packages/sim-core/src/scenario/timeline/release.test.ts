import { expect, test } from "vitest";
import { play } from "../../testing/play.ts";

const nodes = [{ name: "n", cpu: 4, memory: "8Gi" }];
const podSpec = (memory = "1Gi") => ({ containers: [{ name: "c", image: "c", resources: { requests: { memory } } }] });
const labels = { app: "web" };
const web = {
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web" },
  spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: podSpec() } },
};
const helm = (events, weight = 0) => ({ "helm.sh/hook": events, "helm.sh/hook-weight": String(weight) });
const job = (name, annotations, { memory, ...behaviour } = {}) => ({
  apiVersion: "batch/v1",
  kind: "Job",
  metadata: { name, annotations },
  spec: {
    backoffLimit: 0,
    template: { metadata: { annotations: behaviour }, spec: { ...podSpec(memory), restartPolicy: "Never" } },
  },
});
const release = (apply, more) => play({ nodes, timeline: [{ at: "1m", apply }], ...more });
const createdAtS = (world, ref) =>
  world.wiring.calendar.instantOf(world.store.get(ref).metadata.creationTimestamp) / 1000;
const stuckIn = ({ expectations }) => expectations.at(-1);

test("pre hooks run by weight, each to its end, then the release, then post hooks", async () => {
  const pod = {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "first", annotations: helm("pre-install", -1) },
    spec: { ...podSpec(), restartPolicy: "Never" },
  };
  const { world, result } = await release([
    job("last", helm("post-upgrade")),
    web,
    job("a-second", helm("pre-install,pre-upgrade")),
    pod,
    job("never", helm("test"), { memory: "500Gi" }),
  ]);
  const refs = ["Pod/default/first", "Job/default/a-second", "Deployment/default/web", "Job/default/last"];
  expect(refs.map((ref) => createdAtS(world, ref))).toEqual([60, 125, 190, 190]);
  expect(world.store.get("Job/default/never")).toBeUndefined();
  expect(result.ok).toBe(true);
});

test.each([
  [{ memory: "500Gi" }, "did not finish within its timeout of 5m"],
  [{ "simsched/run-for": "6m" }, "did not finish within its timeout of 5m"],
  [{ "simsched/exit-code": "1" }, "failed (BackoffLimitExceeded)"],
])("a hook with %j stops the release", async (behaviour, reason) => {
  const { world, result } = await release([web, job("migrate", helm("pre-upgrade"), behaviour)]);
  expect(world.store.get("Deployment/default/web")).toBeUndefined();
  expect(stuckIn(result).verdict).toBe("violated");
  expect(stuckIn(result).detail).toMatch(/^Job\/default\/migrate is stuck/);
  expect(stuckIn(result).detail).toContain(`This Helm hook ${reason}, which stops the release.`);
});

test.each([{ ...helm("pre-upgrade"), "simsched/hook-timeout": "10m" }, { "argocd.argoproj.io/hook": "PreSync" }])(
  "a hook with %j may take longer",
  async (annotations) => {
    const { world, result } = await release([web, job("migrate", annotations, { "simsched/run-for": "6m" })]);
    expect([createdAtS(world, "Deployment/default/web"), result.ok]).toEqual([425, true]);
  },
);

test("a hook takes the place of its earlier run, whose template could not be changed", async () => {
  const objects = [job("migrate", helm("pre-upgrade"), { "simsched/run-for": "1h" })];
  const { world, result } = await release([web, job("migrate", helm("pre-upgrade"))], { objects });
  expect([createdAtS(world, "Job/default/migrate"), createdAtS(world, "Deployment/default/web")]).toEqual([60, 125]);
  expect(result.ok).toBe(true);
});

test("among the objects of time 0, a hook is created with the rest", async () => {
  const { world, result } = await play({
    nodes,
    objects: [web, job("migrate", helm("pre-install"), { memory: "500Gi" })],
  });
  expect([createdAtS(world, "Deployment/default/web"), stuckIn(result).verdict]).toEqual([0, "violated"]);
});

test("a run that ends before the release is applied does not pass", async () => {
  const { result } = await release([web, job("migrate", helm("pre-upgrade"))], { until: "90s" });
  expect(stuckIn(result)).toMatchObject({
    verdict: "inconclusive",
    detail: expect.stringContaining("unfinished-release"),
  });
});
