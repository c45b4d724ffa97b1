// Device classes, slices and claims. A driver's `config` can hold credentials, and has no rule here.
import { isMap } from "@simsched/core/internal";
import { nodeSelector, resourceName, templateMetadata, tolerations } from "./common.ts";
import { qualifiedName, renamedSelector } from "./device-selectors.ts";
import { allOf, type FieldFilter, fields, key, name, presence, text } from "./rules.ts";

const selectors = fields("", {
  cel: fields("", {
    expression: text((cel, trimming) => (trimming.isAnonymous ? renamedSelector(cel, trimming) : cel)),
  }),
});

const byQualifiedName =
  (rule: FieldFilter): FieldFilter =>
  (value, trimming) =>
    isMap(value)
      ? Object.fromEntries(
          Object.entries(value).map(([field, item]) => [qualifiedName(field, trimming), rule(item, trimming)]),
        )
      : undefined;

const deviceTraits = {
  nodeName: name,
  nodeSelector,
  attributes: byQualifiedName(fields("int bool", allOf(name, "string version"))),
  capacity: byQualifiedName(fields("value")),
  taints: fields("effect timeAdded", { key, value: name }),
  consumesCounters: fields("", { counterSet: name }),
  bindingConditions: key,
};
const DEVICE_FLAGS = "allNodes bindsToNode allowMultipleAllocations";

const REQUEST_AMOUNT = "allocationMode count adminAccess";
const exactRequest = { ...allOf(name, "name deviceClassName"), selectors, tolerations, capacity: presence };

const claimSpec = fields("", {
  devices: fields("", {
    requests: fields(REQUEST_AMOUNT, {
      ...exactRequest,
      ...allOf(fields(REQUEST_AMOUNT, exactRequest), "exactly firstAvailable"),
    }),
    constraints: fields("", { requests: name, ...allOf(text(qualifiedName), "matchAttribute distinctAttribute") }),
  }),
});

export const DEVICE_BODIES = {
  DeviceClass: { spec: fields("", { selectors, extendedResourceName: resourceName }) },
  ResourceSlice: {
    spec: fields("allNodes perDeviceNodeSelection", {
      ...allOf(name, "driver nodeName"),
      nodeSelector,
      pool: fields("generation resourceSliceCount", { name }),
      devices: fields(DEVICE_FLAGS, { name, ...deviceTraits, basic: fields(DEVICE_FLAGS, deviceTraits) }),
    }),
  },
  ResourceClaimTemplate: { spec: fields("", { metadata: templateMetadata, spec: claimSpec }) },
  ResourceClaim: {
    spec: claimSpec,
    status: fields("", {
      allocation: fields("", {
        nodeSelector,
        devices: fields("", { results: fields("adminAccess", allOf(name, "request driver pool device")) }),
      }),
      reservedFor: fields("", {
        resource: text((word, trimming) => (word === "pods" ? word : trimming.name(word))),
        ...allOf(name, "name uid"),
      }),
    }),
  },
};
