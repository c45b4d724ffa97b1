// What Karpenter's CRDs accept.

import { isMap } from "../../support/json.ts";
import { TAINT_EFFECTS } from "../taints.ts";
import { shapeOfType } from "./kind-shapes.ts";
import {
  allOf,
  atLeast,
  duration,
  flag,
  integer,
  list,
  map,
  oneOf,
  quantity,
  type Shape,
  text,
  timestamp,
} from "./shape-rules.ts";

const resourceList = shapeOfType("{}quantity");
const texts = map({}, text);
const taints = list(map({ "key!": text, value: text, "effect!": oneOf(...TAINT_EFFECTS) }));
const conditions = list(map(allOf(text, "type! status!")));

const matching =
  (pattern: RegExp, message: string, mend: string): Shape =>
  (value) =>
    text(value) ?? (pattern.test(String(value)) ? undefined : [{ message, mend, path: [] }]);

/** A rule about several fields, which is asked only once each of them is sound. */
const checked =
  <Value>(shape: Shape, faultOf: (value: Value) => [message: string, mend: string] | undefined): Shape =>
  (value) => {
    const problems = shape(value);
    const fault = problems ? undefined : faultOf(value as Value);
    return fault ? [{ message: fault[0], mend: fault[1], path: [] }] : problems;
  };

const requirement = checked<{ operator: string; values?: string[]; minValues?: number }>(
  map({
    "key!": text,
    "operator!": oneOf("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "Gte", "Lte"),
    values: list(text),
    minValues: atLeast(1),
  }),
  ({ operator, values = [], minValues = 1 }) => {
    if (operator === "In" && values.length < minValues)
      return [`In has ${values.length} values, and needs at least ${minValues}`, "Add values, or lower minValues."];
    const hasOneNumber = values.length === 1 && /^\d+$/.test(values[0]!);
    return /^[GL]te?$/.test(operator) && !hasOneNumber
      ? [`${operator} takes one whole number`, 'Write values: ["4"].']
      : undefined;
  },
);

const claimSpec = {
  nodeClassRef: map(allOf(text, "group kind name!")),
  requirements: list(requirement),
  taints,
  startupTaints: taints,
  expireAfter: duration("Never"),
  terminationGracePeriod: duration(),
};

const budget = checked<{ schedule?: string; duration?: string }>(
  map({
    nodes: matching(/^(?:(?:100|\d{1,2})%|\d+)$/, "this is neither a count nor a percentage", 'Write "2" or "10%".'),
    reasons: list(oneOf("Underutilized", "Empty", "Drifted")),
    schedule: matching(
      /^(?:@(?:annually|yearly|monthly|weekly|daily|midnight|hourly)|\S+(?:\s+\S+){4})$/,
      "this is not a schedule",
      'Write five cron fields, in UTC: "0 9 * * mon-fri".',
    ),
    duration: duration(),
  }),
  (given) =>
    Boolean(given.schedule) === Boolean(given.duration)
      ? undefined
      : ["a budget has both a schedule and a duration, or neither", "Add the other."],
);

const poolSpec = map({
  "template!": map({ metadata: map({ labels: texts, annotations: texts }), "spec!": map(claimSpec) }),
  disruption: map({
    consolidationPolicy: oneOf("WhenEmpty", "WhenEmptyOrUnderutilized"),
    consolidateAfter: duration("Never"),
    budgets: list(budget),
  }),
  limits: resourceList,
  weight: (value) =>
    atLeast(1)(value) ??
    (Number(value) > 100 ? [{ message: `${value} is too large`, mend: "Write at most 100.", path: [] }] : undefined),
  replicas: atLeast(0),
});

const NODE_CLASS = {
  spec: map({
    amiFamily: text,
    amiSelectorTerms: list(map({ alias: text })),
    kubelet: map({
      ...allOf(atLeast(0), "maxPods podsPerCore"),
      ...allOf(resourceList, "kubeReserved systemReserved"),
      evictionHard: map({}, (value) =>
        /^[\d.]+%$/.test(String(value)) ? undefined : (text(value) ?? quantity(value)),
      ),
    }),
    blockDeviceMappings: list(map({ deviceName: text, rootVolume: flag, ebs: map({ volumeSize: quantity }) })),
    capacityReservationSelectorTerms: list(map({})),
    ephemeralStorage: map({ size: quantity }),
  }),
  status: map({ conditions, subnets: list(map({ zone: text })) }),
};

export const KARPENTER_SHAPES: Record<string, Record<string, Shape>> = {
  // An older or anonymized snapshot has pools by name only.
  NodePool: { spec: (value) => (isMap(value) && Object.keys(value).length === 0 ? undefined : poolSpec(value)) },
  NodeClaim: {
    spec: map(claimSpec),
    status: map({
      nodeName: text,
      ...allOf(resourceList, "capacity allocatable"),
      lastPodEventTime: timestamp,
      conditions,
    }),
  },
  NodeOverlay: {
    spec: map({
      requirements: list(requirement),
      weight: integer,
      price: matching(/^\d+(?:\.\d+)?$/, "this is not a price", 'Write "0.12".'),
      priceAdjustment: matching(/^[+-]\d*\.?\d+%?$/, "this is not a change of price", 'Write "+10%" or "-0.05".'),
      capacity: resourceList,
    }),
  },
  EC2NodeClass: NODE_CLASS,
  NodeClass: NODE_CLASS,
};
