import { join } from "node:path";
import { prepare } from "@simsched/core/simulation/prepare";
import { describe, test } from "vitest";
import { readScenarios } from "../packages/cli/src/input/read.ts";
import { ROOT } from "./testing/cli.ts";
import { expectNoTraceOfShortcuts } from "./testing/shortcuts.ts";

const sources = await readScenarios([join(ROOT, "scenarios")], {});

describe.each(sources.map((source) => [source.name, source]))("%s", (_, source) => {
  test.each(source.variants)("%s: the engine's shortcuts leave no trace", async (variant) => {
    expectNoTraceOfShortcuts(await prepare(source.resolve(variant).scenario), 1, 6);
  });
});
