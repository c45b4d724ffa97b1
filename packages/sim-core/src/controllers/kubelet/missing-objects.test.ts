import { describe, expect, it } from "vitest";
import { prove } from "../../analysis/prove/prove.ts";
import { play, prepared } from "../../testing/play.ts";
import { doubtsIn, messagesOf, nodes, object } from "../testing/lifecycle.ts";

const restart = { at: "2m", restart: "deployment/web" };
const container = (fields) => ({ containers: [{ name: "web", ...fields }] });
const volume = (source) => ({ volumes: [{ name: "v", ...source }] });
const scenarioOf = (kind, pod, ...later) => ({
  nodes,
  objects: [object(kind, "x")],
  workloads: [{ name: "web", runningOn: ["worker-1"], pod }],
  timeline: [{ at: "1m", delete: `${kind}/x` }, restart, ...later],
});
const unmounted = (kind) => `MountVolume.SetUp failed for volume "v" : ${kind} "x" not found`;

describe.each([
  ["ConfigMap", container({ envFrom: [{ configMapRef: { name: "x" } }] }), "Failed", 'Error: configmap "x" not found'],
  [
    "Secret",
    container({ env: [{ name: "A", valueFrom: { secretKeyRef: { name: "x", key: "a" } } }] }),
    "Failed",
    'Error: secret "x" not found',
  ],
  ["ConfigMap", volume({ configMap: { name: "x" } }), "FailedMount", unmounted("configmap")],
  ["Secret", volume({ secret: { secretName: "x" } }), "FailedMount", unmounted("secret")],
  ["Secret", volume({ projected: { sources: [{ secret: { name: "x" } }] } }), "FailedMount", unmounted("secret")],
  [
    "ServiceAccount",
    { serviceAccountName: "x" },
    "FailedCreate",
    'error looking up service account default/x: serviceaccount "x" not found',
  ],
])("a %s needed as %j", (kind, pod, reason, message) => {
  const scenario = scenarioOf(kind, pod);

  it("stops new pods once it is deleted", async () => {
    const { world, result } = await play(scenario);
    expect([result.status, messagesOf(world, reason)[0]]).toEqual(["failed", expect.stringContaining(message)]);
    expect((await prove(await prepared(scenario))).status).toBe("failed");
  });

  it("stops them when a variant removes it", async () => {
    const variants = [{ name: "pruned", remove: [`${kind}/x`] }];
    const { result } = await play({ ...scenario, timeline: [restart], variants }, { variant: "pruned" });
    expect(result.status).toBe("failed");
  });

  it("frees them when it is back", async () => {
    const { result } = await play(scenarioOf(kind, pod, { at: "3m", apply: [object(kind, "x")] }));
    expect(result.status).toBe("ok");
  });

  it("is no fault when the input does not cover it", async () => {
    const { result } = await play({ ...scenario, objects: [], timeline: [restart] });
    expect(result).toMatchObject({ status: "ok", unmodelled: [] });
  });
});

it.each([
  volume({ configMap: { name: "x", optional: true } }),
  container({ envFrom: [{ configMapRef: { name: "x", optional: true } }] }),
  {
    ...container({ volumeMounts: [{ name: "tmp", mountPath: "/tmp" }] }),
    volumes: [{ name: "v", configMap: { name: "x" } }, { name: "tmp" }],
  },
])("%j does not need its ConfigMap", async (pod) => {
  expect((await play(scenarioOf("ConfigMap", pod))).result.status).toBe("ok");
});

it("keeps a pod from starting again after its node was down", async () => {
  const timeline = [
    { at: "1m", delete: "cm/x" },
    { at: "2m", fail: "node/worker-1" },
    { at: "4m", recover: "node/worker-1" },
  ];
  const { simulation } = await play({ ...scenarioOf("ConfigMap", volume({ configMap: { name: "x" } })), timeline });
  expect(simulation.ending().stuck).toMatchObject([{ rules: ["FailedMount"] }]);
});

it("doubts new pods whose pull secret is gone", async () => {
  const { result } = await play(scenarioOf("Secret", { imagePullSecrets: [{ name: "x" }] }));
  expect(doubtsIn(result)).toEqual(["image-pull/Secret/default/x"]);
});

const variable = (valueFrom) => container({ env: [{ name: "A", valueFrom }] });
const items = [{ key: "a", path: "a" }];

describe.each([
  [
    "ConfigMap",
    variable({ configMapKeyRef: { name: "x", key: "a" } }),
    "Failed",
    "couldn't find key a in ConfigMap default/x",
  ],
  ["Secret", variable({ secretKeyRef: { name: "x", key: "a" } }), "Failed", "couldn't find key a in Secret default/x"],
  ["ConfigMap", volume({ configMap: { name: "x", items } }), "FailedMount", "non-existent config key: a"],
  ["Secret", volume({ secret: { secretName: "x", items } }), "FailedMount", "non-existent secret key: a"],
])("a key of a %s needed as %j", (kind, pod, reason, message) => {
  const holding = (data) => ({ ...object(kind, "x"), data });
  const renaming = (...later) => ({
    ...scenarioOf(kind, pod),
    objects: [holding({ a: "YQ==" })],
    timeline: [{ at: "1m", apply: holding({ b: "YQ==" }) }, restart, ...later],
  });

  it("stops new pods once it is renamed", async () => {
    const { world, result } = await play(renaming());
    expect([result.status, messagesOf(world, reason)[0]]).toEqual(["failed", expect.stringContaining(message)]);
  });

  it("lets them start when it is back", async () => {
    const { result } = await play(renaming({ at: "3m", apply: holding({ a: "YQ==" }) }));
    expect(result.status).toBe("ok");
  });

  it("is taken to come when the object has no keys", async () => {
    const { result } = await play({ ...scenarioOf(kind, pod), timeline: [restart] });
    expect(result.status).toBe("ok");
  });
});
