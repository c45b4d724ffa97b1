// The add-ons of an everyday cluster must not make every answer inconclusive, nor hide a change that breaks it.
import { describe, expect, test } from "vitest";
import { folderWith, simschedJson } from "./testing/cli.ts";
import { EKS_DUMP, template } from "./testing/eks-dump.ts";

const manifest = (apiVersion, kind, name, spec, namespace = "shop") => ({
  apiVersion,
  kind,
  metadata: { name, namespace },
  spec,
});

function web(image, cpu = "100m") {
  const containers = [{ name: "web", image, resources: { requests: { cpu, memory: "128Mi" } } }];
  const spec = { replicas: 3, selector: { matchLabels: { app: "web" } }, template: template("web", { containers }) };
  return manifest("apps/v1", "Deployment", "web", spec);
}

const release = (deployment) => [
  deployment,
  manifest("v1", "Service", "web-internal", { selector: { app: "web" }, ports: [{ port: 80 }] }),
  manifest("networking.k8s.io/v1", "Ingress", "web", {
    ingressClassName: "alb",
    rules: [{ host: "shop.example.com" }],
  }),
  manifest("cert-manager.io/v1", "Certificate", "web", { secretName: "web-tls", dnsNames: ["shop.example.com"] }),
  manifest("external-secrets.io/v1", "ExternalSecret", "payments", { secretStoreRef: { name: "aws" } }),
  manifest("monitoring.coreos.com/v1", "PrometheusRule", "web", { groups: [] }),
];

function ask(command, items, ...flags) {
  const cwd = folderWith({ "dump.json": EKS_DUMP, "change.json": { apiVersion: "v1", kind: "List", items } });
  return simschedJson([command, "dump.json", ...(items.length > 0 ? ["--apply", "change.json"] : []), ...flags], {
    cwd,
  });
}

const decisive = ({ unmodelled }) =>
  unmodelled.filter(({ affects }) => affects.length > 0).map(({ message }) => message);

describe("an EKS dump, with no assume", () => {
  test.each([
    ["as it is", [], 0],
    ["with a new release", release(web("web:2")), 0],
    ["with a release that fits nowhere", release(web("web:2", "8")), 1],
  ])("runs conclusively %s", async (_, items, code) => {
    const report = await ask("run", items);
    expect([decisive(report.runs[0]), report.code]).toEqual([[], code]);
  });

  test.each([
    ["as it is", []],
    ["with a new release", release(web("web:2"))],
  ])("is drilled conclusively %s", async (_, items) => {
    const drill = await ask("drill", items, "--upgrade", "--tolerate-outage", "10m");
    expect([decisive(drill), drill.unsettled]).toEqual([[], []]);
    // Only what is true of every cluster: a StatefulSet waits for a dead node.
    expect(new Set(drill.findings.map(({ workload, signature }) => `${workload} ${signature.on}`))).toEqual(
      new Set(
        ["alertmanager", "prometheus"].flatMap((name) =>
          ["node", "zone"].map((place) => `StatefulSet/monitoring/${name}-main fail ${place}`),
        ),
      ),
    );
  });

  test("fails on a Prometheus that fits no node", async () => {
    const spec = { replicas: 2, resources: { requests: { memory: "500Gi" } } };
    const { code, runs } = await ask("run", [
      manifest("monitoring.coreos.com/v1", "Prometheus", "main", spec, "monitoring"),
    ]);
    expect([code, runs[0].waits[0].workload]).toEqual([1, "StatefulSet/monitoring/prometheus-main"]);
  });

  test("is inconclusive about a field that an operator's model does not know, until that is assumed", async () => {
    const spec = { replicas: 2, standbys: 3 };
    const items = [manifest("monitoring.coreos.com/v1", "Prometheus", "main", spec, "monitoring")];
    const { code, runs } = await ask("run", items);
    expect([code, decisive(runs[0])]).toEqual([3, [expect.stringContaining("Prometheus")]]);
    expect((await ask("run", items, "--assume", runs[0].unmodelled[0].id)).code).toBe(0);
  });
});
