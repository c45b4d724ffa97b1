// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Flux's variables
import { execFileSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { gitOpsRequesterOf, whyUnrendered } from "../../../api/rendered.ts";
import { noticesOnChange } from "../../../scenario/manifests/changes.ts";
import { folderWith } from "../../../testing/folder.ts";
import { chart, deployment, readAt, rendered, yaml } from "../../../testing/repository.ts";

const WEB = "Deployment/default/web";
const OWN = { kind: "GitRepository", name: "flux-system" };
const CIPHERTEXT = "ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]";

const object = (apiVersion, kind) => (name, fields) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: "flux-system" },
  ...fields,
});
const configMap = (name, data) => object("v1", "ConfigMap")(name, { data });
const encrypted = (name, key) =>
  object("v1", "Secret")(name, { stringData: { [key]: CIPHERTEXT }, sops: { version: "3" } });
const gitSource = (name, spec) => object("source.toolkit.fluxcd.io/v1", "GitRepository")(name, { spec });
const flux = (name, spec) =>
  object("kustomize.toolkit.fluxcd.io/v1", "Kustomization")(name, {
    spec: { sourceRef: OWN, path: `./${name}`, ...spec },
  });
const release = (spec) =>
  object("helm.toolkit.fluxcd.io/v2", "HelmRelease")("a", {
    spec: { chart: { spec: { chart: "./web", sourceRef: OWN } }, ...spec },
  });
const application = (name, spec) =>
  object("argoproj.io/v1alpha1", "Application")(name, { spec: { destination: { namespace: "shop" }, ...spec } });

const doubtsOn = (ref, before, after) => noticesOnChange(before.get(ref), after.get(ref), () => after.objects);

