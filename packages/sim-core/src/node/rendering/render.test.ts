import { once } from "node:events";
import { chmodSync, existsSync, symlinkSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { whyUnrendered } from "../../api/rendered.ts";
import { folderWith } from "../../testing/folder.ts";
import { chart, deployment, readAt, rendered, repositoryWith, yaml } from "../../testing/repository.ts";
import { readManifests, readScenarios } from "../read.ts";

const WEB = "Deployment/default/web";
const base = { "base/kustomization.yaml": "resources: [web.yaml]", "base/web.yaml": yaml(deployment("web")) };
const scaled = (name, replicas) =>
  yaml({ apiVersion: "apps/v1", kind: "Deployment", metadata: { name }, spec: { replicas } });

/** It answers from another thread, since rendering blocks this one. */
async function serverOf(body) {
  const requests = new Int32Array(new SharedArrayBuffer(4));
  const code = `const { parentPort, workerData: { body, requests } } = require("node:worker_threads");
    const server = require("node:http").createServer((_, response) => { Atomics.add(requests, 0, 1); response.end(body); });
    server.listen(0, "127.0.0.1", () => parentPort.postMessage(server.address().port));`;
  const worker = new Worker(code, { eval: true, workerData: { body, requests } });
  onTestFinished(() => worker.terminate());
  const [port] = await once(worker, "message");
  return { url: `http://127.0.0.1:${port}/remote.yaml`, requests: () => Atomics.load(requests, 0) };
}

describe("a kustomization", () => {
  it.each(["prod", "prod/kustomization.yaml", "."])("is rendered when named as %s", async (path) => {
    const overlay = { "prod/kustomization.yaml": "resources: [../base]\nnamespace: shop" };
    expect((await rendered({ ...base, ...overlay }, path)).refs).toEqual(["Deployment/shop/web"]);
  });

  it("is rendered where a scenario includes or applies it", async () => {
    const at = repositoryWith({
      ...base,
      "s.yaml": "apiVersion: simsched/v1\nkind: Scenario\nname: s\ninclude: [base]",
    });
    const [source] = await readScenarios([at("s.yaml")], { apply: [at("base/kustomization.yaml")] });
    const { created, applied } = source.resolve("base").scenario;
    expect([created, applied].map((objects) => objects.at(-1).metadata.name)).toEqual(["web", "web"]);
    expect(source.files).toContain(at("base/web.yaml"));
  });

  it.each([
    ["patches: [{ path: more.yaml }]", "prod/more.yaml:6"],
    ["replicas:\n  - name: web\n    count: 5", "prod/kustomization.yaml:4"],
    [
      "patches:\n  - target: { kind: Deployment }\n    patch: |\n      - op: replace\n        path: /spec/replicas\n        value: 5",
      "prod/kustomization.yaml:7",
    ],
  ])("keeps the line that set a field: %s", async (edit, place) => {
    const files = {
      ...base,
      "prod/kustomization.yaml": `resources: [../base]\n${edit}\n`,
      "prod/more.yaml": scaled("web", 5),
    };
    const { get, line } = await rendered(files, "prod");
    expect(get(WEB).spec.replicas).toBe(5);
    expect(get(WEB).metadata.annotations).toBeUndefined();
    expect(line(WEB, "spec", "replicas")).toBe(place);
    expect(line(WEB, "spec", "template", "spec", "containers", 0, "image")).toBe("base/web.yaml:17");
  });

  it("names the line of a missing file, and passes on kustomize's complaint", async () => {
    await expect(rendered({ "kustomization.yaml": "resources:\n  - gone.yaml" }, ".")).rejects.toThrow(
      /kustomization.yaml:2.*there is no file or folder/,
    );
    const orphan = {
      ...base,
      "prod/kustomization.yaml": yaml({ resources: ["../base"], patches: [{ patch: scaled("api", 2) }] }),
    };
    await expect(rendered(orphan, "prod")).rejects.toThrow(/kustomize failed: .*api/);
  });

  it("leaves out the other files of its folder, unless they are named", async () => {
    const at = repositoryWith({ ...base, "base/api.yaml": yaml(deployment("api")) });
    expect((await readManifests([at("base")])).objects).toHaveLength(1);
    expect((await readManifests([at("base"), at("base/api.yaml"), at("base/web.yaml")])).objects).toHaveLength(2);
  });

  it("says which program is missing", async () => {
    vi.stubEnv("PATH", folderWith({})());
    onTestFinished(() => void vi.unstubAllEnvs());
    await expect(rendered(base, "base")).rejects.toThrow("needs kustomize or kubectl");
  });

  it("reads nothing outside the repository", async () => {
    const at = repositoryWith({ "kustomization.yaml": "configMapGenerator: [{ name: c, files: [link] }]" });
    symlinkSync(folderWith({ key: "private" })("key"), at("link"));
    await expect(readAt(at, ".")).rejects.toThrow("leads out of the repository");
  });

  it("inflates a chart that it holds", async () => {
    const helmCharts = [{ name: "web", releaseName: "a", valuesInline: { replicaCount: 3 } }];
    const { get, line } = await rendered({ ...chart("charts/web"), "kustomization.yaml": yaml({ helmCharts }) }, ".");
    expect(get("Deployment/default/a-web").spec.replicas).toBe(3);
    expect(line("Deployment/default/a-web", "spec", "replicas")).toBe("kustomization.yaml:5");
  });
});

describe("the network", () => {
  it.each(["resources", "Resources", "bases"])(
    "is not asked for %s at any depth, unless that is allowed",
    async (field) => {
      const server = await serverOf(yaml(deployment("remote")));
      const files = {
        ...base,
        "deep/kustomization.yaml": yaml({ [field]: [server.url] }),
        "prod/kustomization.yaml": yaml({
          resources: ["../base", "../deep"],
          patches: [{ patch: scaled("remote", 2) }],
        }),
      };
      const { refs, objects } = await rendered(files, "prod");
      expect(refs).toEqual([WEB, "Unrendered/default/deep-remote-yaml"]);
      expect(whyUnrendered(objects.at(-1))).toContain("--allow-network");
      expect(server.requests()).toBe(0);
      const fetched = await rendered(files, "prod", { allowNetwork: true });
      expect(fetched.get("Deployment/default/remote").spec.replicas).toBe(2);
    },
  );

  it.each([
    (url) => ({ patches: [{ Path: url }] }),
    (url) => ({ patchesStrategicMerge: [url] }),
    (url) => ({ configMapGenerator: [{ name: "c", files: [`key=${url}`] }] }),
    (url) => ({ openapi: { path: url } }),
    (url) => ({ crds: [url] }),
    (url) => ({ transformers: [url] }),
    (url) => ({
      transformers: [yaml({ apiVersion: "builtin", kind: "PatchTransformer", metadata: { name: "p" }, path: url })],
    }),
  ])("is not asked for a file: %#", async (fields) => {
    const server = await serverOf("");
    const files = { ...base, "prod/kustomization.yaml": yaml({ resources: ["../base"], ...fields(server.url) }) };
    await expect(rendered(files, "prod")).rejects.toThrow("remote");
    expect(server.requests()).toBe(0);
  });

  it("is not asked when a kustomization is also named as a plain file", async () => {
    const server = await serverOf(yaml(deployment("remote")));
    const { refs } = await rendered(
      {
        "deep/kustomization.yaml": yaml({ resources: [server.url] }),
        "copy/kustomization.yaml": yaml({ configMapGenerator: [{ name: "c", files: ["../deep/kustomization.yaml"] }] }),
        "prod/kustomization.yaml": yaml({ resources: ["../deep", "../copy"] }),
      },
      "prod",
    );
    expect(server.requests()).toBe(0);
    expect(refs).toContain("Unrendered/default/deep-remote-yaml");
  });

  it("is not asked for a chart's schema or dependency", async () => {
    const { url, requests } = await serverOf("{}");
    const schema = { "web/values.schema.json": JSON.stringify({ $ref: url }) };
    expect((await rendered({ ...chart("web"), ...schema }, "web")).refs).toHaveLength(1);
    const dependencies = [{ name: "db", version: "1.x", repository: url }];
    await expect(rendered(chart("web", { dependencies }), "web")).rejects.toThrow("the chart db 1.x is not in");
    expect(requests()).toBe(0);
  });

  it("leaves a stand-in that changes with the patches on a remote base, and with no others", async () => {
    const { url } = await serverOf("");
    const standInWith = async (local, remote) => {
      const patches = [{ patch: scaled("web", local) }, { patch: scaled("remote", remote) }];
      const files = { ...base, "prod/kustomization.yaml": yaml({ resources: ["../base", url], patches }) };
      return (await rendered(files, "prod")).objects.at(-1).spec;
    };
    const before = await standInWith(1, 1);
    expect(await standInWith(2, 1)).toEqual(before);
    expect(await standInWith(1, 2)).not.toEqual(before);
  });
});

describe("a renderer's complaint", () => {
  const PASSWORD = "correct-horse";
  const secret = { apiVersion: "v1", kind: "Secret", metadata: {}, stringData: { key: PASSWORD } };

  it.each([
    { "kustomization.yaml": yaml({ secretGenerator: [{ name: "s", literals: [PASSWORD] }] }) },
    { "kustomization.yaml": yaml({ patches: [{ patch: JSON.stringify(secret) }] }) },
    {
      "kustomization.yaml": yaml({ helmCharts: [{ name: "web", releaseName: "a", valuesInline: { tag: PASSWORD } }] }),
      ...chart("charts/web"),
      "charts/web/templates/check.yaml": "{{ fail .Values.tag }}",
    },
  ])("quotes no secret: %#", async (files) => {
    const said = await rendered(files, ".").then(({ objects }) => objects.map(whyUnrendered).join(), String);
    expect(said).toContain("***");
    expect(said).not.toContain(PASSWORD);
  });
});

describe("a plugin", () => {
  const withPlugin = (list, kind) => {
    const annotations = { "config.kubernetes.io/function": "exec: { path: ./hook.sh }" };
    const at = repositoryWith({
      "web.yaml": yaml(deployment("web")),
      "hook.sh": '#!/bin/sh\ntouch "$0.ran"',
      "plugin.yaml": yaml({ apiVersion: "example.com/v1", kind, metadata: { name: "p", annotations } }),
      "kustomization.yaml": yaml({ resources: ["web.yaml"], [list]: ["plugin.yaml"] }),
    });
    chmodSync(at("hook.sh"), 0o755);
    return at;
  };

  it.each([
    ["ksops", [WEB]],
    ["Maker", [WEB, "Unrendered/default/p"]],
  ])("that generates is not run: %s", async (kind, refs) => {
    const at = withPlugin("generators", kind);
    expect((await readAt(at, ".")).refs).toEqual(refs);
    expect(existsSync(at("hook.sh.ran"))).toBe(false);
  });

  it("that transforms is refused", async () => {
    await expect(readAt(withPlugin("transformers", "Editor"), ".")).rejects.toThrow("the plugin Editor is never run");
  });
});

describe("a chart", () => {
  it("is rendered under its own name, and keeps its template and values", async () => {
    const { refs, line } = await rendered(chart("web"), "web", { namespace: "shop" });
    expect(refs).toEqual(["Deployment/shop/web-web"]);
    expect(line(refs[0])).toBe("web/templates/deployment.yaml:1");
    expect(line(refs[0], "spec", "replicas")).toBe("web/values.yaml:2");
  });

  it("gets its dependencies from the repository and from --charts", async () => {
    const dependencies = [
      { name: "near", version: "1.2.0", repository: "file://../near" },
      { name: "far", version: "^1.0.0", repository: "oci://registry.invalid" },
    ];
    const files = {
      ...chart("web", { dependencies }),
      ...chart("near", { name: "near" }),
      ...chart("pulled/far", { name: "far" }),
    };
    const { objects } = await rendered(files, "web", { charts: ["pulled"] });
    expect(objects.map(({ metadata }) => metadata.name).sort()).toEqual(["web-far", "web-near", "web-web"]);
  });

  it("makes up the same values in two checkouts", async () => {
    const made = "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: c }\ndata: { key: a{{ randAlpha 20 }} }";
    const read = async () => (await rendered({ ...chart("web"), "web/templates/c.yaml": made }, "web")).objects;
    expect(await read()).toEqual(await read());
  });
});
