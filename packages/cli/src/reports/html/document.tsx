// One file that needs nothing else. The verdicts are plain HTML, so they show even where scripts are not allowed.

import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { script, style } from "simsched:page";
import { idsToAssume, type RunResult } from "@simsched/core/internal";
import { renderToString } from "preact-render-to-string";
import { safeData } from "../../safe-text.ts";
import { VERSION } from "../../version.ts";
import { Report } from "./page/report.tsx";
import { DATA_ID, type PageData, ROOT_ID } from "./page-data.ts";

const hashOf = (source: string) => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;

export function htmlDocument(
  content: Omit<PageData, "version" | "unmodelled">,
  results: readonly Pick<RunResult, "unmodelled">[],
): string {
  const data = safeData({ ...content, version: VERSION, unmodelled: idsToAssume(results) });
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(style)}`,
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ];
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
${renderToString(<title>{`${data.title}: simsched ${data.command}`}</title>)}
<style>${style}</style>
</head>
<body>
<div id="${ROOT_ID}">${renderToString(<Report data={data} />)}</div>
<script id="${DATA_ID}" type="application/gzip">${gzipSync(JSON.stringify(data)).toString("base64")}</script>
<script type="module">${script}</script>
</body>
</html>
`;
}
