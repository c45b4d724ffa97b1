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
