import { expect, it } from "vitest";
import { node } from "../../testing/builders.ts";
import { play } from "../../testing/play.ts";

const secret = (body, metadata = {}) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name: "s", ...metadata },
  ...body,
});
const run = (object) => play({ objects: [node("a"), object], until: "1s" });

it.each([
  [{ data: { a: "hunter2!" } }, "illegal base64 data"],
  [{ data: { a: 2718281 } }, "expected text, found a number"],
  [{ stringData: { a: { hunter2: "x" } } }, "expected text, found a map"],
])("refuses %j without showing the value", async (body, complaint) => {
  const message = await run(secret(body)).then(String, (error) => error.message);
  expect(message).toContain(complaint);
  expect(message).not.toMatch(/hunter2|2718281/);
});

it.each([
  ["SOPS", secret({ data: { a: "ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]" }, sops: { version: "3.9.0" } })],
  ["a variable", secret({ data: { a: "$".concat("{PASSWORD}") } })],
  ["a vault's path", secret({ data: { a: "<path:kv/data/app#password>" } })],
  ["a redacted dump", secret({ data: { a: "***" } }, { uid: "1" })],
])("reads a Secret whose value stands for another: %s", async (_name, object) => {
  const { world } = await run(object);
  expect(world.store.list("Secret").map(({ data }) => data)).toEqual([{ a: "" }]);
});
