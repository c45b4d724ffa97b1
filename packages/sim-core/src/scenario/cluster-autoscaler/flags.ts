// The flags of the autoscaler's own Deployment, as settings that a scenario's own are laid over.

import { refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Deployment } from "../../api/shapes/workloads.ts";
import type { Notice } from "../../engine/notices.ts";
import { flagsOfDeployment, isAutoscalerDeployment } from "../../provisioning/cluster-autoscaler/deployment.ts";
import {
  autoscalerSettingsSchema,
  isWithoutEffect,
  REPEATED_FLAGS,
} from "../../provisioning/cluster-autoscaler/settings.ts";
import { groupBy } from "../../support/collections.ts";
import { isMap, type JsonMap } from "../../support/json.ts";
import type { Findings } from "../findings.ts";

export const runningAutoscalers = (objects: readonly KubeObject[]): Deployment[] =>
  objects.filter(isAutoscalerDeployment).filter(({ spec }) => spec.replicas !== 0);

export function withDeployedFlags(settings: JsonMap, objects: readonly KubeObject[], { notices }: Findings): JsonMap {
  const stated = settings.autoscaler ?? {};
  const [deployment, second] = runningAutoscalers(objects);
  if (!deployment || !isMap(stated)) return settings;
  const object = refOf(deployment);
  const doubt = (id: string, message: string): Notice => ({
    kind: "unmodelled",
    id: `autoscaler/${id}`,
    object,
    message,
    impact: { effect: "nodes", preexisting: true },
  });
  const flags: JsonMap = {};
  if (second)
    notices.push(
      doubt(
        "several",
        `${object} and ${refOf(second)} are both autoscalers. One is simulated, with the flags of the first.`,
      ),
    );
  for (const [name, given] of groupBy(flagsOfDeployment(deployment), ([name]) => name)) {
    const values = given.map(([, value]) => value);
    const value = REPEATED_FLAGS.includes(name) ? values : values.at(-1)!;
    if (Object.hasOwn(stated, name) || isWithoutEffect(name)) continue;
    const usesVariable = values.some((text) => text.includes("$"));
    if (!usesVariable && autoscalerSettingsSchema.safeParse({ [name]: value }).success) flags[name] = value;
    else {
      const message = `${object} has the flag ${name}, which is unknown or has a value that cannot be read; the run ignores it.`;
      notices.push(doubt(name, message));
    }
  }
  return { ...settings, autoscaler: { ...flags, ...stated } };
}
