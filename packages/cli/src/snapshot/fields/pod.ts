// Pods and their templates. Env values, commands, arguments and whatever else is free text have no rule here.
// A command that takes a known time is written anew, as `sleep` and a number.

import {
  type Container,
  commandSleepMs,
  hookSleepMs,
  isMap,
  isSameTemplate,
  isSidecar,
  type PodTemplate,
  PREFERRED,
  REQUIRED,
  runsAutoscaler,
  runsKarpenter,
  SECOND_MS,
  TRIMMED_ANNOTATION,
  templateHash,
} from "@simsched/core/internal";
import { autoscalerCommand } from "../cluster-autoscaler.ts";
import {
  conditions,
  labels,
  nodeSelector,
  nodeTerm,
  quantities,
  readinessGates,
  resources,
  selector,
  templateMetadata,
  tolerations,
} from "./common.ts";
import { withFlags } from "./karpenter.ts";
import { allOf, asIs, each, type FieldFilter, fields, key, name, presence, unlessAnonymous } from "./rules.ts";
import { claimSpec, volumeSources } from "./storage.ts";

const named = fields("optional", { name });
const port: FieldFilter = (value, trimming) => (typeof value === "string" ? trimming.name(value) : value);
const handlers = {
  exec: presence,
  sleep: fields("seconds"),
  ...allOf(fields("scheme", { port }), "httpGet tcpSocket grpc"),
};
const probe = fields("initialDelaySeconds periodSeconds timeoutSeconds successThreshold failureThreshold", handlers);
export const securityContext = fields(
  `privileged allowPrivilegeEscalation readOnlyRootFilesystem runAsNonRoot runAsUser runAsGroup procMount capabilities
  fsGroup fsGroupChangePolicy supplementalGroups sysctls`,
  {
    ...allOf(fields("type", { localhostProfile: name }), "seccompProfile appArmorProfile"),
    seLinuxOptions: fields("type", allOf(name, "user role level")),
    windowsOptions: fields("hostProcess"),
  },
);
const envSource = fields("", {
  ...allOf(fields("optional", { name, key: name }), "secretKeyRef configMapKeyRef"),
  fieldRef: unlessAnonymous,
  resourceFieldRef: unlessAnonymous,
});
const container = {
  ...allOf(asIs, "restartPolicy resizePolicy imagePullPolicy"),
  ...allOf(name, "name image"),
  ...allOf(probe, "readinessProbe livenessProbe startupProbe"),
  resources,
  securityContext,
  ports: fields("containerPort hostPort protocol", {
    name,
    hostIP: (value, trimming) => (value === "0.0.0.0" ? value : name(value, trimming)),
  }),
  lifecycle: fields("", allOf(fields("", handlers), "postStart preStop")),
};
/** Only policies read these, and only of a pod that is being made. */
const containerWiring = {
  ...allOf(asIs, "terminationMessagePolicy stdin tty"),
  terminationMessagePath: unlessAnonymous,
  env: fields("", { name, valueFrom: envSource }),
  envFrom: fields("", allOf(named, "secretRef configMapRef")),
  volumeMounts: fields("readOnly mountPropagation", allOf(name, "name mountPath subPath")),
};

const sleepFor = (spanMs: number) => ["sleep", Number.isFinite(spanMs) ? `${spanMs / SECOND_MS}` : "infinity"];

/** Of a command, only its sleeps are kept, or the flags of a node autoscaler. */
const withCommands = (containerFields: FieldFilter): FieldFilter =>
  each((value, trimming) => {
    const [whole, kept] = [value as Container, containerFields(value, trimming) as Container | undefined];
    if (!kept) return undefined;
    for (const hook of ["postStart", "preStop"] as const) {
      const exec = kept.lifecycle?.[hook]?.exec;
      const hookMs = exec ? hookSleepMs(whole, hook) : 0;
      if (exec && hookMs > 0) exec.command = sleepFor(hookMs);
    }
    if (runsAutoscaler(whole)) return { ...kept, command: autoscalerCommand(whole, trimming) };
    if (runsKarpenter(whole) && !trimming.isAnonymous) return { ...kept, env: withFlags(kept.env, whole) };
    const commandMs = isSidecar(whole) ? 0 : commandSleepMs(whole);
    return commandMs > 0 ? { ...kept, command: sleepFor(commandMs) } : kept;
  });

