// Every kind that an API server has by itself, with the minor versions that serve it. Up to 1.34 this is the discovery
// of real servers, and from 1.35 the types in k8s.io/api.

import { groupOf, pluralOf } from "../../api/kinds.ts";

export interface BuiltInApi {
  apiVersion: string;
  group: string;
  kind: string;
  plural: string;
  /** The first minor version that has it, and the first that no longer does. */
  from: number;
  until: number;
  /** Served only where the cluster's owner turns it on. */
  isOptional: boolean;
}

const CLAIMS = "DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice";
const VALIDATING = "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding";
const MUTATING = "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding";
const FLOW_CONTROL = "FlowSchema PriorityLevelConfiguration";
const LAST_BETA_ON_BY_DEFAULT = "flowcontrol.apiserver.k8s.io/v1beta3";

/** Of the versions of one kind, the most settled comes first. */
const ROWS: [apiVersion: string, kinds: string, from?: number, until?: number][] = [
  [
    "v1",
    `Binding ComponentStatus ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume PersistentVolumeClaim
    Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount`,
  ],
  ["admissionregistration.k8s.io/v1", `MutatingWebhookConfiguration ValidatingWebhookConfiguration ${VALIDATING}`],
  ["admissionregistration.k8s.io/v1", MUTATING, 36],
  ["admissionregistration.k8s.io/v1beta1", MUTATING, 34],
  ["admissionregistration.k8s.io/v1beta1", VALIDATING, 0, 34],
  ["admissionregistration.k8s.io/v1alpha1", MUTATING, 32],
  ["admissionregistration.k8s.io/v1alpha1", VALIDATING, 0, 32],
  ["apiextensions.k8s.io/v1", "CustomResourceDefinition"],
  ["apiregistration.k8s.io/v1", "APIService"],
  ["apps/v1", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet"],
  ["authentication.k8s.io/v1", "SelfSubjectReview TokenReview"],
  ["authentication.k8s.io/v1beta1", "SelfSubjectReview", 0, 33],
  ["authentication.k8s.io/v1alpha1", "SelfSubjectReview", 0, 32],
  [
    "authorization.k8s.io/v1",
    "LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview",
  ],
  ["autoscaling/v2", "HorizontalPodAutoscaler"],
  ["autoscaling/v1", "HorizontalPodAutoscaler"],
  ["batch/v1", "CronJob Job"],
  ["certificates.k8s.io/v1", "CertificateSigningRequest"],
  ["certificates.k8s.io/v1", "ClusterTrustBundle PodCertificateRequest", 37],
  ["certificates.k8s.io/v1beta1", "ClusterTrustBundle", 33],
  ["certificates.k8s.io/v1beta1", "PodCertificateRequest", 35],
  ["certificates.k8s.io/v1alpha1", "ClusterTrustBundle", 0, 37],
  ["certificates.k8s.io/v1alpha1", "PodCertificateRequest", 34, 35],
  ["coordination.k8s.io/v1", "Lease"],
  ["coordination.k8s.io/v1beta1", "LeaseCandidate", 33],
  ["coordination.k8s.io/v1alpha2", "LeaseCandidate", 32],
  ["coordination.k8s.io/v1alpha1", "LeaseCandidate", 0, 32],
  ["discovery.k8s.io/v1", "EndpointSlice"],
  ["events.k8s.io/v1", "Event"],
  ["flowcontrol.apiserver.k8s.io/v1", FLOW_CONTROL],
  [LAST_BETA_ON_BY_DEFAULT, FLOW_CONTROL, 0, 32],
  ["internal.apiserver.k8s.io/v1alpha1", "StorageVersion"],
  ["networking.k8s.io/v1", "Ingress IngressClass NetworkPolicy"],
  ["networking.k8s.io/v1", "IPAddress ServiceCIDR", 33],
  ["networking.k8s.io/v1beta1", "IPAddress ServiceCIDR", 0, 37],
  ["node.k8s.io/v1", "RuntimeClass"],
  ["policy/v1", "PodDisruptionBudget"],
  ["policy/v1beta1", "PodSecurityPolicy", 0, 25],
  ["rbac.authorization.k8s.io/v1", "ClusterRole ClusterRoleBinding Role RoleBinding"],
  ["resource.k8s.io/v1", CLAIMS, 34],
  ["resource.k8s.io/v1", "DeviceTaintRule", 37],
  ["resource.k8s.io/v1beta2", CLAIMS, 33],
  ["resource.k8s.io/v1beta2", "DeviceTaintRule", 36],
  ["resource.k8s.io/v1beta1", CLAIMS, 32],
  ["resource.k8s.io/v1alpha3", CLAIMS, 0, 34],
  ["resource.k8s.io/v1alpha3", "DeviceTaintRule", 33],
  ["resource.k8s.io/v1alpha3", "PodSchedulingContext", 0, 32],
  ["resource.k8s.io/v1alpha3", "ResourcePoolStatusRequest", 36],
  ["resource.k8s.io/v1alpha2", "ResourceClass ResourceClassParameters ResourceClaimParameters", 0, 31],
  ["scheduling.k8s.io/v1", "PriorityClass"],
  ["scheduling.k8s.io/v1beta1", "Workload PodGroup", 37],
  ["scheduling.k8s.io/v1alpha3", "Workload PodGroup CompositePodGroup", 37],
  ["scheduling.k8s.io/v1alpha2", "Workload PodGroup", 36, 37],
  ["scheduling.k8s.io/v1alpha1", "Workload", 35, 36],
  ["storage.k8s.io/v1", "CSIDriver CSINode CSIStorageCapacity StorageClass VolumeAttachment"],
  ["storage.k8s.io/v1", "VolumeAttributesClass", 34],
  ["storage.k8s.io/v1beta1", "VolumeAttributesClass", 0, 37],
  ["storage.k8s.io/v1alpha1", "VolumeAttributesClass", 0, 35],
  ["storagemigration.k8s.io/v1", "StorageVersionMigration", 37],
  ["storagemigration.k8s.io/v1beta1", "StorageVersionMigration", 35],
  ["storagemigration.k8s.io/v1alpha1", "StorageVersionMigration", 0, 35],
];

export const BUILT_IN_APIS: readonly BuiltInApi[] = ROWS.flatMap(([apiVersion, kinds, from = 0, until = Infinity]) =>
  kinds.split(/\s+/).map((kind) => ({
    apiVersion,
    group: groupOf(apiVersion),
    kind,
    plural: pluralOf(kind),
    from,
    until,
    isOptional: /alpha|beta/.test(apiVersion) && apiVersion !== LAST_BETA_ON_BY_DEFAULT,
  })),
);

/** `extensions` has no kinds left. */
export const BUILT_IN_GROUPS: ReadonlySet<string> = new Set([...BUILT_IN_APIS.map(({ group }) => group), "extensions"]);
