import fc from "fast-check";
import { expect, test } from "vitest";
import { PriorityQueue } from "./priority-queue.ts";

const ascending = (a, b) => a - b;

test("a line gives its least item, whatever the order of arrival, and its copy goes its own way", () => {
  const step = fc.oneof(fc.nat(50), fc.nat(50), fc.constantFrom("pop", "pop", "copy"));
  fc.assert(
    fc.property(fc.array(step, { minLength: 30, maxLength: 120 }), (steps) => {
      let [queue, sorted] = [new PriorityQueue(ascending), []];
      for (const step of steps) {
        if (step === "pop") expect(queue.pop()).toBe(sorted.shift());
        else if (step === "copy") {
          const origin = queue;
          queue = new PriorityQueue(ascending, origin);
          origin.pop();
        } else {
          queue.push(step);
          sorted = [...sorted, step].sort(ascending);
        }
        expect(queue.peek()).toBe(sorted[0]);
      }
    }),
    { seed: 134 },
  );
});

test("a long line loses nothing as it is emptied", () => {
  const queue = new PriorityQueue(ascending);
  const items = Array.from({ length: 5000 }, (_, at) => at);
  for (const item of items) queue.push(item);
  expect([...items.map(() => queue.pop()), queue.pop()]).toEqual([...items, undefined]);
});
