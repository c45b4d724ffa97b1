// The lines of a file that may hold a credential, and so must stay out of a diff.
import type { FieldPath } from "@simsched/core/internal";
import { isMap, isScalar, isSeq, type Scalar } from "yaml";
import { isPrivateInDump } from "../reports/masking.ts";
import { documentsOf } from "./document-text.ts";

/** These annotations are settings. */
const OPEN_ANNOTATION =
  /^(?:simsched|karpenter\.sh|autoscaling\.keda\.sh|(?:cluster-autoscaler|storageclass)\.kubernetes\.io)\//;

/** In any field or comment: a key that sounds like a credential, or an address with a password. */
const SOUNDS_PRIVATE =
  /(?:passw(?:or)?d|secret|token|credentials?|(?:api|access|private|license)[-_]?key)["']?\s*[:=]\s*(?!true\b|false\b)[^\s{]|:\/\/[^\s/@:]+:[^\s/@]+@/i;

const isPrivate = (path: FieldPath, kind: string) =>
  kind !== "DeschedulerPolicy" && isPrivateInDump(path, kind) && !OPEN_ANNOTATION.test(String(path.at(-1)));

function* privateScalars(node: unknown, path: FieldPath, kind: string): Generator<Scalar> {
  if (isScalar(node) && (isPrivate(path, kind) || node.anchor)) yield node;
  if (isSeq(node)) for (const [at, item] of node.items.entries()) yield* privateScalars(item, [...path, at], kind);
  if (!isMap(node)) return;
  const isManifest = node.has("apiVersion") && node.has("kind") && !path.some((key) => key === "env");
  for (const { key, value } of node.items) {
    const name = String(isScalar(key) ? key.value : key);
    yield* isManifest
      ? privateScalars(value, [name], String(node.get("kind")))
      : privateScalars(value, [...path, name], kind);
  }
}

/** Numbered from 1. */
export function privateLines(text: string): Set<number> {
  const ranges = documentsOf(text).flatMap(({ contents }) =>
    [...privateScalars(contents, [], "")].map(({ range }) => range!),
  );
  const lines = new Set<number>();
  let start = 0;
  for (const [at, line] of text.split("\n").entries()) {
    const end = start + line.length;
    const isCommentedOut = /^\s*#.*\bvalue:/.test(line);
    if (isCommentedOut || SOUNDS_PRIVATE.test(line) || ranges.some(([from, to]) => from <= end && to > start))
      lines.add(at + 1);
    start = end + 1;
  }
  return lines;
}
