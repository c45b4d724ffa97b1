import { describe, expect, it } from "vitest";
import { LAST_APPLIED_ANNOTATION } from "../../api/well-known.ts";
import { node, workload } from "../../testing/builders.ts";
import { play, sourceOf } from "../../testing/play.ts";

const WEB = "Deployment/default/web";
const web = (spec = {}, pod = {}) => workload("Deployment", "web", { ...spec, pod });
const bare = { containers: [{ name: "main", image: "example.com/app:2" }] };
const dumped = (object, metadata = {}) => ({
  ...object,
  metadata: { ...object.metadata, uid: "u", resourceVersion: "1", ...metadata },
  ...(object.spec && { status: { observedGeneration: 1 } }),
});
const appliedAs = (manifest) => ({ annotations: { [LAST_APPLIED_ANNOTATION]: JSON.stringify(manifest) } });

async function applied(live, manifest, ...others) {
  const objects = [node("a", { labels: { disk: "ssd", pool: "a" } }), live, ...others];
  const { world, result } = await play({ objects, timeline: [{ at: "0s", apply: [manifest] }] });
  const doubts = result.unmodelled.map(({ id }) => id);
  return { spec: world.store.get(WEB)?.spec, status: result.status, doubts, result };
}

describe("with a last-applied annotation", () => {
  it.each([
    ["resets a count that the last manifest had", { replicas: 4 }, 1],
    ["keeps one that it lacked", {}, 3],
  ])("%s", async (_, last, replicas) => {
    const outcome = await applied(dumped(web({ replicas: 3 }), appliedAs(web(last))), web());
    expect(outcome).toMatchObject({ spec: { replicas }, doubts: [], status: "ok" });
  });

  it("keeps what a patch added, and removes what the last manifest had", async () => {
    const last = web({}, { ...bare, nodeSelector: { disk: "ssd" } });
    const live = dumped(web({}, { memory: "3Gi", nodeSelector: { disk: "ssd" } }), appliedAs(last));
    const { spec, doubts } = await applied(live, web({}, bare));
    expect(spec.template.spec.containers[0].resources.requests.memory).toBe("3Gi");
    expect([spec.template.spec.nodeSelector, doubts]).toEqual([undefined, []]);
  });

  it("holds none of its values", () => {
    const last = web({}, { containers: [{ name: "main", args: ["hunter2"], env: [{ name: "A", value: "hunter2" }] }] });
    const { scenario } = sourceOf({
      objects: [dumped(web(), appliedAs(last))],
      timeline: [{ at: "0s", apply: [web()] }],
    }).resolve("base");
    expect(scenario.lastApplied[WEB].fields.spec).toBeDefined();
    expect(JSON.stringify(scenario)).not.toContain("hunter2");
  });
});

describe("with managed fields", () => {
  const inPod = (fields) => ({ "f:template": { "f:spec": fields } });
  const inMain = (fields) => ({ "f:containers": { 'k:{"name":"main"}': fields } });
  const patcher = {
    manager: "kubectl-set",
    operation: "Update",
    fieldsV1: { "f:spec": inPod(inMain({ "f:resources": { "f:requests": { "f:memory": {} } } })) },
  };
  const live = (manager, operation, count) => {
    const own = inPod({ ...inMain({ ".": {}, "f:image": {}, "f:resources": {} }), "f:nodeSelector": {} });
    const managedFields = [{ manager, operation, fieldsV1: { "f:spec": { ...count, ...own } } }, patcher];
    return dumped(web({ replicas: 3 }, { memory: "3Gi", nodeSelector: { disk: "ssd" } }), { managedFields });
  };

  it("removes the applier's fields and keeps the others'", async () => {
    const manifest = web({}, { ...bare, nodeSelector: { pool: "a" } });
    const { spec, doubts } = await applied(live("kubectl", "Apply", { "f:replicas": {} }), manifest);
    expect([spec.replicas, spec.template.spec.nodeSelector, doubts]).toEqual([1, { pool: "a" }, []]);
    expect(spec.template.spec.containers[0].resources.requests.memory).toBe("3Gi");
  });

  it.each([
    ["kubectl", "Apply", []],
    ["helm", "Update", ["apply/web"]],
  ])("keeps a count that %s does not hold", async (manager, operation, doubts) => {
    expect(await applied(live(manager, operation), web())).toMatchObject({ spec: { replicas: 3 }, doubts });
  });
});

describe("with neither", () => {
  const live = dumped(web({ replicas: 3 }));
  const hpa = {
    apiVersion: "autoscaling/v2",
    kind: "HorizontalPodAutoscaler",
    metadata: { name: "web" },
    spec: { scaleTargetRef: { kind: "Deployment", name: "web" }, maxReplicas: 5 },
  };

  it.each([
    ["no replicas", [web()], "inconclusive"],
    ["no requests", [web({ replicas: 3 }, bare)], "inconclusive"],
    ["no replicas, under an autoscaler", [web(), hpa], "ok"],
    ["other values", [web({ replicas: 2 }, { cpu: "200m" })], "ok"],
  ])("judges a manifest with %s", async (_, rest, status) => {
    expect((await applied(live, ...rest)).status).toBe(status);
  });

  it("doubts the parameters of a snapshot's class, and refuses those of a dump's", async () => {
    const plain = { apiVersion: "storage.k8s.io/v1", kind: "StorageClass", metadata: { name: "x" }, provisioner: "p" };
    const manifest = { ...plain, parameters: { type: "gp3" } };
    expect((await applied(dumped(plain, { resourceVersion: undefined }), manifest)).status).toBe("inconclusive");
    expect((await applied(dumped(plain), manifest)).result.events.at(-1).reason).toBe("Refused");
  });

  it.each([
    [true, ["apply/s"]],
    [false, []],
  ])("cannot compare a Secret that is immutable: %s", async (immutable, doubts) => {
    const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "s" }, immutable, data: { a: "YQ==" } };
    expect((await applied(dumped(secret), secret)).doubts).toEqual(doubts);
  });
});
