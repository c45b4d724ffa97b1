// A dump says why each Pending pod is Pending. Where we find otherwise, something is missing from the input or from us.

import { conditionOf } from "../api/conditions.ts";
import { isUnschedulable } from "../api/pod/state.ts";
import { refOf } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import { isPod } from "../api/workload.ts";
import type { Component } from "../engine/component.ts";
import { isFailedAttempt, messageOf } from "../engine/event-log.ts";
import { giveNotice } from "../engine/notices.ts";
import { Table } from "../engine/state/table.ts";
import { deepEqual } from "../support/json.ts";

/** The reasons in kube-scheduler's message, which is all that a dump has of them. Undefined for any other text. */
function reasonsIn(message: string): string[] | undefined {
  return /^0\/\d+ nodes are available: (.*?)\.(?: (?:no new claims|preemption:).*)?$/s
    .exec(message)?.[1]
    ?.split(/, (?=\d+ )/)
    .map((reason) => reason.replace(/^\d+ /, ""));
}

const compared = new Table<true>("compared-with-dump", { fingerprint: false });

/** Without their order, and without the parts that vary by release. */
function comparableReasons(message: string): string[] {
  const reasons = (reasonsIn(message) ?? [message]).map((reason) =>
    reason.replace(/ taint(?:\(s\)| \{.*\})$/, " taint"),
  );
  return [...new Set(reasons)].sort();
}

export function dumpAgreement(existing: readonly KubeObject[]): Component[] {
  const pending = existing.filter(isPod).filter(isUnschedulable);
  const recorded = new Map(pending.map((pod) => [refOf(pod), conditionOf(pod, "PodScheduled")?.message]));
  const component: Component = {
    name: "dump-agreement",
    onEvent(event, world) {
      const { reason, object } = event;
      const theirs = reason === "Scheduled" || isFailedAttempt(event) ? recorded.get(object) : undefined;
      if (theirs === undefined || compared.get(world, object)) return;
      compared.set(world, object, true);
      const expected = comparableReasons(theirs);
      const found = reason === "Scheduled" ? undefined : comparableReasons(messageOf(event));
      if (deepEqual(found, expected)) return;
      const ours = found ? `finds "${found.join(", ")}"` : "finds a node for it";
      giveNotice(world, {
        kind: "warning",
        id: `pending-reason/${object}`,
        object,
        message: `The dump says that ${object} is Pending for "${expected.join(", ")}", but simsched ${ours}. The dump may lack objects that matter.`,
      });
    },
  };
  return recorded.size > 0 ? [component] : [];
}
