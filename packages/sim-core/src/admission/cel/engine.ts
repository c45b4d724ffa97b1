import type { PolicyEngine } from "../policy.ts";

export const celEngine: PolicyEngine = { compile: () => undefined };
