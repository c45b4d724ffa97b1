// Usage: pnpm proofs [SCENARIOS] [FIRST_SEED]
import {
  againstAnyPlacement,
  againstAnyPlacementInLongPlans,
  againstFullSearch,
  againstSamples,
  compareMany,
} from "./compare.ts";

const [wanted = 2000, firstSeed = 1] = process.argv.slice(2).map(Number);

for (const [name, compare, count] of [
  ["the full search", againstFullSearch, wanted],
  ["samples", againstSamples, Math.ceil(wanted / 4)],
  ["any placement", againstAnyPlacement, Math.ceil(wanted / 4)],
  ["any placement in long plans", againstAnyPlacementInLongPlans, Math.ceil(wanted / 4)],
] as const) {
  const { drawn, compared, withCertificate, certified, differences } = await compareMany(compare, count, firstSeed);
  for (const difference of differences) console.log(difference);
  console.log(
    `Against ${name}: ${compared} scenarios of ${drawn} drawn, ${certified} expectations certified in ${withCertificate} of them, ${differences.length} differences`,
  );
  if (differences.length > 0) process.exitCode = 1;
}