describe("a Flux Kustomization", () => {
  it("applies its path with its patches, components and namespace", async () => {
    const patches = [{ target: { kind: "Deployment" }, patch: "- { op: replace, path: /spec/replicas, value: 4 }" }];
    const { get, line } = await rendered(
      {
        "cluster/apps.yaml": yaml(flux("apps", { targetNamespace: "shop", components: ["../tagged"], patches })),
        "apps/deep/web.yaml": yaml(deployment("web")),
        "apps/notes.yaml": "not: a manifest",
        "tagged/kustomization.yaml": yaml({ kind: "Component", images: [{ name: "app", newTag: "v2" }] }),
      },
      "cluster",
    );
    const web = get("Deployment/shop/web");
    expect([web.spec.replicas, web.spec.template.spec.containers[0].image]).toEqual([4, "app:v2"]);
    expect(web.metadata.labels["kustomize.toolkit.fluxcd.io/name"]).toBe("apps");
    expect(gitOpsRequesterOf(web)).toBe("system:serviceaccount:flux-system:kustomize-controller");
    expect(line("Deployment/shop/web", "spec", "replicas")).toBe("cluster/apps.yaml:17");
  });

  it("reads the layout of flux bootstrap, which applies itself", async () => {
    const { refs, get } = await rendered(
      {
        "cluster/flux-system/kustomization.yaml": "resources: [sync.yaml]",
        "cluster/flux-system/sync.yaml": yaml(flux("flux-system", { path: "./cluster" })),
        "cluster/apps.yaml": yaml(flux("apps", { serviceAccountName: "tenant" })),
        "apps/web.yaml": yaml(deployment("web")),
      },
      "cluster",
    );
    expect(refs).toEqual([WEB, "Kustomization/flux-system/apps", "Kustomization/flux-system/flux-system"]);
    expect(gitOpsRequesterOf(get(WEB))).toBe("system:serviceaccount:flux-system:tenant");
  });

  it("is not followed from a file that holds its objects already", async () => {
    const files = {
      "old.yaml": yaml(flux("apps"), deployment("web")),
      "apps/all.yaml": yaml(deployment("web", { replicas: 5 }), deployment("api")),
    };
    const { refs, get } = await rendered(files, "old.yaml");
    expect([refs, get(WEB).spec.replicas]).toEqual([[WEB, "Kustomization/flux-system/apps"], 1]);
  });

  it("hides no manifest behind a different one for the same object", async () => {
    const each = (name) => yaml(configMap("same", { key: "a" }), configMap("other", { key: name }));
    const { refs } = await rendered(
      { "cluster/all.yaml": yaml(flux("a"), flux("b")), "a/c.yaml": each("a"), "b/c.yaml": each("b") },
      "cluster",
    );
    expect(refs.filter((ref) => ref.startsWith("ConfigMap")).map((ref) => ref.split("/").at(-1))).toEqual([
      "other",
      "other",
      "same",
    ]);
  });

  const withVariables = (web, ...sources) => {
    const substituteFrom = [
      { kind: "ConfigMap", name: "vars" },
      { kind: "Secret", name: "hidden" },
    ];
    const apps = flux("apps", { postBuild: { substitute: { tier: "gold" }, substituteFrom } });
    const files = {
      "cluster/all.yaml": yaml(apps, flux("vars")),
      "apps/web.yaml": yaml(web),
      "vars/all.yaml": yaml(...sources),
    };
    return rendered(files, "cluster");
  };

  it("substitutes variables that a later Kustomization brings", async () => {
    const args = ["${tier}", "${unset:=plain}", "$${kept}", "$kept", "a${unset}", "${tier^^}", "${token}"];
    const { get, line } = await withVariables(
      deployment("web", { replicas: "${count}" }, { args }),
      configMap("vars", { tier: "silver", count: "3" }),
      encrypted("hidden", "token"),
    );
    expect(get(WEB).spec.replicas).toBe(3);
    expect(get(WEB).spec.template.spec.containers[0].args).toEqual([
      ...["gold", "plain", "${kept}", "$kept", "a", "GOLD"],
      expect.stringMatching(/^unknown-value-/),
    ]);
    expect(line(WEB, "spec", "replicas")).toBe("vars/all.yaml:8");
  });

  it.each([[[encrypted("hidden", "count")]], [[]]])("does not guess a count that it cannot read", async (secrets) => {
    const read = await withVariables(deployment("web", { replicas: "${count:=1}" }), configMap("vars", {}), ...secrets);
    expect(read.get(WEB)).toBeUndefined();
    expect(read.objects.map(whyUnrendered)).toContain("its spec.replicas is encrypted or not in the input");
  });

  it.each([
    [{ url: "https://example.com/team/other" }, false],
    [{ url: "https://example.com/others/fleet" }, false],
    [{ url: "git@example.com:Team/fleet.git" }, true],
    [{ url: "https://example.com/company/team/_git/fleet" }, true],
    [{ url: "https://example.com/team/fleet", ref: { tag: "v1" } }, false],
    [{ url: "ssh://git@example.com/team/fleet.git" }, true],
  ])("follows only this repository: %j", async (spec, isFollowed) => {
    const sources = [gitSource("flux-system", { url: "https://example.com/team/fleet" }), gitSource("second", spec)];
    const cluster = yaml(...sources, flux("apps", { sourceRef: { ...OWN, name: "second" } }));
    const { refs } = await rendered(
      { "cluster/all.yaml": cluster, "apps/web.yaml": yaml(deployment("web")) },
      "cluster",
    );
    expect(refs.includes(WEB)).toBe(isFollowed);
  });

  it.each([
    ["@artifact/prod/", true],
    ["@artifact/prod/moved/", false],
  ])("follows a generated artifact that is copied to %s: %s", async (to, isFollowed) => {
    const artifacts = [{ name: "apps", copy: [{ from: "@repo/apps/prod/**", to }] }];
    const generator = object("source.extensions.fluxcd.io/v1beta1", "ArtifactGenerator")("g", {
      spec: { sources: [{ alias: "repo", ...OWN }], artifacts },
    });
    const cluster = yaml(generator, flux("prod", { sourceRef: { kind: "ExternalArtifact", name: "apps" } }));
    const read = (replicas) =>
      rendered(
        { "clusters/prod/all.yaml": cluster, "apps/prod/web.yaml": yaml(deployment("web", { replicas })) },
        "clusters/prod",
      );
    const [before, after] = [await read(1), await read(2)];
    expect(after.refs.includes(WEB)).toBe(isFollowed);
    expect(doubtsOn("Kustomization/flux-system/prod", before, after)).toHaveLength(isFollowed ? 0 : 1);
  });

  it("is in doubt only when it can no longer be followed", async () => {
    const read = (spec) =>
      rendered({ "cluster/a.yaml": yaml(flux("apps", spec)), "apps/web.yaml": yaml(deployment("web")) }, "cluster");
    const [ref, before] = ["Kustomization/flux-system/apps", await read({})];
    expect(doubtsOn(ref, before, await read({ interval: "1h" }))).toEqual([]);
    expect(doubtsOn(ref, before, await read({ path: "./gone" }))[0].message).toContain(
      "./gone, is not in this repository",
    );
  });
});

