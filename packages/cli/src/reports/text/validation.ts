import { counted, describeProblem, type Remark, type Validation } from "@simsched/core/internal";
import { dim, green, red, yellow } from "./style.ts";

function remarkLine(remark: Remark): string {
  if (remark.kind === "assumption") return `${dim("note:")} ${describeProblem(remark)}`;
  if (remark.kind !== "unmodelled") return `${yellow("warning:")} ${describeProblem(remark)}`;
  return `${yellow("not modelled:")} ${describeProblem({ ...remark, mend: `To accept that, add ${remark.id} to \`assume\`.` })}`;
}

function summaryLine({ name, variants, problems, warnings }: Validation): string {
  const warned = warnings.filter(({ kind }) => kind !== "assumption").length;
  const counts = [variants.length > 1 && counted(variants.length, "variant"), warned > 0 && counted(warned, "warning")];
  const verdict = problems.length > 0 ? red(`has ${counted(problems.length, "mistake")}`) : green("is valid");
  return [`${name} ${verdict}`, ...counts].filter(Boolean).join(", ");
}

/** The mistakes themselves go to standard error, as with every command. */
export const validationText = (validations: readonly Validation[]): string[] =>
  validations.flatMap((validation) => [...validation.warnings.map(remarkLine), summaryLine(validation)]);
