// The names of the fields of Kyverno's policies and of the autoscalers, so that a misspelt one is found. Their
// readers check the values, and know only the fields that are simulated.

import { isBetaKarpenter } from "../karpenter-names.ts";
import { groupOf } from "../kinds.ts";
import type { Typed } from "../shapes/meta.ts";

const GUARD = "context:[]Context preconditions:Conditions";
const IDENTITY = "apiVersion kind name namespace uid";
const BLUEPRINT = `${IDENTITY} data clone:Clone cloneList:CloneList`;
const PATCH = "patchStrategicMerge patchesJson6902";
const CHECK = "pattern anyPattern deny:Deny";
const FILTER = "resources:Resources subjects:[]Subject roles clusterRoles";
const CEL = `matchConstraints:MatchResources matchConditions:[]MatchCondition variables:[]Variable
  auditAnnotations:[]AuditAnnotation evaluation:Evaluation webhookConfiguration:Webhook`;
const ROLLOUT_STRATEGY =
  "maxUnavailable antiAffinity scaleDownDelaySeconds scaleDownDelayRevisionLimit abortScaleDownDelaySeconds";
const CEL_CHECK = `${CEL} failurePolicy autogen:Autogen validationActions validations:[]Validation`;

/** `field`, whose inside is not checked, or `field:Struct`. A struct that is not listed here is one of Kubernetes. */
const FIELDS: Record<string, string> = {
  RulesSpec: `rules:[]Rule admission applyRules background emitWarning failurePolicy generateExisting
    generateExistingOnPolicyUpdate mutateExistingOnPolicyUpdate schemaValidation useServerSideApply
    validationFailureAction validationFailureActionOverrides:[]Override webhookConfiguration:RulesWebhook webhookTimeoutSeconds`,
  RulesWebhook: "failurePolicy timeoutSeconds matchConditions:[]MatchCondition",
  Override: "action namespaces namespaceSelector:LabelSelector",
  Rule: `name match:Match exclude:Match ${GUARD} celPreconditions:[]MatchCondition mutate:Mutate validate:Validate
    generate:Generate verifyImages:[]VerifyImages imageExtractors reportProperties skipBackgroundRequests`,
  Match: `any:[]Filter all:[]Filter ${FILTER}`,
  Filter: FILTER,
  Resources:
    "kinds name names namespaces annotations operations selector:LabelSelector namespaceSelector:LabelSelector",
  Context: "name variable:ContextVariable configMap:Clone apiCall:ApiCall globalReference imageRegistry",
  ContextVariable: "value jmesPath default",
  ApiCall: "urlPath method data service jmesPath default",
  Conditions: "any:[]Comparison all:[]Comparison",
  Comparison: "key operator value message",
  Deny: "conditions:Conditions",
  Mutate: `${PATCH} foreach:[]MutateLoop targets:[]Target mutateExistingOnPolicyUpdate`,
  MutateLoop: `list order ${GUARD} ${PATCH} foreach:[]MutateLoop`,
  Target: `${IDENTITY} ${GUARD} selector:LabelSelector`,
  Validate: `${CHECK} foreach:[]ValidateLoop cel:Cel podSecurity:PodSecurity manifests assert message failureAction
    failureActionOverrides:[]Override allowExistingViolations`,
  ValidateLoop: `list elementScope ${GUARD} ${CHECK} foreach:[]ValidateLoop`,
  Cel: `expressions:[]Validation variables:[]Variable auditAnnotations:[]AuditAnnotation paramKind:ParamKind
    paramRef:ParamRef generate`,
  PodSecurity: "level version exclude:[]Exemption",
  Exemption: "controlName images restrictedField values",
  Generate: `${BLUEPRINT} foreach:[]GenerateLoop generateExisting synchronize orphanDownstreamOnPolicyDelete`,
  GenerateLoop: `list ${GUARD} ${BLUEPRINT}`,
  Clone: "name namespace",
  CloneList: "kinds namespace selector:LabelSelector",
  VerifyImages: `image imageReferences skipImageReferences additionalExtensions annotations attestations attestors
    cosignOCI11 failureAction imageRegistryCredentials issuer key mutateDigest repository required roots subject type
    useCache validate verifyDigest`,
  RulesExceptionSpec: "exceptions:[]Excepted match:Match conditions:Conditions podSecurity:[]Exemption background",
  Excepted: "policyName ruleNames",

  ValidatingSpec: CEL_CHECK,
  ImageValidatingSpec: `${CEL_CHECK} attestations attestors credentials images matchImageReferences validationConfigurations`,
  MutatingSpec: `${CEL} failurePolicy autogen:Autogen mutations:[]Mutation reinvocationPolicy targetMatchConstraints
    targetMatchConditions:[]MatchCondition`,
  GeneratingSpec: `${CEL} generate useServerSideApply`,
  DeletingSpec: `schedule matchConstraints:MatchResources conditions:[]MatchCondition variables:[]Variable
    deletionPropagationPolicy`,
  Evaluation: `mode admission:Switch background:Switch mutateExisting:Switch generateExisting:Switch synchronize:Switch
    orphanDownstreamOnPolicyDelete:Switch skipBackgroundRequests useServerSideApply`,
  Autogen: "podControllers:PodControllers validatingAdmissionPolicy:Switch mutatingAdmissionPolicy:Switch",
  PodControllers: "controllers",
  Switch: "enabled",
  Webhook: "timeoutSeconds",
  ExceptionSpec: `policyRefs:[]PolicyRef matchConditions:[]MatchCondition images allowedValues evaluationMode expiresAt
    properties reportResult`,
  PolicyRef: "kind name",

  VerticalSpec: `targetRef:CrossVersionObjectReference updatePolicy:UpdatePolicy resourcePolicy:ResourcePolicy
    recommenders startupBoost`,
  UpdatePolicy: "updateMode minReplicas evictionRequirements evictAfterOOMSeconds",
  ResourcePolicy: "containerPolicies:[]ContainerPolicy",
  ContainerPolicy: `containerName mode minAllowed maxAllowed controlledResources controlledValues oomBumpUpRatio
    oomMinBumpUp memoryAggregationIntervalSeconds memoryAggregationIntervalCount startupBoost`,
  ScaledSpec: `scaleTargetRef:ScaleTarget triggers:[]Trigger pollingInterval cooldownPeriod initialCooldownPeriod
    idleReplicaCount minReplicaCount maxReplicaCount fallback advanced:Advanced`,
  ScaleTarget: "apiVersion kind name envSourceContainerName",
  Trigger: "type name metadata metricType authenticationRef useCachedMetrics",
  Advanced: "horizontalPodAutoscalerConfig:HorizontalConfig restoreToOriginalReplicaCount scalingModifiers",
  NodePoolSpec: "template:ClaimTemplate disruption:Disruption limits weight replicas",
  ClaimTemplate: "metadata:ClaimMetadata spec:NodeClaimSpec",
  ClaimMetadata: "labels annotations",
  NodeClaimSpec: `nodeClassRef:NodeClassRef requirements:[]PoolRequirement taints:[]Taint startupTaints:[]Taint expireAfter
    terminationGracePeriod kubelet`,
  NodeClassRef: "group kind name",
  PoolRequirement: "key operator values minValues",
  Disruption: "consolidationPolicy consolidateAfter budgets:[]PoolBudget",
  PoolBudget: "nodes reasons schedule duration",
  OverlaySpec: "requirements:[]PoolRequirement weight price priceAdjustment capacity",
  HorizontalConfig: "name behavior:HorizontalPodAutoscalerBehavior",

  RolloutSpec: `replicas selector:LabelSelector template:PodTemplateSpec workloadRef:WorkloadRef strategy:RolloutStrategy
    minReadySeconds revisionHistoryLimit rollbackWindow paused progressDeadlineSeconds progressDeadlineAbort restartAt analysis`,
  WorkloadRef: "apiVersion kind name scaleDown",
  RolloutStrategy: "canary:Canary blueGreen:BlueGreen",
  Canary: `${ROLLOUT_STRATEGY} steps:[]CanaryStep maxSurge canaryService stableService trafficRouting analysis canaryMetadata
    stableMetadata dynamicStableScale minPodsPerReplicaSet pingPong`,
  CanaryStep: "setWeight setCanaryScale pause analysis experiment setHeaderRoute setMirrorRoute plugin",
  BlueGreen: `${ROLLOUT_STRATEGY} activeService previewService previewReplicaCount autoPromotionEnabled autoPromotionSeconds
    prePromotionAnalysis postPromotionAnalysis previewMetadata activeMetadata`,
};

