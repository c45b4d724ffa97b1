import fc from "fast-check";
import { expect, test } from "vitest";
import { TaskQueue, Timers } from "./agenda.ts";

const task = fc.record({ kind: fc.constantFrom("a", "b"), key: fc.nat(11).map(String) });
const isSame = (a) => (b) => a.kind === b.kind && a.key === b.key;
const steps = (step) => fc.array(step, { minLength: 50, maxLength: 200 });

test("a queue is a list without repeats, short or long, and its copy goes its own way", () => {
  const step = fc.oneof({ weight: 3, arbitrary: task }, fc.nat(), fc.constantFrom("copy", "drain"));
  fc.assert(
    fc.property(steps(step), (drawn) => {
      let [queue, list] = [new TaskQueue(), []];
      for (const [cause, step] of drawn.entries()) {
        if (step === "copy") {
          const origin = queue;
          queue = new TaskQueue(origin);
          origin.add({ kind: "a", key: "elsewhere" });
        } else if (step === "drain") {
          while (list.length > 3) expect(queue.take(0)).toEqual(list.shift());
        } else if (typeof step !== "number") {
          queue.add({ ...step, cause });
          if (!list.some(isSame(step))) list.push({ ...step, cause });
        } else if (list.length > 0)
          expect(queue.take(step % list.length)).toEqual(list.splice(step % list.length, 1)[0]);
        expect(queue.all()).toEqual(list);
      }
    }),
    { seed: 134 },
  );
});

test("timers fire by time, then in the order in which they were set, in a copy too", () => {
  const step = fc.oneof(
    { weight: 4, arbitrary: fc.record({ set: task, atMs: fc.nat(2) }) },
    fc.record({ cancel: task }),
    fc.constantFrom({ fire: true }, { fire: true }, { copy: true }),
  );
  fc.assert(
    fc.property(steps(step), (drawn) => {
      let [timers, list] = [new Timers(), []];
      for (const { set, atMs, cancel, fire, copy } of drawn) {
        const gone = cancel ?? (fire ? list[0] : undefined);
        if (gone) timers.cancel(gone.kind, gone.key);
        if (set) timers.set(set, atMs);
        if (copy) {
          const origin = timers;
          timers = new Timers(origin);
          for (const { kind, key } of list) origin.cancel(kind, key);
        }
        if (gone) list = list.filter((other) => !isSame(gone)(other));
        if (set && list.find(isSame(set))?.atMs !== atMs) {
          list = [...list.filter((other) => !isSame(set)(other)), { ...set, atMs }].sort((a, b) => a.atMs - b.atMs);
        }
        if (list.length > 0) expect(timers.next()).toMatchObject(list[0]);
        else expect(timers.next()).toBeUndefined();
      }
    }),
    { seed: 134 },
  );
});
