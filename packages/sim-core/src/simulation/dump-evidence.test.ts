// What a dump shows, and the changes after which that no longer holds.
import { describe, expect, test } from "vitest";
import {
  container,
  dumped,
  liveWeb,
  object,
  outcomeOf,
  WEB,
  web,
  webhook,
} from "../admission/external/testing/cluster.ts";

const restart = { at: "1m", restart: "deployment/web" };
const inDefault = { metadata: { namespace: "default" } };
const up = { expect: [{ name: "up", from: "5m", available: { target: "deployment/web", atLeast: 1 } }], until: "10m" };

describe("a pod that a dump shows failing to start", () => {
  const waiting = (reason) => [{ name: "web", state: { waiting: { reason } } }];
  function withStatus(status) {
    const [deployment, pod] = liveWeb();
    return [deployment, { ...pod, status: { conditions: [{ type: "Ready", status: "False" }], ...status } }];
  }
  const unpulled = withStatus({ phase: "Pending", containerStatuses: waiting("ImagePullBackOff") });
  const crashing = withStatus({ phase: "Running", containerStatuses: waiting("CrashLoopBackOff") });

  test.each([
    ["cannot pull", unpulled, {}, "failed"],
    [
      "crashed in init",
      withStatus({ phase: "Pending", initContainerStatuses: [{ name: "a", restartCount: 9 }] }),
      {},
      "failed",
    ],
    [
      "is only being created",
      withStatus({ phase: "Pending", containerStatuses: waiting("ContainerCreating") }),
      {},
      "ok",
    ],
    ["is restarted as it is", crashing, { timeline: [restart] }, "failed"],
    ["gets a new image", unpulled, { apply: [web({ image: "web:2" })] }, "ok"],
    ["is said to start", crashing, { apply: [web({ metadata: { annotations: { "simsched/startup": "5s" } } })] }, "ok"],
  ])("%s", async (_, objects, change, outcome) => {
    expect(await outcomeOf({ objects, ...up, ...change })).toBe(outcome);
  });
});

describe("a webhook that admitted the live pods", () => {
  const inGuard = { metadata: { namespace: "guard" } };
  const settings = (data) => object("v1", "ConfigMap", "settings", { ...inGuard, data });

  test.each([
    ["a new tag", [web({ image: "web:2" })], "ok"],
    ["latest", [web({ image: "web:latest" })], "inconclusive webhook/guard"],
    ["another registry", [web({ image: "example.com/web:1" })], "inconclusive webhook/guard"],
    ["the host's network", [web({ hostNetwork: true })], "inconclusive webhook/guard"],
    ["its own settings as they are", [settings({ a: "1" }), web({ image: "web:2" })], "ok"],
    ["its own settings changed", [settings({ a: "2" }), web({ image: "web:2" })], "inconclusive webhook/guard"],
  ])("is asked about %s", async (_, apply, outcome) => {
    const objects = [dumped(webhook("Validating")), dumped(settings({ a: "1" })), ...liveWeb()];
    expect(await outcomeOf({ objects, apply })).toBe(outcome);
  });
});

test.each([
  [web(), `inconclusive injection/${WEB}`],
  [web({ metadata: { labels: { "sidecar.istio.io/inject": "false" } } }), "ok"],
  [web({ containers: [container("web"), container("istio-proxy")] }), "ok"],
])("a new workload in a mesh whose webhook is not in the input: case %#", async (manifest, outcome) => {
  const namespace = object("v1", "Namespace", "default", { metadata: { labels: { "istio-injection": "enabled" } } });
  expect(await outcomeOf({ objects: [namespace, manifest] })).toBe(outcome);
});

