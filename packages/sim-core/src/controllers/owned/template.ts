// When two pod templates are the same revision, and what that revision is called.

import { withMetadata } from "../../api/edits.ts";
import { exactMillis } from "../../api/quantity.ts";
import type { Labels, Quantity } from "../../api/shapes/meta.ts";
import type { Pod, PodSpec, PodTemplate } from "../../api/shapes/pod.ts";
import { hashText, mixHash, NAME_ALPHABET } from "../../support/hash.ts";
import { isMap, own } from "../../support/json.ts";
import { memoByIdentity, memoByValue } from "../../support/memo.ts";

export const TEMPLATE_HASH_LABEL = "pod-template-hash";

const RESOURCE_LISTS = new Set(["requests", "limits", "overhead"]);
/** The API cannot tell these from absent when they are empty, false or zero. */
const ZERO_IS_ABSENT = new Set([
  ...RESOURCE_LISTS,
  ...["resources", "nodeSelector", "matchLabels", "hostNetwork", "hostPID", "hostIPC", "hostPort"],
  ...["readOnly", "stdin", "stdinOnce", "tty", "initialDelaySeconds"],
]);
const ZEROES = new Set(["{}", "false", "0"]);

/** Text that is equal for values that the API server would store alike. */
function meaningOf(value: unknown, field = ""): string {
  if (Array.isArray(value)) return `[${value.map((item) => meaningOf(item))}]`;
  if (!isMap(value)) return JSON.stringify(value ?? null);
  const parts: string[] = [];
  for (const key of Object.keys(value).sort()) {
    const item = value[key] ?? null;
    const isQuantity = item !== null && RESOURCE_LISTS.has(field);
    const text = isQuantity ? `${exactMillis(item as Quantity)}` : meaningOf(item, key);
    const isEmpty = text === "null" || text === "[]" || (text === '""' && field !== "nodeSelector");
    if (!isEmpty && !(ZERO_IS_ABSENT.has(key) && ZEROES.has(text))) parts.push(`${key}:${text}`);
  }
  return `{${parts}}`;
}

const meaningOfSpec = memoByIdentity((spec: PodSpec) => meaningOf(spec));

const meaningOfMetadata = memoByIdentity(({ metadata }: PodTemplate) => {
  const pairs = (map: Labels = {}) =>
    Object.keys(map)
      .filter((key) => key !== TEMPLATE_HASH_LABEL)
      .sort()
      .map((key) => [key, own(map, key)]);
  return JSON.stringify([pairs(metadata?.labels), pairs(metadata?.annotations), ...(metadata?.finalizers ?? [])]);
});

/** Apart from the label that a Deployment adds to its ReplicaSets. */
export const isSameTemplate = (a: PodTemplate, b: PodTemplate): boolean =>
  meaningOfMetadata(a) === meaningOfMetadata(b) &&
  (a.spec === b.spec || meaningOfSpec(a.spec) === meaningOfSpec(b.spec));

const bitsOf = memoByIdentity((template: PodTemplate) =>
  hashText(meaningOfSpec(template.spec), hashText(meaningOfMetadata(template))),
);

const spelledHash = memoByValue((bits: number) =>
  `${bits}`.replace(/\d/g, (digit) => NAME_ALPHABET[digit.charCodeAt(0) % NAME_ALPHABET.length]!),
);

/** Looks like Kubernetes' hash, but is not the same one: that depends on Go's in-memory form. */
export const templateHash = (template: PodTemplate, collisionCount = 0): string =>
  spelledHash(mixHash(bitsOf(template), collisionCount));

export const withTemplateLabels = (template: PodTemplate, labels: Labels): PodTemplate => ({
  ...template,
  metadata: { ...template.metadata, labels: { ...template.metadata?.labels, ...labels } },
});

export function withLabel(pod: Pod, key: string, value: string): Pod {
  const { labels } = pod.metadata;
  return labels?.[key] === value ? pod : withMetadata(pod, { labels: { ...labels, [key]: value } });
}
