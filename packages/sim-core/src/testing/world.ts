// A bare world, for testing components without a scenario.
import { seededChooser } from "../engine/choices/chooser.ts";
import { messageOf } from "../engine/event-log.ts";
import { retries } from "../engine/retry.ts";
import { Wiring } from "../engine/wiring.ts";
import { World } from "../engine/world.ts";

const admitAll = ({ object }) => ({ admitted: true, object });

export function testWorld(
  components,
  objects = [],
  { admit = admitAll, review, seed = 1, chooser = seededChooser(seed) } = {},
) {
  const world = new World(new Wiring([retries, ...components], admit, Date.UTC(2025, 5, 1), { review }), chooser);
  world.load(objects);
  return world;
}

/** Runs until nothing is left to do, or until that time. */
export function runWorld(world, untilMs = Number.POSITIVE_INFINITY) {
  for (let steps = 0; steps < 1_000_000; steps++) {
    const nextMs = world.timers.next()?.atMs;
    if (world.ready.length > 0) world.step();
    else if (nextMs !== undefined && nextMs <= untilMs) world.advanceTo(nextMs);
    else {
      if (Number.isFinite(untilMs)) world.advanceTo(untilMs);
      return world;
    }
  }
  throw new Error("the world never came to rest");
}

export const messagesOf = (world, reason) =>
  world.log
    .all()
    .filter((event) => event.reason === reason)
    .map(messageOf);