const SPEC_BY_KIND: Record<string, string> = {
  "kyverno.io/ClusterPolicy": "RulesSpec",
  "kyverno.io/Policy": "RulesSpec",
  "kyverno.io/PolicyException": "RulesExceptionSpec",
  "policies.kyverno.io/PolicyException": "ExceptionSpec",
  "autoscaling.k8s.io/VerticalPodAutoscaler": "VerticalSpec",
  "argoproj.io/Rollout": "RolloutSpec",
  "keda.sh/ScaledObject": "ScaledSpec",
  "karpenter.sh/NodePool": "NodePoolSpec",
  "karpenter.sh/NodeOverlay": "OverlaySpec",
};
for (const verb of ["Validating", "ImageValidating", "Mutating", "Generating", "Deleting"]) {
  for (const scope of ["", "Namespaced"]) SPEC_BY_KIND[`policies.kyverno.io/${scope}${verb}Policy`] = `${verb}Spec`;
}

/** Keeps these structs' names apart from those of Kubernetes. */
const PREFIX = "add-on/";

function structOf(fields: string): Record<string, string> {
  const entries = fields.split(/\s+/).map((entry) => entry.split(":"));
  const qualified = (type: string) => type.replace(/\w+$/, (name) => (name in FIELDS ? PREFIX + name : name));
  return Object.fromEntries(entries.map(([field, type = "any"]) => [field, qualified(type)]));
}

export function addOnStruct(type: string): Record<string, string> | undefined {
  if (!type.startsWith(PREFIX)) return undefined;
  const name = type.slice(PREFIX.length);
  return structOf(FIELDS[name] ?? `apiVersion kind metadata:ObjectMeta spec:${SPEC_BY_KIND[name]} status`);
}

export function addOnTypeOf({ apiVersion, kind }: Typed): string | undefined {
  const name = `${groupOf(apiVersion)}/${kind}`;
  return name in SPEC_BY_KIND && !isBetaKarpenter({ apiVersion, kind }) ? PREFIX + name : undefined;
}
