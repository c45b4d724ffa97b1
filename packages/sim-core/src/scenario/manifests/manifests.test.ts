import { describe, expect, it } from "vitest";
import { node, pod, workload } from "../../testing/builders.ts";
import { scenarioFromText } from "../load.ts";
import { objectIn, problemsOf, refsOf } from "../testing/scenarios.ts";

const textOf = (objects) => objects.map((object) => JSON.stringify(object)).join("\n---\n");
const load = (objects, { apply = [], namespace } = {}) =>
  scenarioFromText(
    textOf(objects),
    { new: textOf(apply) },
    { apply: apply.length > 0 ? ["new"] : [], namespace },
  ).resolve("base").scenario;
const thing = (apiVersion, kind, name, rest = {}) => ({
  apiVersion,
  kind,
  ...rest,
  metadata: { name, ...rest.metadata },
});
const dumped = (object, metadata) => ({
  ...object,
  metadata: { ...object.metadata, uid: "u", resourceVersion: "1", ...metadata },
});
const noticeIn = ({ notices }, id) => notices.find((notice) => notice.id === id)?.message;
const web = workload("Deployment", "web");
const liveWeb = dumped({ ...web, status: { replicas: 1 } });

describe("manifests", () => {
  it("are already there with a status, a node or a uid; new ones come policies first", () => {
    const policy = thing("kyverno.io/v1", "ClusterPolicy", "p", { spec: {} });
    const { status: _, ...bare } = pod("bare");
    const objects = [{ ...web, status: {} }, bare, thing("v1", "Service", "s"), thing("v1", "Namespace", "n"), policy];
    const bound = { ...bare, metadata: { name: "bound", namespace: "other" }, spec: { ...bare.spec, nodeName: "a" } };
    const { existing, created } = load([
      ...objects,
      node("a"),
      bound,
      dumped(thing("scheduling.k8s.io/v1", "PriorityClass", "c")),
    ]);
    expect(refsOf(existing)).toEqual([
      "Namespace/other",
      "Namespace/default",
      "Node/a",
      "Pod/other/bound",
      "PriorityClass/c",
    ]);
    expect(refsOf(created)).toEqual([
      "ClusterPolicy/p",
      "Namespace/n",
      "Service/default/s",
      "Deployment/default/web",
      "Pod/default/bare",
    ]);
  });

  it("set the date by their newest timestamp, of which a deletion's is a deadline", () => {
    const old = dumped(node("a"), { creationTimestamp: "2025-06-01T10:00:00Z" });
    const leaving = dumped(pod("p", { nodeName: "a" }), {
      deletionTimestamp: "2025-06-01T11:00:30Z",
      deletionGracePeriodSeconds: 30,
    });
    expect(load([old, leaving]).epochMs).toBe(Date.parse("2025-06-01T11:00:00Z"));
  });

  it("lose their secrets and bookkeeping", () => {
    const annotations = { "kubectl.kubernetes.io/last-applied-configuration": "hunter2" };
    const secret = thing("v1", "Secret", "s", {
      data: { key: "hunter22" },
      metadata: { annotations, managedFields: ["hunter2"] },
    });
    const scenario = load([secret]);
    expect(JSON.stringify(scenario)).not.toContain("hunter2");
    expect(scenario.created[0].data).toEqual({ key: "" });
  });

  it("lose their nulls, except in a policy", () => {
    const spec = { selector: null, ports: [null] };
    const { created } = load([
      thing("kyverno.io/v1", "ClusterPolicy", "p", { spec: { rules: [null], background: null } }),
      thing("v1", "Service", "s", { spec }),
    ]);
    expect(created.map(({ spec }) => spec)).toEqual([{ rules: [null], background: null }, { ports: [] }]);
  });

  it("may lack a pod's status, but not a workload's selector", () => {
    expect(load([dumped({ ...pod("p", { nodeName: "a" }), status: undefined })]).existing).toHaveLength(2);
    const unselective = { ...liveWeb, spec: { ...liveWeb.spec, selector: undefined } };
    expect(problemsOf(() => load([unselective]))).toEqual([expect.stringContaining("spec.selector: this is missing")]);
  });

  it("may not be a kustomization or a chart", () => {
    const kustomization = { apiVersion: "kustomize.config.k8s.io/v1beta1", kind: "Kustomization" };
    expect(problemsOf(() => load([kustomization, { apiVersion: "v2", name: "chart", version: "1.0.0" }]))).toEqual([
      expect.stringContaining("kubectl kustomize"),
      expect.stringContaining("helm template"),
    ]);
  });
});

