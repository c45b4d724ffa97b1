// Common webhooks whose effect is known: they are taken to admit a request as it is, except as their entry says.

import { groupOf } from "../../api/kinds.ts";
import { controllerOf } from "../../api/ref.ts";
import { hasLabels } from "../../api/selector.ts";
import type { Service } from "../../api/shapes/cluster.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { isPod } from "../../api/workload.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { valueAt } from "../../support/json.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { namespaceNamed } from "../namespace.ts";
import { isGatekeeperPolicy } from "./kinds.ts";
import { isTurnedOff } from "./unseen-injector.ts";
import type { WebhookSpec } from "./webhook-spec.ts";

/** Every object of the input. */
type Input = readonly KubeObject[];

export interface KnownWebhook {
  name: RegExp;
  /** For a name that other programs use too. */
  service?: RegExp;
  /** Its program is described by objects of its own, without which nothing is known. */
  needs?(object: KubeObject): boolean;
  /** The objects for which it is doubted after all. */
  actsOn?(object: KubeObject, store: StoreReader, input: Input): boolean;
  /** It changes those only in a way that could hold them up. */
  onlyDelays?: boolean;
}

const namespaceOf = ({ metadata }: Pod, store: StoreReader) => namespaceNamed(store, metadata.namespace ?? "");

/** The pod's own annotation outweighs its namespace's, which only some injectors read. */
const askedBy =
  (annotation: RegExp, { orNamespace = false } = {}) =>
  (object: KubeObject, store: StoreReader): boolean => {
    if (!isPod(object)) return false;
    const inherited = orNamespace ? namespaceOf(object, store).metadata.annotations : undefined;
    return Object.entries({ ...inherited, ...object.metadata.annotations }).some(
      ([key, value]) => annotation.test(key) && !isTurnedOff(value),
    );
  };

function getsTargetHealthGate(object: KubeObject, store: StoreReader): boolean {
  if (!isPod(object)) return false;
  if (namespaceOf(object, store).metadata.labels?.["elbv2.k8s.aws/pod-readiness-gate-inject"] !== "enabled")
    return false;
  const services = store.listIn<Service>("Service", object.metadata.namespace);
  return (
    services.length === 0 ||
    services.some(({ spec }) => spec?.selector && hasLabels(spec.selector, object.metadata.labels))
  );
}

const hasVpcResource = ({ spec }: Pod) =>
  spec.containers.some(({ resources }) =>
    Object.keys(resources?.limits ?? {}).some((name) => name.startsWith("vpc.amazonaws.com/")),
  );

const namespacesWithVpcResources = memoByIdentity(
  (input: Input) =>
    new Set(
      input
        .filter(isPod)
        .filter(hasVpcResource)
        .map(({ metadata }) => metadata.namespace),
    ),
);

/** Windows pods get an address as a resource, and pods with a security group an interface. */
const getsVpcResource = (object: KubeObject, _: StoreReader, input: Input): boolean =>
  isPod(object) &&
  (object.spec.nodeSelector?.["kubernetes.io/os"] === "windows" ||
    namespacesWithVpcResources(input).has(object.metadata.namespace));

/** KEDA refuses a ScaledObject for a workload that already has an autoscaler. */
function hasRivalAutoscaler(object: KubeObject, store: StoreReader): boolean {
  if (object.kind !== "ScaledObject") return false;
  const { name, namespace } = object.metadata;
  const targetOf = (autoscaler: KubeObject) => valueAt(autoscaler, ["spec", "scaleTargetRef", "name"]);
  return [
    ...store.listIn("ScaledObject", namespace).filter(({ metadata }) => metadata.name !== name),
    ...store.listIn("HorizontalPodAutoscaler", namespace).filter((hpa) => controllerOf(hpa)?.kind !== "ScaledObject"),
  ].some((other) => targetOf(other) === targetOf(object));
}

const isKyvernoPolicy = ({ apiVersion, kind }: KubeObject) =>
  kind.endsWith("Policy") && /(?:^|\.)kyverno\.io$/.test(groupOf(apiVersion));

const KNOWN_WEBHOOKS: readonly KnownWebhook[] = [
  { name: /\.kyverno\.svc\b/, needs: isKyvernoPolicy },
  { name: /^(?:validation|mutation)\.gatekeeper\.sh$/, needs: isGatekeeperPolicy },
  { name: /^check-ignore-label\.gatekeeper\.sh$|^vpa\.k8s\.io$/ },

  { name: /^(?:iam-for-pods|pod-identity-webhook|eks-aws-auth-configmap-validation-webhook)\.amazonaws\.com$/ },
  { name: /^mpod\.elbv2\.k8s\.aws$/, actsOn: getsTargetHealthGate, onlyDelays: true },
  { name: /^mpod\.vpc\.k8s\.aws$/, actsOn: getsVpcResource },
  { name: /\.(?:elbv2|vpc)\.k8s\.aws$/ },
  { name: /\.common-webhooks\.networking\.gke\.io$|\.gmp-system\.monitoring\.googleapis\.com$/ },
  { name: /^aks-(?:node-(?:mutating|validating)-webhook|webhook-admission-controller)\.azmk8s\.io$/ },

  { name: /\.(?:cert-manager\.io|external-secrets\.io|monitoring\.coreos\.com|nginx\.ingress\.kubernetes\.io)$/ },
  { name: /\.kb\.io$/, service: /^keda-/, actsOn: hasRivalAutoscaler },

  { name: /^linkerd-proxy-injector\.linkerd\.io$/, actsOn: askedBy(/^linkerd\.io\/inject$/, { orNamespace: true }) },
  { name: /^vault\.hashicorp\.com$/, actsOn: askedBy(/^vault\.hashicorp\.com\/agent-inject$/) },
  { name: /^sidecar-injector\.dapr\.io$/, actsOn: askedBy(/^dapr\.io\/enabled$/) },
  {
    name: /^mpod\.kb\.io$/,
    service: /opentelemetry|otel/,
    actsOn: askedBy(/^(?:sidecar|instrumentation)\.opentelemetry\.io\/inject/, { orNamespace: true }),
  },
];

export function knownAs({ name, clientConfig }: WebhookSpec, input: Input): KnownWebhook | undefined {
  const known = KNOWN_WEBHOOKS.find(
    (entry) => entry.name.test(name) && (entry.service?.test(clientConfig.service?.name ?? "") ?? true),
  );
  return !known?.needs || input.some(known.needs) ? known : undefined;
}
