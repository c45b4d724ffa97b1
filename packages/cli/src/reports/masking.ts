// Hides what may be a credential in what admission reports.
import {
  type AdmissionReport,
  type AdmissionResult,
  type FieldPath,
  groupBy,
  isMap,
  type KubeObject,
} from "@simsched/core/internal";

export const HIDDEN = "(hidden)";

type IsHidden = (path: FieldPath, kind: string) => boolean;

const DATA_FIELDS = new Set<unknown>(["data", "stringData", "binaryData"]);
/** By name, so that they are found in templates, revisions and custom resources too. */
const PRIVATE_FIELDS = new Set<unknown>([
  "annotations",
  "args",
  "command",
  "mountOptions",
  "parameters",
  "volumeAttributes",
]);
/** A shorter value cannot be told from a message's own words. */
const SHORTEST_QUOTED = 6;

const isSecret: IsHidden = (path, kind) =>
  (path.at(-1) === "value" && path.at(-3) === "env") ||
  path.at(-1) === "kubectl.kubernetes.io/last-applied-configuration" ||
  (kind === "Secret" && DATA_FIELDS.has(path[0]));

export const isPrivateInDump: IsHidden = (path, kind) =>
  isSecret(path, kind) ||
  (kind === "ConfigMap" && DATA_FIELDS.has(path[0])) ||
  path.slice(0, -1).some((key) => PRIVATE_FIELDS.has(key)) ||
  (path.at(-1) === "value" && path.at(-3) === "httpHeaders") ||
  (path.at(-1) === "path" && path.at(-2) === "httpGet") ||
  (path.at(-2) === "options" && path.at(-3) === "flexVolume") ||
  // A container's last words, and a custom resource's env or command where that is a map or a line.
  (path.at(-1) === "message" && path.at(-2) === "terminated") ||
  path.at(-2) === "env" ||
  (PRIVATE_FIELDS.has(path.at(-1)) && path.at(-2) !== "labels");

/** The server gives these, and tools that tidy a dump seldom remove both. */
const isDumped = ({ metadata }: KubeObject) => metadata.uid !== undefined || "resourceVersion" in metadata;

function* leavesOf(value: unknown, path: FieldPath = []): Generator<[leaf: unknown, path: FieldPath]> {
  if (typeof value !== "object" || value === null) yield [value, path];
  else for (const [key, item] of Object.entries(value)) yield* leavesOf(item, [...path, key]);
}

function mapLeaves(value: unknown, path: FieldPath, map: (leaf: unknown, path: FieldPath) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item, index) => mapLeaves(item, [...path, index], map));
  if (!isMap(value)) return value === undefined || value === null ? value : map(value, path);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapLeaves(item, [...path, key], map)]));
}

/** Without env values and the data of Secrets. */
export const masked = (value: unknown, path: FieldPath, kind: string): unknown =>
  mapLeaves(value, path, (leaf, at) => (isSecret(at, kind) ? HIDDEN : leaf));

/** The private values of dumped objects, but for those that the input also has in the open, such as a namespace's name. */
function privateValuesOf(input: readonly KubeObject[]): string[] {
  const [hidden, open] = [new Set<string>(), new Set<string>()];
  for (const object of input.some(isDumped) ? input : []) {
    for (const [leaf, path] of leavesOf(object)) {
      if (!isPrivateInDump(path, object.kind)) open.add(String(leaf)).add(String(path.at(-1)));
      else if (isDumped(object)) hidden.add(String(leaf).trim());
    }
  }
  for (const text of [...open]) for (const word of [...text.split(/[\s"'`,]+/), ...text.split(/\W+/)]) open.add(word);
  const values = [...hidden].filter((value) => value.length >= SHORTEST_QUOTED && !open.has(value));
  const escaped = (value: string) => JSON.stringify(value).slice(1, -1);
  return [...new Set(values.flatMap((value) => [value, escaped(value), Buffer.from(value).toString("base64")]))];
}

/** A policy can quote a value in its message, or copy it to another field. */
function hiderOf(values: string[]): (text: string) => string {
  const longestFirst = values.toSorted((a, b) => b.length - a.length);
  const byStart = groupBy(longestFirst, (value) => value.slice(0, SHORTEST_QUOTED));
  return (text) => {
    let [result, copiedTo] = ["", 0];
    for (let at = 0; at < text.length; at = Math.max(at + 1, copiedTo)) {
      const found = byStart.get(text.slice(at, at + SHORTEST_QUOTED))?.find((value) => text.startsWith(value, at));
      if (found) [result, copiedTo] = [result + text.slice(copiedTo, at) + HIDDEN, at + found.length];
    }
    return result + text.slice(copiedTo);
  };
}

function maskedResult(result: AdmissionResult, given: KubeObject, hideIn: (text: string) => string): AdmissionResult {
  const { object, changes, audits, message, pod } = result;
  const isHidden = (path: FieldPath, kind: string) => isDumped(given) && isPrivateInDump(path, kind);
  const own = new Set([...leavesOf(given)].flatMap(([leaf, path]) => (isHidden(path, given.kind) ? [] : [leaf])));
  const hide = (value: unknown, path: FieldPath) =>
    mapLeaves(value, path, (leaf, at) => {
      if (isHidden(at, object.kind)) return HIDDEN;
      return typeof leaf === "string" && !own.has(leaf) ? hideIn(leaf) : leaf;
    });
  return {
    ...result,
    object: hide(object, []) as KubeObject,
    message: message && hideIn(message),
    changes: changes.map((change) => ({
      ...change,
      fields: change.fields.map((one) => ({
        ...one,
        before: hide(one.before, one.path),
        after: hide(one.after, one.path),
      })),
    })),
    audits: audits.map((audit) => ({ ...audit, message: hideIn(audit.message) })),
    pod: pod && maskedResult(pod, given, hideIn),
  };
}

/** What the user wrote is given back whole. What a dump holds is not theirs to pass on by accident. */
export function maskedReport(
  report: AdmissionReport,
  manifests: readonly KubeObject[],
  cluster: readonly KubeObject[],
): AdmissionReport {
  const hideIn = hiderOf(privateValuesOf([...manifests, ...cluster]));
  const hideInAll = <Entry extends { message: string }>(notices: Entry[]) =>
    notices.map((notice) => ({ ...notice, message: hideIn(notice.message) }));
  return {
    ...report,
    results: report.results.map((result, index) => maskedResult(result, manifests[index]!, hideIn)),
    unmodelled: hideInAll(report.unmodelled),
    notices: hideInAll(report.notices),
  };
}
