import fc from "fast-check";
import { expect, test } from "vitest";
import { Line } from "./line.ts";

const ascending = (a, b) => a - b;

test("a line gives its least item, whatever the order of arrival, and its copy goes its own way", () => {
  const step = fc.oneof(fc.nat(50), fc.nat(50), fc.constantFrom("pop", "pop", "copy"));
  fc.assert(
    fc.property(fc.array(step, { minLength: 30, maxLength: 120 }), (steps) => {
      let [line, sorted] = [new Line(ascending), []];
      for (const step of steps) {
        if (step === "pop") expect(line.pop()).toBe(sorted.shift());
        else if (step === "copy") {
          const origin = line;
          line = new Line(ascending, origin);
          origin.pop();
        } else {
          line.push(step);
          sorted = [...sorted, step].sort(ascending);
        }
        expect(line.peek()).toBe(sorted[0]);
      }
    }),
    { seed: 134 },
  );
});

test("a long line loses nothing as it is emptied", () => {
  const line = new Line(ascending);
  const items = Array.from({ length: 5000 }, (_, at) => at);
  for (const item of items) line.push(item);
  expect([...items.map(() => line.pop()), line.pop()]).toEqual([...items, undefined]);
});
