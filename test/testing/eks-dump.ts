// A small EKS cluster at rest, as `kubectl get -o json` would print it: managed nodes, the usual add-ons with their
// webhooks and custom resources, and a shop behind a load balancer.
const ZONES = ["a", "b", "c"].map((letter) => `eu-west-1${letter}`);
const NODES = ZONES.map((_, at) => `ip-10-0-${at + 1}-10.eu-west-1.compute.internal`);
const [INSTALLED, STARTED, READY] = ["2025-03-01T08:00:00Z", "2025-06-01T08:00:00Z", "2025-06-01T08:00:12Z"];
const TARGET_HEALTH = "target-health.elbv2.k8s.aws/k8s-shop-web-1a2b3c4d5e";

let stored = 0;
function object(apiVersion, kind, path, { metadata = {}, ...content } = {}) {
  const [name, namespace] = path.split("/").reverse();
  const identity = {
    name,
    namespace,
    uid: `uid-${++stored}`,
    resourceVersion: `${stored}`,
    creationTimestamp: INSTALLED,
  };
  return { apiVersion, kind, metadata: { ...identity, ...metadata }, ...content };
}

const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }) => [{ apiVersion, kind, name, uid, controller: true }];
const conditions = (...types) => types.map((type) => ({ type, status: "True", lastTransitionTime: READY }));

function node(name, at) {
  const labels = {
    "kubernetes.io/hostname": name,
    "kubernetes.io/os": "linux",
    "kubernetes.io/arch": "amd64",
    "node.kubernetes.io/instance-type": "m6i.xlarge",
    "topology.kubernetes.io/zone": ZONES[at],
    "eks.amazonaws.com/nodegroup": "general",
    "eks.amazonaws.com/capacityType": "ON_DEMAND",
  };
  const allocatable = { cpu: "3920m", memory: "15136072Ki", pods: "58", "ephemeral-storage": "76224326324" };
  return object("v1", "Node", name, {
    metadata: { labels },
    spec: { providerID: `aws:///${ZONES[at]}/i-0${at}` },
    status: { allocatable, conditions: conditions("Ready"), nodeInfo: { kubeletVersion: "v1.34.1-eks-113cf36" } },
  });
}

export function template(app, pod = {}) {
  const resources = { requests: { cpu: "100m", memory: "128Mi" } };
  return {
    metadata: { labels: { app } },
    spec: { serviceAccountName: app, containers: [{ name: app, image: `${app}:1`, resources }], ...pod },
  };
}

function pod(owner, suffix, nodeName, { labels = {}, spec = {} }) {
  const { name, namespace } = owner.metadata;
  const given = owner.spec.template;
  const gates = (spec.readinessGates ?? []).map(({ conditionType }) => conditionType);
  return object("v1", "Pod", `${namespace}/${name}-${suffix}`, {
    metadata: {
      generateName: `${name}-`,
      creationTimestamp: STARTED,
      labels: { ...given.metadata.labels, ...labels },
      ownerReferences: ownedBy(owner),
    },
    spec: { ...given.spec, ...spec, nodeName },
    status: { phase: "Running", startTime: STARTED, conditions: conditions("PodScheduled", "Ready", ...gates) },
  });
}

/** `injected` is what webhooks added to the pods. */
function deployment(path, replicas, own = {}, injected = {}) {
  const app = path.split("/")[1];
  const spec = { replicas, selector: { matchLabels: { app } }, template: template(app, own) };
  const status = { replicas, readyReplicas: replicas, availableReplicas: replicas, updatedReplicas: replicas };
  const annotations = { "deployment.kubernetes.io/revision": "1" };
  const owner = object("apps/v1", "Deployment", path, { metadata: { annotations }, spec, status });
  const labels = { app, "pod-template-hash": "6d4cf56db6" };
  const set = object("apps/v1", "ReplicaSet", `${path}-6d4cf56db6`, {
    metadata: { labels, annotations, ownerReferences: ownedBy(owner) },
    spec: { replicas, selector: { matchLabels: labels }, template: { ...spec.template, metadata: { labels } } },
    status,
  });
  const pods = Array.from({ length: replicas }, (_, at) =>
    pod(set, `p${at}x7k`, NODES[stored % 3], { spec: injected }),
  );
  const service = object("v1", "Service", path, {
    spec: { selector: { app }, ports: [{ port: 443 }] },
    status: { loadBalancer: {} },
  });
  return [owner, set, ...pods, service, object("v1", "ServiceAccount", path)];
}

