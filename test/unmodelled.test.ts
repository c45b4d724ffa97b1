// One thing that is not simulated, added to a random scenario that passes: in the run's path it ends the pass, and
// out of it the pass stays.
import { play } from "@simsched/core/testing/play";
import { expect, test } from "vitest";
import { SCENARIO_FAMILIES } from "./conformance/cases/families.ts";
import { forScenarios } from "./testing/for-scenarios.ts";

const LEAST_PASSING = 25;

const resource = (apiVersion, kind, spec, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name: "extra", ...metadata },
  spec,
});
const dumped = (object) => ({
  ...object,
  metadata: { ...object.metadata, uid: "u", namespace: "default" },
  status: { ready: true },
});
const withObjects = (scenario, ...objects) => ({ ...scenario, objects: [...(scenario.objects ?? []), ...objects] });

const webhook = (phase, resources, operation, namespace) => ({
  apiVersion: "admissionregistration.k8s.io/v1",
  kind: `${phase}WebhookConfiguration`,
  metadata: { name: "extra" },
  webhooks: [
    {
      name: "extra.example.com",
      admissionReviewVersions: ["v1"],
      sideEffects: "None",
      clientConfig: { service: { namespace: "elsewhere", name: "extra" } },
      namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": namespace } },
      rules: [{ apiGroups: [""], apiVersions: ["v1"], operations: [operation], resources }],
    },
  ],
});

/** Every scenario gets one more workload, which starts a pod and then loses it, and one that never has a pod. */
function withCarriers(scenario, { busy = {}, idle = {} } = {}) {
  const carrier = (name, replicas, template) => ({
    name,
    namespace: "carriers",
    replicas,
    pod: { tolerations: [{ operator: "Exists" }] },
    spec: { template },
  });
  return {
    ...scenario,
    workloads: [...(scenario.workloads ?? []), carrier("busy", 1, busy), carrier("idle", 0, idle)],
    timeline: [...(scenario.timeline ?? []), { at: "30s", scale: { target: "deployment/carriers/busy", replicas: 0 } }],
  };
}

const inTemplate = (template) => (scenario, isInPath) =>
  withCarriers(scenario, { [isInPath ? "busy" : "idle"]: template });
const newOrDumped = (object) => (scenario, isInPath) =>
  withObjects(withCarriers(scenario), isInPath ? object : dumped(object));
const reaching = (make) => (scenario, isInPath) =>
  withObjects(withCarriers(scenario), make(isInPath ? "carriers" : "unused"));

const THINGS = {
  "a known operator's resource": newOrDumped(
    resource("monitoring.coreos.com/v1", "PrometheusAgent", { logLevel: "info" }),
  ),
  "a kind that nobody has listed": newOrDumped(resource("example.com/v1", "Widget", { replicas: 3 })),
  "a HelmRelease": newOrDumped(
    resource("helm.toolkit.fluxcd.io/v2", "HelmRelease", { chart: { spec: { chart: "x" } } }),
  ),
  "a mutating webhook": reaching((namespace) => webhook("Mutating", ["pods"], "CREATE", namespace)),
  "a validating webhook": reaching((namespace) => webhook("Validating", ["pods"], "CREATE", namespace)),
  "a webhook on deletes": reaching((namespace) => webhook("Validating", ["pods"], "DELETE", namespace)),
  "a Gatekeeper constraint": reaching((namespace) =>
    resource("constraints.gatekeeper.sh/v1beta1", "K8sRequiredLabels", {
      match: { namespaces: [namespace], kinds: [{ apiGroups: [""], kinds: ["Pod"] }] },
    }),
  ),
  "a readiness gate": inTemplate({ spec: { readinessGates: [{ conditionType: "example.com/registered" }] } }),
  "a finalizer": inTemplate({ metadata: { finalizers: ["example.com/deregister"] } }),
  "another scheduler": inTemplate({ spec: { schedulerName: "volcano" } }),
  "a resource claim": inTemplate({ spec: { resourceClaims: [{ name: "gpu", resourceClaimTemplateName: "gpu" }] } }),
};

test.each(Object.entries(THINGS))("%s", async (_, add) => {
  let passing = 0;
  await forScenarios(Object.values(SCENARIO_FAMILIES), 80, async (scenario, seed) => {
    const statusOf = async (changed) => (await play(changed, { seed })).result.status;
    if ((await statusOf(withCarriers(scenario))) !== "ok") return;
    passing++;
    expect(await statusOf(add(scenario, true))).not.toBe("ok");
    expect(await statusOf(add(scenario, false))).toBe("ok");
  });
  expect(passing).toBeGreaterThanOrEqual(LEAST_PASSING);
});
