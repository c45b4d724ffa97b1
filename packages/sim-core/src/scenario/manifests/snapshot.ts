// What a file from `simsched snapshot` says about itself. Its `items` are ordinary manifests.
import * as z from "zod";
import type { Notice } from "../../engine/notices.ts";
import { counted, listed } from "../../objects/phrases.ts";
import type { Ref } from "../../objects/ref.ts";
import type { KubeObject } from "../../objects/shapes/meta.ts";
import { isWorkload, templateOf } from "../../objects/workload.ts";
import type { Findings } from "../findings.ts";
import { parseWith } from "../format/parse.ts";
import type { Written } from "../text/origin.ts";

export const UNCONFIRMED_GROUPS = "snapshot/node-groups";
/** On a pod template that has lost fields: a number, the same for templates that were the same. */
export const TRIMMED_ANNOTATION = "simsched/trimmed-template";

/** Unknown fields and reasons are let through, so that a later release's snapshot opens too. */
const gapSchema = z.object({ subject: z.string(), reason: z.string() });
const groupSchema = z.object({
  name: z.string(),
  size: z.int().min(0),
  nodeSelector: z.record(z.string(), z.string()),
});
const factsSchema = z.object({
  takenAt: z.string().optional(),
  anonymized: z.boolean().default(false),
  gaps: z.array(gapSchema).default([]),
  nodeGroups: z.array(groupSchema).default([]),
});

export type Gap = z.output<typeof gapSchema>;
export type InferredGroup = z.output<typeof groupSchema>;
export type SnapshotFacts = z.output<typeof factsSchema>;

function describeGap({ subject, reason }: Gap): string {
  if (reason === "forbidden") return `The snapshot has no ${subject}: the account that took it may not list them.`;
  if (reason === "withheld")
    return `The snapshot leaves out the cluster's ${subject} objects, which cannot be anonymized.`;
  if (reason === "trimmed")
    return `${subject} uses something that a snapshot leaves out, such as env values, commands or Secrets, so it may act otherwise here.`;
  return `The snapshot lacks ${subject} (${reason}).`;
}

export function noticesOnGaps(gaps: readonly Gap[]): Notice[] {
  const absent = gaps.filter(({ reason }) => reason === "absent").map(({ subject }) => subject);
  const notices = gaps
    .filter(({ reason }) => reason !== "absent")
    .map((gap): Notice => ({ kind: "unmodelled", id: `snapshot/${gap.subject}`, message: describeGap(gap) }));
  const message = `The cluster did not serve ${listed(absent, absent.length)}, so the snapshot has nothing of those.`;
  return absent.length > 0 ? [...notices, { kind: "assumption", id: "snapshot/absent", message }] : notices;
}

export const readSnapshot = (written: Written, findings: Findings) =>
  parseWith(factsSchema.extend({ items: z.array(z.unknown()) }), written, findings);

export function noticesOnSnapshot({ gaps, nodeGroups }: SnapshotFacts): Notice[] {
  const names = listed(nodeGroups.map(({ name }) => name));
  const message = `The snapshot's nodes are in ${counted(nodeGroups.length, "group")} (${names}). A group grows and shrinks only once it is under nodeGroups in a scenario; simsched init writes the entries.`;
  const groups: Notice[] = nodeGroups.length > 0 ? [{ kind: "assumption", id: UNCONFIRMED_GROUPS, message }] : [];
  return [...noticesOnGaps(gaps), ...groups];
}

export function noticesOnUpdates(updated: Iterable<Ref>, objects: ReadonlyMap<Ref, KubeObject>): Notice[] {
  const marked = [...updated].filter((ref) => {
    const live = objects.get(ref);
    return live && isWorkload(live) && templateOf(live).metadata?.annotations?.[TRIMMED_ANNOTATION];
  });
  const message = `A snapshot holds no env values or commands, so the manifests of ${listed(marked)} are taken to change them, and roll out.`;
  return marked.length > 0 ? [{ kind: "assumption", id: "snapshot/trimmed-templates", message }] : [];
}
