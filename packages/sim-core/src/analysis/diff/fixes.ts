// Asks `suggest` about a finding, by writing it as a scenario.

import type { Ref } from "../../api/ref.ts";
import { OutOfBudget } from "../../engine/budget.ts";
import { BASE_VARIANT } from "../../scenario/format/schema.ts";
import type { Scenario, ScenarioSource } from "../../scenario/scenario.ts";
import type { Extensions } from "../../simulation/prepare.ts";
import { formatDuration, MINUTE_MS } from "../../support/duration.ts";
import { InputError } from "../../support/input-error.ts";
import type { JsonMap } from "../../support/json.ts";
import { suggest } from "../suggest/suggest.ts";
import type { DiffFinding } from "./result.ts";

const SEEDS = 5;

export interface Staging {
  /** It has BASE, and applies the change. */
  source: ScenarioSource;
  variant: string;
  pruned: readonly Ref[];
  deployMs: number;
  extensions: Extensions;
}

/** What stays stuck needs no expectation, since every run is held to that. */
export function incidentOf(
  { phase, disruption, workload: target, problem }: DiffFinding,
  { pruned, deployMs }: Staging,
) {
  const at = phase === "deploy" ? "0s" : formatDuration((Math.ceil(deployMs / MINUTE_MS) + 1) * MINUTE_MS);
  const atLeast = problem === "degraded" ? "50%" : problem === "outage" && 1;
  return {
    timeline: [
      ...pruned.map((ref) => ({ at: "0s", delete: ref })),
      ...(phase === "drill" ? [{ at, ...disruption }] : []),
    ],
    expect: atLeast ? [{ name: "stays-up", from: at, available: { target, atLeast } }] : [],
  };
}

/** Whether the change, made together with the fix, still has the finding. */
export type Recheck = (finding: DiffFinding, fixed: Scenario) => Promise<boolean>;

/** A fix can pass in the finding's own scenario only because the pods no longer stand on the node that it disrupts. */
export async function fixFor(finding: DiffFinding, staging: Staging, remains: Recheck): Promise<DiffFinding["fix"]> {
  const { source, variant, extensions } = staging;
  const incident = incidentOf(finding, staging);
  const resolve = (_: string, extra: JsonMap = {}) => {
    const timeline = [...incident.timeline, ...((extra.timeline as JsonMap[] | undefined) ?? [])];
    return source.resolve(variant, { ...incident, ...extra, timeline });
  };
  try {
    const { fixes } = await suggest({ ...source, resolve }, { variant: BASE_VARIANT, seeds: SEEDS, extensions });
    for (const { title, tradeOff, variant: keys, proved } of fixes.filter(({ prevents }) => prevents)) {
      if (finding.phase === "deploy" || !(await remains(finding, source.resolve(variant, { ...keys }).scenario)))
        return { title, tradeOff, variant: keys, proved };
    }
    return undefined;
  } catch (error) {
    // A scenario cannot say everything, such as a node that the autoscaler is yet to add.
    if (error instanceof InputError || error instanceof OutOfBudget) return undefined;
    throw error;
  }
}
