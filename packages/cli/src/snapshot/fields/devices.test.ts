import { play } from "@simsched/core/testing/play";
import { expect, test } from "vitest";
import { pseudonyms, realNames } from "../pseudonyms.ts";
import { renamedSelector } from "./device-selectors.ts";
import { trimmed } from "./kinds.ts";

const DRIVER = "gpu.acme.example";
const object = (kind, name, spec) => ({ apiVersion: "resource.k8s.io/v1", kind, metadata: { name }, spec });
const cel = (expression) => [{ cel: { expression } }];
const config = [{ opaque: { driver: DRIVER, parameters: { token: "hunter2" } } }];
const device = (name, product, value) => ({
  name,
  attributes: { product: { string: product }, "fabric.example/island": { int: 1 } },
  capacity: { memory: { value } },
});

const SELECTOR = `// the falcon line
  cel.bind(card, device.attributes["${DRIVER}"], has(card.product) && card['product'] in ["Falcon Max"])
  && device.capacity["${DRIVER}"].memory.compareTo(quantity("40Gi")) >= 0`;
const requests = [
  { name: "cards", exactly: { deviceClassName: "acme", allocationMode: "All", selectors: cel(SELECTOR) } },
];
const OBJECTS = [
  object("DeviceClass", "acme", { selectors: cel(`device.driver == '${DRIVER}'`), config }),
  object("ResourceSlice", "acme", {
    driver: DRIVER,
    nodeName: "n",
    pool: { name: "n", generation: 1, resourceSliceCount: 1 },
    devices: [device("0", "Falcon Max", "16Gi"), device("1", "Falcon Max", "80Gi"), device("2", "Sparrow", "80Gi")],
  }),
  object("ResourceClaimTemplate", "t", {
    spec: { devices: { requests, config, constraints: [{ matchAttribute: "fabric.example/island" }] } },
  }),
];

test.each([
  ["real names", realNames, /hunter2/],
  ["pseudonyms", pseudonyms(), /hunter2|acme|falcon|sparrow|product|island|card/i],
])("with %s, a claim gets the same device", async (_, naming, secrets) => {
  const objects = OBJECTS.map((one) => trimmed(one, naming));
  expect(JSON.stringify(objects)).not.toMatch(secrets);
  const { world, result } = await play({
    objects,
    nodes: [{ name: "n", cpu: 4, memory: "4Gi" }],
    workloads: [{ name: "train", pod: { resourceClaims: [{ name: "gpu", resourceClaimTemplateName: "t" }] } }],
  });
  const { results } = world.store.list("ResourceClaim")[0].status.allocation.devices;
  expect([result.status, results.map((one) => one.device)]).toEqual(["ok", ["1"]]);
});

test.each([
  `device.driver.startsWith("ac")`,
  `device.driver < "acme"`,
  `device.driver == "ac" + "me"`,
  String.raw`device.driver == "\x61cme"`,
])("%s cannot be renamed, and is withheld", (expression) =>
  expect(renamedSelector(expression, pseudonyms())).toBe("withheld()"),
);
