// The fields of pods, workloads and the kinds that govern them, as the OpenAPI document of Kubernetes 1.34 has them.

/** By type: `field`, or `field:Type` for a struct or a list of structs. Status and rare volume sources are not opened. */
export const FIELDS_BY_TYPE: Record<string, string> = {
  Pod: "apiVersion kind metadata:ObjectMeta spec:PodSpec status",
  ObjectMeta: `annotations creationTimestamp deletionGracePeriodSeconds deletionTimestamp finalizers generateName
    generation labels managedFields name namespace ownerReferences:OwnerReference resourceVersion selfLink uid`,
  OwnerReference: "apiVersion blockOwnerDeletion controller kind name uid",
  PodSpec: `activeDeadlineSeconds affinity:Affinity automountServiceAccountToken containers:Container
    dnsConfig:PodDNSConfig dnsPolicy enableServiceLinks ephemeralContainers hostAliases:HostAlias hostIPC
    hostNetwork hostPID hostUsers hostname hostnameOverride imagePullSecrets:LocalObjectReference
    initContainers:Container nodeName nodeSelector os:PodOS overhead preemptionPolicy priority priorityClassName
    readinessGates:PodReadinessGate resourceClaims:PodResourceClaim resources:ResourceRequirements restartPolicy
    runtimeClassName schedulerName schedulingGates:PodSchedulingGate securityContext:PodSecurityContext
    serviceAccount serviceAccountName setHostnameAsFQDN shareProcessNamespace subdomain
    terminationGracePeriodSeconds tolerations:Toleration topologySpreadConstraints:TopologySpreadConstraint
    volumes:Volume`,
  Affinity: "nodeAffinity:NodeAffinity podAffinity:PodAffinity podAntiAffinity:PodAntiAffinity",
  NodeAffinity: `preferredDuringSchedulingIgnoredDuringExecution:PreferredSchedulingTerm
    requiredDuringSchedulingIgnoredDuringExecution:NodeSelector`,
  PreferredSchedulingTerm: "preference:NodeSelectorTerm weight",
  NodeSelectorTerm: "matchExpressions:NodeSelectorRequirement matchFields:NodeSelectorRequirement",
  NodeSelectorRequirement: "key operator values",
  NodeSelector: "nodeSelectorTerms:NodeSelectorTerm",
  PodAffinity: `preferredDuringSchedulingIgnoredDuringExecution:WeightedPodAffinityTerm
    requiredDuringSchedulingIgnoredDuringExecution:PodAffinityTerm`,
  WeightedPodAffinityTerm: "podAffinityTerm:PodAffinityTerm weight",
  PodAffinityTerm: `labelSelector:LabelSelector matchLabelKeys mismatchLabelKeys namespaceSelector:LabelSelector
    namespaces topologyKey`,
  LabelSelector: "matchExpressions:LabelSelectorRequirement matchLabels",
  LabelSelectorRequirement: "key operator values",
  PodAntiAffinity: `preferredDuringSchedulingIgnoredDuringExecution:WeightedPodAffinityTerm
    requiredDuringSchedulingIgnoredDuringExecution:PodAffinityTerm`,
  Container: `args command env:EnvVar envFrom:EnvFromSource image imagePullPolicy lifecycle:Lifecycle
    livenessProbe:Probe name ports:ContainerPort readinessProbe:Probe resizePolicy:ContainerResizePolicy
    resources:ResourceRequirements restartPolicy restartPolicyRules:ContainerRestartRule
    securityContext:SecurityContext startupProbe:Probe stdin stdinOnce terminationMessagePath
    terminationMessagePolicy tty volumeDevices:VolumeDevice volumeMounts:VolumeMount workingDir`,
  EnvVar: "name value valueFrom:EnvVarSource",
  EnvVarSource: `configMapKeyRef:ConfigMapKeySelector fieldRef:ObjectFieldSelector fileKeyRef:FileKeySelector
    resourceFieldRef:ResourceFieldSelector secretKeyRef:SecretKeySelector`,
  ConfigMapKeySelector: "key name optional",
  ObjectFieldSelector: "apiVersion fieldPath",
  FileKeySelector: "key optional path volumeName",
  ResourceFieldSelector: "containerName divisor resource",
  SecretKeySelector: "key name optional",
  EnvFromSource: "configMapRef:ConfigMapEnvSource prefix secretRef:SecretEnvSource",
  ConfigMapEnvSource: "name optional",
  SecretEnvSource: "name optional",
  Lifecycle: "postStart:LifecycleHandler preStop:LifecycleHandler stopSignal",
  LifecycleHandler: "exec:ExecAction httpGet:HTTPGetAction sleep:SleepAction tcpSocket:TCPSocketAction",
  ExecAction: "command",
  HTTPGetAction: "host httpHeaders:HTTPHeader path port scheme",
  HTTPHeader: "name value",
  SleepAction: "seconds",
  TCPSocketAction: "host port",
  Probe: `exec:ExecAction failureThreshold grpc:GRPCAction httpGet:HTTPGetAction initialDelaySeconds periodSeconds
    successThreshold tcpSocket:TCPSocketAction terminationGracePeriodSeconds timeoutSeconds`,
  GRPCAction: "port service",
  ContainerPort: "containerPort hostIP hostPort name protocol",
  ContainerResizePolicy: "resourceName restartPolicy",
  ResourceRequirements: "claims:ResourceClaim limits requests",
  ResourceClaim: "name request",
  ContainerRestartRule: "action exitCodes:ContainerRestartRuleOnExitCodes",
  ContainerRestartRuleOnExitCodes: "operator values",
  SecurityContext: `allowPrivilegeEscalation appArmorProfile:AppArmorProfile capabilities:Capabilities privileged
    procMount readOnlyRootFilesystem runAsGroup runAsNonRoot runAsUser seLinuxOptions:SELinuxOptions
    seccompProfile:SeccompProfile windowsOptions:WindowsSecurityContextOptions`,
  AppArmorProfile: "localhostProfile type",
  Capabilities: "add drop",
  SELinuxOptions: "level role type user",
  SeccompProfile: "localhostProfile type",
  WindowsSecurityContextOptions: "gmsaCredentialSpec gmsaCredentialSpecName hostProcess runAsUserName",
  VolumeDevice: "devicePath name",
  VolumeMount: "mountPath mountPropagation name readOnly recursiveReadOnly subPath subPathExpr",
  PodDNSConfig: "nameservers options:PodDNSConfigOption searches",
  PodDNSConfigOption: "name value",
  HostAlias: "hostnames ip",
  LocalObjectReference: "name",
  PodOS: "name",
  PodReadinessGate: "conditionType",
  PodResourceClaim: "name resourceClaimName resourceClaimTemplateName",
  PodSchedulingGate: "name",
  PodSecurityContext: `appArmorProfile:AppArmorProfile fsGroup fsGroupChangePolicy runAsGroup runAsNonRoot runAsUser
    seLinuxChangePolicy seLinuxOptions:SELinuxOptions seccompProfile:SeccompProfile supplementalGroups
    supplementalGroupsPolicy sysctls:Sysctl windowsOptions:WindowsSecurityContextOptions`,
  Sysctl: "name value",
  Toleration: "effect key operator tolerationSeconds value",
  TopologySpreadConstraint: `labelSelector:LabelSelector matchLabelKeys maxSkew minDomains nodeAffinityPolicy
    nodeTaintsPolicy topologyKey whenUnsatisfiable`,
  Volume: `awsElasticBlockStore azureDisk azureFile cephfs cinder configMap:ConfigMapVolumeSource csi:CSIVolumeSource
    downwardAPI emptyDir:EmptyDirVolumeSource ephemeral:EphemeralVolumeSource fc flexVolume flocker
    gcePersistentDisk gitRepo glusterfs hostPath:HostPathVolumeSource image iscsi name nfs
    persistentVolumeClaim:PersistentVolumeClaimVolumeSource photonPersistentDisk portworxVolume projected quobyte
    rbd scaleIO secret:SecretVolumeSource storageos vsphereVolume`,
  ConfigMapVolumeSource: "defaultMode items:KeyToPath name optional",
  KeyToPath: "key mode path",
  CSIVolumeSource: "driver fsType nodePublishSecretRef:LocalObjectReference readOnly volumeAttributes",
  EmptyDirVolumeSource: "medium sizeLimit",
  EphemeralVolumeSource: "volumeClaimTemplate:PersistentVolumeClaimTemplate",
  PersistentVolumeClaimTemplate: "metadata:ObjectMeta spec:PersistentVolumeClaimSpec",
  PersistentVolumeClaimSpec: `accessModes dataSource:TypedLocalObjectReference dataSourceRef:TypedObjectReference
    resources:VolumeResourceRequirements selector:LabelSelector storageClassName volumeAttributesClassName
    volumeMode volumeName`,
  TypedLocalObjectReference: "apiGroup kind name",
  TypedObjectReference: "apiGroup kind name namespace",
  VolumeResourceRequirements: "limits requests",
  HostPathVolumeSource: "path type",
  PersistentVolumeClaimVolumeSource: "claimName readOnly",
  SecretVolumeSource: "defaultMode items:KeyToPath optional secretName",
  Deployment: "apiVersion kind metadata:ObjectMeta spec:DeploymentSpec status",
  DeploymentSpec: `minReadySeconds paused progressDeadlineSeconds replicas revisionHistoryLimit selector:LabelSelector
    strategy:DeploymentStrategy template:PodTemplateSpec`,
  DeploymentStrategy: "rollingUpdate:RollingUpdateDeployment type",
  RollingUpdateDeployment: "maxSurge maxUnavailable",
  PodTemplateSpec: "metadata:ObjectMeta spec:PodSpec",
  ReplicaSet: "apiVersion kind metadata:ObjectMeta spec:ReplicaSetSpec status",
  ReplicaSetSpec: "minReadySeconds replicas selector:LabelSelector template:PodTemplateSpec",
  StatefulSet: "apiVersion kind metadata:ObjectMeta spec:StatefulSetSpec status",
  StatefulSetSpec: `minReadySeconds ordinals:StatefulSetOrdinals
    persistentVolumeClaimRetentionPolicy:StatefulSetPersistentVolumeClaimRetentionPolicy podManagementPolicy
    replicas revisionHistoryLimit selector:LabelSelector serviceName template:PodTemplateSpec
    updateStrategy:StatefulSetUpdateStrategy volumeClaimTemplates:PersistentVolumeClaim`,
  StatefulSetOrdinals: "start",
  StatefulSetPersistentVolumeClaimRetentionPolicy: "whenDeleted whenScaled",
  StatefulSetUpdateStrategy: "rollingUpdate:RollingUpdateStatefulSetStrategy type",
  RollingUpdateStatefulSetStrategy: "maxUnavailable partition",
  PersistentVolumeClaim: "apiVersion kind metadata:ObjectMeta spec:PersistentVolumeClaimSpec status",
  DaemonSet: "apiVersion kind metadata:ObjectMeta spec:DaemonSetSpec status",
  DaemonSetSpec: `minReadySeconds revisionHistoryLimit selector:LabelSelector template:PodTemplateSpec
    updateStrategy:DaemonSetUpdateStrategy`,
  DaemonSetUpdateStrategy: "rollingUpdate:RollingUpdateDaemonSet type",
  RollingUpdateDaemonSet: "maxSurge maxUnavailable",
  Job: "apiVersion kind metadata:ObjectMeta spec:JobSpec status",
  JobSpec: `activeDeadlineSeconds backoffLimit backoffLimitPerIndex completionMode completions managedBy
    manualSelector maxFailedIndexes parallelism podFailurePolicy:PodFailurePolicy podReplacementPolicy
    selector:LabelSelector successPolicy:SuccessPolicy suspend template:PodTemplateSpec ttlSecondsAfterFinished`,
  PodFailurePolicy: "rules:PodFailurePolicyRule",
  PodFailurePolicyRule: `action onExitCodes:PodFailurePolicyOnExitCodesRequirement
    onPodConditions:PodFailurePolicyOnPodConditionsPattern`,
  PodFailurePolicyOnExitCodesRequirement: "containerName operator values",
  PodFailurePolicyOnPodConditionsPattern: "status type",
  SuccessPolicy: "rules:SuccessPolicyRule",
  SuccessPolicyRule: "succeededCount succeededIndexes",
  CronJob: "apiVersion kind metadata:ObjectMeta spec:CronJobSpec status",
  CronJobSpec: `concurrencyPolicy failedJobsHistoryLimit jobTemplate:JobTemplateSpec schedule startingDeadlineSeconds
    successfulJobsHistoryLimit suspend timeZone`,
  JobTemplateSpec: "metadata:ObjectMeta spec:JobSpec",
  Namespace: "apiVersion kind metadata:ObjectMeta spec:NamespaceSpec status",
  NamespaceSpec: "finalizers",
  Node: "apiVersion kind metadata:ObjectMeta spec:NodeSpec status",
  NodeSpec: "configSource externalID podCIDR podCIDRs providerID taints:Taint unschedulable",
  Taint: "effect key timeAdded value",
  LimitRange: "apiVersion kind metadata:ObjectMeta spec:LimitRangeSpec",
  LimitRangeSpec: "limits:LimitRangeItem",
  LimitRangeItem: "default defaultRequest max maxLimitRequestRatio min type",
  ResourceQuota: "apiVersion kind metadata:ObjectMeta spec:ResourceQuotaSpec status",
  ResourceQuotaSpec: "hard scopeSelector:ScopeSelector scopes",
  ScopeSelector: "matchExpressions:ScopedResourceSelectorRequirement",
  ScopedResourceSelectorRequirement: "operator scopeName values",
  PodDisruptionBudget: "apiVersion kind metadata:ObjectMeta spec:PodDisruptionBudgetSpec status",
  PodDisruptionBudgetSpec: "maxUnavailable minAvailable selector:LabelSelector unhealthyPodEvictionPolicy",
};
