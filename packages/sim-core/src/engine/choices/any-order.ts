// Going through things in an order that upstream leaves to chance, without offering orders that cannot differ.

import type { World } from "../world.ts";
import type { ChoiceKind } from "./chooser.ts";

/** Uses up the piles, each from its end. The items of a pile stand in for each other, and none is chosen until needed. */
export function* inAnyOrder<Item>(
  chooser: Pick<World, "choose">,
  kind: ChoiceKind,
  subject: string,
  piles: Item[][],
  label: (item: Item) => string,
): Generator<Item> {
  while (piles.length > 0) {
    const pile = chooser.choose(kind, subject, piles, (alike) => label(alike.at(-1)!));
    if (pile.length === 1) piles.splice(piles.indexOf(pile), 1);
    yield pile.pop()!;
  }
}

/** Asks for no more than it takes. */
export function take<Item>(items: Iterator<Item>, count: number): Item[] {
  const taken: Item[] = [];
  while (taken.length < count) {
    const { done, value } = items.next();
    if (done) break;
    taken.push(value);
  }
  return taken;
}
