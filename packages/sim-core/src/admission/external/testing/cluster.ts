// Webhooks, constraints and a small dump, for tests.
import { play } from "../../../testing/play.ts";

export const [INSTALLED, STARTED, LATER] = ["01", "02", "03"].map((month) => `2025-${month}-01T00:00:00Z`);
export const nodes = [{ name: "n", count: 2, cpu: 4, memory: "8Gi" }];
export const WEB = "Deployment/default/web";

export const object = (apiVersion, kind, name, content = {}) => ({
  apiVersion,
  kind,
  ...content,
  metadata: { name, ...content.metadata },
});

export const dumped = (manifest, creationTimestamp = INSTALLED) => ({
  ...manifest,
  metadata: { ...manifest.metadata, uid: `${manifest.kind}-${manifest.metadata.name}`, creationTimestamp },
});

export const on = (resource, operations = ["CREATE"], more = {}) => ({
  rules: [{ apiGroups: ["*"], apiVersions: ["v1"], operations, resources: [resource], ...more }],
});

export const webhook = (phase, fields = {}) =>
  object("admissionregistration.k8s.io/v1", `${phase}WebhookConfiguration`, "guard", {
    webhooks: [
      {
        name: "guard.example.com",
        clientConfig: { service: { namespace: "guard", name: "guard", path: "/check" } },
        ...on("pods"),
        ...fields,
      },
    ],
  });

export const constraint = (match, spec = {}) =>
  object("constraints.gatekeeper.sh/v1beta1", "K8sRequiredLabels", "team", {
    spec: { match: { kinds: [{ apiGroups: [""], kinds: ["Pod"] }], ...match }, ...spec },
  });

export const container = (name, cpu = "100m", image = `${name}:1`) => ({
  name,
  image,
  resources: { requests: { cpu } },
});

export function web({ metadata = {}, image = "web:1", kind = "Deployment", ...spec } = {}) {
  const template = {
    metadata: { ...metadata, labels: { app: "web", ...metadata.labels } },
    spec: { containers: [container("web", "100m", image)], ...spec },
  };
  return object("apps/v1", kind, "web", {
    metadata: { namespace: "default" },
    spec: { replicas: 1, selector: { matchLabels: { app: "web" } }, template },
  });
}

/** A workload and its pod, without the ReplicaSet or revision between them. `injected` is what the pod has besides. */
export function liveWeb(injected = {}, manifest = web()) {
  const { template } = manifest.spec;
  const [kind, owner, name] =
    manifest.kind === "Deployment" ? ["ReplicaSet", "web-abc", "web-abc-x"] : [manifest.kind, "web", "web-0"];
  const ownerReferences = [{ apiVersion: "apps/v1", kind, name: owner, controller: true }];
  const containers = [...template.spec.containers, ...(injected.containers ?? [])];
  const pod = object("v1", "Pod", name, {
    metadata: { ...template.metadata, namespace: "default", ownerReferences },
    spec: { ...template.spec, ...injected, containers, nodeName: "n-1" },
    status: { phase: "Running" },
  });
  return [dumped({ ...manifest, status: { replicas: 1, readyReplicas: 1 } }), dumped(pod, STARTED)];
}

/** The status, then the ids that decide it. */
export async function outcomeOf({ apply = [], timeline = [], ...scenario }, options?) {
  const applies = apply.map((manifest) => ({ at: "30s", apply: manifest }));
  const { result } = await play({ nodes, ...scenario, timeline: [...applies, ...timeline] }, options);
  return [result.status, ...result.unmodelled.filter(({ affects }) => affects.length > 0).map(({ id }) => id)].join(
    " ",
  );
}
