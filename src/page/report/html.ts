/** The report as one file: the page's script and styles, and the contents, compressed. */
import { createHash } from "node:crypto";
import { deflateSync } from "node:zlib";
import { darkRules, paletteVariables } from "../../draw/svg/palette.ts";
import { escapeMarkup } from "../../draw/text.ts";
import { readText } from "../../support/files.ts";
import { packagePath } from "../../support/package-path.ts";
import type { ReportData } from "./data.ts";

function hashSource(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

/** The policy lets nothing run but that script, and lets nothing be fetched. */
export function printReport(report: ReportData): string {
  const script = readText(packagePath("dist", "report-page.js"));
  const style = paletteVariables() + darkRules() + readText(packagePath("dist", "report-style.css"));
  const policy = `default-src 'none'; script-src ${hashSource(script)}; style-src ${hashSource(style)}; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeMarkup(report.name)}</title>
<style>${style}</style>
</head>
<body>
<noscript>This report needs JavaScript.</noscript>
<script type="application/octet-stream" id="contents">${deflateSync(JSON.stringify(report)).toString("base64")}</script>
<script>${script}</script>
</body>
</html>
`;
}
