import { expect, test } from "vitest";
import { SELECTED_NODE_ANNOTATION, ZONE_LABEL } from "../../../api/well-known.ts";
import { node, pod } from "../../../testing/builders.ts";
import { runWorld } from "../../../testing/world.ts";
import { nodeOf, object, schedule } from "../../testing/scheduling.ts";

const nodes = ["a", "b"].map((name) => node(name, { labels: { [ZONE_LABEL]: name } }));
const storageClass = (more) =>
  object("StorageClass", "disk", {
    provisioner: "csi.example.com",
    volumeBindingMode: "WaitForFirstConsumer",
    ...more,
  });
const local = storageClass({ provisioner: "kubernetes.io/no-provisioner" });
const common = { storageClassName: "disk", accessModes: ["ReadWriteOnce"] };

const claim = (name, spec, metadata) =>
  object(
    "PersistentVolumeClaim",
    name,
    { spec: { ...common, resources: { requests: { storage: "5Gi" } }, ...spec } },
    { namespace: "default", ...metadata },
  );

function volume(name, zone, storage, metadata) {
  const nodeSelectorTerms = [{ matchExpressions: [{ key: ZONE_LABEL, operator: "In", values: [zone] }] }];
  const spec = { ...common, capacity: { storage }, nodeAffinity: zone && { required: { nodeSelectorTerms } } };
  return object("PersistentVolume", name, { spec }, metadata);
}

const user = (...claims) =>
  pod("p", { volumes: claims.map((name) => ({ name, persistentVolumeClaim: { claimName: name } })) });
const bound = claim("data", { volumeName: "v" }, { annotations: { "pv.kubernetes.io/bind-completed": "yes" } });
const offer = (zone, capacity) =>
  object("CSIStorageCapacity", zone, {
    storageClassName: "disk",
    nodeTopology: { matchLabels: { [ZONE_LABEL]: zone } },
    capacity,
  });
const reportingDriver = object("CSIDriver", "csi.example.com", { spec: { storageCapacity: true } });

test.each([
  [
    "a volume that is large enough",
    [local, claim("data"), volume("x", "a", "1Gi"), volume("y", "b", "9Gi")],
    "node(s) didn't find available persistent volumes to bind",
  ],
  [
    "the class's topology",
    [
      storageClass({ allowedTopologies: [{ matchLabelExpressions: [{ key: ZONE_LABEL, values: ["b"] }] }] }),
      claim("data"),
    ],
    "node(s) didn't find available persistent volumes to bind",
  ],
  [
    "reported capacity",
    [storageClass(), reportingDriver, offer("a", "1Gi"), offer("b", "9Gi"), claim("data")],
    "node(s) did not have enough free storage",
  ],
  [
    "an earlier choice",
    [storageClass(), claim("data", {}, { annotations: { [SELECTED_NODE_ANNOTATION]: "b" } })],
    "node(s) didn't find available persistent volumes to bind",
  ],
  [
    "a bound volume's affinity",
    [bound, volume("v", "b", "5Gi")],
    "node(s) didn't match PersistentVolume's node affinity",
  ],
  [
    "a bound volume's zone label",
    [bound, volume("v", undefined, "5Gi", { labels: { [ZONE_LABEL]: "b__c" } })],
    "node(s) had no available volume zone",
  ],
])("the pod follows %s", (_what, objects, reason) => {
  const { first } = schedule([...nodes, ...objects, user("data")]);
  expect([first.node, first.rejected.get("a").map((one) => one.reason)]).toEqual(["b", [reason]]);
});

test.each([
  [[], 'persistentvolumeclaim "data" not found'],
  [
    [storageClass({ volumeBindingMode: "Immediate" }), claim("data")],
    "pod has unbound immediate PersistentVolumeClaims",
  ],
  [[claim("data", {}, { deletionTimestamp: "2025-01-01T00:00:00Z" })], 'persistentvolumeclaim "data" is being deleted'],
  [[bound], 'persistentvolume "v" not found'],
])("no node is looked at: %#", (objects, reason) => {
  expect(schedule([...nodes, ...objects, user("data")]).first.message).toBe(
    `0/2 nodes are available: ${reason}. not found`,
  );
});

test("each claim gets its own volume, the smallest that will do, and the rest are provisioned", () => {
  const volumes = [volume("large", "a", "9Gi"), volume("small", "a", "6Gi")];
  const { world } = schedule([
    nodes[0],
    storageClass(),
    ...volumes,
    ...["x", "y", "z"].map((name) => claim(name)),
    user("x", "y", "z"),
  ]);
  expect(["small", "large"].map((name) => world.store.get(`PersistentVolume/${name}`).spec.claimRef.name)).toEqual([
    "x",
    "y",
  ]);
  expect(world.store.get("PersistentVolumeClaim/default/z").metadata.annotations).toEqual({
    [SELECTED_NODE_ANNOTATION]: "a",
  });
});

test.each([
  ["Available", "a"],
  ["Released", undefined],
])("a volume that names the claim and is %s puts the pod on %s", (phase, nodeName) => {
  const kept = volume("kept", "a", "5Gi");
  const claimRef = { namespace: "default", name: "data" };
  const named = { ...kept, spec: { ...kept.spec, claimRef }, status: { phase } };
  expect(schedule([...nodes, local, named, claim("data"), user("data")]).first.node).toBe(nodeName);
});

test("a pod is tried again when its claim appears", () => {
  const { world } = schedule([nodes[0], storageClass(), user("data")]);
  world.write(claim("data"));
  expect(nodeOf(runWorld(world), "p")).toBe("a");
});

test("an ephemeral volume's pod waits for its claim", () => {
  const { first } = schedule([nodes[0], pod("p", { volumes: [{ name: "tmp", ephemeral: {} }] })]);
  expect(first.message).toContain(
    'waiting for ephemeral volume controller to create the persistentvolumeclaim "p-tmp"',
  );
});