const volumes = fields("", {
  ...volumeSources,
  ...allOf(presence, "projected downwardAPI"),
  name,
  emptyDir: fields("medium sizeLimit"),
  configMap: fields("optional defaultMode", { name }),
  secret: fields("optional defaultMode", { secretName: name }),
  image: fields("pullPolicy", { reference: name }),
  persistentVolumeClaim: fields("readOnly", { claimName: name }),
  ephemeral: fields("", { volumeClaimTemplate: fields("", { metadata: templateMetadata, spec: claimSpec }) }),
});

const podTerm = fields("", {
  ...allOf(key, "topologyKey matchLabelKeys mismatchLabelKeys"),
  ...allOf(selector, "labelSelector namespaceSelector"),
  namespaces: name,
});
export const podAffinity = fields("", {
  [REQUIRED]: podTerm,
  [PREFERRED]: fields("weight", { podAffinityTerm: podTerm }),
});
export const affinity = fields("", {
  ...allOf(podAffinity, "podAffinity podAntiAffinity"),
  nodeAffinity: fields("", { [REQUIRED]: nodeSelector, [PREFERRED]: fields("weight", { preference: nodeTerm }) }),
});

const podSpecWith = (containers: FieldFilter) =>
  fields(
    `priority preemptionPolicy restartPolicy terminationGracePeriodSeconds activeDeadlineSeconds os dnsPolicy
    hostNetwork hostPID hostIPC hostUsers shareProcessNamespace automountServiceAccountToken enableServiceLinks`,
    {
      ...allOf(name, "nodeName schedulerName priorityClassName runtimeClassName serviceAccountName serviceAccount"),
      containers: withCommands(containers),
      initContainers: withCommands(containers),
      ...{ affinity, tolerations, volumes, resources, securityContext, readinessGates },
      nodeSelector: labels,
      overhead: quantities,
      imagePullSecrets: named,
      schedulingGates: fields("", { name: key }),
      resourceClaims: fields("", allOf(name, "name resourceClaimName resourceClaimTemplateName")),
      topologySpreadConstraints: fields("maxSkew whenUnsatisfiable minDomains nodeAffinityPolicy nodeTaintsPolicy", {
        // The Prometheus Operator's own.
        additionalLabelSelectors: asIs,
        ...allOf(key, "topologyKey matchLabelKeys"),
        labelSelector: selector,
      }),
    },
  );

export const podSpec = podSpecWith(fields("", { ...container, ...containerWiring }));
/** For a pod whose successor is made from a template. Such pods are most of a snapshot's size. */
export const leanPodSpec = podSpecWith(fields("", container));

const containerState = fields("", allOf(fields("reason exitCode startedAt finishedAt"), "waiting running terminated"));

export const podStatus = fields("phase reason startTime qosClass resize", {
  conditions,
  nominatedNodeName: name,
  ...allOf(fields("", allOf(name, "name resourceClaimName")), "resourceClaimStatuses extendedResourceClaimStatus"),
  ...allOf(
    fields("ready restartCount", {
      ...{ name, resources, allocatedResources: quantities },
      ...allOf(containerState, "state lastState"),
    }),
    "containerStatuses initContainerStatuses",
  ),
});

const templateFields = fields("", { metadata: templateMetadata, spec: podSpec });

/** Templates that differ only in what is not kept must still differ, or a rollout under way would be lost. */
export const podTemplate: FieldFilter = (value, trimming) => {
  if (!isMap(value) || !isMap(value.spec)) return undefined;
  const [whole, kept] = [value as unknown as PodTemplate, templateFields(value, trimming) as PodTemplate];
  if (!trimming.isAnonymous && isSameTemplate(whole, kept)) return kept;
  const mark = { [TRIMMED_ANNOTATION]: `${trimming.ordinalOf(templateHash(whole))}` };
  return { ...kept, metadata: { ...kept.metadata, annotations: { ...kept.metadata?.annotations, ...mark } } };
};