describe("a HelmRelease", () => {
  const [RELEASE, MADE] = ["HelmRelease/flux-system/a", "Deployment/flux-system/a-web"];

  it("takes valuesFrom, then values, then post-renderers", async () => {
    const patches = [{ target: { kind: "Deployment" }, patch: "- { op: add, path: /spec/minReadySeconds, value: 9 }" }];
    const cluster = yaml(
      release({
        values: { replicaCount: 3 },
        valuesFrom: [{ kind: "ConfigMap", name: "v" }],
        postRenderers: [{ kustomize: { patches } }],
      }),
      configMap("v", { "values.yaml": "replicaCount: 2\ntag: two\n" }),
    );
    const { get, line } = await rendered({ ...chart("web"), "cluster/a.yaml": cluster }, "cluster");
    expect(get(MADE).spec).toMatchObject({
      replicas: 3,
      minReadySeconds: 9,
      template: { spec: { containers: [{ image: "web:two" }] } },
    });
    expect(gitOpsRequesterOf(get(MADE))).toBe("system:serviceaccount:flux-system:helm-controller");
    expect(line(MADE, "spec", "replicas")).toBe("cluster/a.yaml:14");
  });

  it.each([
    ["1.x", undefined],
    ["1.3.0", "the chart web 1.3.0 is not in the repository or in --charts"],
  ])("takes from --charts only the version that it names: %s", async (version, why) => {
    const spec = { chart: "web", version, sourceRef: { kind: "HelmRepository", name: "far" } };
    const at = folderWith({ ...chart("source"), "cluster/a.yaml": yaml(release({ chart: { spec } })) });
    execFileSync("helm", ["package", at("source"), "--destination", at("pulled")]);
    const { get, refs } = await readAt(at, "cluster", { charts: ["pulled"] });
    expect([whyUnrendered(get(RELEASE)), refs.includes(MADE)]).toEqual([why, !why]);
  });

  it("sees the custom kinds of the input, and is not rendered if its chart fails", async () => {
    const check = '{{ if not (.Capabilities.APIVersions.Has "example.com/v1/Probe") }}{{ fail "no probes" }}{{ end }}';
    const read = (...more) =>
      rendered(
        { ...chart("web"), "web/templates/check.yaml": check, "cluster/a.yaml": yaml(release({}), ...more) },
        "cluster",
      );
    expect(whyUnrendered((await read()).get(RELEASE))).toContain("no probes");
    expect((await read(object("example.com/v1", "Probe")("p"))).refs).toContain(MADE);
  });

  it("that is not rendered is in doubt when its encrypted values change", async () => {
    const cluster = yaml(release({ valuesFrom: [{ kind: "Secret", name: "v" }] }), encrypted("v", "values.yaml"));
    const read = (text) => rendered({ ...chart("web"), "cluster/a.yaml": text }, "cluster");
    expect(doubtsOn(RELEASE, await read(cluster), await read(cluster.replace("data:AAAA", "data:BBBB")))).toHaveLength(
      1,
    );
  });

  it("with encrypted values is not rendered, and is in doubt when its chart changes", async () => {
    const cluster = yaml(release({ valuesFrom: [{ kind: "Secret", name: "v" }] }), encrypted("v", "values.yaml"));
    const read = (values) =>
      rendered({ ...chart("web"), "web/values.yaml": values, "cluster/a.yaml": cluster }, "cluster");
    const before = await read("replicaCount: 1");
    expect(doubtsOn(RELEASE, before, await read("replicaCount: 1"))).toEqual([]);
    expect(doubtsOn(RELEASE, before, await read("replicaCount: 9"))[0].message).toContain("Secret v are encrypted");
  });
});

