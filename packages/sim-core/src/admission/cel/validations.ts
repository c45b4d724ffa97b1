import type { FieldPath } from "../../support/input-error.ts";
import type { Compiler, Expression } from "./compiler.ts";
import { CelError } from "./language/errors.ts";
import type { CelScope } from "./scope.ts";
import type { ValidationSpec } from "./specs.ts";

export interface Validation {
  path: FieldPath;
  expression: Expression;
  message?: string;
  messageExpression?: Expression;
}

export interface Violation {
  path: FieldPath;
  result: "fail" | "error";
  message: string;
}

const LONGEST_MESSAGE = 5 * 1024;

export function compileValidations(specs: ValidationSpec[], at: FieldPath, compiler: Compiler): Validation[] {
  return specs.map(({ expression, message, messageExpression }, index) => ({
    path: [...at, index],
    expression: compiler.expression(expression, [...at, index, "expression"]),
    message,
    messageExpression: messageExpression
      ? compiler.expression(messageExpression, [...at, index, "messageExpression"])
      : undefined,
  }));
}

/** Audit annotations are written nowhere, but one that cannot be evaluated is an error like any other. */
export function compileAuditAnnotations(
  specs: { valueExpression: string }[],
  at: FieldPath,
  compiler: Compiler,
): Validation[] {
  return specs.map(({ valueExpression }, index) => {
    const { text, program } = compiler.expression(valueExpression, [...at, index, "valueExpression"]);
    return {
      path: [...at, index],
      expression: { text, program: (scope, locals) => program(scope, locals) !== undefined },
    };
  });
}

function messageOf({ expression, message, messageExpression }: Validation, scope: CelScope): string {
  const computed =
    messageExpression && scope.evaluate(messageExpression, (value) => (typeof value === "string" ? value.trim() : ""));
  const isUsable = typeof computed === "string" && computed.length <= LONGEST_MESSAGE && !computed.includes("\n");
  return (isUsable && computed) || message?.trim() || `failed expression: ${expression.text.trim()}`;
}

/** As the API server evaluates and words them. They are found one at a time, so a caller may stop at the first. */
export function* violationsOf(validations: Validation[], scope: CelScope): Generator<Violation, undefined> {
  for (const validation of validations) {
    const { path, expression } = validation;
    const holds = scope.evaluate(expression, (value) => value === true);
    if (holds instanceof CelError) yield { path, result: "error", message: holds.message };
    else if (!holds) yield { path, result: "fail", message: messageOf(validation, scope) };
  }
}
