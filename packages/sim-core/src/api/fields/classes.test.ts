import { expect, test } from "vitest";
import { STRUCT_BY_KIND, STRUCTS } from "../generated/fields.ts";
import { fieldsOf } from "../schema.ts";
import { VERSIONED_FIELDS } from "./by-version.ts";
import { classOf, FIELDS_BY_STRUCT, SIMULATED_STRUCTS, WHOLE_KINDS } from "./classes.ts";
import { UNMODELLED_FIELDS } from "./unmodelled.ts";

/** From each kind down through the simulated fields. The others class what is inside them. */
function fieldsReached() {
  const kinds = Object.entries(STRUCT_BY_KIND).filter(([kind]) => !WHOLE_KINDS.some(([kinds]) => kinds.test(kind)));
  const structs = new Set(kinds.map(([, struct]) => struct));
  const fields = new Map();
  for (const struct of structs) {
    for (const [field, { type }] of fieldsOf(struct) ?? []) {
      fields.set(`${struct}.${field}`, classOf(struct, field));
      if (classOf(struct, field) === "simulated") structs.add(type.replace(/^(?:\[]|{})+/, ""));
    }
  }
  return { structs, fields };
}

test("every field of every version has a class", () => {
  const { fields } = fieldsReached();
  expect([...fields].filter(([, given]) => !given).map(([name]) => name)).toEqual([]);
  expect(["nodeName", "dnsPolicy", "schedulingGroup", "colour"].map((field) => classOf("PodSpec", field))).toEqual([
    "simulated",
    "inert",
    "unmodelled",
    undefined,
  ]);
});

test("the tables name each field once, and only those that exist", () => {
  const { structs, fields } = fieldsReached();
  const listed = Object.entries(FIELDS_BY_STRUCT).flatMap(([struct, lists]) =>
    lists.flatMap((list) => list.match(/\w+/g) ?? []).map((field) => `${struct}.${field}`),
  );
  const names = [...listed, ...Object.keys(UNMODELLED_FIELDS)];
  expect(names.filter((name, at) => !fields.has(name) || names.indexOf(name) < at)).toEqual([]);
  expect([...SIMULATED_STRUCTS].filter((struct) => !structs.has(struct) || struct in FIELDS_BY_STRUCT)).toEqual([]);
});

test("a field by version has a type exactly when the generated tables lack it", () => {
  expect(VERSIONED_FIELDS.filter(({ struct, field, type }) => field in STRUCTS[struct] === Boolean(type))).toEqual([]);
});
