// GitHub Actions' workflow commands, which put each failure at its line in a pull request.
import { relative, resolve } from "node:path";
import { safeText } from "../safe-text.ts";
import type { ResultTable } from "./result-table.ts";

const message = (text: string) => safeText(text).replaceAll("%", "%25");
const property = (text: string) => message(text).replaceAll(":", "%3A").replaceAll(",", "%2C");

export function githubAnnotations(sheets: readonly ResultTable[]): string {
  const root = process.env.GITHUB_WORKSPACE ?? process.cwd();
  const lines = sheets.flatMap(({ scenario, rows }) =>
    rows.flatMap(({ variant, cells }) =>
      cells
        .filter(({ status }) => status !== "ok")
        .map(({ name, verdict, detail, location }) => {
          const file = location && property(relative(root, resolve(location.file)).replaceAll("\\", "/"));
          const place = location ? `file=${file},line=${location.line},col=${location.column},` : "";
          return `::error ${place}title=${property(`${scenario}, ${variant}: ${name} ${verdict}`)}::${message(detail)}\n`;
        }),
    ),
  );
  return lines.join("");
}
