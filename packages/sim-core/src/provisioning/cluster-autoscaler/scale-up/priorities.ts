// The priority expander's ConfigMap: patterns for the cloud's names of groups, by priority.

import { parseDocument } from "yaml";
import { makeRef, type Ref } from "../../../api/ref.ts";
import type { ConfigMap } from "../../../api/shapes/cluster.ts";
import { giveNotice } from "../../../engine/notices.ts";
import type { World } from "../../../engine/world.ts";
import { isMap } from "../../../support/json.ts";
import { listed } from "../../../support/phrases.ts";
import { RegexError, regexMatches } from "../../../support/regex.ts";
import { cloudNamesOf, type NodeGroup } from "../../cloud/node-group.ts";
import type { AutoscalerConfig } from "../config.ts";
import type { AutoscalerFlags } from "../settings.ts";

interface Rule {
  priority: number;
  pattern: string;
}

export const prioritiesRefOf = (flags: AutoscalerFlags): Ref =>
  makeRef("ConfigMap", flags.namespace, "cluster-autoscaler-priority-expander");

/** Undefined when upstream would reject the text. */
function rulesIn(world: World, flags: AutoscalerFlags): Rule[] | undefined {
  const text = world.store.get<ConfigMap>(prioritiesRefOf(flags))?.data?.priorities;
  const document = typeof text === "string" ? parseDocument(text) : undefined;
  if (!document || document.errors.length > 0) return undefined;
  const rules: Rule[] = [];
  try {
    const patternsByPriority: unknown = document.toJS();
    if (!isMap(patternsByPriority)) return undefined;
    for (const [priority, patterns] of Object.entries(patternsByPriority)) {
      if (!/^-?\d+$/.test(priority) || !Array.isArray(patterns)) return undefined;
      for (const pattern of patterns.map(String)) {
        // This throws for a pattern that does not compile.
        regexMatches(pattern, "");
        rules.push({ priority: Number(priority), pattern });
      }
    }
  } catch (error) {
    // An alias without its anchor is a ReferenceError.
    if (error instanceof RegexError || error instanceof ReferenceError) return undefined;
    throw error;
  }
  return rules;
}

const matches = ({ pattern }: Rule, group: NodeGroup) =>
  cloudNamesOf(group).some((name) => regexMatches(pattern, name));

/** Gives each group's highest priority, which is minus infinity if no pattern matches. */
export function prioritiesIn(world: World, flags: AutoscalerFlags): (group: NodeGroup) => number {
  const rules = rulesIn(world, flags);
  if (!rules) {
    const object = prioritiesRefOf(flags);
    const message = `The priority expander prefers no group: ${object} must have data.priorities, a map from whole numbers to lists of regular expressions.`;
    giveNotice(world, { kind: "warning", id: "autoscaler/priority-expander", message, object });
  }
  return (group) => Math.max(...(rules ?? []).filter((rule) => matches(rule, group)).map(({ priority }) => priority));
}

export function warnOfIdlePatterns(world: World, { flags, groups }: AutoscalerConfig): void {
  if (!flags.expander.includes("priority")) return;
  const idle = rulesIn(world, flags)?.filter((rule) => !groups.some((group) => matches(rule, group))) ?? [];
  if (idle.length === 0) return;
  const patterns = listed(idle.map(({ pattern }) => JSON.stringify(pattern)));
  const names = listed([...new Set(groups.flatMap(cloudNamesOf))]);
  const message = `No node group matches ${patterns} of the priority expander. It matches the groups' cloud names, which are ${names}. Set one with cloudName.`;
  giveNotice(world, { kind: "warning", id: "autoscaler/priority-pattern", message, object: prioritiesRefOf(flags) });
}
