/** An error value of CEL: `||`, `&&`, `all` and `exists` may absorb it. Its text is the API server's. */
export class CelError extends Error {}

/** Ends the evaluation, whatever surrounds it. */
export class OverBudget extends Error {}

/** An expression that no cluster would accept. */
export class CompileError extends Error {}

export function fail(message: string): never {
  throw new CelError(message);
}

export const noOverload = (name?: string): never => fail(name ? `no such overload: ${name}` : "no such overload");

/** Gives a `CelError` as a value. */
export function attempt<T>(compute: () => T): T | CelError {
  try {
    return compute();
  } catch (error) {
    if (error instanceof CelError) return error;
    throw error;
  }
}
