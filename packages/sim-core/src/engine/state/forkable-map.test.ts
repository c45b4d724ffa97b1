import fc from "fast-check";
import { expect, test } from "vitest";
import { ForkableMap } from "./forkable-map.ts";

const operation = fc.record({
  verb: fc.constantFrom("set", "set", "set", "delete", "delete", "fork"),
  copy: fc.nat(),
  key: fc.oneof(fc.nat(5), fc.nat(150)),
});

test("every fork holds what a copied Map would, in the same order", () => {
  const operations = fc.array(operation, { maxLength: 400, size: "max" });
  fc.assert(
    fc.property(fc.nat(140), operations, (size, steps) => {
      const first = new Map(Array.from({ length: size }, (_, key) => [key, -1]));
      const copies = [{ forkable: new ForkableMap(new Map(first)), plain: first }];
      steps.forEach(({ verb, copy, key }, value) => {
        const { forkable, plain } = copies.at(-1 - (copy % Math.min(2, copies.length)));
        if (verb !== "fork") for (const map of [forkable, plain]) map[verb](key, value);
        else if (copy % 7 === 0) copies.push({ forkable: forkable.fork(), plain: new Map(plain) });
        expect([forkable.get(key), forkable.size]).toEqual([plain.get(key), plain.size]);
      });
      for (const { forkable, plain } of copies) {
        for (const list of ["entries", "keys", "values"]) expect([...forkable[list]()]).toEqual([...plain[list]()]);
      }
    }),
  );
});
