// A fixed sample of what `pnpm proofs` compares, and the proofs that must finish at the size of a real cluster.
import { prove } from "@simsched/core/analysis/prove/prove";
import { prepared } from "@simsched/core/testing/play";
import { expect, test } from "vitest";
import { realisticCluster } from "../bench/loads/realistic-cluster.ts";
import {
  againstAnyPlacement,
  againstAnyPlacementInLongPlans,
  againstFullSearch,
  againstSamples,
  compareMany,
} from "./proofs/compare.ts";

test.each([
  ["the full search", againstFullSearch, 60],
  ["bad runs of larger scenarios", againstSamples, 30],
  ["a scheduler that may take any node", againstAnyPlacement, 30],
  ["that scheduler in long plans", againstAnyPlacementInLongPlans, 20],
])("certificates and reductions agree with %s", async (_, compare, scenarios) => {
  const { differences, withCertificate } = await compareMany(compare, scenarios);
  expect(differences).toEqual([]);
  expect(withCertificate).toBeGreaterThan(scenarios / 4);
});

test.each([1, 2, 3])("the restart and the drain of the realistic cluster %i are proved by counting", async (seed) => {
  const { status, expectations, certificate } = await prove(await prepared(realisticCluster(100, seed)), {
    sample: false,
  });
  expect([status, ...expectations.map(({ method }) => method)]).toEqual(["ok", ...Array(3).fill("certificate")]);
  expect(certificate.argument[0]).toContain(`at least ${certificate.margin} nodes keep room`);
});

test.each([1, 2])("so are those of its 15 nodes, with seed %i", async (seed) => {
  const { status } = await prove(await prepared(realisticCluster(15, seed)), { sample: false, shouldStop: () => true });
  expect(status).toBe("ok");
});
