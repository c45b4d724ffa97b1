// Workloads with disks: provisioned or made by hand, bound early or late, shared or one each.
import type { KubeObject } from "@simsched/core/api/shapes/meta";
import { HOSTNAME_LABEL, ZONE_LABEL } from "@simsched/core/api/well-known";
import type { Dice } from "./dice.ts";
import { manifest, type Plot, refTo, required, scale, strategyFor, type Workload, workers } from "./parts.ts";

const DRIVER = "disks.example.com";

const claimSpec = (mode: string) => ({
  accessModes: [mode],
  storageClassName: "disks",
  resources: { requests: { storage: "2Gi" } },
});

function localVolume(dice: Dice, node: string) {
  const matchExpressions = [{ key: HOSTNAME_LABEL, operator: "In", values: [node] }];
  return {
    capacity: { storage: dice.pick("1Gi", "2Gi", "2Gi", "8Gi") },
    accessModes: ["ReadWriteOnce"],
    storageClassName: "disks",
    local: { path: "/mnt/disk" },
    nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions }] } },
  };
}

function storage(dice: Dice, nodes: readonly string[]) {
  const volumeBindingMode = dice.pick("Immediate", "WaitForFirstConsumer", "WaitForFirstConsumer");
  if (dice.oneIn(4)) {
    return [
      manifest("StorageClass", "disks", { provisioner: "kubernetes.io/no-provisioner", volumeBindingMode }),
      ...dice.several(2, 4, (index) =>
        manifest("PersistentVolume", `disk-${index}`, { spec: localVolume(dice, dice.pick(...nodes)) }),
      ),
    ];
  }
  const allowedTopologies = dice.sometimes(4, [{ matchLabelExpressions: [{ key: ZONE_LABEL, values: ["a"] }] }]);
  const topologyKeys = allowedTopologies || !dice.oneIn(3) ? [ZONE_LABEL] : undefined;
  const driver = { name: DRIVER, topologyKeys, allocatable: dice.sometimes(3, { count: dice.between(1, 2) }) };
  return [
    manifest("StorageClass", "disks", { provisioner: DRIVER, volumeBindingMode, allowedTopologies }),
    manifest("CSIDriver", DRIVER, { spec: { attachRequired: !dice.oneIn(5) } }),
    ...nodes.map((node) => manifest("CSINode", node, { spec: { drivers: [{ ...driver, nodeID: node }] } })),
  ];
}

function diskUser(dice: Dice): { db: Workload; claim?: KubeObject } {
  const [name, spec] = ["db", claimSpec("ReadWriteOnce")];
  const apart = dice.sometimes(3, required("podAntiAffinity", name, HOSTNAME_LABEL));
  const mounting = (source: object) => ({ ...apart, volumes: [{ name: "data", ...source }] });
  const volumeClaimTemplates = [{ metadata: { name: "data" }, spec }];
  const set = {
    kind: "StatefulSet",
    pod: apart,
    spec: { volumeClaimTemplates, podManagementPolicy: dice.sometimes(3, "Parallel") },
  };
  const sharing = {
    kind: "Deployment",
    pod: mounting({ persistentVolumeClaim: { claimName: "shared" } }),
    spec: strategyFor(dice, "Deployment"),
  };
  const scratch = { kind: "Deployment", pod: mounting({ ephemeral: { volumeClaimTemplate: { spec } } }) };
  const user = dice.pick(set, set, set, sharing, sharing, scratch);
  const mode = dice.pick("ReadWriteOnce", "ReadWriteOnce", "ReadWriteOnce", "ReadWriteOncePod", "ReadWriteMany");
  return {
    db: { name, replicas: dice.between(1, user === set ? 4 : 2), memory: dice.pick("256Mi", "2200Mi"), ...user },
    claim: user === sharing ? manifest("PersistentVolumeClaim", "shared", { spec: claimSpec(mode) }) : undefined,
  };
}

export function volumes(dice: Dice): Plot {
  const nodes = workers(dice).map((node, index) => ({ ...node, zone: "aabb"[index] }));
  const { db, claim } = diskUser(dice);
  const change = () => dice.pick({ restart: refTo(db) }, { drain: "node/worker-1" }, scale(db, dice.between(1, 4)));
  return {
    nodes,
    objects: [
      ...storage(
        dice,
        nodes.map(({ name }) => name),
      ),
      claim,
    ],
    workloads: [db],
    steps: dice.several(1, 2, change),
  };
}
