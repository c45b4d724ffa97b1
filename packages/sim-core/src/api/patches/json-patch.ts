// RFC 6902. Untouched parts are shared with the target.
import { deepEqual, isMap, type JsonMap, own, setOwn } from "../../support/json.ts";
import { PatchError } from "./patch-error.ts";

export interface JsonPatchOptions {
  /** As Kyverno applies patches: `add` makes missing parents, and `remove` of what is not there does nothing. */
  lenient?: boolean;
}

type Container = JsonMap | unknown[];
type Edit = (copyOfParent: Container, key: string) => void;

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
  const edit = (root: unknown, keys: string[], change: Edit) => {
    const edited = editAt(root, keys, change, lenient && op === "add");
    if (edited === undefined) throw failure("doc is missing path");
    return edited;
  };
  const add = (root: unknown, added: unknown) =>
    path.length === 0
      ? added
      : edit(root, path, (parent, key) => {
          if (!Array.isArray(parent)) return setOwn(parent, key, added);
          const index = key === "-" ? parent.length : indexIn(parent.length + 1, key);
          if (index === undefined) throw failure("invalid index referenced");
          parent.splice(index, 0, added);
        });
  if ((op === "add" || op === "replace") && value === undefined) throw failure("it has no value");
  switch (op) {
    case "add":
      return add(document, value);
    case "remove":
      if (lenient && valueAt(document, path) === undefined) return document;
      existing(path);
      return edit(document, path, removeChild);
    case "replace":
      existing(path);
      return path.length === 0 ? value : edit(document, path, (parent, key) => setChild(parent, key, value));
    case "copy": {
      const copied = existing(parsePointer(operation, "from"));
      if (roomAfter(copied, LARGEST_COPY) < 0) throw failure(`it copies more than ${LARGEST_COPY} values`);
      return add(document, copied);
    }
    case "move": {
      const from = parsePointer(operation, "from");
      const moved = existing(from);
      return add(edit(document, from, removeChild), moved);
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

function setChild(parent: Container, key: string, value: unknown): void {
  if (Array.isArray(parent)) parent[indexIn(parent.length, key) ?? parent.length] = value;
  else setOwn(parent, key, value);
}

function removeChild(parent: Container, key: string): void {
  if (Array.isArray(parent)) parent.splice(indexIn(parent.length, key)!, 1);
  else delete parent[key];
}

/** Undefined when the way is blocked. */
function editAt(node: unknown, [key, ...rest]: string[], change: Edit, makesParents: boolean): unknown {
  if (key === undefined || typeof node !== "object" || node === null) return undefined;
  const copy = Array.isArray(node) ? [...node] : { ...node };
  if (rest.length === 0) {
    change(copy, key);
    return copy;
  }
  let child = childOf(node, key);
  if (makesParents && (child === undefined || child === null)) {
    if (Array.isArray(node) && ![String(node.length), "-", "-1"].includes(key)) return undefined;
    child = rest[0] === "-" || INDEX.test(rest[0]!) ? [] : {};
  }
  const edited = editAt(child, rest, change, makesParents);
  if (edited === undefined) return undefined;
  setChild(copy, key, edited);
  return copy;
}