describe("rendered output", () => {
  it("takes the namespace option where it names none, and leaves test hooks out", () => {
    const hook = thing("v1", "ConfigMap", "hook", { metadata: { annotations: { "helm.sh/hook": "test" } } });
    const scenario = load([thing("v1", "Service", "s"), web, hook, thing("v1", "Namespace", "shop")], {
      namespace: "shop",
    });
    expect(refsOf(scenario.created)).toEqual(["Namespace/shop", "Service/shop/s", "Deployment/default/web"]);
    expect(noticeIn(scenario, "input/helm-hooks")).toContain(
      "1 hook that no install or upgrade runs: ConfigMap/shop/hook",
    );
  });

  it.each([
    ["after", () => load([liveWeb, web])],
    ["before", () => load([web, liveWeb])],
    ["applied to", () => load([liveWeb], { apply: [web] })],
  ])("%s a dump is an update", (_, scenario) => {
    const { existing, created, applied } = scenario();
    const requested = [...created, ...applied];
    expect([refsOf(existing, "Deployment"), refsOf(requested)]).toEqual([
      ["Deployment/default/web"],
      ["Deployment/default/web"],
    ]);
    expect(requested[0].status).toBeUndefined();
  });
});

describe("other kinds", () => {
  it("are ignored with a count, namesakes too", () => {
    const ingresses = ["a", "b"].map((name) => thing("networking.k8s.io/v1", "Ingress", name));
    const scenario = load([node("a"), ...ingresses, thing("longhorn.io/v1beta2", "Node", "a")]);
    expect(objectIn(scenario, "Node/a").apiVersion).toBe("v1");
    expect(refsOf([...scenario.existing, ...scenario.created])).toEqual(["Node/a"]);
    expect(noticeIn(scenario, "input/ignored-kinds")).toContain(
      "3 objects of unknown kinds: 2 Ingress and 1 Node.longhorn.io",
    );
  });

  it("are kept when a policy names them or they own something", () => {
    const policy = thing("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "p", {
      spec: { paramKind: { kind: "Limit" } },
    });
    const owned = dumped(pod("p"), { ownerReferences: [{ kind: "Database", name: "d", controller: true }] });
    const { created } = load([
      policy,
      owned,
      ...["Limit", "Database", "Widget"].map((kind) => thing("example.com/v1", kind, "d", { spec: { enabled: true } })),
    ]);
    expect(created.map(({ kind }) => kind)).toEqual(["ValidatingAdmissionPolicy", "Limit", "Database"]);
  });

  it("are unmodelled when they would steer placement", () => {
    const { notices } = load([
      thing("karpenter.sh/v1", "NodePool", "general"),
      thing("karpenter.sh/v1", "NodeClaim", "c"),
    ]);
    expect(notices.map(({ kind, id }) => [kind, id])).toEqual([["unmodelled", "karpenter/general"]]);
  });
});

describe("a partial dump", () => {
  it("says what kubectl get all leaves out", () => {
    const scenario = load([
      liveWeb,
      dumped(pod("p", { nodeName: "a", volumes: [{ name: "v", persistentVolumeClaim: { claimName: "c" } }] })),
    ]);
    expect(noticeIn(scenario, "input/no-nodes")).toBeDefined();
    expect(noticeIn(scenario, "input/one-namespace")).toContain("namespace default");
    expect(noticeIn(scenario, "input/missing-kinds")).toMatch(
      /ReplicaSet .*PodDisruptionBudget .*PersistentVolumeClaim .*ResourceQuota/,
    );
  });

  it("names the nodes that it lacks", () => {
    const pods = ["a", "b"].map((name) => dumped(pod(name, { nodeName: name, namespace: name })));
    const scenario = load([dumped(node("a")), ...pods]);
    expect(noticeIn(scenario, "input/missing-nodes")).toContain("1 node that the input lacks: b");
    expect(noticeIn(scenario, "input/one-namespace")).toBeUndefined();
  });

  it("is not what written manifests are", () => expect(load([node("a"), web]).notices).toEqual([]));
});