it.each([
  ["team", true],
  ["others", false],
])("a source named flux-system is held against the git remotes: %s", async (owner, isFollowed) => {
  const own = gitSource("flux-system", { url: `https://example.com/${owner}/fleet` });
  const at = folderWith({ "cluster/all.yaml": yaml(own, flux("apps")), "apps/web.yaml": yaml(deployment("web")) });
  for (const args of [["init"], ["remote", "add", "origin", "git@example.com:team/fleet.git"]])
    execFileSync("git", args, { cwd: at(), stdio: "ignore" });
  expect((await readAt(at, "cluster")).refs.includes(WEB)).toBe(isFollowed);
});

describe("an Argo CD Application", () => {
  const source = (path, more = {}) => ({ source: { repoURL: "https://example.com/team/fleet.git", path, ...more } });

  it("is followed to folders, kustomizations, charts and more Applications", async () => {
    const helm = { valueFiles: ["prod.yaml"], parameters: [{ name: "replicaCount", value: "4" }] };
    const { get } = await rendered(
      {
        "root.yaml": yaml(application("root", source("apps"))),
        "apps/all.yaml": yaml(
          application("a", source("web", { helm })),
          application("b", source("api", { kustomize: { images: ["app=other:v3"] } })),
        ),
        ...chart("web"),
        "web/prod.yaml": "tag: prod",
        "api/kustomization.yaml": "resources: [api.yaml]",
        "api/api.yaml": yaml(deployment("api")),
      },
      "root.yaml",
    );
    const [web, api] = [get("Deployment/shop/a-web"), get("Deployment/shop/api")];
    expect([web, api].map(({ spec }) => [spec.replicas, spec.template.spec.containers[0].image])).toEqual([
      [4, "web:prod"],
      [1, "other:v3"],
    ]);
    expect(gitOpsRequesterOf(api)).toBe("system:serviceaccount:flux-system:argocd-application-controller");
  });

  it("takes the overrides that lie in its folder", async () => {
    const override = yaml({ helm: { parameters: [{ name: "replicaCount", value: "7" }] } });
    const files = {
      "root.yaml": yaml(application("a", source("web"))),
      ...chart("web"),
      "web/.argocd-source-a.yaml": override,
    };
    expect((await rendered(files, "root.yaml")).get("Deployment/shop/a-web").spec.replicas).toBe(7);
  });

  it.each([{ targetRevision: "v1.2.0" }, { plugin: { name: "p" } }])("is not followed with %j", async (more) => {
    const files = {
      "root.yaml": yaml(application("a", source("apps", more))),
      "apps/web.yaml": yaml(deployment("web")),
    };
    expect((await rendered(files, "root.yaml")).objects.map(whyUnrendered)).toEqual([expect.any(String)]);
  });
});

it("an ApplicationSet is in doubt when a base of its folders changes", async () => {
  const repoURL = "https://example.com/team/fleet.git";
  const generators = [{ git: { repoURL, directories: [{ path: "apps/*" }] } }];
  const template = { spec: { source: { repoURL, path: "{{path}}" } } };
  const set = object("argoproj.io/v1alpha1", "ApplicationSet")("all", { spec: { generators, template } });
  const read = (replicas, notes) =>
    rendered(
      {
        "root.yaml": yaml(set),
        "apps/web/kustomization.yaml": "resources: [../../base/web.yaml]",
        "base/web.yaml": yaml(deployment("web", { replicas })),
        "notes.md": notes,
      },
      "root.yaml",
    );
  const [ref, before] = ["ApplicationSet/flux-system/all", await read(1, "a")];
  expect(doubtsOn(ref, before, await read(1, "b"))).toEqual([]);
  expect(doubtsOn(ref, before, await read(2, "a"))[0].message).toContain("its generators are not run");
});
