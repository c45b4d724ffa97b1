// The scenarios of the conformance command, drawn by fast-check.
import fc from "fast-check";
import { Dice } from "../conformance/cases/dice.ts";
import { scenarioOf } from "../conformance/cases/parts.ts";

export function forScenarios(families, numRuns, check) {
  const property = fc.asyncProperty(fc.gen(), fc.nat(), fc.context(), (draw, seed, context) => {
    const dice = new Dice((count) => draw(fc.nat, { max: count - 1 }));
    const scenario = scenarioOf("property", dice.pick(...families)(dice));
    context.log(`--seed ${seed} of ${JSON.stringify(scenario)}`);
    return check(scenario, seed);
  });
  return fc.assert(property, { seed: 1, numRuns, unbiased: true });
}
