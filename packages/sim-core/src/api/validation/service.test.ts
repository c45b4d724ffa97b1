import { expect, it } from "vitest";
import { node } from "../../testing/builders.ts";
import { play } from "../../testing/play.ts";

const service = (spec, metadata = {}) => ({
  apiVersion: "v1",
  kind: "Service",
  metadata: { name: "s", ...metadata },
  spec,
});

it.each([
  ["a snapshot's, which may be headless", { type: "ClusterIP" }, { clusterIP: "None", ports: [{ port: 80 }] }],
  [
    "a dump's, whose last manifest is unknown",
    { clusterIP: "10.0.0.5", ports: [{ name: "http", port: 80 }] },
    { ports: [{ name: "http", port: 8080 }] },
  ],
])("takes an update to a Service that is %s", async (_name, live, spec) => {
  const timeline = [{ at: "1s", apply: [service(spec)] }];
  const { world } = await play({ objects: [node("a"), service(live, { uid: "1" })], timeline, until: "2s" });
  expect(world.store.list("Service")[0].spec.ports).toContainEqual(spec.ports[0]);
});

it("refuses a new port with the name of one that a dumped Service keeps", async () => {
  const http = { name: "http", port: 80 };
  const objects = [node("a"), service({ clusterIP: "10.0.0.5", ports: [http] }, { uid: "1" })];
  const timeline = [{ at: "1s", apply: [service({ ports: [http, { ...http, port: 81 }] })] }];
  await expect(play({ objects, timeline })).rejects.toThrow("Duplicate value");
});
