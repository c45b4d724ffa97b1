// Policies see these defaults, and a manifest must get them all to equal its own copy in a dump.

import { isMap, type JsonMap } from "../../support/json.ts";
import { isPodLevelResource, podRequests } from "../pod/resources.ts";
import { quantityOf } from "../quantity.ts";
import type { PodSpec } from "../shapes/pod.ts";
import { DEFAULT_GRACE_SECONDS } from "../well-known.ts";
import {
  always,
  canonicalQuantity,
  type Defaulter,
  each,
  fields,
  inTurn,
  omitEmpty,
  omittingEmpty,
  or,
  remembered,
  resourceList,
} from "./rules.ts";

const FILE_MODE = 0o644;

function pullPolicyOf(image: unknown): string {
  const [name = "", digest] = String(image ?? "").split("@");
  const tag = /:([^/:]+)$/.exec(name)?.[1] ?? (name && !digest ? "latest" : "");
  return tag === "latest" ? "Always" : "IfNotPresent";
}

const positiveOr =
  (fallback: number): Defaulter =>
  (value) =>
    value || fallback;

const resources = fields({ limits: resourceList, requests: resourceList });
const httpGet = fields({ path: or("/"), scheme: or("HTTP") });
const fieldRef = fields({ apiVersion: or("v1") });
const resourceFieldRef = fields({ divisor: (value) => String(value ?? 0) });
const handler = fields({ httpGet });
const probe = fields({
  httpGet,
  grpc: fields({ service: or("") }),
  initialDelaySeconds: omitEmpty,
  timeoutSeconds: positiveOr(1),
  periodSeconds: positiveOr(10),
  successThreshold: positiveOr(1),
  failureThreshold: positiveOr(3),
});

const containers = remembered(
  each(
    fields({
      ...omittingEmpty("command args envFrom workingDir stdin stdinOnce tty"),
      env: each(fields({ value: omitEmpty, valueFrom: fields({ fieldRef, resourceFieldRef }) })),
      ports: each(fields({ protocol: or("TCP"), ...omittingEmpty("hostPort hostIP name") })),
      volumeMounts: each(fields(omittingEmpty("readOnly subPath"))),
      resources: always(resources),
      livenessProbe: probe,
      readinessProbe: probe,
      startupProbe: probe,
      lifecycle: fields({ postStart: handler, preStop: handler }),
      imagePullPolicy: (value, { image }) => value || pullPolicyOf(image),
      terminationMessagePath: or("/dev/termination-log"),
      terminationMessagePolicy: or("File"),
    }),
  ),
);

export const claimSpec = fields({ resources: always(resources), volumeMode: or("Filesystem"), volumeName: omitEmpty });

const downwardItems = each(fields({ fieldRef, resourceFieldRef }));
const volume = inTurn(
  fields({
    secret: fields({ defaultMode: or(FILE_MODE) }),
    configMap: fields({ defaultMode: or(FILE_MODE) }),
    downwardAPI: fields({ defaultMode: or(FILE_MODE), items: downwardItems }),
    projected: fields({
      defaultMode: or(FILE_MODE),
      sources: each(
        fields({
          serviceAccountToken: fields({ expirationSeconds: or(3600) }),
          downwardAPI: fields({ items: downwardItems }),
        }),
      ),
    }),
    emptyDir: fields({ sizeLimit: canonicalQuantity }),
    hostPath: fields({ type: or("") }),
    persistentVolumeClaim: fields({ readOnly: omitEmpty }),
    ephemeral: fields({ volumeClaimTemplate: fields({ spec: claimSpec }) }),
    image: fields({ pullPolicy: (value, { reference }) => value || pullPolicyOf(reference) }),
  }),
  (value) => (isMap(value) && Object.keys(value).length === 1 ? { ...value, emptyDir: {} } : value),
);

export const templateSpec = remembered(
  fields({
    ...omittingEmpty(`nodeName nodeSelector priorityClassName schedulingGates topologySpreadConstraints
      hostNetwork hostPID hostIPC hostname subdomain hostAliases imagePullSecrets resourceClaims readinessGates`),
    containers: (value, parent) => containers(value, parent) ?? value,
    initContainers: containers,
    volumes: each(remembered(volume)),
    tolerations: remembered(each(fields(omittingEmpty("key operator value effect")))),
    resources,
    overhead: resourceList,
    serviceAccountName: (value, { serviceAccount }) => value || serviceAccount || undefined,
    serviceAccount: (_value, { serviceAccountName }) => serviceAccountName,
    dnsPolicy: or("ClusterFirst"),
    restartPolicy: or("Always"),
    schedulerName: or("default-scheduler"),
    securityContext: always(),
    terminationGracePeriodSeconds: or(DEFAULT_GRACE_SECONDS),
  }),
);

/** The same list when it already has every key. */
function filledFrom(given: unknown, fallback: object | undefined): unknown {
  const isComplete = Object.keys(fallback ?? {}).every((key) => isMap(given) && Object.hasOwn(given, key));
  return isComplete ? given : { ...fallback, ...(given as JsonMap | undefined) };
}

const limitsAsRequests = remembered(
  each(fields({ resources: fields({ requests: (value, { limits }) => filledFrom(value, limits as JsonMap) }) })),
);
const portsOnHost = remembered(
  each(fields({ ports: each(fields({ hostPort: (value, { containerPort }) => value ?? containerPort })) })),
);

const podContainers: Defaulter = (value, spec) => {
  const sized = limitsAsRequests(value, spec) ?? value;
  return spec.hostNetwork ? (portsOnHost(sized, spec) ?? sized) : sized;
};

/** Under pod-level limits, a missing request is what the containers ask for, or else the limit. */
const podLevelResources: Defaulter = (value, parent) => {
  const { containers, initContainers, resources } = parent as unknown as PodSpec;
  if (!resources?.limits) return value;
  const asked = Object.entries(podRequests({ containers, initContainers }))
    .filter(([resource]) => resource === "cpu" || resource === "memory")
    .map(([resource, amount]) => [resource, quantityOf(resource, amount)]);
  const limits = Object.entries(resources.limits).filter(([resource]) => isPodLevelResource(resource));
  const requests = filledFrom(resources.requests, Object.fromEntries([...limits, ...asked]));
  return requests === resources.requests ? value : { ...resources, requests };
};

/** What only a pod gets, and not a template. */
export const podSpec = remembered(
  inTurn(
    templateSpec,
    fields(
      {
        containers: podContainers,
        initContainers: podContainers,
        resources: podLevelResources,
        enableServiceLinks: or(true),
      },
      (value) => value,
    ),
  ),
);
