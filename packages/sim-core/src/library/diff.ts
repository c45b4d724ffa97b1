// `simsched diff`, as a function.
import * as z from "zod";
import { diff as compare } from "../analysis/diff/diff.ts";
import type { DiffResult } from "../analysis/diff/result.ts";
import type { Signature } from "../analysis/drill/result.ts";
import { durationField } from "../api/field-schemas.ts";
import type { Manifests } from "../scenario/scenario.ts";
import { InputError } from "../support/input-error.ts";
import { inContext, type SeededOptions, seededFields } from "./call-context.ts";
import type { Duration } from "./definition.ts";
import { checked } from "./options.ts";
import { plain } from "./present.ts";
import { baselineOf } from "./questions.ts";
import { backingOf, type Scenario } from "./scenario.ts";
import { fixBudgetOf } from "./time-budget.ts";

interface DiffOptions extends SeededOptions {
  /** The manifests before the change. Default: none. */
  base?: Scenario;
  /** The manifests after it. */
  head: Scenario;
  /** An outage that ends within this time is no finding. */
  tolerateOutage?: Duration;
  /** Findings to accept, by their `signature`: the `accepted` of a baseline file. */
  accepted?: readonly Signature[];
  /** Try every disruption in full, not only what the change can affect. */
  full?: boolean;
  /** Real time for finding fixes. Default `10s`, or none above 1,000 pods. */
  budget?: Duration;
}

const diffFields = {
  base: z.unknown().optional(),
  head: z.unknown(),
  tolerateOutage: durationField.optional(),
  accepted: z.array(z.unknown()).optional(),
  full: z.boolean().optional(),
  budget: durationField.optional(),
};

function manifestsOf(side: Scenario): Manifests {
  const { manifests } = backingOf(side).source;
  if (manifests) return manifests;
  throw new InputError({
    message: `${side.name} is a scenario, where manifests are expected`,
    mend: "Give Kubernetes objects as base and head.",
  });
}

/** What the change from `base` to `head` breaks or mends on the cluster, whose timeline and expectations play no part. */
export async function diff(cluster: Scenario, options: DiffOptions): Promise<DiffResult> {
  const { variant, seed, tolerateOutage, accepted, full, budget } = checked(options, {
    ...seededFields,
    ...diffFields,
  });
  const sides = {
    base: options.base ? manifestsOf(options.base) : { objects: [], notices: [] },
    head: manifestsOf(options.head),
  };
  const settings = { variant, seed, full, toleratedOutageMs: tolerateOutage, fixBudget: fixBudgetOf(budget) };
  return inContext(cluster, options, async ({ source, extensions }) =>
    plain(
      await compare(
        { ...sides, cluster: source },
        { ...settings, baseline: accepted && baselineOf(accepted), extensions },
      ),
    ),
  );
}
