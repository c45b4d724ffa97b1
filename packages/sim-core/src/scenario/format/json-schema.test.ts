import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import * as z from "zod";
import { blankStarter } from "../starter.ts";
import { scenarioJsonSchema } from "./json-schema.ts";

describe("the JSON Schema", () => {
  const schema = z.fromJSONSchema(scenarioJsonSchema());
  const starter = parse(blankStarter);

  it("accepts the starter", () => expect(schema.safeParse(starter).error).toBeUndefined());

  it.each([
    { nodes: [{ name: "a", cpus: 1, memory: "1Gi" }] },
    { timeline: [{ at: "1m", scale: { target: "deploy/web" } }] },
    { variants: [{ name: "a", settings: { podStartUp: "1s" } }] },
  ])("refuses %j", (change) => expect(schema.safeParse({ ...starter, ...change }).success).toBe(false));
});
