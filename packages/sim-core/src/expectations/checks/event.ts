import * as z from "zod";
import type { Change } from "../../engine/component.ts";
import { type LoggedEvent, messageOf } from "../../engine/event-log.ts";
import type { World } from "../../engine/world.ts";
import { conditionOf } from "../../objects/conditions.ts";
import { formatDuration, MINUTE_MS } from "../../objects/duration.ts";
import { countField } from "../../objects/field-schemas.ts";
import { nearest } from "../../objects/nearest.ts";
import { counted } from "../../objects/phrases.ts";
import { isUnschedulable } from "../../objects/pod-state.ts";
import { refOf } from "../../objects/ref.ts";
import type { Pod } from "../../objects/shapes/pod.ts";
import { defineCheck } from "../check.ts";
import { subjectsOf } from "../members.ts";
import { Tally } from "../tally.ts";
import { covers, describeTarget, subjectOf, targetField } from "../target.ts";

/** The real scheduler tries a waiting pod again this often, and warns again, though nothing has changed. */
const SCHEDULER_RETRY_MS = 5 * MINUTE_MS;
const UNSCHEDULABLE = { type: "Warning", reason: "FailedScheduling" } as const;

/** Mostly expected never to occur, which a misspelt reason would satisfy. No real reason is close to one of them. */
const FEARED_REASONS = [
  "FailedScheduling",
  "FailedCreate",
  "FailedAttachVolume",
  "Preempted",
  "TriggeredScaleUp",
  "NotTriggerScaleUp",
];

const reasonField = z.string().superRefine((reason, context) => {
  const meant = nearest(reason, FEARED_REASONS, 2);
  if (meant !== undefined && meant !== reason)
    context.addIssue({ code: "custom", message: `no event has the reason ${reason}\nDid you mean ${meant}?` });
});

function isRegExp(source: string): boolean {
  try {
    return new RegExp(source) !== undefined;
  } catch {
    return false;
  }
}

const whyUnschedulable = (pod: Pod) => conditionOf(pod, "PodScheduled")!.message ?? "";

type Heard = Pick<LoggedEvent, "type" | "reason" | "object" | "message">;

export const event = defineCheck({
  schema: z.strictObject({
    type: z.enum(["Normal", "Warning"]).optional(),
    reason: reasonField.optional(),
    target: targetField.optional(),
    matches: z
      .string()
      .refine(isRegExp, "this is not a regular expression\nPut \\ before a literal ( [ * + or ?.")
      .optional(),
    atLeast: countField.optional(),
    atMost: countField.optional(),
  }),
  monitor({ type, reason, target, matches, atMost, atLeast = atMost === undefined ? 1 : 0 }, window) {
    const tally = new Tally(window, { atLeast, atMost });
    const pattern = matches === undefined ? undefined : new RegExp(matches);
    // Kubernetes' messages are full of brackets, so one that is pasted as it stands matches too.
    const fits = (message: string) => message.includes(matches!) || pattern!.test(message);

    function subjectOfEvent({ object: ref }: Heard, world: World): string | undefined {
      if (!target) return "";
      if (target.by === "ref" && target.ref === ref) return describeTarget(target);
      const object = world.store.get(ref);
      return object && covers(target, object, world) ? subjectOf(target, object, world) : undefined;
    }

    function isOfKind(event: Pick<Heard, "type" | "reason">): boolean {
      // Kubernetes gives this reason in a condition, but whoever names it means that.
      if (event.type === "Note") return event.reason === "ProgressDeadlineExceeded" && event.reason === reason;
      return event.type === (type ?? event.type) && event.reason === (reason ?? event.reason);
    }

    function hears(event: Heard, world: World): void {
      const subject = isOfKind(event) && window.isOpen(world) ? subjectOfEvent(event, world) : undefined;
      if (subject === undefined || (pattern && !fits(messageOf(event)))) return;
      const describe = () =>
        `${event.reason} on ${event.object} at ${formatDuration(world.nowMs)}: ${messageOf(event)}`;
      tally.add(world, subject, describe);
    }

    /** A search does not hash messages, so it needs this to tell apart the pods whose retry `review` would count. */
    const retriesThatFit = window.table<true>("retries-that-fit", { followsObject: true });
    function noteFit({ ref, after }: Change<Pod>, world: World): void {
      if (after && isUnschedulable(after) && fits(whyUnschedulable(after))) retriesThatFit.set(world, ref, true);
      else retriesThatFit.delete(world, ref);
    }

    return {
      takesAnyObject: true,
      watches: pattern && isOfKind(UNSCHEDULABLE) ? { Pod: noteFit } : undefined,
      hears,
      open(world) {
        if (target?.by === "all" || !isOfKind(UNSCHEDULABLE)) return;
        for (const pod of world.store.list<Pod>("Pod").filter(isUnschedulable)) {
          if (!target || covers(target, pod, world))
            world.wakeAt(window.component, refOf(pod), world.nowMs + SCHEDULER_RETRY_MS);
        }
      },
      review(object, world) {
        const pod = world.store.get<Pod>(object);
        if (pod && isUnschedulable(pod)) hears({ ...UNSCHEDULABLE, object, message: whyUnschedulable(pod) }, world);
      },
      judge(world) {
        const noun = [type, reason, pattern && "matching", "event"].filter(Boolean).join(" ");
        const expected = target ? subjectsOf(target, world) : [""];
        return tally.judge(world, expected, (count, subject) => counted(count, noun) + (subject && ` on ${subject}`));
      },
    };
  },
});
