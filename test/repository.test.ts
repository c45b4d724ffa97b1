// `simsched diff` on a Flux repository, unrendered.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Flux's variables

import { diff } from "@simsched/core/analysis/diff/diff";
import { readChange } from "@simsched/core/node/read-change";
import { chart, deployment, repositoryWith, yaml } from "@simsched/core/testing/repository";
import { describe, expect, it } from "vitest";

const OWN = { kind: "GitRepository", name: "flux-system" };
const inShop = (apiVersion, kind, name, fields) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: "shop" },
  ...fields,
});
const sized = (name, cpu) => deployment(name, {}, { resources: { requests: { cpu } } });
const remoteRelease = (version = "1.0.0") =>
  inShop("helm.toolkit.fluxcd.io/v2", "HelmRelease", "db", {
    spec: { chart: { spec: { chart: "db", version, sourceRef: { kind: "HelmRepository", name: "far" } } } },
  });

/** Both sides lie in one repository, whose top is HEAD. */
async function compare(base, head, { spec, objects = [], files = {}, ...options } = {}) {
  const apps = inShop("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "apps", {
    spec: { sourceRef: OWN, path: "./apps", targetNamespace: "shop", prune: true, ...spec },
  });
  const at = repositoryWith({
    "old/cluster/apps.yaml": yaml(apps),
    "old/apps/all.yaml": yaml(...base),
    "cluster/apps.yaml": yaml(apps),
    "apps/all.yaml": yaml(...head),
    "nodes.yaml": yaml({
      apiVersion: "simsched/v1",
      kind: "Scenario",
      name: "c",
      nodes: [{ name: "n", count: 3, cpu: 4, memory: "8Gi" }],
      objects,
    }),
    ...files,
  });
  const { input } = await readChange(
    { base: at("old/cluster"), head: at("cluster"), cluster: [at("nodes.yaml")] },
    options,
  );
  const result = await diff(input);
  const open = result.unmodelled.filter(({ affects }) => affects.length > 0).map(({ id }) => id);
  return { ...result, open, at };
}

it("points at the line of the values that a chart's pod has no room for", async () => {
  const release = (replicaCount) =>
    inShop("helm.toolkit.fluxcd.io/v2", "HelmRelease", "a", {
      spec: { chart: { spec: { chart: "web", sourceRef: OWN } }, values: { replicaCount } },
    });
  const files = { ...chart("web"), ...chart("old/web") };
  const { status, findings, at } = await compare([release(1)], [release(340)], { files });
  expect(status).toBe("failed");
  expect(findings[0].causedBy.location).toMatchObject({ file: at("apps/all.yaml"), line: 14 });
}, 120_000);

describe("a release that is not rendered", () => {
  const itsPods = {
    ...deployment("db"),
    metadata: {
      name: "db",
      namespace: "shop",
      labels: { "helm.toolkit.fluxcd.io/name": "db", "helm.toolkit.fluxcd.io/namespace": "shop" },
    },
  };
  const job = (command) =>
    inShop("batch/v1", "CronJob", "tidy", {
      spec: {
        schedule: "0 3 * * *",
        jobTemplate: {
          spec: {
            template: { spec: { restartPolicy: "Never", containers: [{ name: "a", image: "a", command: [command] }] } },
          },
        },
      },
    });
  const scaler = (minReplicas) =>
    inShop("autoscaling/v2", "HorizontalPodAutoscaler", "db", {
      spec: { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "db" }, minReplicas, maxReplicas: 99 },
    });
  const [db, web, larger] = [remoteRelease(), sized("web", "1"), sized("web", "2")];

  it.each([
    ["no change", [db, web], [db, web], {}, []],
    ["a change that needs no more room", [db, job("a")], [db, job("b")], {}, []],
    ["a change that needs more room", [db, web], [db, larger], {}, ["input/unseen-pods"]],
    ["the same where the cluster holds its pods", [db, web], [db, larger], { objects: [itsPods] }, []],
    ["a change to its autoscaler", [db, scaler(1)], [db, scaler(90)], {}, ["resource/HelmRelease/shop/db"]],
    [
      "a change to it",
      [db],
      [remoteRelease("2.0.0")],
      { objects: [itsPods], assume: ["input/unseen-pods"] },
      ["resource/HelmRelease/shop/db"],
    ],
  ])("and %s", async (_, base, head, options, open) => {
    const result = await compare(base, head, options);
    expect([result.open, result.status]).toEqual([open, open.length > 0 ? "inconclusive" : "ok"]);
  });
});

it.each([
  [true, "ok"],
  [false, "failed"],
])("a changed Job is created again if its Kustomization has force: %s", async (force, status) => {
  const job = (image) =>
    inShop("batch/v1", "Job", "seed", {
      spec: { template: { spec: { restartPolicy: "Never", containers: [{ name: "a", image }] } } },
    });
  expect((await compare([job("a")], [job("b")], { spec: { force } })).status).toBe(status);
});

it.each([
  [true, false],
  [false, true],
])("a removed workload keeps its room unless its Kustomization prunes: %s", async (prune, isStuck) => {
  const wide = (name) => deployment(name, { replicas: 3 }, { resources: { requests: { cpu: "3" } } });
  const { findings } = await compare([wide("old")], [wide("new")], { spec: { prune } });
  expect(findings.some(({ phase, lasting }) => phase === "deploy" && lasting)).toBe(isStuck);
});

it("takes variables from the cluster's ConfigMap", async () => {
  const spec = { postBuild: { substituteFrom: [{ kind: "ConfigMap", name: "sizes" }] } };
  const objects = [inShop("v1", "ConfigMap", "sizes", { data: { small: "1", large: "64" } })];
  const { findings } = await compare([sized("web", "${small}")], [sized("web", "${large}")], { spec, objects });
  expect(findings[0]).toMatchObject({ workload: "Deployment/shop/web", phase: "deploy", lasting: true });
});

it.each([
  [undefined, "ok"],
  ["alice", "failed"],
])("requests come from Flux, or from --as %s", async (as, status) => {
  const type = { apiVersion: "admissionregistration.k8s.io/v1", metadata: { name: "only-flux" } };
  const resourceRules = [
    { apiGroups: ["apps"], apiVersions: ["v1"], operations: ["CREATE"], resources: ["deployments"] },
  ];
  const validations = [
    { expression: "request.userInfo.username == 'system:serviceaccount:flux-system:kustomize-controller'" },
  ];
  const objects = [
    { ...type, kind: "ValidatingAdmissionPolicy", spec: { matchConstraints: { resourceRules }, validations } },
    {
      ...type,
      kind: "ValidatingAdmissionPolicyBinding",
      spec: { policyName: "only-flux", validationActions: ["Deny"] },
    },
  ];
  const settings = inShop("v1", "ConfigMap", "settings");
  expect((await compare([settings], [settings, sized("web", "1")], { objects, as })).status).toBe(status);
});
