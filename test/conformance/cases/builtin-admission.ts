// Pods under the API server's built-in plugins: Priority, LimitRanger, RuntimeClass and ResourceQuota.
import type { KubeObject } from "@simsched/core/api/shapes/meta";
import type { AdmissionCase } from "../admission-cases.ts";
import type { Dice } from "./dice.ts";
import { manifest, priorityClass } from "./parts.ts";

/** Ascending, so that a size is a position. */
const CPU = ["50m", "0.25", "500m", "1", "1500m", "4"];
const MEMORY = ["64Mi", "200M", "0.5Gi", "1Gi", "1536Mi", "4G"];

const amounts = (dice: Dice, least: number, most: number) => ({
  cpu: dice.oneIn(4) ? undefined : CPU[dice.between(least, most)],
  memory: dice.oneIn(4) ? undefined : MEMORY[dice.between(least, most)],
});

function container(dice: Dice, name: string) {
  const resources = {
    requests: dice.pick(amounts(dice, 0, 3), amounts(dice, 1, 3), undefined),
    limits: dice.sometimes(2, amounts(dice, 2, 5)),
  };
  return { name, image: "example.com/app:1", resources };
}

function limitRange(dice: Dice) {
  const perContainer = {
    type: "Container",
    min: dice.sometimes(3, amounts(dice, 0, 1)),
    defaultRequest: dice.sometimes(2, amounts(dice, 2, 2)),
    default: dice.sometimes(2, amounts(dice, 3, 4)),
    max: dice.sometimes(3, amounts(dice, 4, 5)),
  };
  const perPod = { type: "Pod", ...dice.pick({ max: amounts(dice, 4, 5) }, { maxLimitRequestRatio: { cpu: "3" } }) };
  return manifest("LimitRange", "sizes", { spec: { limits: [perContainer, ...(dice.oneIn(3) ? [perPod] : [])] } });
}

function quota(dice: Dice) {
  const { cpu, memory } = amounts(dice, 3, 5);
  const hard = dice.pick({ cpu, memory }, { "requests.cpu": cpu, "limits.memory": memory });
  const byClass = {
    matchExpressions: [{ scopeName: "PriorityClass", operator: dice.pick("In", "NotIn"), values: ["gold"] }],
  };
  const scope = dice.pick(
    {},
    {},
    { scopes: [dice.pick("NotBestEffort", "Terminating", "NotTerminating")] },
    { scopeSelector: byClass },
  );
  return manifest("ResourceQuota", "team", { spec: { hard: { ...hard, pods: dice.oneIn(8) ? "0" : "5" }, ...scope } });
}

/** Each has a namespace of its own, since the API server remembers a namespace's limits for a while. */
export function builtinAdmission(dice: Dice, name: string): AdmissionCase {
  const within = (object: KubeObject) => ({ ...object, metadata: { ...object.metadata, namespace: name } });
  const sandbox = manifest("RuntimeClass", "sandbox", {
    handler: "sandbox",
    overhead: { podFixed: { cpu: "250m" } },
    scheduling: { nodeSelector: { pool: "sandbox" }, tolerations: [{ key: "sandbox", operator: "Exists" }] },
  });
  const spec = {
    containers: dice.several(1, 2, (index) => container(dice, `app-${index}`)),
    initContainers: dice.sometimes(3, [{ ...container(dice, "setup"), restartPolicy: dice.sometimes(2, "Always") }]),
    priorityClassName: dice.sometimes(2, dice.pick("gold", "gold", "gold", "system-node-critical", "absent")),
    priority: dice.sometimes(8, dice.pick(7, 500)),
    runtimeClassName: dice.sometimes(4, "sandbox"),
    nodeSelector: dice.sometimes(4, { pool: dice.pick("sandbox", "general") }),
    activeDeadlineSeconds: dice.sometimes(4, 60),
  };
  const cluster = [
    manifest("Namespace", name),
    priorityClass("gold", 500, { globalDefault: dice.oneIn(3), preemptionPolicy: dice.sometimes(3, "Never") }),
    ...(spec.runtimeClassName ? [sandbox] : []),
    ...dice.pick([limitRange], [quota], [limitRange, quota]).map((make) => within(make(dice))),
  ];
  return JSON.parse(JSON.stringify({ name, cluster, object: within(manifest("Pod", "web", { spec })) }));
}
