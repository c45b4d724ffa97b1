// The realistic cluster's restart and drain, proved within the default budget.
import { deepEqual } from "node:assert/strict";
import type { ProofResult } from "@simsched/core/analysis/prove/prove";
import { type Load, scenario } from "./load.ts";
import { realisticCluster } from "./realistic-cluster.ts";

export const realisticProof = (nodes: number): Load => ({
  name: `realistic-${nodes}`,
  command: "prove",
  input: scenario(`realistic-${nodes}`, realisticCluster(nodes)),
  check: ({ runs }: { runs: ProofResult[] }) =>
    deepEqual(
      runs[0]!.expectations.map(({ verdict }) => verdict),
      ["proved", "proved", "proved"],
    ),
});
