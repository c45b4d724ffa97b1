import { expect, test } from "vitest";
import { readManifests } from "../../node/read.ts";
import { scenarioFromText } from "../../scenario/load.ts";
import { deployment, repositoryWith, yaml } from "../../testing/repository.ts";
import { diff } from "./diff.ts";

const sized = (name, cpu, spec = {}) => deployment(name, spec, { resources: { requests: { cpu } } });
const flux = (name, spec = {}) => ({
  apiVersion: "kustomize.toolkit.fluxcd.io/v1",
  kind: "Kustomization",
  metadata: { name, namespace: "flux-system" },
  spec: { sourceRef: { kind: "GitRepository", name: "flux-system" }, path: `./${name}`, prune: true, ...spec },
});
const argo = (name, server, source = {}) => ({
  apiVersion: "argoproj.io/v1alpha1",
  kind: "Application",
  metadata: { name, namespace: "argocd" },
  spec: { source: { repoURL: "https://example.com/team/fleet", path: name, ...source }, destination: { server } },
});

/** Each side gives the objects of its folders, of which `root` is read. */
async function diffOf(base, changes, objects = []) {
  const read = (folders) => {
    const files = Object.entries(folders).map(([folder, own]) => [`${folder}/all.yaml`, yaml(...own)]);
    return readManifests([repositoryWith(Object.fromEntries(files))("root")]);
  };
  const nodes = [{ name: "worker", count: 3, cpu: 4, memory: "16Gi" }];
  const cluster = scenarioFromText(yaml({ apiVersion: "simsched/v1", kind: "Scenario", name: "test", nodes, objects }));
  const result = await diff({ base: await read(base), head: await read({ ...base, ...changes }), cluster });
  return { ...result, open: result.unmodelled.filter(({ affects }) => affects.length > 0).map(({ id }) => id) };
}

test("to resume a release applies what has piled up", async () => {
  const base = { root: [flux("web", { suspend: true })], web: [sized("web", "64")] };
  expect((await diffOf(base, { root: [flux("web")] }, [sized("web", "1")])).status).toBe("failed");
});

test("a suspended release leaves the cluster's version in place, and a change under it is doubted", async () => {
  const old = (replicas) => [sized("old", "3", { replicas })];
  const base = { root: [flux("old", { suspend: true }), flux("web")], old: old(0), web: [sized("web", "100m")] };
  expect((await diffOf(base, { web: [sized("web", "2")] }, old(3))).status).toBe("failed");
  expect((await diffOf(base, { old: old(1) })).open).toEqual(["suspended/Kustomization/flux-system/old"]);
});

test("a release that can no longer be rendered removes nothing", async () => {
  const result = await diffOf(
    { root: [flux("web")], web: [sized("web", "1")] },
    { root: [flux("web", { path: "typo" })] },
  );
  expect(result).toMatchObject({ status: "inconclusive", changes: [{ object: "Kustomization/flux-system/web" }] });
});

test("Applications for several clusters are doubted, but not one that only gives Applications", async () => {
  const [here, there] = ["https://kubernetes.default.svc", "https://staging.example.com"];
  const base = { root: [argo("apps", here)], apps: [argo("web", there)], web: [sized("web", "1")] };
  const change = { web: [sized("web", "2")] };
  expect((await diffOf(base, change)).status).toBe("ok");
  const mixed = { ...base, apps: [argo("web", there), argo("db", here)], db: [sized("db", "100m")] };
  expect((await diffOf(mixed, change)).open).toEqual(["input/several-clusters"]);
});

test("an Application that moves to another branch is doubted", async () => {
  const at = (targetRevision) => [argo("web", "https://kubernetes.default.svc", { targetRevision })];
  const result = await diffOf({ root: at("main"), web: [sized("web", "1")] }, { root: at("next") });
  expect(result.open).toEqual(["resource/Application/argocd/web"]);
});

test.each([
  [{ configMap: { name: "kube-root-ca.crt" } }, "ok"],
  [{ emptyDir: { medium: "Memory" } }, "inconclusive"],
])("a new volume %j beside unseen pods is %s", async (source, status) => {
  const other = flux("other", { sourceRef: { kind: "OCIRepository", name: "other" } });
  const db = { ...sized("db", "1"), kind: "StatefulSet" };
  const mounted = structuredClone(db);
  mounted.spec.template.spec.serviceAccountName = "default";
  mounted.spec.template.spec.volumes = [{ name: "more", ...source }];
  expect((await diffOf({ root: [other, db] }, { root: [other, mounted] })).status).toBe(status);
});

test("unseen pods leave open a StatefulSet that grows, and not one that shrinks", async () => {
  const other = flux("other", { sourceRef: { kind: "OCIRepository", name: "other" } });
  const root = (cpu) => ({ root: [other, { ...sized("db", cpu), kind: "StatefulSet" }] });
  expect((await diffOf(root("1"), root("500m"))).status).toBe("ok");
  expect((await diffOf(root("1"), root("2"))).open).toEqual(["input/unseen-pods"]);
});
