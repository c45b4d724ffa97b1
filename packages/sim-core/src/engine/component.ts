// What a part of the cluster implements. component-shape.ts describes each member.
import type { ComponentIn, IndexIn } from "./component-shape.ts";
import type { World } from "./world.ts";

export type { Change, Watches } from "./component-shape.ts";

export type Component = ComponentIn<World>;
export type Index<Value> = IndexIn<World, Value>;
