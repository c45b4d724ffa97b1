// Requests under Kubernetes' own CEL policies. Each is played alone: create `cluster`, then create `object`.
import type { KubeObject } from "@simsched/core/api/shapes/meta";

export interface AdmissionCase {
  name: string;
  cluster: KubeObject[];
  object: KubeObject;
  /** Of the server that answers. */
  kubernetes?: string;
}

const OPERATIONS = ["CREATE", "UPDATE"];
const PODS = { resourceRules: [{ apiGroups: [""], apiVersions: ["v1"], operations: OPERATIONS, resources: ["pods"] }] };
const APPS = { resourceRules: [{ apiGroups: ["apps"], apiVersions: ["*"], operations: OPERATIONS, resources: ["*"] }] };
const CONFIG_MAP = { apiVersion: "v1", kind: "ConfigMap" };

const POD_SPEC = {
  containers: [
    { name: "app", image: "example.com/app:1", resources: { requests: { cpu: "250m", memory: "1Gi" } } },
    { name: "log", image: "example.com/log:2", ports: [{ containerPort: 80 }] },
  ],
};
const labels = { app: "web" };
const metadata = { name: "web", namespace: "default", labels };
const POD = { apiVersion: "v1", kind: "Pod", metadata, spec: POD_SPEC };
const DEPLOYMENT = {
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata,
  spec: { replicas: 5, selector: { matchLabels: labels }, template: { metadata: { labels }, spec: POD_SPEC } },
};

function bound(apiVersion: string, kind: string, spec: object, binding: object): KubeObject[] {
  return [
    { apiVersion, kind, metadata: { name: "rule" }, spec: { matchConstraints: PODS, ...spec } },
    { apiVersion, kind: `${kind}Binding`, metadata: { name: "use" }, spec: { policyName: "rule", ...binding } },
  ];
}

const validating = (spec: object, binding: object = {}) =>
  bound("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", spec, {
    validationActions: ["Deny"],
    ...binding,
  });

const mutating = (mutations: object[], spec: object = {}, binding: object = {}) =>
  bound(
    "admissionregistration.k8s.io/v1beta1",
    "MutatingAdmissionPolicy",
    { mutations, reinvocationPolicy: "Never", ...spec },
    binding,
  );

const checks = (...expressions: string[]) => ({ validations: expressions.map((expression) => ({ expression })) });
const apply = (expression: string) => ({ patchType: "ApplyConfiguration", applyConfiguration: { expression } });
const applySpec = (fields: string) => apply(`Object{spec: Object.spec{${fields}}}`);
const patch = (...operations: string[]) => ({
  patchType: "JSONPatch",
  jsonPatch: { expression: `[${operations.map((fields) => `JSONPatch{${fields}}`).join(", ")}]` },
});
const addLabel = (key: string, value: string) =>
  `op: 'add', path: '/metadata/labels/' + jsonpatch.escapeKey('${key}'), value: ${value}`;
const limits = (name: string, most: string) => ({
  ...CONFIG_MAP,
  metadata: { name, namespace: "default", labels: { role: "limit" } },
  data: { most },
});
const withinLimit = {
  paramKind: CONFIG_MAP,
  validations: [
    {
      expression: "size(object.spec.containers) <= int(params.data.most)",
      messageExpression: "'over ' + params.metadata.name",
    },
  ],
};
const paramRef = (reference: object, parameterNotFoundAction = "Deny") => ({
  paramRef: { ...reference, parameterNotFoundAction },
});
const when = (...expressions: string[]) => ({
  matchConditions: expressions.map((expression, at) => ({ name: `when-${at}`, expression })),
});
const admissionCase = (name: string, cluster: KubeObject[], object: KubeObject = POD): AdmissionCase => ({
  name,
  cluster,
  object,
});