function daemonSet(path, own = {}) {
  const app = path.split("/")[1];
  const owner = object("apps/v1", "DaemonSet", path, {
    spec: {
      selector: { matchLabels: { app } },
      template: template(app, { tolerations: [{ operator: "Exists" }], ...own }),
    },
    status: { desiredNumberScheduled: 3, numberReady: 3 },
  });
  return [owner, ...NODES.map((name, at) => pod(owner, `d${at}k2p`, name, {}))];
}

function operated(kind, name, setName) {
  const resource = object("monitoring.coreos.com/v1", kind, `monitoring/${name}`, {
    spec: { replicas: 2, resources: { requests: { memory: "128Mi" } } },
    status: { availableReplicas: 2 },
  });
  const set = object("apps/v1", "StatefulSet", `monitoring/${setName}`, {
    metadata: { ownerReferences: ownedBy(resource) },
    spec: {
      replicas: 2,
      podManagementPolicy: "Parallel",
      selector: { matchLabels: { app: setName } },
      template: template(setName),
    },
    status: { replicas: 2, readyReplicas: 2 },
  });
  return [resource, set, ...[0, 1].map((at) => pod(set, at, NODES[at], {}))];
}

const rule = (group, resources, operations = ["CREATE", "UPDATE"]) => ({
  apiGroups: [group],
  apiVersions: ["*"],
  operations,
  resources,
});

function webhooks(phase, name, backend, hooks) {
  const [namespace, service] = backend.split("/");
  const clientConfig = service ? { service: { namespace, name: service } } : { url: "https://127.0.0.1:23443/mutate" };
  const shared = {
    admissionReviewVersions: ["v1"],
    sideEffects: "None",
    failurePolicy: service ? "Fail" : "Ignore",
    clientConfig,
  };
  return object("admissionregistration.k8s.io/v1", `${phase}WebhookConfiguration`, name, {
    webhooks: Object.entries(hooks).map(([hook, fields]) => ({ name: hook, ...shared, ...fields })),
  });
}

const namespace = (name, labels = {}) =>
  object("v1", "Namespace", name, {
    metadata: { labels: { "kubernetes.io/metadata.name": name, ...labels } },
    status: { phase: "Active" },
  });

const critical = (level) => ({ priorityClassName: `system-${level}-critical` });
const INJECT_GATE = { "elbv2.k8s.aws/pod-readiness-gate-inject": "enabled" };
const ALB = "kube-system/aws-load-balancer-controller";

