// What each field of the built-in kinds is to a run. Those that are unmodelled are listed in unmodelled.ts.
//
// `simulated`: the run acts on it, and itself reports the values that it cannot act on.
// `inert`: it cannot move a pod. It is text for people, a record that controllers write anew, or it bears only on
// traffic, on permissions or on whether a container works, which a run takes for granted. Policies see it all the same.
// What is inside an inert or unmodelled field has the same class.

import { own } from "../../support/json.ts";
import { UNMODELLED_FIELDS } from "./unmodelled.ts";

export type FieldClass = "simulated" | "inert" | "unmodelled";

const words = (text = "") => text.split(/\s+/).filter(Boolean);

/** Everything in these kinds is of one class, at any depth. */
export const WHOLE_KINDS: [kinds: RegExp, FieldClass][] = [
  [/^resource\.k8s\.io\//, "simulated"],
  [/^admissionregistration\.k8s\.io\//, "simulated"],
  [/\/(?:Role|ClusterRole|PodTemplate)$/, "inert"],
  // A run that touches one reports the object.
  [/\/ReplicationController$/, "unmodelled"],
];

/** Each field of these structs is simulated, unless it is listed as unmodelled. */
export const SIMULATED_STRUCTS = new Set(
  words(`Pod Node Namespace Service ConfigMap Secret LimitRange ResourceQuota PersistentVolume PersistentVolumeClaim
  Deployment ReplicaSet StatefulSet DaemonSet ControllerRevision Job CronJob PodDisruptionBudget RuntimeClass CSIDriver
  CSIStorageCapacity VolumeAttachment RoleBinding ClusterRoleBinding RoleRef Subject HorizontalPodAutoscaler
  PodTemplateSpec JobTemplateSpec PersistentVolumeClaimTemplate OwnerReference ObjectReference LocalObjectReference
  LabelSelector LabelSelectorRequirement NodeSelector NodeSelectorTerm NodeSelectorRequirement Affinity NodeAffinity
  PodAffinity PodAntiAffinity PodAffinityTerm WeightedPodAffinityTerm PreferredSchedulingTerm Taint Toleration
  TopologySpreadConstraint PodSchedulingGate PodReadinessGate PodResourceClaim PodResourceClaimStatus ResourceClaim
  PodExtendedResourceClaimStatus ContainerExtendedResourceRequest ResourceRequirements ContainerResizePolicy
  ContainerPort ContainerImage ExecAction SleepAction EnvVar EnvFromSource ConfigMapEnvSource SecretEnvSource
  ConfigMapKeySelector SecretKeySelector Capabilities SELinuxOptions SeccompProfile AppArmorProfile
  ContainerState ContainerStateRunning ContainerStateTerminated ContainerStateWaiting
  PodCondition NodeCondition DeploymentCondition ReplicaSetCondition JobCondition
  DeploymentStrategy RollingUpdateDeployment DaemonSetUpdateStrategy RollingUpdateDaemonSet StatefulSetUpdateStrategy
  RollingUpdateStatefulSetStrategy StatefulSetOrdinals StatefulSetPersistentVolumeClaimRetentionPolicy
  PodFailurePolicy PodFailurePolicyRule PodFailurePolicyOnExitCodesRequirement PodFailurePolicyOnPodConditionsPattern
  LimitRangeSpec LimitRangeItem ResourceQuotaStatus ScopeSelector ScopedResourceSelectorRequirement Overhead Scheduling
  PersistentVolumeClaimVolumeSource EphemeralVolumeSource ImageVolumeSource VolumeResourceRequirements VolumeNodeAffinity
  TopologySelectorTerm TopologySelectorLabelRequirement CSINodeSpec VolumeNodeResources VolumeAttachmentSpec
  HorizontalPodAutoscalerBehavior HPAScalingRules HPAScalingPolicy CrossVersionObjectReference MetricSpec MetricTarget
  MetricIdentifier ResourceMetricSource ContainerResourceMetricSource PodsMetricSource ObjectMetricSource
  ExternalMetricSource autoscaling/v1/HorizontalPodAutoscaler autoscaling/v1/HorizontalPodAutoscalerSpec
  autoscaling/v1/CrossVersionObjectReference`),
);

const TYPED = "apiVersion kind metadata";
const MODES = "items defaultMode defaultUser";
const CONTAINER_ONLY = `imagePullPolicy workingDir stdin stdinOnce tty terminationMessagePath terminationMessagePolicy
  volumeMounts volumeDevices`;

/** Field by field, so that one that a new version adds has no class until someone gives it one. */
export const FIELDS_BY_STRUCT: Record<string, [simulated: string, inert?: string]> = {
  ObjectMeta: [
    `name generateName namespace labels annotations uid generation creationTimestamp deletionTimestamp
    deletionGracePeriodSeconds finalizers ownerReferences managedFields`,
    "resourceVersion selfLink",
  ],

  ManagedFieldsEntry: ["manager operation subresource fieldsV1", "apiVersion fieldsType time"],

  PodSpec: [
    `containers initContainers ephemeralContainers resources overhead resourceClaims volumes nodeName nodeSelector
    affinity tolerations topologySpreadConstraints schedulerName schedulingGates priority priorityClassName
    preemptionPolicy runtimeClassName readinessGates restartPolicy activeDeadlineSeconds terminationGracePeriodSeconds
    serviceAccount serviceAccountName imagePullSecrets securityContext hostNetwork hostIPC hostPID`,
    `automountServiceAccountToken dnsConfig dnsPolicy enableServiceLinks hostAliases hostUsers hostname hostnameOverride
    setHostnameAsFQDN subdomain shareProcessNamespace`,
  ],
  Container: [
    `name image command args env envFrom ports resources resizePolicy restartPolicy lifecycle readinessProbe startupProbe
    securityContext`,
    `livenessProbe ${CONTAINER_ONLY}`,
  ],
  EphemeralContainer: [
    "name image securityContext",
    `command args env envFrom ports resources resizePolicy restartPolicy restartPolicyRules lifecycle livenessProbe
    readinessProbe startupProbe targetContainerName ${CONTAINER_ONLY}`,
  ],
  EnvVarSource: ["configMapKeyRef secretKeyRef", "fieldRef resourceFieldRef fileKeyRef"],
  Lifecycle: ["postStart preStop", "stopSignal"],
  LifecycleHandler: ["exec sleep", "httpGet tcpSocket"],
  Probe: [
    "initialDelaySeconds periodSeconds successThreshold",
    "exec grpc httpGet tcpSocket timeoutSeconds failureThreshold terminationGracePeriodSeconds",
  ],
  PodSecurityContext: [
    "appArmorProfile seccompProfile seLinuxOptions runAsNonRoot runAsUser windowsOptions",
    "fsGroup fsGroupChangePolicy runAsGroup seLinuxChangePolicy supplementalGroups supplementalGroupsPolicy",
  ],
  SecurityContext: [
    `allowPrivilegeEscalation appArmorProfile capabilities privileged procMount runAsNonRoot runAsUser seLinuxOptions
    seccompProfile windowsOptions`,
    "readOnlyRootFilesystem runAsGroup",
  ],
  WindowsSecurityContextOptions: ["hostProcess", "gmsaCredentialSpec gmsaCredentialSpecName runAsUserName"],
  PodStatus: [
    `phase reason conditions startTime nominatedNodeName containerStatuses initContainerStatuses resourceClaimStatuses
    extendedResourceClaimStatus`,
    `message observedGeneration qosClass resize allocatedResources hostIP hostIPs podIP podIPs ephemeralContainerStatuses
    volumeHealth`,
  ],
  ContainerStatus: [
    "name ready restartCount state lastState resources allocatedResources",
    "started containerID image imageID user stopSignal volumeMounts allocatedResourcesStatus",
  ],

  Volume: [
    `name persistentVolumeClaim ephemeral csi image emptyDir hostPath configMap secret projected awsElasticBlockStore
    gcePersistentDisk iscsi`,
    "downwardAPI azureFile nfs fc",
  ],
  EmptyDirVolumeSource: ["medium", "sizeLimit mode"],
  HostPathVolumeSource: ["", "path type"],
  ConfigMapVolumeSource: ["name optional", MODES],
  SecretVolumeSource: ["secretName optional", MODES],
  ProjectedVolumeSource: ["sources", "defaultMode defaultUser"],
  VolumeProjection: ["configMap secret", "downwardAPI serviceAccountToken"],
  ConfigMapProjection: ["name optional", "items"],
  SecretProjection: ["name optional", "items"],
  CSIVolumeSource: ["driver", "fsType readOnly volumeAttributes nodePublishSecretRef"],
  AWSElasticBlockStoreVolumeSource: ["volumeID", "fsType partition readOnly"],
  GCEPersistentDiskVolumeSource: ["pdName readOnly", "fsType partition"],
  ISCSIVolumeSource: [
    "iqn readOnly",
    "chapAuthDiscovery chapAuthSession fsType initiatorName iscsiInterface lun portals secretRef targetPortal",
  ],
  PersistentVolumeClaimSpec: ["accessModes resources selector storageClassName volumeMode volumeName"],
  PersistentVolumeClaimStatus: [
    "phase capacity",
    `accessModes allocatedResources allocatedResourceStatuses conditions currentVolumeAttributesClassName
    modifyVolumeStatus healthStatus`,
  ],
  PersistentVolumeSpec: [
    `accessModes capacity claimRef nodeAffinity persistentVolumeReclaimPolicy storageClassName volumeMode csi
    awsElasticBlockStore gcePersistentDisk azureDisk cinder vsphereVolume`,
    "local hostPath nfs fc iscsi azureFile portworxVolume mountOptions volumeAttributesClassName",
  ],
  CSIPersistentVolumeSource: [
    "driver volumeHandle",
    `fsType readOnly volumeAttributes controllerExpandSecretRef controllerPublishSecretRef nodeExpandSecretRef
    nodePublishSecretRef nodeStageSecretRef`,
  ],
  AzureDiskVolumeSource: ["", "diskName diskURI cachingMode fsType kind readOnly"],
  CinderPersistentVolumeSource: ["", "volumeID fsType readOnly secretRef"],
  VsphereVirtualDiskVolumeSource: ["", "volumePath fsType storagePolicyID storagePolicyName"],
  PersistentVolumeStatus: ["phase", "lastPhaseTransitionTime message reason"],
  StorageClass: [
    `${TYPED} provisioner reclaimPolicy volumeBindingMode allowedTopologies allowVolumeExpansion`,
    "mountOptions",
  ],
  CSIDriverSpec: [
    "attachRequired storageCapacity",
    `fsGroupPolicy podInfoOnMount requiresRepublish seLinuxMount tokenRequests serviceAccountTokenInSecrets
    volumeLifecycleModes nodeAllocatableUpdatePeriodSeconds`,
  ],
  CSINode: [`${TYPED} spec`, "status"],
  CSINodeDriver: ["name allocatable topologyKeys", "nodeID"],
  VolumeAttachmentSource: ["persistentVolumeName", "inlineVolumeSpec"],
  VolumeAttachmentStatus: ["attached", "attachError detachError attachmentMetadata"],

  NodeSpec: ["taints unschedulable", "podCIDR podCIDRs providerID externalID configSource podPreemptionPolicy"],
  // Declared features keep off only the pods that use an unmodelled field.
  NodeStatus: [
    "allocatable capacity conditions images nodeInfo",
    "addresses config daemonEndpoints features declaredFeatures phase runtimeHandlers volumesAttached volumesInUse",
  ],
  NodeSystemInfo: [
    "kubeletVersion",
    `architecture operatingSystem osImage bootID machineID systemUUID containerRuntimeVersion kernelVersion
    kubeProxyVersion swap`,
  ],

  DeploymentSpec: [
    "replicas selector template strategy minReadySeconds paused progressDeadlineSeconds revisionHistoryLimit",
  ],
  ReplicaSetSpec: ["replicas selector template minReadySeconds"],
  DaemonSetSpec: ["selector template updateStrategy minReadySeconds revisionHistoryLimit"],
  StatefulSetSpec: [
    `replicas selector template updateStrategy minReadySeconds revisionHistoryLimit ordinals podManagementPolicy
    volumeClaimTemplates persistentVolumeClaimRetentionPolicy`,
    "serviceName",
  ],
  // maxFailedIndexes acts only beside backoffLimitPerIndex.
  JobSpec: [
    `template selector manualSelector parallelism completions completionMode suspend backoffLimit podFailurePolicy
    podReplacementPolicy activeDeadlineSeconds ttlSecondsAfterFinished`,
    "maxFailedIndexes",
  ],
  CronJobSpec: [
    `schedule timeZone jobTemplate suspend concurrencyPolicy startingDeadlineSeconds failedJobsHistoryLimit
    successfulJobsHistoryLimit`,
  ],
  DeploymentStatus: [
    "conditions collisionCount observedGeneration replicas updatedReplicas readyReplicas availableReplicas",
    "unavailableReplicas terminatingReplicas",
  ],
  ReplicaSetStatus: [
    "conditions replicas readyReplicas availableReplicas",
    "observedGeneration fullyLabeledReplicas terminatingReplicas",
  ],
  StatefulSetStatus: [
    "currentRevision updateRevision collisionCount observedGeneration replicas currentReplicas updatedReplicas readyReplicas availableReplicas",
    "conditions",
  ],
  DaemonSetStatus: [
    "collisionCount observedGeneration desiredNumberScheduled currentNumberScheduled updatedNumberScheduled numberReady numberAvailable numberMisscheduled",
    "conditions numberUnavailable",
  ],
  JobStatus: [
    "conditions startTime completionTime active succeeded failed completedIndexes",
    "ready terminating failedIndexes uncountedTerminatedPods",
  ],
  CronJobStatus: ["lastScheduleTime", "active lastSuccessfulTime"],

  PodDisruptionBudgetSpec: ["selector minAvailable maxUnavailable unhealthyPodEvictionPolicy"],
  PodDisruptionBudgetStatus: [
    "",
    "conditions currentHealthy desiredHealthy disruptedPods disruptionsAllowed expectedPods observedGeneration",
  ],
  PriorityClass: [`${TYPED} value globalDefault preemptionPolicy`, "description"],
  ResourceQuotaSpec: ["hard scopes scopeSelector"],
  HorizontalPodAutoscalerSpec: ["scaleTargetRef minReplicas maxReplicas metrics behavior"],
  HorizontalPodAutoscalerStatus: [
    "",
    "conditions currentMetrics currentReplicas desiredReplicas lastScaleTime observedGeneration",
  ],
  "autoscaling/v1/HorizontalPodAutoscalerStatus": [
    "",
    "currentCPUUtilizationPercentage currentReplicas desiredReplicas lastScaleTime observedGeneration",
  ],
  NamespaceSpec: ["", "finalizers"],
  NamespaceStatus: ["phase", "conditions"],
  ServiceAccount: [`${TYPED} imagePullSecrets`, "automountServiceAccountToken secrets"],
  ServiceSpec: [
    "selector type ports allocateLoadBalancerNodePorts",
    `clusterIP clusterIPs externalIPs externalName externalTrafficPolicy healthCheckNodePort internalTrafficPolicy
    ipFamilies ipFamilyPolicy loadBalancerClass loadBalancerIP loadBalancerSourceRanges publishNotReadyAddresses
    sessionAffinity sessionAffinityConfig trafficDistribution`,
  ],
  ServicePort: ["nodePort", "name port protocol targetPort appProtocol"],
  ServiceStatus: ["", "conditions loadBalancer"],
  CustomResourceDefinition: [`${TYPED} spec`, "status"],
  CustomResourceDefinitionSpec: ["group names versions", "scope conversion preserveUnknownFields"],
  CustomResourceDefinitionNames: ["kind plural", "categories listKind shortNames singular"],
  CustomResourceDefinitionVersion: [
    "subresources",
    "name served storage schema additionalPrinterColumns selectableFields deprecated deprecationWarning",
  ],
  CustomResourceSubresources: ["scale", "status"],
  CustomResourceSubresourceScale: ["specReplicasPath", "labelSelectorPath statusReplicasPath"],
};

/** Undefined for a field that nobody has classed. */
export function classOf(struct: string, field: string): FieldClass | undefined {
  if (own(UNMODELLED_FIELDS, `${struct}.${field}`)) return "unmodelled";
  const [simulated, inert] = own(FIELDS_BY_STRUCT, struct) ?? [];
  if (SIMULATED_STRUCTS.has(struct) || words(simulated).includes(field)) return "simulated";
  return words(inert).includes(field) ? "inert" : undefined;
}
