// What a part of the cluster implements. hooks.ts describes each member.
import type { ComponentIn, IndexIn } from "./hooks.ts";
import type { World } from "./world.ts";

export type { Change, Watches } from "./hooks.ts";

export type Component = ComponentIn<World>;
export type Index<Value> = IndexIn<World, Value>;
