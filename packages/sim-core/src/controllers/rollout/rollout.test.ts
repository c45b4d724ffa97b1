import { describe, expect, test } from "vitest";
import { change, dumpOf, playWith, requests, resource } from "../operators/testing/cluster.ts";

const labels = { app: "shop" };
const podsOf = (cpu) => ({
  selector: { matchLabels: labels },
  template: {
    metadata: { labels },
    spec: { containers: [{ name: "shop", image: "shop:1", resources: requests(cpu) }] },
  },
});
const rollout = (strategy, spec = {}, cpu = "100m") =>
  resource("argoproj.io/v1alpha1", "Rollout", "shop", { replicas: 4, strategy, ...podsOf(cpu), ...spec });
const canary = (steps, more = {}) => ({ canary: { steps, ...more } });
const blueGreen = (more = {}) => ({ blueGreen: { activeService: "shop", ...more } });
const RESTART = { timeline: [{ at: "1m", restart: "rollout/shop" }] };
const ROLLED_OUT = { expect: [{ name: "done", rolledOut: { target: "rollout/shop", within: "30m" } }] };

/** The size of each ReplicaSet, oldest first. */
async function sizesAt(until, object) {
  const { world } = await playWith([object], { ...RESTART, until });
  return world.store.list("ReplicaSet").map(({ spec }) => spec.replicas);
}

describe("a canary", () => {
  const pause = { pause: { duration: "10m" } };

  test.each([
    [10, 25, [8, 3]],
    [10, 41, [6, 4]],
    [4, 25, [3, 1]],
    [4, 5, [4, 1]],
    [1, 50, [1, 1]],
  ])("of %i replicas at weight %i pauses with %j pods", async (replicas, setWeight, sizes) => {
    const object = rollout(canary([{ setWeight }, pause]), { replicas });
    expect([await sizesAt("5m", object), await sizesAt("15m", object)]).toEqual([sizes, [0, replicas]]);
  });

  test("with a traffic router keeps the stable pods, unless they scale with their traffic", async () => {
    const routed = (more) => rollout(canary([{ setWeight: 50 }, pause], { trafficRouting: { nginx: {} }, ...more }));
    expect(await sizesAt("5m", routed())).toEqual([4, 2]);
    expect(await sizesAt("5m", routed({ dynamicStableScale: true }))).toEqual([2, 2]);
  });

  test("takes analyses to pass and promotions to come, and says so", async () => {
    const steps = [{ setWeight: 25 }, { analysis: { templates: [] } }, { pause: {} }];
    const { result } = await playWith([rollout(canary(steps))], { ...RESTART, ...ROLLED_OUT });
    expect(result.status).toBe("ok");
    expect(JSON.stringify(result)).toMatch(/rollout\/analyses.*rollout\/promotions/);
  });

  test("is in doubt with an experiment", async () => {
    expect((await playWith([rollout(canary([{ experiment: {} }]))], RESTART)).result.status).toBe("inconclusive");
  });

  test("stalls with no room to surge, and goes on if a pod may stop", async () => {
    const ending = async (more) =>
      (await playWith([rollout(canary([], more), { replicas: 3 }, 3)], RESTART)).result.ending;
    expect([await ending(), await ending({ maxUnavailable: 1 })]).toEqual(["stuck", "settled"]);
  });

  test("drops a revision that cannot start when a good one follows", async () => {
    const object = rollout(canary([{ setWeight: 50 }]));
    const timeline = [change(object, podsOf(64)), change(object, podsOf("200m"), "9m")];
    const { result, pods } = await playWith([object], { timeline });
    expect([result.status, pods.map(({ spec }) => spec.containers[0].resources.requests.cpu)]).toEqual([
      "ok",
      Array(4).fill("200m"),
    ]);
  });
});

