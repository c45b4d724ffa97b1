// Pods that wait while the nodes around them come, change and close: does the right change wake them?
import { HOSTNAME_LABEL, ZONE_LABEL } from "@simsched/core/api/well-known";
import type { Dice } from "./dice.ts";
import {
  anyKind,
  anyWorkload,
  changeSpec,
  manifest,
  type Plot,
  refTo,
  release,
  required,
  type Step,
  scale,
  withPod,
  workers,
} from "./parts.ts";

const TAINTS = [{ key: "reserved", effect: "NoSchedule" }];

function newNode(dice: Dice) {
  const size = { cpu: "4", memory: dice.pick("2Gi", "8Gi"), pods: "110" };
  const labels = { [HOSTNAME_LABEL]: "extra", [ZONE_LABEL]: dice.pick("a", "d"), pool: dice.pick("main", "spare") };
  return manifest("Node", "extra", {
    metadata: { name: "extra", labels },
    spec: { taints: dice.sometimes(4, TAINTS) },
    status: { capacity: size, allocatable: size, conditions: [{ type: "Ready", status: "True" }] },
  });
}

export function churn(dice: Dice): Plot {
  const nodes = workers(dice, 2, 3).map((node) => ({
    ...node,
    labels: { pool: dice.pick("main", "main", "spare") },
    taints: dice.sometimes(4, TAINTS),
  }));
  const db = anyWorkload(dice, "db", "StatefulSet", 2);
  const needs = dice.pick({}, { nodeSelector: { pool: "main" } }, required("podAffinity", "db", ZONE_LABEL));
  const web = withPod(anyWorkload(dice, "web", anyKind(dice)), needs);
  const node = () => `node/${dice.pick(...nodes).name}`;
  const relabel = (labels: object) => ({ patch: { target: node(), merge: { metadata: { labels } } } });
  const change = (): readonly Step[] =>
    dice.pick(
      [relabel({ pool: dice.pick("main", "spare") })],
      [relabel({ [ZONE_LABEL]: dice.pick("a", "d", null) })],
      [changeSpec(node(), { taints: dice.pick(null, null, TAINTS) })],
      [{ cordon: node() }, { restart: refTo(web) }],
      [scale(db, dice.between(0, 3))],
      [release(web, { "simsched/startup": "never" }), release(web, { "simsched/startup": null })],
    );
  return {
    nodes,
    workloads: [db, web],
    steps: [...change(), ...(dice.oneIn(2) ? [{ apply: [newNode(dice)] }] : change())],
  };
}
