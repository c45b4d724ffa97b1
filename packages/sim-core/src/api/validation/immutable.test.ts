import { expect, it } from "vitest";
import { node } from "../../testing/builders.ts";
import { play } from "../../testing/play.ts";
import { mergePatch } from "../patches/merge-patch.ts";
import { CLASSES, UPDATES } from "./testing/updates.ts";

it.each(UPDATES)("answers an update as the API server does: %s", async (_name, first, change, refusal) => {
  const { status: _, ...manifest } = first;
  const timeline = [{ at: "1m", apply: [mergePatch(manifest, change)] }];
  const { result } = await play({ objects: [node("a"), ...CLASSES, first], timeline, until: "2m" });
  const refusals = result.events.filter(({ reason }) => reason === "Refused").map(({ message }) => message);
  expect(refusals).toEqual(refusal ? [expect.stringContaining(refusal)] : []);
});
