import { Immer } from "immer";

/**
 * A copy with the changes that the recipe makes to its draft. Untouched parts are shared, and no change gives the
 * object itself. The store does the freezing.
 *
 * A draft cannot gain the key `__proto__`. Where the user chooses the key, replace its map: `{ ...map, [key]: value }`.
 */
export const edited: Immer["produce"] = new Immer({ autoFreeze: false }).produce;