describe("a change that another controller acts on", () => {
  const values = (data) => object("v1", "ConfigMap", "values", { ...inDefault, data });
  const usingValues = { volumes: [{ name: "values", configMap: { name: "values" } }] };

  test.each([
    ["1", "ok"],
    ["30", "inconclusive resource/HelmRelease/default/web"],
  ])("a HelmRelease's values, with replicas %s", async (replicas, outcome) => {
    const spec = { valuesFrom: [{ kind: "ConfigMap", name: "values" }] };
    const release = dumped(object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "web", { ...inDefault, spec }));
    const objects = [release, dumped(values({ replicas: "1" }))];
    expect(await outcomeOf({ objects, apply: [values({ replicas })] })).toBe(outcome);
  });

  test.each([
    [{ "reloader.stakater.com/auto": "true" }, "2", "failed"],
    [{ "configmap.reloader.stakater.com/reload": "other, values" }, "2", "failed"],
    [{ "reloader.stakater.com/auto": "true" }, "1", "ok"],
    [{}, "2", "ok"],
  ])("a ConfigMap of a workload with %j and no room to surge, set to %s", async (annotations, a, outcome) => {
    const manifest = web({ metadata: { annotations }, containers: [container("web", "3")], ...usingValues });
    const scenario = { nodes: [{ name: "n-1", cpu: 4, memory: "8Gi" }], apply: [values({ a })] };
    expect(await outcomeOf({ ...scenario, objects: [dumped(values({ a: "1" })), ...liveWeb({}, manifest)] })).toBe(
      outcome,
    );
  });

  test.each([
    [
      true,
      { timeline: [{ at: "1m", scale: { target: "deployment/web", replicas: 2 } }] },
      "inconclusive operator/Application/default/web",
    ],
    [false, { timeline: [{ at: "1m", scale: { target: "deployment/web", replicas: 2 } }] }, "ok"],
    [true, { apply: [web({ image: "web:2" })] }, "ok"],
  ])("a workload of an Application with selfHeal %s: %j", async (selfHeal, change, outcome) => {
    const application = object("argoproj.io/v1alpha1", "Application", "web", {
      ...inDefault,
      spec: { syncPolicy: { automated: { selfHeal } } },
      status: { resources: [{ kind: "Deployment", namespace: "default", name: "web" }] },
    });
    expect(await outcomeOf({ objects: [dumped(application), ...liveWeb()], ...change })).toBe(outcome);
  });

  test("the deletion of a CustomResourceDefinition", async () => {
    const objects = [dumped(object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "widgets.example.com"))];
    const timeline = [{ at: "1m", delete: "crd/widgets.example.com" }];
    expect(await outcomeOf({ objects, timeline })).toBe(
      "inconclusive resource/CustomResourceDefinition/widgets.example.com",
    );
  });

  test("the loss of an operator's pod, once a Deployment has been deleted", async () => {
    const ownerReferences = [{ apiVersion: "example.com/v1", kind: "Database", name: "db", controller: true }];
    const pod = object("v1", "Pod", "db-0", {
      metadata: { ownerReferences },
      spec: { nodeName: "n-2", containers: [container("db")] },
    });
    const [objects, drain] = [[pod, ...liveWeb()], { at: "2m", drain: "node/n-2" }];
    expect(await outcomeOf({ objects, timeline: [drain] })).toBe("ok");
    expect(await outcomeOf({ objects, timeline: [{ at: "1m", delete: "deployment/web" }, drain] })).toBe(
      "inconclusive operator/Database/default/db",
    );
  });

  test.each([
    ["nothing uses", [], "inconclusive hook/Job/default/migrate"],
    ["a live pod uses", liveWeb({}, web(usingValues)), "ok"],
  ])("a hook that needs a ConfigMap of its release, which %s", async (_, objects, outcome) => {
    const hook = object("batch/v1", "Job", "migrate", {
      metadata: { annotations: { "helm.sh/hook": "pre-install" } },
      spec: { template: { spec: { restartPolicy: "Never", containers: [container("migrate")], ...usingValues } } },
    });
    expect(await outcomeOf({ objects, timeline: [{ at: "1m", apply: [values({}), hook] }] })).toBe(outcome);
  });
});

test("a rollout that passes its progress deadline violates rolledOut, although it finishes", async () => {
  const rolling = (startup) => ({
    objects: liveWeb(),
    apply: [web({ metadata: { annotations: { "simsched/startup": startup } } })],
    expect: [{ name: "rolls", rolledOut: { target: "deployment/web", within: "1h" } }],
  });
  expect([await outcomeOf(rolling("9m")), await outcomeOf(rolling("11m"))]).toEqual(["ok", "failed"]);
});

test("a run that ends before its timeline does is no pass", async () => {
  expect(await outcomeOf({ objects: liveWeb(), until: "30s", timeline: [restart] })).toBe("inconclusive");
});
