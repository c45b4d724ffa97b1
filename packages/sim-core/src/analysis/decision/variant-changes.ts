// What a variant changes in the one that it builds on. It shows no value that may be secret.

import { type Ref, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { NODE_GROUP_ANNOTATION } from "../../api/well-known.ts";
import type { Expectation } from "../../expectations/expectation.ts";
import type { Resolved, Scenario, TimelineEntry } from "../../scenario/scenario.ts";
import { ACTIONS } from "../../scenario/timeline/actions.ts";
import { changesBetween, type FieldChange } from "../../support/changes.ts";
import { formatDuration } from "../../support/duration.ts";
import { type FieldPath, formatPath, type SourceLocation } from "../../support/input-error.ts";
import { deepEqual, isMap, type JsonMap } from "../../support/json.ts";

export interface VariantChange {
  change: "added" | "changed" | "removed";
  /** `Deployment/default/api`, `node group batch`, `timeline entry at 5m: drain Node/a`. */
  subject: string;
  /** The first few that differ: `spec.replicas: 1 → 2`. */
  fields: string[];
  location?: SourceLocation;
}

const MOST_FIELDS = 4;
const MOST_KEYS_OF_A_PATH = 4;

/** Nothing is shown of what lies under these but its name. */
const PRIVATE = new Set<unknown>(["annotations", "env", "args", "command", "data", "stringData"]);
/** Text is shown only under these, which bear on placement. Numbers and booleans are shown anywhere else too. */
const PUBLIC = new Set<unknown>([
  ...["affinity", "nodeSelector", "tolerations", "taints", "topologySpreadConstraints", "priorityClassName", "labels"],
  ...["resources", "allocatable", "cpu", "memory", "resourcePolicy", "updatePolicy", "requirements", "disruption"],
  ...["strategy", "updateStrategy", "minAvailable", "maxUnavailable", "volumeBindingMode", "allowedTopologies"],
  ...["kubernetes", "autoscaler", "karpenter", "scheduler", "installs", "bootTime", "until"],
]);

const isScalar = (value: unknown) => !isMap(value) && !Array.isArray(value);

/** A map or a list that is new, as its single values. */
function leavesOf(change: FieldChange): FieldChange[] {
  const { path, before, after } = change;
  if (before !== undefined || isScalar(after)) return [change];
  const children = Array.isArray(after) ? [...after.entries()] : Object.entries(after as JsonMap);
  const leaves = children.flatMap(([key, value]) => leavesOf({ path: [...path, key], before, after: value }));
  return leaves.length > 0 ? leaves : [change];
}

const shortPath = (path: FieldPath) =>
  path.length > MOST_KEYS_OF_A_PATH
    ? `…${formatPath(path.slice(path.findLastIndex((key, at) => at <= path.length - 3 && typeof key === "string")))}`
    : formatPath(path);

function describeField({ path, before, after }: FieldChange): string {
  const privateAt = path.findIndex((key) => PRIVATE.has(key));
  const isNumeric = [before, after].every((value) => typeof value !== "string");
  // A plugin's `args` is a map of settings, and a container's a list of words.
  if (privateAt >= 0 && !(path[privateAt] === "args" && isNumeric)) return shortPath(path.slice(0, privateAt + 2));
  if (after === undefined) return `${shortPath(path)} is removed`;
  const isShown = isScalar(before) && isScalar(after) && (isNumeric || path.some((key) => PUBLIC.has(key)));
  return isShown ? `${shortPath(path)}: ${before === undefined ? "" : `${before} → `}${after}` : shortPath(path);
}

function fieldsBetween(before: unknown, after: unknown): string[] {
  const fields = [...new Set(changesBetween(before, after).flatMap(leavesOf).map(describeField))];
  const hidden = fields.splice(MOST_FIELDS).length;
  return hidden > 0 ? [...fields, `and ${hidden} more`] : fields;
}

/** Between two sets of things, each by its subject. */
function differences<Value>(
  before: ReadonlyMap<string, Value>,
  after: ReadonlyMap<string, Value>,
  fieldsOf: (before: Value, after: Value) => string[] = fieldsBetween,
): VariantChange[] {
  return [...new Set([...after.keys(), ...before.keys()])].flatMap((subject): VariantChange | [] => {
    const [was, is] = [before.get(subject), after.get(subject)];
    if (was === undefined || is === undefined) return { change: is ? "added" : "removed", subject, fields: [] };
    return deepEqual(was, is) ? [] : { change: "changed", subject, fields: fieldsOf(was, is) };
  });
}

/** The nodes that a group starts with are told with that group. */
function objectsOf({ existing, created, applied }: Scenario): Map<Ref, KubeObject> {
  const isImplied = ({ kind, metadata }: KubeObject) =>
    kind === "Node" && metadata.annotations?.[NODE_GROUP_ANNOTATION] !== undefined;
  return new Map(
    [...existing, ...created, ...applied].filter((one) => !isImplied(one)).map((one) => [refOf(one), one]),
  );
}

const groupsOf = ({ shorthands }: Resolved) =>
  new Map(shorthands.nodeGroups.map(({ entry, written }) => [`node group ${entry.name}`, written]));

const describeEntry = ({ atMs, action, args }: TimelineEntry) =>
  `timeline entry at ${formatDuration(atMs)}: ${ACTIONS[action]!.describe(args)}`;

const entriesOf = ({ timeline }: Scenario) =>
  new Map(timeline.map((entry) => [describeEntry(entry), { ...entry, location: undefined }]));

export const termsOf = ({ location: _, ...terms }: Expectation) => terms;

const expectationsOf = ({ expect }: Scenario) =>
  new Map(expect.map((expectation) => [`expectation ${expectation.name}`, termsOf(expectation)]));

const assumptionsOf = ({ assume }: Scenario) => new Map(assume.map((id) => [`assumption ${id}`, true]));

const ownFieldsOf = ({ untilMs, seed }: Scenario) =>
  new Map([["the run", { until: untilMs === undefined ? undefined : formatDuration(untilMs), seed }]]);

/** `settings` are the variant's own, as it writes them. */
export function changesOfVariant(parent: Resolved, variant: Resolved, settings: readonly JsonMap[]): VariantChange[] {
  const between = <Value>(read: (scenario: Scenario) => Map<string, Value>, fieldsOf?: () => string[]) =>
    differences(read(parent.scenario), read(variant.scenario), fieldsOf);
  const located = (one: VariantChange) =>
    one.change === "removed" ? one : { ...one, location: variant.locate(one.subject) };
  return [
    ...between(objectsOf).map(located),
    ...differences(groupsOf(parent), groupsOf(variant)),
    ...settings.map(
      (own): VariantChange => ({ change: "changed", subject: "settings", fields: fieldsBetween({}, own) }),
    ),
    ...between(entriesOf, () => []),
    ...between(expectationsOf, () => []),
    ...between(assumptionsOf),
    ...between(ownFieldsOf),
  ];
}
