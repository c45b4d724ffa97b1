import { expect, test } from "vitest";
import { node, workload } from "../testing/builders.ts";
import { play } from "../testing/play.ts";

const sysctl = (name) => ({ securityContext: { sysctls: [{ name, value: "1" }] } });
const container = { name: "a", image: "a", restartPolicy: "Never", restartPolicyRules: [{ action: "Restart" }] };
const mounting = { volumes: [{ name: "data", persistentVolumeClaim: { claimName: "data" } }] };
const storage = (kind, body) => ({
  apiVersion: "storage.k8s.io/v1",
  kind,
  metadata: { name: "a.example.com" },
  ...body,
});
const storageClass = storage("StorageClass", { provisioner: "a.example.com" });
const claim = (spec) => ({
  apiVersion: "v1",
  kind: "PersistentVolumeClaim",
  metadata: { name: "data" },
  spec: {
    accessModes: ["ReadWriteOnce"],
    resources: { requests: { storage: "1Gi" } },
    storageClassName: "a.example.com",
    ...spec,
  },
});
const restored = claim({ dataSource: { kind: "VolumeSnapshot", name: "nightly" } });

async function outcomeOf(pod, { objects = [], kubernetes = "1.34", ...more } = {}) {
  const web = pod ? [workload("Deployment", "web", { pod })] : [];
  const { result } = await play({ settings: { kubernetes }, objects: [node("a"), ...objects, ...web], ...more });
  return [result.status, ...result.unmodelled.map(({ id }) => id)];
}

test.each([
  ["field/sysctls", sysctl("net.core.somaxconn")],
  ["field/os", { os: { name: "windows" } }],
  ["field/glusterfs", { volumes: [{ name: "v", glusterfs: { path: "/" } }] }],
  ["field/restartPolicyRules", { containers: [container] }, { kubernetes: "1.35" }],
  ["field/schedulingGroup", { schedulingGroup: { podGroupName: "g" } }, { kubernetes: "1.36" }],
  ["field/dataSource", mounting, { objects: [storageClass, restored] }],
  ["field/dataSource", mounting, { objects: [storageClass], timeline: [{ at: "1m", apply: [restored] }] }],
  [
    "field/preventPodSchedulingIfMissing",
    mounting,
    {
      kubernetes: "1.36",
      objects: [storageClass, claim(), storage("CSIDriver", { spec: { preventPodSchedulingIfMissing: true } })],
    },
  ],
  [
    "job/successPolicy",
    undefined,
    { objects: [workload("Job", "j", { successPolicy: { rules: [] }, pod: { restartPolicy: "Never" } })] },
  ],
])("a run that depends on %s does not pass", async (id, pod, more) => {
  expect(await outcomeOf(pod, more)).toEqual(["inconclusive", id]);
});

test.each([
  ["a harmless value", { ...sysctl("net.ipv4.tcp_syncookies"), os: { name: "linux" } }],
  ["a field that the version drops", { containers: [container] }],
  ["a claim that no pod uses", {}, { objects: [storageClass, restored] }],
  [
    "what a Ready pod shows to work",
    sysctl("net.core.somaxconn"),
    { workloads: [{ name: "old", runningOn: ["a"], pod: sysctl("net.core.somaxconn") }] },
  ],
  [
    "a pod that only goes on running",
    undefined,
    { kubernetes: "1.36", workloads: [{ name: "old", runningOn: ["a"], pod: { schedulingGroup: {} } }] },
  ],
])("%s costs no pass", async (_, pod, more) => {
  expect(await outcomeOf(pod, more)).toEqual(["ok"]);
});
