import { expect, it } from "vitest";
import { deleteObject } from "../../engine/api.ts";
import { noticesOf } from "../../engine/notices.ts";
import { node, pod } from "../../testing/builders.ts";
import { messagesOf } from "../../testing/world.ts";
import { cluster, outcomes, pending } from "../kubelet/testing/cluster.ts";
import { bind } from "./bound-volume.ts";
import { claim, volume } from "./testing/storage.ts";

const volumes = [{ name: "data", persistentVolumeClaim: { claimName: "data" } }];
const DISK = { csi: { driver: "x.io" } };
const nodes = ["n", "m", "o"].map((name) => node(name));
const remove = (name, options) => (world) => deleteObject(world, `Pod/default/${name}`, options);

function shared(source = DISK, more = [], options = {}) {
  const storage = Object.values(bind(claim("data"), volume("disk", source)));
  return cluster(
    [...nodes, ...storage, pod("old", { nodeName: "n", volumes }), pod("new", { volumes }), ...more],
    options,
  );
}

const noAttach = {
  apiVersion: "storage.k8s.io/v1",
  kind: "CSIDriver",
  metadata: { name: "x.io" },
  spec: { attachRequired: false },
};
it.each([
  ["a disk on another node", DISK, [], "m", "Pending"],
  ["a disk on the same node", DISK, [], "n", "Ready"],
  ["a ReadWriteMany volume", { ...DISK, accessModes: ["ReadWriteMany"] }, [], "m", "Ready"],
  ["a driver that attaches nothing", DISK, [noAttach], "m", "Ready"],
  ["a host path", { hostPath: { path: "/data" } }, [], "m", "Ready"],
])("a second pod of %s (case %#)", (_, source, more, nodeName, state) => {
  expect(shared(source, more).bind("new", nodeName).rest().state("new")).toBe(state);
});

it("names the holder, and starts the pod once that is gone", () => {
  const run = shared().bind("new", "m").at(100);
  expect(messagesOf(run.world, "FailedAttachVolume")).toEqual([
    'Multi-Attach error for volume "disk" Volume is already used by pod(s) old',
  ]);
  expect(run.blockers()).toMatchObject([
    { problem: "notReady", rules: ["MultiAttach"], details: [["n", "held by old"]] },
  ]);
  expect([run.do(remove("old")).rest().state("new"), run.world.nowMs]).toEqual(["Ready", 107_000]);
});

it("hands the volume to either of two waiting nodes", () => {
  const stateWith = (seed) => {
    const run = shared(DISK, [pod("third", { volumes })], { seed })
      .bind("new", "m")
      .bind("third", "o");
    return `${run.do(remove("old")).rest().state("new")} ${run.state("third")}`;
  };
  expect(outcomes(stateWith)).toEqual(["Pending Ready", "Ready Pending"]);
});

const outOfService = { taints: [{ key: "node.kubernetes.io/out-of-service", effect: "NoExecute" }] };
it.each([
  ["its pod is deleted by force", (run) => run.do(remove("old", { gracePeriodSeconds: 0 })), 360],
  ["it is deleted", (run) => run.do((world) => deleteObject(world, "Node/n")), 60 + 360],
  ["it is marked out of service", (run) => run.edit("Node/n", outOfService), 20],
  ["it recovers", (run) => run.act("recover", "node/n"), 0],
])("a dead node keeps the volume until %s", (_, mend, seconds) => {
  const run = shared().act("fail", "node/n").bind("new", "m").at(1000);
  expect(run.state("new")).toBe("Pending");
  expect([mend(run).rest().state("new"), run.world.nowMs / 1000]).toEqual(["Ready", 1005 + seconds]);
});

it("keeps a new pod waiting for a claim that does not exist", () => {
  const run = cluster(nodes)
    .create(pending("p", { nodeName: "n", volumes }))
    .rest();
  expect(run.blockers()).toMatchObject([{ summary: expect.stringContaining("its claim data does not exist") }]);
  expect(run.create(volume("disk"), claim("data")).rest().state("p")).toBe("Ready");
});

it("says when the claim of a running pod is not in the input", () => {
  const { world } = cluster([...nodes, pod("p", { nodeName: "n", volumes })]);
  expect(noticesOf(world)).toMatchObject([{ kind: "unmodelled", id: "volumes/missing-claims" }]);
});
