// What `kubectl get nodes,replicasets,pods` prints for a cluster at rest, at any size.
import { equal } from "node:assert/strict";
import { stringify } from "yaml";
import { app, HOST, type Load, node, numbered, podsThatAre, type RunReport, spreadOver } from "./load.ts";

const PODS_PER_NODE = 30;
const CREATED = "2025-01-01T00:00:00Z";
/** Stands for the number of a node and its ReplicaSet, so that each is written out once and then copied. */
const MARK = 987_654;

const NAME = `app-${MARK}`;
const OWNER_UID = `99d59416-38c1-432b-a6f3-${MARK}`;
const { spec } = app(NAME, 1, {
  replicas: PODS_PER_NODE,
  pod: { topologySpreadConstraints: [spreadOver(HOST, NAME, "ScheduleAnyway")] },
});
const stored = { creationTimestamp: CREATED, generation: 1, namespace: "default", resourceVersion: "176" };

const replicaSet = {
  apiVersion: "apps/v1",
  kind: "ReplicaSet",
  metadata: { ...stored, name: NAME, uid: OWNER_UID },
  spec,
  status: { replicas: PODS_PER_NODE, readyReplicas: PODS_PER_NODE, availableReplicas: PODS_PER_NODE },
};

const pod = (number: number) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: {
    ...stored,
    ...spec.template.metadata,
    generateName: `${NAME}-`,
    name: `${NAME}-${number}`,
    ownerReferences: [
      {
        apiVersion: "apps/v1",
        blockOwnerDeletion: true,
        controller: true,
        kind: "ReplicaSet",
        name: NAME,
        uid: OWNER_UID,
      },
    ],
    uid: `dac125e1-ca82-412f-${number}-${MARK}`,
  },
  spec: {
    ...spec.template.spec,
    containers: spec.template.spec.containers.map((container) => ({
      ...container,
      imagePullPolicy: "IfNotPresent",
      terminationMessagePath: "/dev/termination-log",
      terminationMessagePolicy: "File",
    })),
    dnsPolicy: "ClusterFirst",
    enableServiceLinks: true,
    nodeName: `node-${MARK}`,
    preemptionPolicy: "PreemptLowerPriority",
    priority: 0,
    restartPolicy: "Always",
    schedulerName: "default-scheduler",
    securityContext: {},
    terminationGracePeriodSeconds: 30,
    tolerations: ["not-ready", "unreachable"].map((state) => ({
      effect: "NoExecute",
      key: `node.kubernetes.io/${state}`,
      operator: "Exists",
      tolerationSeconds: 300,
    })),
  },
  status: {
    conditions: [{ lastProbeTime: null, lastTransitionTime: CREATED, status: "True", type: "Ready" }],
    phase: "Running",
    qosClass: "Burstable",
    startTime: CREATED,
  },
});

const FORMATS = {
  json: {
    item: (object: object) => JSON.stringify(object, null, 4).replace(/^/gm, " ".repeat(8)),
    separator: ",\n",
    list: (items: string) => `{\n    "apiVersion": "v1",\n    "items": [\n${items}\n    ],\n    "kind": "List"\n}\n`,
  },
  yaml: {
    item: (object: object) => stringify([object], { indentSeq: false, aliasDuplicateObjects: false, version: "1.1" }),
    separator: "",
    list: (items: string) => `apiVersion: v1\nitems:\n${items}kind: List\n`,
  },
};

export function dump(extension: keyof typeof FORMATS, megabytes: number): Load {
  const { item, separator, list } = FORMATS[extension];
  const perNode = [node(MARK), replicaSet, ...numbered(PODS_PER_NODE, pod)].map(item).join(separator);
  // Numbers as wide as the mark keep the size exact.
  const copy = (number: number) => perNode.replaceAll(String(MARK), String(100_000 + number));
  const nodes = Math.floor((megabytes * 1e6) / perNode.length);
  return {
    name: `dump-${extension}-${megabytes}`,
    command: "run",
    input: { extension, text: () => list(numbered(nodes, copy).join(separator)) },
    check: ({ runs }: RunReport) => equal(podsThatAre("ready", runs[0]!), nodes * PODS_PER_NODE, "Ready pods"),
  };
}
