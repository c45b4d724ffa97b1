// Manifests as people write them, and what was applied or patched before each. One case is about one object.

export interface ApplyCase {
  name: string;
  /** What came before, in order: the text of a manifest, or a strategic merge patch as `kubectl patch` sends it. */
  history?: (string | object)[];
  manifest: string;
  /** The history is applied with `--server-side`, so the dump has managed fields and no annotation. */
  serverSide?: boolean;
  /** The simulator differs here, and must say so: a part of its notice or error. */
  reported?: string;
}

const object = (apiVersion: string, kind: string, body: string, metadata = "") =>
  `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: {name: x, ${metadata}}\n${body}\n`;

interface Parts {
  metadata?: string;
  spec?: string;
  template?: string;
  pod?: string;
  container?: string;
  more?: string;
  image?: string;
}

const templateOf = ({ template = "", pod = "", container = "", more = "", image = "app:1" }: Parts) =>
  `{metadata: {labels: {app: x}, ${template}}, spec: {containers: [{name: a, image: "${image}", ${container}}, ${more}], ${pod}}}`;

const workload =
  (kind: string) =>
  (parts: Parts = {}) =>
    object(
      "apps/v1",
      kind,
      `spec: {selector: {matchLabels: {app: x}}, template: ${templateOf(parts)}, ${parts.spec ?? ""}}`,
      parts.metadata,
    );

const [deployment, statefulSet, daemonSet] = [workload("Deployment"), workload("StatefulSet"), workload("DaemonSet")];
const job = (parts: Parts = {}) =>
  object(
    "batch/v1",
    "Job",
    `spec: {template: ${templateOf({ pod: "restartPolicy: Never", ...parts })}, ${parts.spec ?? ""}}`,
  );
const cronJob = (spec: string) =>
  object(
    "batch/v1",
    "CronJob",
    `spec: {jobTemplate: {spec: {template: ${templateOf({ pod: "restartPolicy: Never" })}}}, ${spec}}`,
  );
const configMap = (body: string, metadata?: string) => object("v1", "ConfigMap", body, metadata);
const budget = (spec: string) =>
  object("policy/v1", "PodDisruptionBudget", `spec: {selector: {matchLabels: {app: x}}, ${spec}}`);
const autoscaler = (spec: string) =>
  object(
    "autoscaling/v2",
    "HorizontalPodAutoscaler",
    `spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: x}, ${spec}}`,
  );
const quota = (hard: string) => object("v1", "ResourceQuota", `spec: {hard: {${hard}}}`);
const service = (spec: string) => object("v1", "Service", `spec: {selector: {app: x}, ${spec}}`);
const withPorts = (ports: string, more = "") => service(`ports: [${ports}], ${more}`);
const secret = (body: string) => object("v1", "Secret", body);
const devices = (more: string) => `{devices: {requests: [{name: g, exactly: {deviceClassName: gpu, ${more}}}]}}`;
const ONE_DEVICE = "allocationMode: ExactCount, count: 1";
const claim = (more: string, metadata?: string) =>
  object("resource.k8s.io/v1", "ResourceClaim", `spec: ${devices(more)}`, metadata);
const claimTemplate = (more: string, metadata?: string) =>
  object("resource.k8s.io/v1", "ResourceClaimTemplate", `spec: {spec: ${devices(more)}}`, metadata);

const withSpec = (spec: string) => deployment({ spec });
const withPod = (pod: string) => deployment({ pod });
const withContainer = (container: string) => deployment({ container });
const asking = (requests: string) => withContainer(`resources: {requests: {${requests}}}`);
const withEnv = (...names: string[]) => withContainer(`env: [${names.map((name) => `{name: ${name}, value: v}`)}]`);
const spreadBy = (...keys: string[]) =>
  withPod(
    `topologySpreadConstraints: [${keys.map((key) => `{topologyKey: ${key}, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}`)}]`,
  );
const withInit = (fields: string) => withPod(`initContainers: [{name: i, image: "i:1", ${fields}}]`);
const mounting = (mounts: string) =>
  deployment({ pod: "volumes: [{name: v, emptyDir: {}}]", container: `volumeMounts: [${mounts}]` });
const claiming = (claims: string, used: string) =>
  deployment({ pod: `resourceClaims: [${claims}]`, container: `resources: {claims: [{name: ${used}}]}` });
