import { describe, expect, it } from "vitest";
import { sourceOf } from "../../testing/play.ts";
import { capacity } from "./capacity.ts";

const ask = (scenario, question) => capacity(sourceOf(scenario), question);

const nodes = [{ name: "n", count: 2, cpu: 4, memory: "8Gi" }];
const web = { name: "web", cpu: 1, memory: "1Gi", replicas: 2 };
const target = { apiVersion: "apps/v1", kind: "Deployment", name: "web" };
const object = (apiVersion, kind, spec, more) => ({ apiVersion, kind, metadata: { name: "web" }, spec, ...more });
const hpa = (maxReplicas) =>
  object("autoscaling/v2", "HorizontalPodAutoscaler", { scaleTargetRef: target, minReplicas: 2, maxReplicas });
const scaledObject = (maxReplicaCount) =>
  object("keda.sh/v1alpha1", "ScaledObject", {
    scaleTargetRef: target,
    minReplicaCount: 2,
    maxReplicaCount,
    triggers: [{ type: "cpu", metricType: "Utilization", metadata: { value: "50" } }],
  });
const vpa = (cpu) =>
  object(
    "autoscaling.k8s.io/v1",
    "VerticalPodAutoscaler",
    { targetRef: target, updatePolicy: { updateMode: "Off" } },
    cpu && { status: { recommendation: { containerRecommendations: [{ containerName: "web", target: { cpu } }] } } },
  );
const cluster = (objects, workload = web) => ({ nodes, workloads: [workload], objects });
const freeCpu = ({ headroom }) => headroom.pools[0].free.cpu;

describe("with every HPA at its maximum", () => {
  const whatIf = ["hpa-max"];

  it.each([hpa, scaledObject])("fits up to the last pod: %o", async (autoscaler) => {
    const full = await ask(cluster([autoscaler(8)]), { whatIf });
    expect([full.status, freeCpu(full)]).toEqual(["ok", 0]);
    const over = await ask(cluster([autoscaler(9)]), { whatIf });
    expect(over).toMatchObject({ status: "failed", broken: [{ workload: "Deployment/default/web" }] });
  });

  it("does not fit where the workload was stuck already", async () => {
    const result = await ask(cluster([hpa(8)], { ...web, cpu: 3, replicas: 3 }), { whatIf });
    expect(result).toMatchObject({ status: "failed", broken: [{ workload: "Deployment/default/web" }], earlier: [] });
  });

  it("sizes a pool", async () => {
    expect(await ask(cluster([hpa(13)]), { whatIf, nodesOf: "n" })).toMatchObject({ status: "ok", answer: 4 });
  });

  it("is inconclusive where an HPA does not scale", async () => {
    const { status, unmodelled } = await ask(cluster([hpa(99)], { ...web, replicas: 0 }), { whatIf });
    expect([status, unmodelled[0].id]).toEqual(["inconclusive", "what-if/HorizontalPodAutoscaler/default/web"]);
  });

  it("refuses an input with none", () => expect(ask(cluster([]), { whatIf })).rejects.toThrow("the input has none"));
});

describe("with every VPA recommendation applied", () => {
  const whatIf = ["vpa-target"];

  it("rolls the new requests out", async () => {
    const grown = await ask(cluster([vpa("1500m")]), { whatIf });
    expect([grown.status, freeCpu(grown)]).toEqual(["ok", 5000]);
    expect((await ask(cluster([vpa("5")]), { whatIf })).status).toBe("failed");
  });

  it("goes together with the HPAs' maximum", async () => {
    const both = await ask(cluster([vpa("500m"), hpa(12)]), { whatIf: ["hpa-max", "vpa-target"] });
    expect([both.status, freeCpu(both)]).toEqual(["ok", 2000]);
  });

  it.each([
    ["there is no recommendation", cluster([vpa()])],
    ["the pods are not replaced", cluster([vpa("5")], { ...web, spec: { paused: true }, runningOn: ["n-1", "n-2"] })],
  ])("is no pass where %s", async (_, scenario) => {
    expect((await ask(scenario, { whatIf })).ok).toBe(false);
  });
});

it("warns of pods without requests, and of no others", async () => {
  const messagesFor = async (workload) =>
    (await ask(cluster([], workload), { nodesOf: "n" })).notices.map(({ message }) => message);
  expect(await messagesFor({ name: "jvm", cpu: 1, replicas: 3 })).toEqual([
    expect.stringMatching(/^3 of 3 pods have no memory request/),
  ]);
  expect(await messagesFor(web)).toEqual([]);
});

it("gives a shape its labels and taints", async () => {
  const allocatable = { cpu: 8, memory: "8Gi" };
  const { shapes } = await ask(cluster([], { ...web, pod: { nodeSelector: { disk: "ssd" } } }), {
    nodesOf: "n",
    shapes: [
      { name: "ssd", allocatable, labels: { disk: "ssd" } },
      { name: "tainted", allocatable, labels: { disk: "ssd" }, taints: [{ key: "gpu", effect: "NoSchedule" }] },
    ],
  });
  expect(Object.fromEntries(shapes.map(({ name, answer }) => [name, answer]))).toMatchObject({ ssd: 1, tainted: null });
});
