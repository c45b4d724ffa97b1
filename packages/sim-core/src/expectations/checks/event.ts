import * as z from "zod";
import { type LoggedEvent, messageOf } from "../../engine/event-log.ts";
import type { World } from "../../engine/world.ts";
import { formatDuration } from "../../objects/duration.ts";
import { countField } from "../../objects/field-schemas.ts";
import { counted } from "../../objects/phrases.ts";
import { defineCheck } from "../check.ts";
import { subjectsOf } from "../members.ts";
import { Tally } from "../tally.ts";
import { covers, describeTarget, subjectOf, targetField } from "../target.ts";

function isRegExp(source: string): boolean {
  try {
    return new RegExp(source) !== undefined;
  } catch {
    return false;
  }
}

export const event = defineCheck({
  schema: z.strictObject({
    type: z.enum(["Normal", "Warning"]).optional(),
    reason: z.string().optional(),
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

    function subjectOfEvent({ object: ref }: LoggedEvent, world: World): string | undefined {
      if (!target) return "";
      if (target.by === "ref" && target.ref === ref) return describeTarget(target);
      const object = world.store.get(ref);
      return object && covers(target, object, world) ? subjectOf(target, object, world) : undefined;
    }

    return {
      hears(event, world) {
        if (event.type === "Note" || event.type !== (type ?? event.type) || event.reason !== (reason ?? event.reason))
          return;
        const subject = window.isOpen(world) ? subjectOfEvent(event, world) : undefined;
        if (subject === undefined || (pattern && !fits(messageOf(event)))) return;
        const describe = () =>
          `${event.reason} on ${event.object} at ${formatDuration(event.atMs)}: ${messageOf(event)}`;
        tally.add(world, subject, describe);
      },
      judge(world) {
        const noun = [type, reason, pattern && "matching", "event"].filter(Boolean).join(" ");
        const expected = target ? subjectsOf(target, world) : [""];
        return tally.judge(world, expected, (count, subject) => counted(count, noun) + (subject && ` on ${subject}`));
      },
    };
  },
});
