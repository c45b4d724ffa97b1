// What a model sees of a resource, and which changes it cannot see.

import { groupOf } from "../../api/kinds.ts";
import type { KubeObject, Labels } from "../../api/shapes/meta.ts";
import { hashText } from "../../support/hash.ts";
import { canonicalJson, isMap, type JsonMap, own, valueAt } from "../../support/json.ts";
import { carriedOver } from "./carry-over.ts";
import type { Model } from "./model.ts";

/** Operators take orders through these, such as `cnpg.io/hibernation`. */
export const ORDER_ANNOTATION = /hibernat|fenc|restart|rolling|pause|suspend|stop/i;

/** A resource without what the server writes, and with its model's defaults. */
export interface Content {
  name: string;
  labels: Labels;
  annotations: Labels;
  spec: JsonMap;
}

/** An annotation's key has dots of its own. */
export const stepsOf = (path: string): string[] =>
  path.startsWith("annotations.") ? ["annotations", path.slice("annotations.".length)] : path.split(".");

export const startsWith = (path: readonly string[], start: readonly string[]): boolean =>
  start.every((step, at) => path[at] === step);

/** A dump may give as `"1"` a quantity that its manifest gives as `1`. */
export function withNumbersAsText(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withNumbersAsText);
  if (!isMap(value)) return typeof value === "number" ? String(value) : value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, withNumbersAsText(inner)]));
}

/** As the API server prunes them. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isMap(value)) return value;
  const entries = Object.entries(value).filter(([, inner]) => inner !== null && inner !== undefined);
  return Object.fromEntries(entries.map(([key, inner]) => [key, withoutNulls(inner)]));
}

export const meaningAt = (value: unknown, paths: readonly string[]): string =>
  canonicalJson(withNumbersAsText(paths.map((path) => valueAt(value, stepsOf(path)) ?? null)));

export function contentFor({ defaults }: Model, { metadata, spec }: KubeObject): Content {
  const { name, labels, annotations } = metadata;
  const filled = carriedOver(defaults, undefined, withoutNulls(spec ?? {}) as JsonMap);
  return { name, labels: labels ?? {}, annotations: annotations ?? {}, spec: filled };
}

const below = (paths: readonly string[][], key: string) =>
  paths.filter(([step]) => step === key).map((path) => path.slice(1));

function only(value: unknown, paths: readonly string[][]): unknown {
  if (!isMap(value) || paths.some(({ length }) => length === 0)) return value;
  const kept = Object.keys(value).filter((key) => below(paths, key).length > 0);
  return Object.fromEntries(kept.map((key) => [key, only(value[key], below(paths, key))]));
}

export const digestOf = (content: Content, paths: readonly string[]): string =>
  `${hashText(meaningAt(content, paths))}`;

/** So that no field can have an effect without being declared. */
export const visiblePart = ({ reads }: Model, content: Content): Content => ({
  annotations: {},
  spec: {},
  ...(only(content, [["name"], ["labels"], ...reads.map(stepsOf)]) as Pick<Content, "name" | "labels">),
});

function* changesOutside(paths: readonly string[][], before: unknown, after: unknown, at: string): Generator<string> {
  if (paths.some(({ length }) => length === 0)) return;
  const [was, is] = [before ?? {}, after ?? {}];
  if (paths.length > 0 && isMap(was) && isMap(is)) {
    for (const key of Object.keys({ ...was, ...is }))
      yield* changesOutside(below(paths, key), own(was, key), own(is, key), at ? `${at}.${key}` : key);
  } else if (canonicalJson(withNumbersAsText(was)) !== canonicalJson(withNumbersAsText(is))) yield at;
}

/** The paths of changed fields that the model does not name. Annotations count only if they may be for the operator. */
export function unknownChanges(model: Model, resource: KubeObject, before: Content | undefined, after: Content) {
  const { reads, ignores, digests, objects, pods } = model;
  const known = [
    reads,
    ignores,
    digests,
    pods?.restartsOn ?? [],
    ...objects.map(({ restartsOn }) => restartsOn),
  ].flat();
  const domain = groupOf(resource.apiVersion).split(".").slice(-2).join(".");
  const isForOperator = (key: string) => ORDER_ANNOTATION.test(key) || key.includes(`${domain}/`);
  const compared = (content: Content | undefined) => ({
    spec: content?.spec,
    annotations: Object.fromEntries(Object.entries(content?.annotations ?? {}).filter(([key]) => isForOperator(key))),
  });
  const paths = [["spec", ""], ["annotations", ""], ...known.map(stepsOf)];
  return [...changesOutside(paths, compared(before), compared(after), "")];
}
