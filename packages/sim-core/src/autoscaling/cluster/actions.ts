import type { Action } from "../../engine/action.ts";

export const nodeGroupActions: Record<string, Action> = {};
