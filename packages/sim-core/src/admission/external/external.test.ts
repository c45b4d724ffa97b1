import { describe, expect, test } from "vitest";
import { admitManifests } from "../../analysis/admit.ts";
import { play } from "../../testing/play.ts";
import { messagesOf } from "../../testing/world.ts";
import { constraint, dumped, nodes, object, on, outcomeOf, web, webhook } from "./testing/cluster.ts";

const DOUBTED = "inconclusive webhook/guard";
const condition = (expression) => ({ matchConditions: [{ name: "it", expression }] });
const namespace = (metadata) => object("v1", "Namespace", "default", { metadata });
const running = { name: "web", cpu: "100m", runningOn: ["n-1"] };

describe("a webhook on what the run creates", () => {
  test.each([
    [{}, DOUBTED],
    [on("*"), DOUBTED],
    [on("pods/*"), DOUBTED],
    [on("replicasets"), DOUBTED],
    [on("pods", ["UPDATE"]), "ok"],
    [on("pods/exec", ["*"]), "ok"],
    [on("pods", ["*"], { apiGroups: ["apps"] }), "ok"],
    [on("pods", ["*"], { apiVersions: ["v2"] }), "ok"],
    [on("*", ["*"], { scope: "Cluster" }), "ok"],
    [{ objectSelector: { matchLabels: { app: "web" } } }, DOUBTED],
    [{ objectSelector: { matchLabels: { app: "db" } } }, "ok"],
    [{ namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": "default" } } }, DOUBTED],
    [{ namespaceSelector: { matchLabels: { mesh: "on" } } }, "ok"],
    [condition("object.metadata.labels.app == 'web'"), DOUBTED],
    [condition("request.namespace != 'default'"), "ok"],
    [condition("request.userInfo.username == 'nobody'"), DOUBTED],
    [condition("unknown()"), DOUBTED],
    [condition(undefined), DOUBTED],
  ])("%j: %s", async (fields, outcome) => {
    const hook = webhook("Validating", fields);
    expect(await outcomeOf({ objects: [hook, web()] })).toBe(outcome);
    expect((await admitManifests([web()], [hook])).ok).toBe(
      outcome === "ok" || fields.rules?.[0].resources[0] === "replicasets",
    );
  });

  test.each([
    ["Validating", "failed"],
    ["Mutating", DOUBTED],
  ])("could cure a pod that fits nowhere only by changing it: %s", async (phase, outcome) => {
    expect(await outcomeOf({ objects: [webhook(phase)], workloads: [{ name: "web", cpu: 64 }] })).toBe(outcome);
  });

  const budget = object("policy/v1", "PodDisruptionBudget", "it", { spec: { maxUnavailable: 1, selector: {} } });
  test.each([
    ["poddisruptionbudgets", budget],
    ["configmaps", object("v1", "ConfigMap", "it")],
    ["featureflags", object("example.com/v1", "FeatureFlag", "it", { spec: { enabled: true } })],
    ["featureflags", object("example.com/v2", "FeatureFlag", "it", { spec: { enabled: true } })],
    ["priorityclasses", object("scheduling.k8s.io/v1", "PriorityClass", "it", { value: 1 })],
  ])("could refuse an apply of %s", async (resource, manifest) => {
    const outcomeOn = (named) => outcomeOf({ objects: [webhook("Validating", on(named))], apply: [manifest] });
    expect([await outcomeOn(resource), await outcomeOn("secrets")]).toEqual([DOUBTED, "ok"]);
  });

  test("gets no webhook configuration, nor a namespace that is described with it", async () => {
    const all = webhook("Validating", on("*"));
    expect(await outcomeOf({ objects: [all, namespace()], apply: [webhook("Mutating")] })).toBe("ok");
    expect(await outcomeOf({ objects: [dumped(all), namespace()] })).toBe(DOUBTED);
  });

  test("is bad input when it cannot be read", async () => {
    await expect(outcomeOf({ objects: [webhook("Mutating", on("pods", ["PATCH"]))] })).rejects.toMatchObject({
      problems: [{ path: ["webhooks", 0, "rules", 0, "operations", 0] }],
    });
  });
});

describe("a request that skips the chain", () => {
  const ACTS = {
    drain: { drain: "node/n-1" },
    cordon: { cordon: "node/n-2" },
    scale: { scale: { target: "deployment/web", replicas: 2 } },
    delete: { delete: "deployment/web" },
  };
  test.each([
    [on("pods/eviction"), ["drain"]],
    [on("pods/binding"), ["drain", "scale"]],
    [on("pods", ["DELETE"]), ["drain", "delete"]],
    [on("*/scale", ["UPDATE"]), ["scale"]],
    [on("nodes", ["UPDATE"]), ["drain", "cordon"]],
    [on("*/*", ["*"]), Object.keys(ACTS)],
    [{ ...on("pods/eviction"), objectSelector: { matchLabels: { app: "web" } } }, []],
    [{ ...on("nodes", ["UPDATE"]), name: "vnode.vpc.k8s.aws" }, []],
  ])("reaches %j in %j", async (fields, doubted) => {
    for (const [name, act] of Object.entries(ACTS)) {
      const scenario = {
        objects: [webhook("Validating", fields)],
        workloads: [running],
        timeline: [{ at: "1m", ...act }],
      };
      expect([name, await outcomeOf(scenario)]).toEqual([name, doubted.includes(name) ? DOUBTED : "ok"]);
    }
  });
});

describe("Gatekeeper", () => {
  const TEAM = "inconclusive gatekeeper/team";
  const own = (fields) => webhook("Validating", { name: "validation.gatekeeper.sh", ...on("*"), ...fields });
  const assign = (kind) =>
    object("mutations.gatekeeper.sh/v1", "Assign", "team", { spec: { applyTo: [{ groups: [""], kinds: [kind] }] } });

  test.each([
    [[constraint({})], TEAM],
    [[constraint({ kinds: [] })], TEAM],
    [[constraint({ kinds: [{ kinds: ["Ingress"] }] })], "ok"],
    [[constraint({ namespaces: ["def*"] })], TEAM],
    [[constraint({ namespaces: ["shop"] })], "ok"],
    [[constraint({ excludedNamespaces: ["*ault"] })], "ok"],
    [[constraint({ labelSelector: { matchLabels: { app: "db" } } })], "ok"],
    [[constraint({ namespaceSelector: { matchLabels: { team: "a" } } })], "ok"],
    [[constraint({}, { enforcementAction: "dryrun" })], "ok"],
    [[constraint({}, { enforcementAction: "scoped", scopedEnforcementActions: [{ action: "warn" }] })], "ok"],
    [[constraint({}, { enforcementAction: "scoped", scopedEnforcementActions: [{ action: "deny" }] })], TEAM],
    [[assign("Pod")], TEAM],
    [[assign("Service")], "ok"],
    [[own()], DOUBTED],
    [[own(), constraint({})], TEAM],
    [[own(), constraint({ namespaces: ["shop"] })], "ok"],
    [[own({ namespaceSelector: { matchLabels: { team: "a" } } }), constraint({})], "ok"],
  ])("case %#: %j", async (objects, outcome) => {
    expect(await outcomeOf({ objects, apply: [web()] })).toBe(outcome);
    expect((await admitManifests([web()], objects)).status).toBe(outcome.split(" ")[0]);
  });
});

describe("a known webhook", () => {
  const annotated = (annotations) => [web({ metadata: { annotations } })];
  const otel = { name: "mpod.kb.io", clientConfig: { service: { namespace: "o", name: "opentelemetry-operator" } } };
  const linkerd = { name: "linkerd-proxy-injector.linkerd.io" };
  const meshed = namespace({ annotations: { "linkerd.io/inject": "enabled" } });
  const balancer = { name: "mpod.elbv2.k8s.aws" };
  const gated = namespace({ labels: { "elbv2.k8s.aws/pod-readiness-gate-inject": "enabled" } });
  const service = (app) => object("v1", "Service", app, { spec: { selector: { app } } });

  test.each([
    [{ name: "iam-for-pods.amazonaws.com" }, [web()], "ok"],
    [{ name: "mpod.vpc.k8s.aws" }, [web()], "ok"],
    [{ name: "mpod.vpc.k8s.aws" }, [web({ nodeSelector: { "kubernetes.io/os": "windows" } })], DOUBTED],
    [balancer, [web(), service("web")], "ok"],
    [balancer, [web(), service("web"), gated], DOUBTED],
    [balancer, [web(), service("db"), gated], "ok"],
    [linkerd, [web()], "ok"],
    [linkerd, [web(), meshed], DOUBTED],
    [linkerd, [...annotated({ "linkerd.io/inject": "disabled" }), meshed], "ok"],
    [{ name: "vault.hashicorp.com" }, annotated({ "vault.hashicorp.com/agent-inject": "true" }), DOUBTED],
    [otel, [web()], "ok"],
    [otel, annotated({ "instrumentation.opentelemetry.io/inject-java": "true" }), DOUBTED],
    [{ name: "mpod.kb.io" }, [web()], DOUBTED],
  ])("case %#: %j", async (fields, objects, outcome) => {
    expect(await outcomeOf({ objects: [webhook("Mutating", fields), ...objects] })).toBe(outcome);
  });
});

describe("a webhook whose pods are down", () => {
  const REFUSAL =
    'Internal error occurred: failed calling webhook "guard.example.com": failed to call webhook: Post "https://guard.guard.svc:443/check?timeout=10s": no endpoints available for service "guard"';
  const service = object("v1", "Service", "guard", {
    metadata: { namespace: "guard" },
    spec: { selector: { app: "guard" } },
  });
  const guard = { name: "guard", namespace: "guard", cpu: "100m", runningOn: ["n-2"] };
  const scaled = (at, replicas) => ({ at, scale: { target: "deployment/guard/guard", replicas } });
  const outage = (fields, more = {}) => ({
    nodes,
    objects: [webhook("Validating", { objectSelector: { matchLabels: { app: "web" } }, ...fields }), service],
    workloads: [running, guard],
    timeline: [scaled("1m", 0), { at: "2m", drain: "node/n-1" }],
    assume: ["webhook/guard"],
    ...more,
  });

  test("refuses as the API server does, until one is Ready again", async () => {
    const { world, result } = await play(outage());
    expect([result.status, messagesOf(world, "FailedCreate")[0]]).toEqual(["failed", `Error creating: ${REFUSAL}`]);
    expect(await outcomeOf(outage({}, { timeline: [...outage().timeline, scaled("5m", 1)] }))).toBe("ok");
  });

  test("refuses once its Service or its workload is gone, and even if it is known", async () => {
    for (const gone of ["service/guard/guard", "deployment/guard/guard"]) {
      const timeline = [{ at: "1m", delete: gone }, outage().timeline[1]];
      expect(await outcomeOf(outage({ name: "vpa.k8s.io" }, { timeline, assume: [] }))).toBe("failed");
    }
  });

  test.each([
    [{ failurePolicy: "Ignore" }, "ok"],
    [on("pods", ["DELETE"]), "failed"],
    [condition(undefined), DOUBTED],
  ])("with %j is %s", async (fields, outcome) => {
    expect(await outcomeOf(outage({ name: "vpa.k8s.io", ...fields }, { assume: [] }))).toBe(outcome);
  });

  test("is only doubted when its workload is not in the input", async () => {
    const scenario = outage(
      { name: "vpa.k8s.io" },
      { workloads: [running], timeline: [outage().timeline[1]], assume: [] },
    );
    expect(await outcomeOf(scenario)).toBe(DOUBTED);
  });

  test("lets in the pods that are installed with it", async () => {
    const workloads = [{ name: "web" }, { ...guard, runningOn: undefined }];
    expect(await outcomeOf(outage({ objectSelector: {} }, { workloads, timeline: [] }))).toBe("ok");
  });
});
