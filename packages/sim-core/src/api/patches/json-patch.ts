// RFC 6902. Untouched parts are shared with the target.
import { edited } from "../../support/edit.ts";
import { deepEqual, isMap, type JsonMap, own } from "../../support/json.ts";
import { PatchError } from "./patch-error.ts";

export interface JsonPatchOptions {
  /** As Kyverno applies patches: `add` makes missing parents, and `remove` of what is not there does nothing. */
  lenient?: boolean;
}

const INDEX = /^-?\d+$/;
/** Each copy of a part into itself doubles the object. */
const LARGEST_COPY = 10_000;
const LONGEST_POINTER = 200;

export function jsonPatch<T>(target: T, operations: unknown, { lenient = false }: JsonPatchOptions = {}): T {
  if (!Array.isArray(operations)) throw new PatchError("a JSON patch must be a list of operations");
  return operations.reduce((document, operation) => applyOperation(document, operation, lenient), target);
}

function applyOperation(document: unknown, operation: unknown, lenient: boolean): unknown {
  if (!isMap(operation)) throw new PatchError("each operation of a JSON patch must be a map with op and path");
  const { op, value } = operation;
  const path = parsePointer(operation, "path");
  const failure = (fault: string) => new PatchError(`${op} operation does not apply: ${fault}: ${operation.path}`);
  const existing = (keys: string[]) => {
    const found = valueAt(document, keys);
    if (found === undefined) throw failure(keys === path ? "doc is missing path" : "doc is missing from path");
    return found;
  };
  function add(root: unknown, keys: string[], added: unknown): unknown {
    const [way, key] = [keys.slice(0, -1), keys.at(-1)];
    if (key === undefined) return added;
    const parent = valueAt(root, way);
    if (isMap(parent)) return replaced(root, way, { ...parent, [key]: added });
    if (Array.isArray(parent)) {
      const index = key === "-" ? parent.length : indexIn(parent.length + 1, key);
      if (index === undefined) throw failure(keys === path ? "invalid index referenced" : "doc is missing path");
      return replaced(root, way, parent.toSpliced(index, 0, added));
    }
    if (!lenient || op !== "add" || way.length === 0 || (parent ?? null) !== null) throw failure("doc is missing path");
    const empty = key === "-" || INDEX.test(key) ? [] : {};
    return add(parent === null ? replaced(root, way, empty) : add(root, way, empty), keys, added);
  }
  const remove = (keys: string[]) => {
    if (keys.length === 0) throw failure("doc is missing path");
    return editedAt(document, keys, (parent, key) =>
      Array.isArray(parent) ? parent.splice(Number(key), 1) : delete parent[key],
    );
  };
  if ((op === "add" || op === "replace") && value === undefined) throw failure("it has no value");
  switch (op) {
    case "add":
      return add(document, path, value);
    case "remove":
      if (lenient && valueAt(document, path) === undefined) return document;
      existing(path);
      return remove(path);
    case "replace":
      existing(path);
      return replaced(document, path, value);
    case "copy": {
      const copied = existing(parsePointer(operation, "from"));
      if (roomAfter(copied, LARGEST_COPY) < 0) throw failure(`it copies more than ${LARGEST_COPY} values`);
      return add(document, path, copied);
    }
    case "move": {
      const from = parsePointer(operation, "from");
      const moved = existing(from);
      return add(remove(from), path, moved);
    }
    case "test":
      if (deepEqual(valueAt(document, path) ?? null, value ?? null)) return document;
      throw new PatchError(`testing value ${operation.path} failed: test failed`);
    default:
      throw new PatchError(`${JSON.stringify(op)} is no operation: use add, remove, replace, move, copy or test`);
  }
}

function roomAfter(value: unknown, room: number): number {
  if (room < 0 || typeof value !== "object" || value === null) return room - 1;
  return Object.values(value).reduce((left: number, inner) => roomAfter(inner, left), room - 1);
}

function parsePointer(operation: JsonMap, field: "path" | "from"): string[] {
  const pointer = operation[field];
  if (typeof pointer !== "string" || (pointer !== "" && !pointer.startsWith("/"))) {
    throw new PatchError(`the ${field} of an operation must start with a slash, as in /spec/replicas`);
  }
  const [, ...keys] = pointer.split("/");
  if (keys.length > LONGEST_POINTER)
    throw new PatchError(`the ${field} of an operation has over ${LONGEST_POINTER} parts`);
  return keys.map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** The API server and Kyverno both count a negative index from the end. */
function indexIn(length: number, key: string): number | undefined {
  if (!INDEX.test(key)) return undefined;
  const index = Number(key) + (Number(key) < 0 ? length : 0);
  return index >= 0 && index < length ? index : undefined;
}

function childOf(parent: unknown, key: string): unknown {
  if (Array.isArray(parent)) return parent[indexIn(parent.length, key) ?? parent.length];
  return isMap(parent) ? own(parent, key) : undefined;
}

const valueAt = (document: unknown, keys: string[]): unknown => keys.reduce(childOf, document);

/** The path must exist. `change` gets a draft of its last map or list, and the key or index in that. */
const editedAt = (document: unknown, keys: string[], change: (parent: JsonMap, key: string) => void): unknown =>
  edited(document, (draft: unknown) => {
    const [parent, key] = [valueAt(draft, keys.slice(0, -1)) as JsonMap, keys.at(-1)!];
    change(parent, Array.isArray(parent) ? String(indexIn(parent.length, key)) : key);
  });

const replaced = (document: unknown, keys: string[], value: unknown): unknown =>
  keys.length === 0 ? value : editedAt(document, keys, (parent, key) => Reflect.set(parent, key, value));
