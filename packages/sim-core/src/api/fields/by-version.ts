// The fields that only some versions have, from the types in k8s.io/api. The generated tables are those of one version.

import type { Features } from "../features.ts";

/** As `Struct.field`. One that the generated tables lack has `:type`, where `any` leaves its inside unchecked. */
const FIELDS = {
  fieldsOf132: "PodSecurityContext.seLinuxChangePolicy PodSpec.resources",
  fieldsOf133: `Lifecycle.stopSignal HPAScalingRules.tolerance CSIDriverSpec.nodeAllocatableUpdatePeriodSeconds
    DeploymentStatus.terminatingReplicas ReplicaSetStatus.terminatingReplicas VolumeError.errorCode NodeSystemInfo.swap
    PodStatus.observedGeneration PodCondition.observedGeneration ContainerStatus.stopSignal`,
  fieldsOf134: `VolumeProjection.podCertificate EnvVarSource.fileKeyRef Container.restartPolicyRules
    EphemeralContainer.restartPolicyRules PodSpec.hostnameOverride PodStatus.extendedResourceClaimStatus`,
  fieldsOf135: `PodCertificateProjection.userAnnotations:{}string CSIDriverSpec.serviceAccountTokenInSecrets:boolean
    NodeStatus.declaredFeatures:[]string PodStatus.allocatedResources:{}quantity PodStatus.resources:ResourceRequirements`,
  fieldsOnlyOf135: "PodSpec.workloadRef:any",
  fieldsOf136: `PodSpec.schedulingGroup:any CSIDriverSpec.preventPodSchedulingIfMissing:boolean
    VolumeMountStatus.volumeStatus:any ResourceHealth.message:string PodStatus.nodeAllocatableResourceClaimStatuses:any`,
  fieldsOnlyOf136: "Device.nodeAllocatableResourceMappings:any",
  fieldsOf137: `EmptyDirVolumeSource.mode:integer KeyToPath.user:integer DownwardAPIVolumeFile.user:integer
    SecretVolumeSource.defaultUser:integer ConfigMapVolumeSource.defaultUser:integer
    DownwardAPIVolumeSource.defaultUser:integer ProjectedVolumeSource.defaultUser:integer
    ServiceAccountTokenProjection.user:integer ClusterTrustBundleProjection.user:integer
    PodCertificateProjection.user:integer VolumeMount.bindMountOptions:[]string HTTPGetAction.protocol:string
    GRPCAction.mode:string PodSpec.evictionResponders:any JobSpec.scheduling:any NodeSpec.podPreemptionPolicy:any
    PersistentVolumeClaimStatus.healthStatus:any PodStatus.volumeHealth:any CSINode.status:any
    HorizontalPodAutoscalerCondition.observedGeneration:integer Device.nodeAllocatableResources:any
    ResourceSliceSpec.partitionTypeAttribute:string ResourceSliceSpec.skipNodeOperations:any
    DeviceRequestAllocationResult.skipNodeOperations:any`,
} satisfies { [Name in keyof Features]?: string };

export const VERSIONED_FIELDS = Object.entries(FIELDS).flatMap(([feature, entries]) =>
  entries.split(/\s+/).map((entry) => {
    const [struct = "", field = "", type] = entry.split(/[.:]/);
    return { struct, field, type, feature: feature as keyof typeof FIELDS };
  }),
);

const FEATURE_BY_FIELD = new Map(VERSIONED_FIELDS.map(({ struct, field, feature }) => [`${struct}.${field}`, feature]));

/** For a field that some version has. */
export function isInVersion(struct: string, field: string, features: Features): boolean {
  const feature = FEATURE_BY_FIELD.get(`${struct}.${field}`);
  return feature === undefined || features[feature];
}
