// The fields that could change a verdict and are not simulated. A run that depends on one says so, from this table.

import { deepEqual, valueAt } from "../../support/json.ts";
import type { Features } from "../features.ts";
import { SAFE_SYSCTLS } from "../pod/sysctls.ts";
import type { KubeObject } from "../shapes/meta.ts";
import { BUILT_IN_JOB_MANAGER } from "../well-known.ts";
import { podSpecOf } from "../workload.ts";

export interface UnmodelledField {
  /** As in a notice's impact. */
  effect: "delay" | "change";
  /** Follows "X sets FIELD,". */
  consequence: string;
  /** Default: `field/NAME`. */
  id?: string;
  /** Default: with any value but `false`, an empty text or an empty list. */
  matters?(value: unknown, object: KubeObject, features: Features): boolean;
  /** A Ready pod of the input with the same value shows that the cluster provides for it. */
  isProvenByReadyPod?: boolean;
  /** It is about the room that a running pod takes, and so bears on the other workloads. */
  takesRoom?: boolean;
}

const needing = (what: string): UnmodelledField => ({
  effect: "delay",
  consequence: `which needs ${what}. The simulation assumes that it is there`,
  isProvenByReadyPod: true,
});

const ofJob = (field: string, consequence = "which is ignored"): UnmodelledField => ({
  effect: "change",
  id: `job/${field}`,
  consequence,
});

const each = (structs: string, fields: string, entry: UnmodelledField) =>
  Object.fromEntries(
    structs.split(" ").flatMap((struct) => fields.split(" ").map((field) => [`${struct}.${field}`, entry])),
  );

const GANG: UnmodelledField = { effect: "delay", consequence: "but pods are placed one by one here, not as a group" };
const isSafe = (sysctl: unknown, { minor }: Features) =>
  Object.entries(SAFE_SYSCTLS).some(
    ([since, names]) => Number(since) <= minor && names.includes(String(valueAt(sysctl, ["name"]))),
  );

export const UNMODELLED_FIELDS: Readonly<Record<string, UnmodelledField>> = {
  "PodSpec.os": {
    ...needing("a node of that system, though no nodeSelector asks for one"),
    matters: (os, pod) => valueAt(os, ["name"]) !== (podSpecOf(pod)?.nodeSelector?.["kubernetes.io/os"] ?? "linux"),
  },
  "PodSecurityContext.sysctls": {
    ...needing("a kubelet that allows unsafe sysctls"),
    matters: (sysctls, _, features) => Array.isArray(sysctls) && !sysctls.every((sysctl) => isSafe(sysctl, features)),
  },
  "AppArmorProfile.localhostProfile": needing("that profile on the node"),
  "VolumeProjection.podCertificate": needing("a signer that issues the certificate"),
  "VolumeProjection.clusterTrustBundle": needing("that trust bundle"),
  ...each(
    "Volume PersistentVolumeSpec",
    "cephfs rbd glusterfs flocker quobyte scaleIO storageos photonPersistentDisk",
    needing("a volume plugin that Kubernetes no longer has"),
  ),
  ...each("Volume PersistentVolumeSpec", "flexVolume", needing("its driver on the node")),
  "Volume.gitRepo": needing("a volume plugin that newer kubelets turn off"),
  ...each("Volume", "azureDisk cinder vsphereVolume portworxVolume", {
    effect: "delay",
    consequence: "but such a disk counts towards a node's limit here only through a claim",
  }),
  "Container.restartPolicyRules": {
    effect: "change",
    consequence: "but containers restart here by their pod's policy",
    matters: (_rules, _pod, features) => features.containerRestartRules,
  },
  ...each("PodSpec", "workloadRef schedulingGroup", GANG),
  "PodSpec.evictionResponders": { effect: "delay", consequence: "but no responder is asked before an eviction here" },
  "PodStatus.resources": {
    effect: "delay",
    consequence: "so it is being resized as a whole. Only what its spec asks is counted",
    takesRoom: true,
    matters(resources, pod) {
      const asked = valueAt(pod, ["spec", "resources", "requests"]);
      return asked !== undefined && !deepEqual(valueAt(resources, ["requests"]) ?? asked, asked);
    },
  },
  "PodStatus.nodeAllocatableResourceClaimStatuses": {
    effect: "delay",
    consequence: "but the CPU and memory that its claims hold are not counted",
    takesRoom: true,
  },

  ...each(
    "PersistentVolumeClaimSpec",
    "dataSource dataSourceRef",
    needing("its source to be ready, and within reach of the new volume"),
  ),
  "PersistentVolumeClaimSpec.volumeAttributesClassName": needing("that class, and a volume that has it"),
  "StorageClass.parameters": {
    effect: "change",
    consequence: "for disks that span zones, but each new volume is in one zone here",
    matters: (parameters) => Object.values(parameters as object).some((value) => /^regional-pd$|_ZRS$/i.test(value)),
  },
  "CSIDriverSpec.preventPodSchedulingIfMissing": {
    effect: "delay",
    consequence: "but pods are placed here whether or not their node has the driver",
  },

  "JobSpec.backoffLimitPerIndex": ofJob("backoffLimitPerIndex"),
  "JobSpec.successPolicy": ofJob("successPolicy"),
  "JobSpec.managedBy": {
    ...ofJob("managedBy", "so its pods are up to a controller that is not simulated"),
    matters: (manager) => manager !== BUILT_IN_JOB_MANAGER,
  },
  "JobSpec.scheduling": GANG,
};
