import { isReady } from "../../api/conditions.ts";
import type { NormalReason, WarningReason } from "../../api/events.ts";
import { isActive, isUnschedulable } from "../../api/pod/state.ts";
import { kindOfRef, type Ref } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { WORKLOAD_KINDS } from "../../api/workload-kind.ts";
import { isRefused } from "../../controllers/owned/refusals.ts";
import { messageOf, type Report } from "../../engine/event-log.ts";
import type { World } from "../../engine/world.ts";
import { formatDuration, MINUTE_MS } from "../../support/duration.ts";
import { InputError } from "../../support/input-error.ts";
import { valueAt } from "../../support/json.ts";
import { counted } from "../../support/phrases.ts";
import { RegexError, regexMatches } from "../../support/regex.ts";
import { BoundedCounter } from "../bounded-counter.ts";
import { defineCheck } from "../check.ts";
import { covers, describeTarget, subjectOf } from "../target.ts";
import { subjectsOf } from "../target-pods.ts";
import { DEADLINE_NOTE, eventArguments } from "./event-arguments.ts";

/** The real scheduler tries a waiting pod again this often. It stands for the other programs' retries too. */
const RETRY_MS = 5 * MINUTE_MS;

type Condition = (world: World, ref: Ref) => boolean;

const ofPod =
  (holds: (pod: Pod) => boolean): Condition =>
  ({ store }, ref) => {
    const pod = store.get<Pod>(ref);
    return pod !== undefined && holds(pod);
  };
const hasNoNode = ofPod(isUnschedulable);
const isNotReady = ofPod((pod) => isActive(pod) && !isReady(pod));
const isPending: Condition = ({ store }, ref) => valueAt(store.get(ref), ["status", "phase"]) === "Pending";

/** A real cluster logs these again for as long as the condition holds, though nothing has changed. */
const REPEATS_WHILE = {
  FailedScheduling: hasNoNode,
  NotTriggerScaleUp: hasNoNode,
  FailedCreate: isRefused,
  ReplicaSetCreateError: isRefused,
  BackOff: isNotReady,
  Unhealthy: isNotReady,
  FailedAttachVolume: isPending,
  FailedBinding: isPending,
  ProvisioningFailed: isPending,
  VolumeMismatch: isPending,
} satisfies Partial<Record<NormalReason | WarningReason, Condition>>;

const RUNS_PODS = new Set<string>(["Pod", ...WORKLOAD_KINDS]);

/** Kubernetes' messages are full of brackets, so one that is pasted as it stands matches too. */
function isMatched(pattern: string, event: Report): boolean {
  const message = messageOf(event);
  try {
    return pattern === event.reason || message.includes(pattern) || regexMatches(pattern, message);
  } catch (error) {
    if (!(error instanceof RegexError)) throw error;
    throw new InputError({ message: `event.matches: ${error.message}`, mend: "Write a shorter pattern." });
  }
}

export const event = defineCheck({
  schema: eventArguments,
  monitor({ type, reason, target, matches, atMost, atLeast = atMost === undefined ? 1 : 0 }, window) {
    const tally = new BoundedCounter(window, { atLeast, atMost });
    /** By object, the last event from before the window that would count if it were logged again. */
    const repeating = new Map(
      Object.entries(REPEATS_WHILE).map(([name, holds]) => {
        const last = window.table<Report>(`last-${name}`, { followsObject: true });
        return [name, { holds, last }];
      }),
    );

    function subjectOfEvent({ object: ref }: Report, world: World): string | undefined {
      if (!target) return "";
      if (target.by === "ref" && target.ref === ref) return describeTarget(target);
      const object = world.store.get(ref);
      // What admission kept out is not in the store.
      if (!object) return target.by === "all" && RUNS_PODS.has(kindOfRef(ref)) ? ref : undefined;
      return covers(target, object, world) ? subjectOf(target, object, world) : undefined;
    }

    function isOfKind(event: Report): boolean {
      if (event.type === "Note") return event.reason === DEADLINE_NOTE && event.reason === reason;
      return event.type === (type ?? event.type) && event.reason === (reason ?? event.reason);
    }

    const fits = (event: Report) => matches === undefined || isMatched(matches, event);

    function count(event: Report, world: World): void {
      const subject = subjectOfEvent(event, world);
      if (subject === undefined || !fits(event)) return;
      const describe = () =>
        `${event.reason} on ${event.object} at ${formatDuration(world.nowMs)}: ${messageOf(event)}`;
      tally.add(world, subject, describe);
    }

    function remember(event: Report, world: World): void {
      const { last } = repeating.get(event.reason) ?? {};
      const { type, reason, object } = event;
      // Once the window is open, a newer event has been counted itself.
      if (window.hasOpened(world) || !fits(event)) last?.delete(world, object);
      else last?.set(world, object, { type, reason, object, message: messageOf(event) } as Report);
    }

    return {
      takesAnyObject: true,
      onEvent(event, world) {
        if (!isOfKind(event)) return;
        if (repeating.has(event.reason)) remember(event, world);
        if (window.isOpen(world)) count(event, world);
      },
      open(world) {
        for (const { holds, last } of repeating.values()) {
          for (const [object, event] of last.rows(world)) {
            const mayCount = holds(world, object) && subjectOfEvent(event, world) !== undefined;
            if (mayCount) world.wakeAt(window.component, object, world.nowMs + RETRY_MS);
            else last.delete(world, object);
          }
        }
      },
      review(object, world) {
        for (const { holds, last } of repeating.values()) {
          const event = last.get(world, object);
          if (event && window.isOpen(world) && holds(world, object)) count(event, world);
          last.delete(world, object);
        }
      },
      judge(world) {
        const noun = [type, reason, matches && "matching", "event"].filter(Boolean).join(" ");
        const subjects = target ? subjectsOf(target, world) : [];
        const expected = subjects.length > 0 ? subjects : [""];
        return tally.judge(world, expected, (count, subject) => counted(count, noun) + (subject && ` on ${subject}`));
      },
    };
  },
});
