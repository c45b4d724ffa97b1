// The numbers and names of ports, which containers, probes and Services share.
import type { FieldPath } from "../../support/input-error.ts";
import { type Errors, invalid, NO_ERRORS } from "./field-errors.ts";

export const PROTOCOLS = ["SCTP", "TCP", "UDP"];

const NAME_FAULTS = [
  [/^.{16}/, "must be no more than 15 characters"],
  [/[^-a-z0-9]/, "must contain only alpha-numeric characters (a-z, 0-9), and hyphens (-)"],
  [/^[^a-z]*$/, "must contain at least one letter (a-z)"],
  [/--/, "must not contain consecutive hyphens"],
  [/^-|-$/, "must not begin or end with a hyphen"],
] as const;

/** Text is a name, even if it is all digits. */
export function portErrors(path: FieldPath, port: number | string): Errors {
  if (typeof port === "string")
    return NAME_FAULTS.filter(([fault]) => fault.test(port)).map(([, detail]) => invalid(path, port, detail));
  return port < 1 || port > 65535 ? [invalid(path, port, "must be between 1 and 65535, inclusive")] : NO_ERRORS;
}
