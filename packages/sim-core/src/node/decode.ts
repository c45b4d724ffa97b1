import { isUtf8 } from "node:buffer";
import { MOST_FILE_BYTES } from "../scenario/limits.ts";
import { InputError } from "../support/input-error.ts";

/** YAML tells UTF-16, which PowerShell's `>` writes, by its first two bytes. Older Windows editors save Latin-1. */
function encodingOf(bytes: Buffer): string {
  if (bytes[0] === 0xff || bytes[1] === 0) return "utf-16le";
  if (bytes[0] === 0xfe || bytes[0] === 0) return "utf-16be";
  return isUtf8(bytes) ? "utf-8" : "latin1";
}

export function tooLarge(file: string): InputError {
  const message = `${file} is larger than ${MOST_FILE_BYTES >> 20} MiB, which is the limit for one file`;
  return new InputError({ message, mend: "Split it by kind or namespace, or leave out managedFields and Events." });
}

export function decode(bytes: Buffer, file: string): string {
  // A pipe shows its size only once it is read.
  if (bytes.length > MOST_FILE_BYTES) throw tooLarge(file);
  const text = new TextDecoder(encodingOf(bytes)).decode(bytes);
  if (!text.slice(0, 8192).includes("\0")) return text;
  const message = `${file}: this is a compressed or binary file, or UTF-32`;
  throw new InputError({ message, mend: "Unpack it first, or save it as YAML or JSON in UTF-8." });
}
