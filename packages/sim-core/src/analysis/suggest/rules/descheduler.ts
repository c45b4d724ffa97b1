// Changes to the descheduler's policy, for the plugins that have evicted pods.

import { refOf } from "../../../api/ref.ts";
import type { KubeObject } from "../../../api/shapes/meta.ts";
import { isMap, type JsonMap, valueAt } from "../../../support/json.ts";
import { asLastResort, escalating, type ProposedChange, patching } from "../change.ts";
import type { Incident } from "../incident.ts";
import { pointer } from "./where-written.ts";

const HIGHER_TARGETS = [60, 70, 80, 90];

const listAt = (value: unknown, ...path: string[]): unknown[] => [valueAt(value, path) ?? []].flat();

function toProfile(policy: KubeObject, at: number, evictors: ReadonlySet<string>): ProposedChange[] {
  const profile = listAt(policy, "profiles")[at];
  const setting = (path: (string | number)[], value: unknown) => [
    { target: refOf(policy), json: [{ op: "add", path: pointer(["profiles", at, ...path]), value }] },
  ];
  const raising = listAt(profile, "pluginConfig").flatMap((config, position) => {
    const targets = valueAt(config, ["args", "targetThresholds"]);
    if (!isMap(targets) || !evictors.has(String((config as JsonMap).name))) return [];
    const raised = (least: number) =>
      Object.fromEntries(
        Object.entries(targets).map(([resource, share]) => [resource, Math.max(Number(share), least)]),
      );
    return escalating(
      HIGHER_TARGETS.filter((least) => Object.values(targets).some((share) => Number(share) < least)).flatMap((least) =>
        patching(
          `Raise the descheduler's targetThresholds to ${least}%`,
          setting(["pluginConfig", position, "args", "targetThresholds"], raised(least)),
          "Nodes get fuller before a pod is moved.",
        ),
      ),
    );
  });
  const disabling = ["balance", "deschedule"].flatMap((point) => {
    const enabled = listAt(profile, "plugins", point, "enabled").map(String);
    return enabled
      .filter((plugin) => evictors.has(plugin))
      .flatMap((plugin) =>
        patching(
          `Turn off the descheduler's ${plugin}`,
          setting(
            ["plugins", point, "enabled"],
            enabled.filter((other) => other !== plugin),
          ),
          "It no longer moves any pod.",
        ),
      );
  });
  return [...raising, ...asLastResort(disabling)];
}

export function deschedulerChanges({ world, looping, violated }: Incident): ProposedChange[] {
  const policies = world.store.list("DeschedulerPolicy");
  const isDisturbed =
    looping.length > 0 || violated.some(({ check }) => check === "evictions" || check === "available");
  if (policies.length === 0 || !isDisturbed) return [];
  // A plugin's name is the reason of its eviction events.
  const reasons = new Set<string>(world.log.all().map(({ reason }) => reason));
  return policies.flatMap((policy) => listAt(policy, "profiles").flatMap((_, at) => toProfile(policy, at, reasons)));
}
