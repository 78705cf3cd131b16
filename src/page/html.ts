/** The page as one file, with its script and styles: a report, which carries its contents, or the workbench. */
import { createHash } from "node:crypto";
import { deflateSync } from "node:zlib";
import { darkRules, paletteVariables } from "../draw/svg/palette.ts";
import { escapeMarkup } from "../draw/text.ts";
import { readText } from "../support/files.ts";
import { packagePath } from "../support/package-path.ts";
import type { ReportData } from "./report/data.ts";

function hashSource(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

/** The policy lets nothing run but that script, and lets nothing be fetched but from `connect`. */
function printPage(title: string, connect: "'none'" | "'self'", contents = ""): string {
  const script = readText(packagePath("dist", "page-script.js"));
  const style = paletteVariables() + darkRules() + readText(packagePath("dist", "page-style.css"));
  const policy = `default-src 'none'; script-src ${hashSource(script)}; style-src ${hashSource(style)}; connect-src ${connect}; img-src data:; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">
<title>${escapeMarkup(title)}</title>
<style>${style}</style>
</head>
<body>
<noscript>This page needs JavaScript.</noscript>
${contents}<script>${script}</script>
</body>
</html>
`;
}

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16" fill="none" stroke="#3d82e8" stroke-width="1.6"><circle cx="8" cy="8" r="7"/><circle cx="8" cy="8" r="3"/></svg>`;

export function printReport(report: ReportData): string {
  const packed = deflateSync(JSON.stringify(report)).toString("base64");
  const contents = `<script type="application/octet-stream" id="contents">${packed}</script>\n`;
  return printPage(report.overview.name, "'none'", contents);
}

export const printWorkbench = (): string => printPage("Osteon", "'self'");
