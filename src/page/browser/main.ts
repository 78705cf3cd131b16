// The report's own script. The build bundles it, and src/page/report/html.ts puts it in each report.
import type { ReportData } from "../report/data.ts";
import { App } from "./app.ts";
import { Catalogue } from "./catalogue.ts";

function readContents(): Promise<ReportData> {
  const packed = atob(document.getElementById("contents")?.textContent ?? "");
  const bytes = new Uint8Array(packed.length);
  for (let index = 0; index < packed.length; index++) bytes[index] = packed.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

void readContents().then((report) => new App(new Catalogue(report)).start());
