// Karpenter's objects. Of a node class, only what sizes a node or says where it starts: its user data may hold secrets.

import { type Container, KARPENTER_FLAGS, variableOf } from "@simsched/core/internal";
import { conditions, labels, quantities, templateMetadata } from "./common.ts";
import { allOf, type FieldFilter, fields, presence } from "./rules.ts";

const requirements = fields("key operator values minValues");
const claimSpec = fields("expireAfter terminationGracePeriod", {
  requirements,
  nodeClassRef: fields("group kind name"),
  ...allOf(fields("key value effect"), "taints startupTaints"),
});

const nodeClass = {
  spec: fields("amiFamily instanceStorePolicy", {
    amiSelectorTerms: fields("alias"),
    kubelet: fields("maxPods podsPerCore", {
      ...allOf(quantities, "kubeReserved systemReserved"),
      evictionHard: labels,
    }),
    blockDeviceMappings: fields("deviceName rootVolume", { ebs: fields("volumeSize") }),
    ephemeralStorage: fields("size"),
    capacityReservationSelectorTerms: presence,
  }),
  status: fields("", { conditions, subnets: fields("zone") }),
};

/** Pseudonyms would part a node's labels from the instance types that have them, so those get the metadata only. */
const unlessRenamed = (body: Record<string, FieldFilter>): Record<string, FieldFilter> =>
  Object.fromEntries(
    Object.entries(body).map(([field, rule]): [string, FieldFilter] => [
      field,
      (value, trimming) => (trimming.isAnonymous ? undefined : rule(value, trimming)),
    ]),
  );

export const KARPENTER_BODIES: Record<string, Record<string, FieldFilter>> = {
  NodePool: unlessRenamed({
    spec: fields("weight replicas", {
      template: fields("", { metadata: templateMetadata, spec: claimSpec }),
      disruption: fields("consolidationPolicy consolidateAfter", {
        budgets: fields("nodes reasons schedule duration"),
      }),
      limits: quantities,
    }),
  }),
  NodeClaim: unlessRenamed({
    spec: claimSpec,
    status: fields("nodeName lastPodEventTime", { ...allOf(quantities, "capacity allocatable"), conditions }),
  }),
  NodeOverlay: unlessRenamed({ spec: fields("weight price priceAdjustment", { requirements, capacity: quantities }) }),
  ...Object.fromEntries(["EC2NodeClass", "NodeClass"].map((kind) => [kind, unlessRenamed(nodeClass)])),
};

const FLAG_VARIABLES = new Set(KARPENTER_FLAGS.map(variableOf));

/** Puts back the values that are Karpenter's flags. Of its queue, only that there is one. */
export const withFlags = (kept: Container["env"], { env = [] }: Container): Container["env"] =>
  kept?.map((variable, at) => {
    const { name, value } = env[at]!;
    if (!FLAG_VARIABLES.has(name) || !value) return variable;
    return { ...variable, value: name === variableOf("interruption-queue") ? "set" : value };
  });
