import fc from "fast-check";
import { expect, test } from "vitest";
import { pod } from "../../testing/builders.ts";
import { Store } from "./store.ts";

const [NODES, OWNERS] = [
  ["n1", "n2"],
  ["web", "db"],
];

const step = fc.record({
  copy: fc.nat(),
  action: fc.constantFrom("write", "write", "write", "erase", "fork"),
  name: fc.constantFrom("a", "b", "c"),
  nodeName: fc.constantFrom(undefined, ...NODES),
  owner: fc.constantFrom(undefined, ...OWNERS),
});

function podOf({ name, nodeName, owner }, turn) {
  const made = pod(name, { nodeName });
  const ownerReferences = owner && [{ kind: "ReplicaSet", name: owner, controller: true }];
  return { ...made, metadata: { ...made.metadata, ownerReferences, uid: `${turn}` } };
}

test("every list of every fork holds what was written to that fork", () => {
  fc.assert(
    fc.property(fc.array(step, { minLength: 20, maxLength: 40 }), (steps) => {
      const copies = [{ store: new Store(), plain: new Map() }];
      for (const [turn, step] of steps.entries()) {
        const { store, plain } = copies[step.copy % copies.length];
        const ref = `Pod/default/${step.name}`;
        const after = step.action === "write" ? podOf(step, turn) : undefined;
        if (step.action === "fork") copies.push({ store: new Store(store), plain: new Map(plain) });
        else {
          expect(store.replace("Pod", ref, after)).toBe(plain.get(ref));
          if (after) plain.set(ref, after);
          else plain.delete(ref);
        }
      }
      for (const { store, plain } of copies) {
        const pods = [...plain.values()];
        expect(store.list("Pod")).toEqual(pods);
        for (const node of NODES) {
          expect(new Set(store.podsOn(node))).toEqual(new Set(pods.filter(({ spec }) => spec.nodeName === node)));
        }
        for (const owner of OWNERS) {
          const owned = pods.filter(({ metadata }) => metadata.ownerReferences?.[0].name === owner);
          expect(new Set(store.childrenOf(`ReplicaSet/default/${owner}`))).toEqual(new Set(owned));
        }
      }
    }),
    { seed: 134, numRuns: 300 },
  );
});
