// Which of a drill's notices are worth a reader's time. JSON and `--verbose` have them all.
import { type Doubts, groupBy, listed, nameOfRef } from "@simsched/core/internal";

type Notice = Doubts["notices"][number];

/** These change no result: an ignored kind that may run pods is listed as not modelled, and an absent API has no objects. */
const NOTHING_TO_DO = new Set(["input/ignored-kinds", "snapshot/absent"]);

const MOST_NAMED = 3;

/** The message around its object. */
const partsOf = ({ message, object }: Notice): string[] => (object ? message.split(object) : [message]);

/** Notices that say the same of several objects become one. */
export function fewerNotices({ unmodelled, notices }: Doubts): Doubts {
  const alike = groupBy(
    notices.filter(({ id }) => !NOTHING_TO_DO.has(id)),
    (notice) => JSON.stringify([notice.kind, partsOf(notice)]),
  );
  const folded = [...alike.values()].map(([first, ...others]) => {
    if (others.length === 0) return first!;
    const names = [first!, ...others].map(({ object = "" }) => nameOfRef(object));
    return { ...first!, message: partsOf(first!).join(listed(names, MOST_NAMED)) };
  });
  return { unmodelled, notices: folded };
}
