import type { Simulation } from "../../simulation/simulation.ts";

/** As `simulation.run()`, with the pauses that its budget asks for. Throws `OutOfBudget`. */
export async function playOut(simulation: Simulation, afterStep?: () => void): Promise<Simulation> {
  const { budget } = simulation.world.wiring;
  while (simulation.step()) {
    afterStep?.();
    const pause = budget.pause?.();
    if (pause) await pause;
  }
  return simulation.run();
}
