// A proof takes two states to be one when they differ only in which twin node or pod has which name. A caller's
// function may tell twins apart by name, so this makes the names of the input a part of the state.

import { refOf } from "../../api/ref.ts";
import type { Component } from "../../engine/component.ts";
import { Table } from "../../engine/state/table.ts";

const pins = new Table<string>("pinned-names", { followsObject: true });

export const pinnedNames: Component = {
  name: "pinned-names",
  start(world) {
    // In quotes, a name is no longer a word that a fingerprint renames.
    for (const object of [...world.store.list("Node"), ...world.store.list("Pod")]) {
      pins.set(world, refOf(object), JSON.stringify(object.metadata.name));
    }
  },
};
