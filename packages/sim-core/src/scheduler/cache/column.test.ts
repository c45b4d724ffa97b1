import fc from "fast-check";
import { expect, test } from "vitest";
import { Column, nextVersion } from "./column.ts";

const change = fc.record({
  fork: fc.nat(1),
  slot: fc.nat(5),
  value: fc.option(fc.nat(3), { nil: undefined }),
  repeats: fc.constantFrom(1, 1, 1, 70),
  isRead: fc.boolean(),
});

test("a column that two forks share has the values of the one that asks, and leaves earlier ones alone", () => {
  fc.assert(
    fc.property(fc.array(change, { minLength: 20, maxLength: 60 }), (changes) => {
      const column = new Column((node) => node.value);
      const version = nextVersion(undefined, 0);
      const forks = [0, 1].map(() => ({ nodes: Array(1).fill(undefined), version }));
      const given = [];
      for (const { fork: which, slot: wanted, value, repeats, isRead } of changes) {
        const fork = forks[which];
        const slot = Math.min(wanted, fork.nodes.length);
        fork.nodes[slot] = value === undefined ? undefined : { value };
        for (let turn = 0; turn < repeats; turn++) fork.version = nextVersion(fork.version, slot);
        if (!isRead) continue;
        const { values, largest, hasZero, distinct } = column.refresh(fork.nodes, fork.version);
        const present = fork.nodes.flatMap((node) => node?.value ?? []);
        expect(fork.nodes.map((_, at) => values[at])).toEqual(fork.nodes.map((node) => node?.value ?? 0));
        expect({ largest, hasZero, distinct: distinct.toSorted() }).toEqual({
          largest: Math.max(0, ...present),
          hasZero: present.includes(0),
          distinct: [...new Set(present.filter(Boolean))].sort(),
        });
        given.push([values, values.slice()]);
      }
      for (const [values, asGiven] of given) expect(values).toEqual(asGiven);
    }),
    { seed: 134 },
  );
});
