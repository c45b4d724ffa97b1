import { isUtf8 } from "node:buffer";
import { InputError } from "../support/input-error.ts";

const startsWith = (bytes: Buffer, ...prefix: number[]) => prefix.every((byte, index) => bytes[index] === byte);

/** UTF-8, or UTF-16 as PowerShell's `>` writes it, with or without a byte-order mark. */
export function decode(bytes: Buffer, file: string): string {
  const refuse = (what: string, mend: string) => new InputError({ message: `${file}: this is ${what}`, mend });
  if (startsWith(bytes, 0x1f, 0x8b) || startsWith(bytes, 0x50, 0x4b, 3, 4))
    throw refuse("a compressed file", "Unpack it first.");
  if (startsWith(bytes, 0xff, 0xfe, 0, 0) || startsWith(bytes, 0, 0))
    throw refuse("UTF-32 or not text", "Save it as UTF-8.");
  const even = bytes.subarray(0, bytes.length & ~1);
  if (startsWith(bytes, 0xff, 0xfe) || (bytes[1] === 0 && bytes[3] === 0)) return even.toString("utf16le");
  if (startsWith(bytes, 0xfe, 0xff) || (bytes[0] === 0 && bytes[2] === 0)) return even.swap16().toString("utf16le");
  if (bytes.subarray(0, 8192).includes(0)) throw refuse("a binary file, not text", "Give YAML or JSON.");
  // Older Windows editors save a Western code page, which differs from UTF-8 only outside of names and numbers.
  return bytes.toString(isUtf8(bytes) ? "utf8" : "latin1");
}