const items = [
  ...NODES.map(node),
  ...["kube-system", "cert-manager", "external-secrets", "monitoring"].map((name) => namespace(name)),
  namespace("shop", INJECT_GATE),

  ...["aws-node", "kube-proxy", "eks-pod-identity-agent"].flatMap((name) =>
    daemonSet(`kube-system/${name}`, critical("node")),
  ),
  ...deployment("kube-system/coredns", 2, critical("cluster")),
  webhooks("Mutating", "pod-identity-webhook", "", {
    "iam-for-pods.amazonaws.com": { rules: [rule("", ["pods"], ["CREATE"])] },
  }),
  webhooks("Mutating", "vpc-resource-mutating-webhook", "", {
    "mpod.vpc.k8s.aws": { rules: [rule("", ["pods"], ["CREATE"])] },
  }),
  webhooks("Validating", "vpc-resource-validating-webhook", "", {
    "vpod.vpc.k8s.aws": { rules: [rule("", ["pods"])] },
    "vnode.vpc.k8s.aws": { rules: [rule("", ["nodes"], ["UPDATE"])] },
  }),
  webhooks("Validating", "eks-aws-auth-configmap-validation-webhook", "", {
    "eks-aws-auth-configmap-validation-webhook.amazonaws.com": { rules: [rule("", ["configmaps"], ["UPDATE"])] },
  }),

  ...deployment(ALB, 2, critical("cluster")),
  webhooks("Mutating", "aws-load-balancer-webhook", ALB, {
    "mpod.elbv2.k8s.aws": { namespaceSelector: { matchLabels: INJECT_GATE }, rules: [rule("", ["pods"], ["CREATE"])] },
    "mservice.elbv2.k8s.aws": { rules: [rule("", ["services"], ["CREATE"])] },
    "mtargetgroupbinding.elbv2.k8s.aws": { rules: [rule("elbv2.k8s.aws", ["targetgroupbindings"])] },
  }),
  webhooks("Validating", "aws-load-balancer-webhook", ALB, {
    "vingress.elbv2.k8s.aws": { rules: [rule("networking.k8s.io", ["ingresses"])] },
  }),

  ...["cert-manager", "cert-manager-cainjector", "cert-manager-webhook"].flatMap((name) =>
    deployment(`cert-manager/${name}`, 1),
  ),
  ...["Mutating", "Validating"].map((phase) =>
    webhooks(phase, "cert-manager-webhook", "cert-manager/cert-manager-webhook", {
      "webhook.cert-manager.io": { rules: [rule("cert-manager.io", ["*/*"])] },
    }),
  ),
  object("cert-manager.io/v1", "ClusterIssuer", "acme", {
    spec: { acme: { server: "https://acme.example.com/directory" } },
  }),

  ...["external-secrets", "external-secrets-webhook"].flatMap((name) => deployment(`external-secrets/${name}`, 1)),
  webhooks("Validating", "externalsecret-validate", "external-secrets/external-secrets-webhook", {
    "validate.externalsecret.external-secrets.io": {
      rules: [rule("external-secrets.io", ["externalsecrets"], ["CREATE", "UPDATE", "DELETE"])],
    },
  }),
  object("external-secrets.io/v1", "ClusterSecretStore", "aws", {
    spec: { provider: { aws: { service: "SecretsManager" } } },
  }),

  ...["prometheus-operator", "grafana"].flatMap((name) => deployment(`monitoring/${name}`, 1)),
  ...daemonSet("monitoring/node-exporter"),
  ...operated("Prometheus", "main", "prometheus-main"),
  ...operated("Alertmanager", "main", "alertmanager-main"),
  webhooks("Mutating", "monitoring-admission", "monitoring/prometheus-operator", {
    "prometheusrulemutate.monitoring.coreos.com": { rules: [rule("monitoring.coreos.com", ["prometheusrules"])] },
  }),

  ...deployment(
    "shop/web",
    3,
    {},
    {
      readinessGates: [{ conditionType: TARGET_HEALTH }],
      volumes: [
        { name: "eks-pod-identity-token", projected: { sources: [{ serviceAccountToken: { path: "token" } }] } },
      ],
    },
  ),
  object("policy/v1", "PodDisruptionBudget", "shop/web", {
    spec: { maxUnavailable: 1, selector: { matchLabels: { app: "web" } } },
  }),
  object("networking.k8s.io/v1", "Ingress", "shop/web", {
    metadata: { finalizers: ["ingress.k8s.aws/resources"] },
    spec: { ingressClassName: "alb" },
  }),
  object("elbv2.k8s.aws/v1beta1", "TargetGroupBinding", "shop/k8s-shop-web-1a2b3c4d5e", {
    metadata: { finalizers: ["elbv2.k8s.aws/resources"] },
    spec: { serviceRef: { name: "web", port: 443 }, targetType: "ip" },
  }),
  object("cert-manager.io/v1", "Certificate", "shop/web", {
    spec: { secretName: "web-tls", issuerRef: { name: "acme" } },
  }),
  object("external-secrets.io/v1", "ExternalSecret", "shop/web", { spec: { secretStoreRef: { name: "aws" } } }),
  object("monitoring.coreos.com/v1", "ServiceMonitor", "shop/web", { spec: { endpoints: [{ port: "metrics" }] } }),
];

export const EKS_DUMP = { apiVersion: "v1", kind: "List", items };