describe("blue-green", () => {
  test("previews, runs both in full, and keeps the old pods for a while", async () => {
    const object = rollout(blueGreen({ previewReplicaCount: 1, autoPromotionSeconds: 60, scaleDownDelaySeconds: 300 }));
    const sizes = [await sizesAt("90s", object), await sizesAt("5m", object), await sizesAt("9m", object)];
    expect(sizes).toEqual([
      [4, 1],
      [4, 4],
      [0, 4],
    ]);
  });

  test("stalls without room for both, or with anti-affinity and no other node", async () => {
    const apart = blueGreen({ antiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: {} } });
    for (const object of [rollout(blueGreen(), { replicas: 3 }, 3), rollout(apart, { replicas: 3 })])
      expect((await playWith([object], RESTART)).result.waits.map(({ problem }) => problem)).toContain(
        "rolloutStalled",
      );
  });

  test("stalls once its Service is deleted", async () => {
    const service = resource("v1", "Service", "shop", { ports: [{ port: 80 }] });
    const { result } = await playWith([service, rollout(blueGreen())], {
      timeline: [{ at: "1m", delete: "service/shop" }],
    });
    expect(result.waits).toMatchObject([{ problem: "rolloutStalled" }]);
  });
});

describe("workloadRef", () => {
  const source = (replicas) => resource("apps/v1", "Deployment", "source", { replicas, ...podsOf("100m") });
  const referring = (more) =>
    rollout(canary([]), {
      template: undefined,
      selector: undefined,
      workloadRef: { kind: "Deployment", name: "source", ...more },
    });

  test("follows the Deployment's template, and can be restarted", async () => {
    const objects = [referring(), source(0)];
    expect((await playWith(objects, { ...RESTART, ...ROLLED_OUT })).result.status).toBe("ok");
    const { result } = await playWith(objects, { timeline: [change(source(0), podsOf(64))] });
    expect(result.waits.map(({ workload }) => workload)).toContain("Rollout/default/shop");
  });

  test("scales the Deployment down if it is asked to", async () => {
    expect((await playWith([referring(), source(2)])).pods).toHaveLength(6);
    expect((await playWith([referring({ scaleDown: "onsuccess" }), source(2)])).pods).toHaveLength(4);
  });

  test("waits for a Deployment that is not there", async () => {
    expect((await playWith([referring()])).result.status).toBe("failed");
  });
});

describe("in a dump", () => {
  const object = rollout(
    canary([{ setWeight: 25 }, { pause: {} }], { stableMetadata: { labels: { role: "stable" } } }),
  );
  async function dump(kinds = /./) {
    const objects = dumpOf((await playWith([object])).world).filter(({ kind }) => kinds.test(kind));
    const { currentPodHash } = objects.find(({ kind }) => kind === "Rollout").status;
    return JSON.parse(JSON.stringify(objects).replaceAll(currentPodHash, "argoshash"));
  }

  test.each([/./, /^(?!ReplicaSet)/])("it starts no rollout, with the kinds %s", async (kinds) => {
    const { result, said } = await playWith(await dump(kinds), { timeline: [{ at: "1m", apply: [object] }] });
    expect([result.status, said("ScalingReplicaSet"), said("SuccessfulCreate")]).toEqual(["ok", [], []]);
  });

  test("a patch before time 0 starts one", async () => {
    const { result } = await playWith(await dump(), { patch: [change(object, podsOf(64)).patch] });
    expect(result.status).toBe("failed");
  });

  test("its ReplicaSet stands alone if the dump lacks the Rollout", async () => {
    const { result } = await playWith((await dump()).filter(({ kind }) => kind !== "Rollout"));
    expect(Object.keys(result.workloads)).toEqual(["ReplicaSet/default/shop-argoshash"]);
  });
});

test.each([
  [{}, /exactly one of canary and blueGreen/],
  [canary([{ setWeight: 120 }]), /must be at most 100/],
  [canary([{ pause: { duration: "soon" } }]), /not a duration/],
  [canary([{ setWieght: 20 }]), /Did you mean setWeight/],
])("the strategy %j is refused", async (strategy, message) => {
  await expect(playWith([rollout(strategy)])).rejects.toThrow(message);
});

test("a preview that is Ready while active pods are lost is doubted, since it gets no traffic", async () => {
  const doubtsAfter = async (...more) => {
    const waiting = rollout(blueGreen({ autoPromotionSeconds: 3600 }));
    return (await playWith([waiting], { timeline: [...RESTART.timeline, ...more] })).doubts;
  };
  expect(await doubtsAfter()).toEqual([]);
  expect(await doubtsAfter({ at: "5m", drain: "node/a" })).toEqual([expect.stringContaining("lacks active pods")]);
});
