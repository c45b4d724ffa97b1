/** A patch that is malformed or does not fit its target. The message names places, never values. */
export class PatchError extends Error {
  override readonly name = "PatchError";
}
