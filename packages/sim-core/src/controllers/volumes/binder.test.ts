import { describe, expect, it } from "vitest";
import { isBound } from "../../api/storage/claims.ts";
import { SELECTED_NODE_ANNOTATION, ZONE_LABEL } from "../../api/well-known.ts";
import { deleteObject } from "../../engine/api.ts";
import { noticesOf } from "../../engine/notices.ts";
import { node, pod } from "../../testing/builders.ts";
import { cluster, outcomes } from "../kubelet/testing/cluster.ts";
import { boundVolumeFor } from "./bound-volume.ts";
import { claim, storageClass, volume } from "./testing/storage.ts";

const CLAIM = "PersistentVolumeClaim/default/data";
const WAITING = { volumeBindingMode: "WaitForFirstConsumer" };
const nodes = ["a", "b"].map((zone) => node(`in-${zone}`, { labels: { [ZONE_LABEL]: zone, rack: `rack-${zone}` } }));
const volumeOf = (run) => run.get(`PersistentVolume/${run.get(CLAIM).spec.volumeName}`);
const placeOf = ({ spec }) =>
  spec.nodeAffinity?.required.nodeSelectorTerms[0].matchExpressions[0].values[0] ?? "anywhere";
const selected = claim("data", { annotations: { [SELECTED_NODE_ANNOTATION]: "in-b" } });
const reserved = { claimRef: { namespace: "default", name: "data" } };