const inPod = (spec: object) => ({ spec: { template: { spec } } });
const inContainer = (fields: object) => inPod({ containers: [{ name: "a", ...fields }] });
const NEW_IMAGE = deployment({ image: "app:2" });

const MANIFESTS: Record<string, string> = {
  "yes as a boolean": withSpec("paused: yes"),
  "Off as a boolean": withPod("hostNetwork: Off, enableServiceLinks: n"),
  "a quoted boolean": withSpec('paused: "true"'),
  "no as a label": withPod("nodeSelector: {spot: no}"),
  "on as a key": configMap("data: {on: a, 1: b, 0x10: c}"),
  "an octal mode": withPod("volumes: [{name: v, secret: {secretName: s, defaultMode: 0644, optional: true}}]"),
  "0o, 0x and 0b": withSpec("replicas: 0o3, minReadySeconds: 0x10, revisionHistoryLimit: 0b11"),
  "a leading zero before 8": withSpec("minReadySeconds: 08"),
  "digits in groups": withSpec("progressDeadlineSeconds: 1_000"),
  "a plus sign": withSpec("replicas: +2"),
  "a whole float": withSpec("replicas: 2.0"),
  "an exponent": withSpec("minReadySeconds: 1e2"),
  "a float in groups": withSpec("minReadySeconds: 1_0.0"),
  "a fraction of a replica": withSpec("replicas: 1.5"),
  "a quoted count": withSpec('replicas: "2"'),
  "a negative count": withSpec("replicas: -1"),
  "a count past 32 bits": withSpec("revisionHistoryLimit: 3000000000"),
  "base 60 and a date": configMap("data: {a: 12:30, b: 2024-01-02, c: 1.2.3, d: =}"),
  "a number as data": configMap("data: {port: 8080}"),
  "a null as data": configMap("data: {a: ~, b: c}"),
  "a null as a node selector": withPod("nodeSelector: {pool: }"),
  "a null as a label": configMap("", "labels: {a: null}"),
  "a tagged text": configMap("data: {a: !!str 5, b: !!str yes}"),
  "tagged bytes": configMap("data: {a: !!binary aGk=}"),
  "block texts": configMap("data:\n  a: |+\n    x\n\n  b: >-\n    y\n    z"),
  infinity: withSpec("replicas: .inf"),
  "a number as an env value": withContainer("env: [{name: A, value: 5}]"),
  "a number as an argument": withContainer("args: [sleep, 5]"),
  "a number as an annotation": deployment({ template: "annotations: {port: 9090}" }),
  "a version as a label": deployment({ metadata: "labels: {version: 1.10}" }),
  "numbers as quantities": asking("cpu: 0.5, memory: 1e9"),
  "a quantity without its zero": asking("cpu: .25, memory: 1.5Gi"),
  "a quantity in MB": asking("memory: 512MB"),
  "a quantity with a space": asking('memory: " 1Gi"'),
  "a null quantity": withContainer("resources: {requests: {cpu: null}, limits: {cpu: 1}}"),
  "a request above its limit": withContainer("resources: {requests: {cpu: 2}, limits: {cpu: 1}}"),
  "nulls for absent fields": deployment({ spec: "replicas: null, strategy: ~", pod: "affinity: , tolerations: null" }),
  "a null in a list": withPod("tolerations: [null]"),
  "empty maps and lists": withPod("affinity: {}, tolerations: [], nodeSelector: {}"),
  "a map for a list": withPod("tolerations: {key: a, operator: Exists}"),
  "anchors and a merge key": deployment({
    container: "resources: {requests: &r {cpu: 1, memory: 1Gi}, limits: {<<: *r, cpu: 2}}",
  }),
  "a merge key after its override": deployment({
    container: "resources: {requests: &r {cpu: 1}, limits: {cpu: 2, <<: *r}}",
  }),
  "a repeated key": withSpec("replicas: 1, replicas: 2"),
  "a byte-order mark and CRLF": `\ufeff${withSpec("replicas: 2").replaceAll("\n", "\r\n")}`,
  "empty documents": `---\n# Source: a\n---\n${deployment()}...\n---\n`,
  "an empty document with an end marker": `${deployment()}---\n...\n`,
  "a List": `apiVersion: v1\nkind: List\nitems:\n- ${deployment().replaceAll("\n", "\n  ")}`,
  JSON: '{\n\t"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "x"}, "data": {"a": "yes"}\n}',
  "a tab as indentation": configMap("data:\n\ta: b"),
  "a status in a manifest": `${deployment({ metadata: "creationTimestamp: null" })}status: {}\n`,
  "a misspelt field": withPod("priorityClasName: high"),
  "a field in another case": withSpec("Replicas: 2"),
  "a misplaced field": withPod("resource: {}, env: []"),
  "a field that no version has": withPod("colour: red"),
  "a field of a later version": withPod("schedulingGroup: {podGroupName: g}"),
  "a field whose gate is off": withContainer("lifecycle: {stopSignal: SIGUSR1}"),
  "a misspelt group": deployment().replace("apps/", "app/"),
  "a retired version": budget("minAvailable: 1").replace("/v1", "/v1beta1"),
  "a kind in lower case": deployment().replace("Deployment", "deployment"),
  "a name in upper case": configMap("").replace("name: x", "name: X"),
  "a key that no ConfigMap may have": configMap("data: {a/b: c}"),
  "a bad annotation key": configMap("", 'annotations: {"a b": c}'),
  "a generated name": configMap("").replace("name: x", "generateName: x-"),
  "a selector that misses its template": deployment().replace("labels: {app: x}", "labels: {app: z}"),
  "a value in another case": withSpec("strategy: {type: recreate}"),
  "a misspelt pull policy": withContainer("imagePullPolicy: always"),
  "a mount without its volume": withContainer("volumeMounts: [{name: v, mountPath: /v}]"),
  "a port out of range": withContainer("ports: [{containerPort: 70000}]"),
  "a long port name": withContainer("ports: [{containerPort: 80, name: prometheus-metrics}]"),
  "a probe without a handler": withContainer("readinessProbe: {periodSeconds: 5}"),
  "two containers of one name": deployment({ more: "{name: a, image: b}" }),
  "a count as text in a budget": budget('minAvailable: "1"'),
  "both bounds of a budget": budget("minAvailable: 1, maxUnavailable: 1"),
  "a Job that restarts always": job({ pod: "restartPolicy: Always" }),
  "a schedule of six fields": cronJob('schedule: "0 0 * * * *"'),
  "an autoscaler's bounds reversed": autoscaler("minReplicas: 5, maxReplicas: 2"),
  "two mounts at one path": mounting("{name: v, mountPath: /a}, {name: v, mountPath: /a, subPath: b}"),
  "one volume at two paths": mounting("{name: v, mountPath: /a}, {name: v, mountPath: /a/, subPath: b}"),
  "an absolute subPath": mounting("{name: v, mountPath: /a, subPath: /b}"),
  "a two-way mount": mounting("{name: v, mountPath: /a, mountPropagation: Bidirectional}"),
  "a mode in decimal": withPod("volumes: [{name: v, secret: {secretName: s, defaultMode: 644}}]"),
  "an item's mode in decimal": withPod(
    "volumes: [{name: v, configMap: {name: c, items: [{key: a, path: a, mode: 755}]}}]",
  ),
  "the highest mode": withPod("volumes: [{name: v, secret: {secretName: s, defaultMode: 511, optional: true}}]"),
  "a probe on an init container": withInit("readinessProbe: {tcpSocket: {port: 80}}"),
  "a hook on an init container": withInit("lifecycle: {preStop: {exec: {command: [a]}}}"),
  "a probe on a sidecar": withInit("restartPolicy: Always, readinessProbe: {tcpSocket: {port: 80}}"),
  "a probe with two handlers": withContainer("livenessProbe: {tcpSocket: {port: 80}, httpGet: {port: 80}}"),
  "a probe without a port": withContainer("livenessProbe: {httpGet: {path: /, port: }}"),
  "a probe's port in quotes": withContainer('livenessProbe: {httpGet: {port: "8080"}}'),
  "a probe's port out of range": withContainer("startupProbe: {grpc: {port: 70000}}"),
  "a probe's port by name": withContainer("livenessProbe: {httpGet: {port: http-2, scheme: HTTPS}}"),
  "a probe's scheme in lower case": withContainer("livenessProbe: {httpGet: {port: 80, scheme: https}}"),
  "a probe's negative delay": withContainer("livenessProbe: {tcpSocket: {port: 80}, initialDelaySeconds: -1}"),
  "two successes for liveness": withContainer("livenessProbe: {tcpSocket: {port: 80}, successThreshold: 2}"),
  "two successes for readiness": withContainer("readinessProbe: {tcpSocket: {port: 80}, successThreshold: 2}"),
  "a hook's port in quotes": withContainer('lifecycle: {preStop: {httpGet: {port: "80"}}}'),
  "a port name with an underscore": withContainer("ports: [{containerPort: 80, name: http_web}]"),
  "two ports of one name": withContainer("ports: [{containerPort: 80, name: a}, {containerPort: 81, name: a}]"),
  "a value beside valueFrom": withContainer("env: [{name: A, value: v, valueFrom: {secretKeyRef: {name: s, key: k}}}]"),
  "an empty value beside valueFrom": withContainer(
    'env: [{name: A, value: "", valueFrom: {secretKeyRef: {name: s, key: k}}}]',
  ),
  "a claim that the pod has": claiming("{name: g, resourceClaimTemplateName: t}", "g"),
  "a claim that the pod lacks": claiming("{name: g, resourceClaimTemplateName: t}", "gpu"),
  "a claim in a pod with none": claiming("", "gpu"),
  "a claim without a source": claiming("{name: g}", "g"),
  "a claim with two sources": claiming("{name: g, resourceClaimName: c, resourceClaimTemplateName: t}", "g"),
  "two claims of one name": claiming("{name: g, resourceClaimName: c}, {name: g, resourceClaimName: d}", "g"),
  "a Service's one unnamed port": withPorts("{port: 80, targetPort: http}"),
  "a Service's unnamed ports": withPorts("{port: 80}, {port: 81}"),
  "a Service's ports of one name": withPorts("{name: a, port: 80}, {name: a, port: 81}"),
  "a Service's port twice": withPorts("{name: a, port: 80}, {name: b, port: 80}"),
  "a Service's port in two protocols": withPorts(
    "{name: a, port: 53}, {name: prometheus-metrics, port: 53, protocol: UDP}",
  ),
  "a Service's port without a number": withPorts("{targetPort: 80}"),
  "a Service's target in quotes": withPorts('{port: 80, targetPort: "8080"}'),
  "a Service's protocol in lower case": withPorts("{port: 80, protocol: tcp}"),
  "a Service's type in lower case": withPorts("{port: 80}", "type: clusterip"),
  "a node port on a ClusterIP Service": withPorts("{port: 80, nodePort: 30080}"),
  "a node port on a NodePort Service": withPorts("{port: 80, nodePort: 30080}", "type: NodePort"),
  "a headless load balancer": withPorts("{port: 80}", "type: LoadBalancer, clusterIP: None"),
  "a headless Service without ports": service("clusterIP: None"),
  "a number in a Secret": secret("data: {port: 5432}"),
  "a number as a Secret's text": secret("stringData: {port: 5432}"),
  "a Secret that is not base64": secret('data: {a: "not base64!"}'),
  "a Secret without its padding": secret("data: {a: YQ}"),
  "a Secret in base64": secret('data: {a: YQ==, b: "YWJj\\nYWI=\\n", c: "", d: ~}'),
  "a Secret as text": secret('stringData: {a: "not base64!"}'),
};

