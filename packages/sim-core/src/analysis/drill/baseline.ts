// Findings that a team has accepted, so that only new ones fail a build.
import * as z from "zod";
import { Findings } from "../../scenario/findings.ts";
import { parseWith } from "../../scenario/format/parse.ts";
import { documentsIn } from "../../scenario/text/documents.ts";
import { InputError } from "../../support/input-error.ts";
import { compareText } from "../../support/json.ts";
import { type DrillResult, PROBLEMS, type Signature } from "./result.ts";

const baselineSchema = z.strictObject({
  apiVersion: z.literal("simsched/v1"),
  kind: z.literal("DrillBaseline"),
  accepted: z.array(
    z.strictObject({
      workload: z.string(),
      problem: z.enum(PROBLEMS),
      on: z.string(),
      recovers: z.literal(true).optional(),
      reason: z.string().optional(),
    }),
  ),
});

export type Baseline = z.output<typeof baselineSchema>;

export const signatureKey = ({ workload, problem, on, recovers }: Signature): string =>
  [workload, problem, on, recovers ?? false].join("\n");

/** To accept a problem that lasts is to accept one that ends, and to accept an outage is to accept a degradation. */
export function keysAccepting(signature: Signature): string[] {
  const forms: Signature[] =
    signature.problem === "degraded" ? [signature, { ...signature, problem: "outage" }] : [signature];
  return forms.flatMap((form) => [form, { ...form, recovers: undefined }]).map(signatureKey);
}

/** Throws `InputError`. */
export function parseBaseline(file: string, text: string): Baseline {
  const findings = new Findings();
  const documents = [...documentsIn(file, text, findings)];
  const baseline = documents.length === 1 ? parseWith(baselineSchema, documents[0]!, findings) : undefined;
  findings.throwIfAny();
  if (baseline) return baseline;
  throw new InputError({ message: `${file} is not one baseline`, mend: "Write a new one with --update-baseline." });
}

/** Accepts all that the drill found. Entries that it did not find stale stay as they are, with their reasons. */
export function updatedBaseline(
  { findings, stale = [] }: Pick<DrillResult, "findings"> & Partial<DrillResult>,
  old?: Baseline,
): Baseline {
  const entries = [...findings.map(({ signature }) => signature), ...(old?.accepted ?? [])];
  const byKey = new Map(entries.map((entry) => [signatureKey(entry), entry]));
  for (const entry of stale) byKey.delete(signatureKey(entry));
  const accepted = [...byKey].sort(([a], [b]) => compareText(a, b)).map(([, entry]) => entry);
  return { apiVersion: "simsched/v1", kind: "DrillBaseline", accepted };
}