export const admissionCases: AdmissionCase[] = [
  admissionCase(
    "default message",
    validating({ matchConstraints: APPS, ...checks("true", " object.spec.replicas <= 3\n") }),
    DEPLOYMENT,
  ),
  admissionCase(
    "message expression",
    validating({
      variables: [
        { name: "names", expression: "object.spec.containers.filter(c, !has(c.resources.requests)).map(c, c.name)" },
      ],
      validations: [
        { expression: "variables.names == []", messageExpression: "'no requests: %s'.format([variables.names])" },
      ],
    }),
  ),
  admissionCase(
    "message expression that errs",
    validating({
      validations: [{ expression: "false", message: "plain", messageExpression: "string(object.spec.nodeName)" }],
    }),
  ),
  admissionCase("missing key", validating(checks("object.spec.nodeName == 'a'"))),
  admissionCase("error ignored", validating({ failurePolicy: "Ignore", ...checks("object.spec.nodeName == 'a'") })),
  admissionCase(
    "error in a variable",
    validating({
      variables: [
        { name: "unread", expression: "1 / 0" },
        { name: "node", expression: "object.spec.nodeName" },
      ],
      ...checks("variables.node == 'a'"),
    }),
  ),
  admissionCase("warning only", validating(checks("false"), { validationActions: ["Warn", "Audit"] })),
  admissionCase(
    "false condition beats an error",
    validating({ ...when("object.spec.nodeName == 'a'", "false"), ...checks("false") }),
  ),
  admissionCase(
    "conditions that err",
    validating({ ...when("object.spec.nodeName == 'a'", "object.spec.hostPID == true"), ...checks("true") }),
  ),
  admissionCase("no namespace in conditions", validating({ ...when("namespaceObject == null"), ...checks("false") })),
  admissionCase(
    "request and namespace",
    validating({
      validations: [
        {
          expression: "oldObject != null",
          messageExpression:
            "[request.operation, request.name, request.namespace, request.kind.kind, request.resource.resource, namespaceObject.metadata.labels['kubernetes.io/metadata.name']].join(' ')",
        },
      ],
    }),
  ),
  admissionCase(
    "namespace not selected",
    validating(checks("false"), { matchResources: { namespaceSelector: { matchLabels: { tier: "gold" } } } }),
  ),
  admissionCase(
    "object selected",
    validating(checks("false"), { matchResources: { objectSelector: { matchLabels: labels } } }),
  ),
  admissionCase(
    "name excluded",
    validating(checks("false"), {
      matchResources: { excludeResourceRules: [{ ...PODS.resourceRules[0], resourceNames: ["web"] }] },
    }),
  ),
  admissionCase("parameters by selector", [
    limits("loose", "5"),
    limits("tight", "1"),
    ...validating(withinLimit, paramRef({ selector: { matchLabels: { role: "limit" } } })),
  ]),
  admissionCase(
    "missing parameters deny",
    validating(withinLimit, { ...paramRef({ name: "absent" }), validationActions: ["Audit"] }),
  ),
  admissionCase("missing parameters allow", validating(withinLimit, paramRef({ name: "absent" }, "Allow"))),
  admissionCase(
    "runaway expression",
    validating(checks(`${"object.spec.containers[0].image.split('').all(x, ".repeat(5)}x != '')))))`)),
  ),
  admissionCase(
    "sidecar and defaults",
    mutating([applySpec("containers: [Object.spec.containers{name: 'proxy', image: 'proxy'}]")]),
  ),
  admissionCase(
    "order of merged entries",
    mutating([
      applySpec(
        "containers: [Object.spec.containers{name: 'first', image: 'a:1'}, Object.spec.containers{name: 'log', ports: [Object.spec.containers.ports{containerPort: 80, name: 'http'}]}, Object.spec.containers{name: 'app', image: 'a:2'}]",
      ),
    ]),
  ),
  admissionCase(
    "spread constraint",
    mutating([
      applySpec(
        "topologySpreadConstraints: [Object.spec.topologySpreadConstraints{maxSkew: 1, topologyKey: 'zone', whenUnsatisfiable: 'DoNotSchedule'}]",
      ),
    ]),
  ),
  admissionCase("atomic list", mutating([applySpec("tolerations: [Object.spec.tolerations{operator: 'Exists'}]")])),
  admissionCase("atomic map", mutating([applySpec("nodeSelector: {'pool': 'a'}")])),
  admissionCase(
    "atomic struct in a list",
    mutating([
      applySpec(
        "topologySpreadConstraints: [Object.spec.topologySpreadConstraints{maxSkew: 1, topologyKey: 'zone', whenUnsatisfiable: 'DoNotSchedule', labelSelector: Object.spec.topologySpreadConstraints.labelSelector{matchLabels: {'a': 'b'}}}]",
      ),
    ]),
  ),
  admissionCase("pull secret", mutating([applySpec("imagePullSecrets: [Object.spec.imagePullSecrets{name: 'key'}]")])),
  admissionCase("empty atomic list", mutating([applySpec("tolerations: []")])),
  admissionCase("misnamed type", mutating([apply("Object{spec: Object.status{hostname: 'a'}}")])),
  admissionCase(
    "optional fields",
    mutating([applySpec("?hostname: object.metadata.labels[?'app'], ?subdomain: object.metadata.labels[?'none']")]),
  ),
  admissionCase(
    "each mutation sees the last",
    mutating(
      [
        patch(addLabel("example.com/one", "string(variables.count)")),
        patch(addLabel("two", "string(variables.count)")),
      ],
      { variables: [{ name: "count", expression: "size(object.metadata.labels)" }] },
    ),
  ),
  admissionCase(
    "failed test",
    mutating([patch(addLabel("one", "'1'"), "op: 'test', path: '/metadata/name', value: 'other'")]),
  ),
  admissionCase("missing parent", mutating([patch("op: 'add', path: '/spec/nodeSelector/pool', value: 'a'")])),
  admissionCase("replace what is absent", mutating([patch("op: 'replace', path: '/spec/hostname', value: 'a'")])),
  admissionCase("remove what is absent", mutating([patch("op: 'remove', path: '/spec/hostname'")])),
  admissionCase(
    "ignored error between mutations",
    mutating(
      [patch(addLabel("one", "'1'")), patch(addLabel("two", "object.spec.nodeName")), patch(addLabel("three", "'3'"))],
      { failurePolicy: "Ignore" },
    ),
  ),
  admissionCase("mutation that errs", mutating([patch(addLabel("two", "object.spec.nodeName"))])),
  admissionCase(
    "mutation with parameters",
    [
      limits("tight", "1"),
      ...mutating(
        [apply("Object{spec: Object.spec{replicas: int(params.data.most)}}")],
        { matchConstraints: APPS, paramKind: CONFIG_MAP },
        paramRef({ name: "tight" }),
      ),
    ],
    DEPLOYMENT,
  ),
  admissionCase(
    "mutation without its parameters",
    mutating([patch(addLabel("one", "'1'"))], { paramKind: CONFIG_MAP }, paramRef({ name: "absent" })),
  ),
];