const REPORTED: Record<string, string> = {
  "a count past 32 bits": "revisionHistoryLimit is too large",
  "tagged bytes": "which YAML reads as a tag",
  "a number as an argument": "is not in quotes",
  "a quantity with a space": "is not a quantity",
  "a null in a list": "tolerations has an empty item",
  "an empty document with an end marker": "kubectl stops there",
  "a field that no version has": "kubectl refuses a manifest with an unknown field",
  "a field of a later version": "kubectl refuses a manifest with an unknown field",
  "a field whose gate is off": "does not keep stopSignal",
  "a generated name": "which kubectl apply refuses",
  "a probe without a handler": "a readinessProbe has no handler",
  "a schedule of six fields": "schedule",
};

/** The last of each is the manifest, and the rest its history. */
const UPDATES: Record<string, [...(string | object)[], string]> = {
  "the same again": [withSpec("replicas: 3"), withSpec("replicas: 3")],
  "replicas removed": [withSpec("replicas: 3"), deployment()],
  "replicas never given, then scaled": [deployment(), { spec: { replicas: 5 } }, NEW_IMAGE],
  "replicas given, then scaled": [withSpec("replicas: 3"), { spec: { replicas: 5 } }, withSpec("replicas: 3")],
  "replicas given, scaled and removed": [withSpec("replicas: 3"), { spec: { replicas: 5 } }, deployment()],
  "replicas null after scaling": [deployment(), { spec: { replicas: 5 } }, withSpec("replicas: null")],
  "a patched node selector stays": [deployment(), inPod({ nodeSelector: { pool: "a" } }), NEW_IMAGE],
  "a null removes a patched field": [
    deployment(),
    inPod({ nodeSelector: { pool: "a" } }),
    withPod("nodeSelector: null"),
  ],
  "an empty map keeps patched keys": [
    deployment(),
    inPod({ nodeSelector: { pool: "a" } }),
    withPod("nodeSelector: {}"),
  ],
  "a removed map takes patched keys": [
    withPod("nodeSelector: {a: b}"),
    inPod({ nodeSelector: { pool: "a" } }),
    deployment(),
  ],
  "a changed key of a node selector": [withPod("nodeSelector: {a: b}"), withPod("nodeSelector: {c: d}")],
  "a patched request stays": [
    asking("cpu: 1"),
    inContainer({ resources: { requests: { memory: "1Gi" } } }),
    asking("cpu: 2"),
  ],
  "resources removed": [asking("cpu: 1"), deployment()],
  "resources emptied": [asking("cpu: 1"), withContainer("resources: {}")],
  "a patched limit is below the request": [
    asking("cpu: 1"),
    inContainer({ resources: { limits: { cpu: "1" } } }),
    asking("cpu: 2"),
  ],
  "tolerations are replaced whole": [
    withPod("tolerations: [{key: a, operator: Exists}]"),
    inPod({ tolerations: [{ key: "b", operator: "Exists" }] }),
    withPod("tolerations: [{key: c, operator: Exists}]"),
  ],
  "a patched container stays": [deployment(), inPod({ containers: [{ name: "b", image: "b:1" }] }), NEW_IMAGE],
  "a container removed": [deployment({ more: '{name: b, image: "b:1"}' }), deployment()],
  "a container renamed": [deployment(), deployment().replace("name: a", "name: b")],
  "env reordered": [withEnv("A", "B", "C"), withEnv("C", "A")],
  "env added in the middle": [withEnv("A", "C"), withEnv("A", "B", "C")],
  "env beside a patched one": [
    withEnv("A", "B"),
    inContainer({ env: [{ name: "P", value: "v" }] }),
    withEnv("B", "C", "A"),
  ],
  "env removed beside a patched one": [withEnv("A"), inContainer({ env: [{ name: "P", value: "v" }] }), deployment()],
  "a patched value meets valueFrom": [
    deployment(),
    inContainer({ env: [{ name: "A", value: "v" }] }),
    withContainer("env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]"),
  ],
  "a probe changes its handler": [
    withContainer("readinessProbe: {tcpSocket: {port: 80}}"),
    withContainer("readinessProbe: {httpGet: {port: 80}}"),
  ],
  "a volume changes its source": [
    withPod("volumes: [{name: v, emptyDir: {}}]"),
    withPod("volumes: [{name: v, hostPath: {path: /v}}]"),
  ],
  "a spread constraint changes its key": [spreadBy("a", "b"), spreadBy("b", "c")],
  "to Recreate from the default": [deployment(), withSpec("strategy: {type: Recreate}")],
  "to Recreate from a stated surge": [
    withSpec("strategy: {rollingUpdate: {maxSurge: 1}}"),
    withSpec("strategy: {type: Recreate}"),
  ],
  "Recreate removed": [withSpec("strategy: {type: Recreate}"), deployment()],
  "a restart's annotation stays": [
    deployment(),
    { spec: { template: { metadata: { annotations: { restarted: "a" } } } } },
    NEW_IMAGE,
  ],
  "annotations removed beside a restart's": [
    deployment({ template: "annotations: {a: b}" }),
    { spec: { template: { metadata: { annotations: { restarted: "a" } } } } },
    deployment(),
  ],
  "labels removed beside a patched one": [
    configMap("", "labels: {a: b}"),
    { metadata: { labels: { c: "d" } } },
    configMap(""),
  ],
  "annotations removed beside a patched one": [
    configMap("", "annotations: {a: b}"),
    { metadata: { annotations: { c: "d" } } },
    configMap(""),
  ],
  "finalizers are a set": [
    configMap("", "finalizers: [a.io/a]"),
    { metadata: { finalizers: ["a.io/b"] } },
    configMap("", "finalizers: [a.io/c]"),
  ],
  "a service account removed": [withPod("serviceAccountName: robot"), deployment()],
  "a default pull policy stays": [deployment({ image: "app:latest" }), deployment()],
  "a pause stays": [deployment(), { spec: { paused: true } }, NEW_IMAGE],
  "a patched probe meets another handler": [
    deployment(),
    inContainer({ readinessProbe: { tcpSocket: { port: 80 } } }),
    withContainer("readinessProbe: {httpGet: {port: 80}}"),
  ],
  "a null removes a patched request": [
    asking("cpu: 1"),
    inContainer({ resources: { requests: { memory: "1Gi" } } }),
    asking("cpu: 1, memory: null"),
  ],
  "replicas null twice": [
    withSpec("replicas: null"),
    { spec: { replicas: 5 } },
    withSpec("replicas: null, paused: false"),
  ],
  "a new selector": [deployment(), deployment().replaceAll("app: x", "app: z")],
  "a StatefulSet to OnDelete": [statefulSet(), statefulSet({ spec: "updateStrategy: {type: OnDelete}" })],
  "a StatefulSet's policy": [statefulSet(), statefulSet({ spec: "podManagementPolicy: Parallel" })],
  "a patched partition stays": [
    statefulSet(),
    { spec: { updateStrategy: { rollingUpdate: { partition: 2 } } } },
    statefulSet({ image: "app:2" }),
  ],
  "a DaemonSet to OnDelete": [daemonSet(), daemonSet({ spec: "updateStrategy: {type: OnDelete}" })],
  "a DaemonSet gains a surge": [daemonSet(), daemonSet({ spec: "updateStrategy: {rollingUpdate: {maxSurge: 1}}" })],
  "a Job's image": [job(), job({ image: "app:2" })],
  "a Job's parallelism": [job({ spec: "completions: 4" }), job({ spec: "completions: 4, parallelism: 2" })],
  "a suspended CronJob stays so": [
    cronJob('schedule: "@daily"'),
    { spec: { suspend: true } },
    cronJob('schedule: "@hourly"'),
  ],
  "a budget changes its bound": [budget("minAvailable: 1"), budget("maxUnavailable: 1")],
  "a budget meets a patched bound": [budget(""), { spec: { minAvailable: 1 } }, budget("maxUnavailable: 1")],
  "an autoscaler's minimum removed": [autoscaler("minReplicas: 3, maxReplicas: 5"), autoscaler("maxReplicas: 5")],
  "a quota loses a resource": [quota("pods: 5, cpu: 2"), quota("pods: 6")],
  "an immutable ConfigMap": [configMap("immutable: true\ndata: {a: b}"), configMap("immutable: true\ndata: {a: c}")],
  "a Service made headless": [withPorts("{port: 80}"), withPorts("{port: 80}", "clusterIP: None")],
  "a Service stays headless": [withPorts("{port: 80}", "clusterIP: None"), withPorts("{port: 81}", "clusterIP: None")],
  "an external name made headless": [
    withPorts("{port: 80}", "type: ExternalName, externalName: example.com"),
    withPorts("{port: 80}", "clusterIP: None"),
  ],
  "a Service gains unnamed ports": [withPorts("{port: 80}"), withPorts("{port: 81}, {port: 82}")],
  "a claim's count": [claim(""), claim("count: 2")],
  "a claim's labels": [claim(ONE_DEVICE), claim(ONE_DEVICE, "labels: {a: b}")],
  "a claim template's count": [claimTemplate(""), claimTemplate("count: 2")],
  "a claim template's selectors": [claimTemplate(""), claimTemplate('selectors: [{cel: {expression: "true"}}]')],
  "a claim template's defaults written out": [claimTemplate(""), claimTemplate(ONE_DEVICE, "labels: {a: b}")],
};

const updates = Object.entries(UPDATES).map(([name, steps]) => ({
  name,
  history: steps.slice(0, -1),
  manifest: steps.at(-1) as string,
}));
const SERVER_SIDE_TOO =
  /^(?:replicas removed|replicas never|a patched (?:node|request|container)|a container removed|resources removed)/;

export const applyCases: ApplyCase[] = [
  ...Object.entries(MANIFESTS).map(([name, manifest]) => ({ name, manifest, reported: REPORTED[name] })),
  ...updates,
  ...updates
    .filter(({ name }) => SERVER_SIDE_TOO.test(name))
    .map((update) => ({ ...update, name: `${update.name}, server-side`, serverSide: true })),
];
