/** A predicate or an async function would otherwise pass for a reason, or for the lack of one. */
export function refusalMessageOf(answer: unknown, author: string): string | undefined {
  if (answer === undefined || (typeof answer === "string" && answer !== "")) return answer;
  const given = answer instanceof Promise ? "a promise" : JSON.stringify(answer);
  throw new TypeError(`${author} returned ${given}; it must return what is wrong as text, or undefined if nothing is`);
}