describe("provisioning", () => {
  const onlyIn = (...values) => ({ allowedTopologies: [{ matchLabelExpressions: [{ key: ZONE_LABEL, values }] }] });
  it.each([
    ["any zone with a node", {}, ["a", "b"]],
    ["any zone that the class allows", onlyIn("b", "c"), ["b", "c"]],
    ["no zone, for a shared file system", { provisioner: "efs.csi.aws.com" }, ["anywhere"]],
  ])("at once picks %s", (_, fields, places) => {
    const placeWith = (seed) =>
      placeOf(volumeOf(cluster([...nodes, storageClass("disk", fields), claim("data")], { seed })));
    expect(outcomes(placeWith)).toEqual(places);
  });

  it("waits for a first consumer, though a volume is free", () => {
    const run = cluster([...nodes, storageClass("disk", WAITING), volume("free"), claim("data")]);
    expect([isBound(run.get(CLAIM)), run.timesOf("WaitForFirstConsumer")]).toEqual([false, [0]]);
    expect(volumeOf(run.edit("PersistentVolume/free", reserved)).metadata.name).toBe("free");
  });

  const csiNode = {
    apiVersion: "storage.k8s.io/v1",
    kind: "CSINode",
    metadata: { name: "in-b" },
    spec: { drivers: [{ name: "x.io", topologyKeys: ["rack"] }] },
  };
  it.each([
    ["kubernetes.io/aws-ebs", [], "b", []],
    ["rancher.io/local-path", [], "in-b", []],
    ["x.io", [csiNode], "rack-b", []],
    ["x.io", [], "b", ["provisioner/x.io"]],
  ])("by %s follows the selected node (case %#)", (provisioner, more, place, notices) => {
    const run = cluster([...nodes, ...more, storageClass("disk", { ...WAITING, provisioner }), selected]);
    expect([placeOf(volumeOf(run)), noticesOf(run.world).map(({ id }) => id)]).toEqual([place, notices]);
  });

  it.each([
    ["its class", [...nodes, claim("data")], storageClass("disk")],
    ["a node", [storageClass("disk"), claim("data")], nodes[0]],
    ["a volume", [claim("data")], volume("late")],
    [
      "a default class",
      [...nodes, claim("data", { storageClassName: undefined })],
      storageClass("disk", {
        metadata: { name: "disk", annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
      }),
    ],
  ])("waits for %s", (_, objects, missing) => {
    const run = cluster(objects);
    expect([isBound(run.get(CLAIM)), isBound(run.create(missing).get(CLAIM))]).toEqual([false, true]);
  });

  it("gives a pod's ephemeral volume a claim that the pod owns", () => {
    const volumes = [{ name: "scratch", ephemeral: { volumeClaimTemplate: { spec: claim("").spec } } }];
    const run = cluster([...nodes, storageClass("disk")]).create(pod("p", { volumes }));
    expect(run.world.store.childrenOf("Pod/default/p")).toMatchObject([
      { metadata: { name: "p-scratch" }, status: { phase: "Bound" } },
    ]);
  });
});

describe("static binding", () => {
  it.each([
    [
      "the smallest that is large enough",
      { size: "2Gi" },
      [volume("tiny"), volume("huge", { size: "9Gi" }), volume("fit", { size: "3Gi" })],
    ],
    ["its class", {}, [volume("other", { storageClassName: "other" }), volume("fit")]],
    ["its access modes", {}, [volume("other", { accessModes: ["ReadOnlyMany"] }), volume("fit", { size: "2Gi" })]],
    ["its volume mode", {}, [volume("other", { volumeMode: "Block" }), volume("fit", { size: "2Gi" })]],
    [
      "its selector",
      { selector: { matchLabels: { k: "v" } } },
      [volume("other"), volume("fit", { size: "2Gi", labels: { k: "v" } })],
    ],
    ["the one reserved for it", {}, [volume("other"), volume("fit", { size: "2Gi", ...reserved })]],
    ["the one that it names", { volumeName: "fit" }, [volume("other"), volume("fit", { size: "2Gi" })]],
  ])("goes by %s", (_, spec, volumes) => {
    expect(volumeOf(cluster([...volumes, claim("data", spec)]))).toMatchObject({
      metadata: { name: "fit" },
      spec: reserved,
    });
  });

  it("gives one volume to one claim", () => {
    const run = cluster([volume("only"), claim("data"), claim("rival", { volumeName: "only" })]);
    expect(run.world.store.list("PersistentVolumeClaim").map(isBound)).toEqual([true, false]);
  });

  it("believes a claim that is shown Bound", () => {
    expect(
      isBound(cluster([{ ...claim("data", { volumeName: "absent" }), status: { phase: "Bound" } }]).get(CLAIM)),
    ).toBe(true);
  });
});

it.each([
  ["Delete", ["Bound"]],
  ["Retain", ["Released", "Bound"]],
])("reclaims by %s, and gives a new claim of the same name a new volume", (reclaimPolicy, phases) => {
  const run = cluster([...nodes, storageClass("disk", { reclaimPolicy }), claim("data")]);
  run.do((world) => deleteObject(world, CLAIM)).create(claim("data"));
  expect(run.world.store.list("PersistentVolume").map(({ status }) => status.phase)).toEqual(phases);
});

it("gives the claims of running pods the volumes that the input has for them, each once", () => {
  const inZone = (zone) => ({
    nodeAffinity: {
      required: { nodeSelectorTerms: [{ matchExpressions: [{ key: ZONE_LABEL, operator: "In", values: [zone] }] }] },
    },
  });
  const objects = [volume("far", inZone("a")), volume("near", inZone("b")), volume("kept", reserved)];
  const names = ["data", "first", "second"].map(
    (name) => boundVolumeFor(claim(name), nodes[1], objects).volume.metadata.name,
  );
  expect(names).toEqual(["kept", "near", expect.stringMatching(/^pvc-default-second-/)]);
});

it("gives the claim of a running pod the default class that admission would", () => {
  const marked = (name, creationTimestamp, mark) => ({
    ...storageClass(name),
    metadata: { name, creationTimestamp, annotations: { [`storageclass.${mark}/is-default-class`]: "true" } },
  });
  const classes = [
    marked("old", "2024-01-01T00:00:00Z", "kubernetes.io"),
    marked("new", "2025-01-01T00:00:00Z", "beta.kubernetes.io"),
  ];
  const binding = boundVolumeFor(claim("data", { storageClassName: undefined }), nodes[1], classes);
  expect(binding.claim.spec.storageClassName).toBe("new");
});

it("hands a claim back to the scheduler if its selected node is gone", () => {
  expect(cluster([nodes[0], storageClass("disk", WAITING), selected]).get(CLAIM).metadata.annotations).toEqual({});
});

it.each([
  [[], "b"],
  [[storageClass("disk", { provisioner: "kubernetes.io/no-provisioner" })], "in-b"],
])("ties the claim of a running pod to where it runs (case %#)", (objects, place) => {
  const binding = boundVolumeFor(claim("data"), nodes[1], objects);
  expect([isBound(binding.claim), placeOf(binding.volume)]).toEqual([true, place]);
});
