// How long pictures take to draw, and how quick the report is in Chromium.
import { statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { untilPainted, withChromium } from "./support/chromium.ts";
import { corpus } from "./support/corpus.ts";
import { osteon, scratch, seconds } from "./support/measure.ts";
import type { Table } from "./support/table.ts";

/** For each binary, a large struct and a large function. */
const SUBJECTS = [
  { name: "lua", struct: "global_State", fn: "luaV_execute" },
  { name: "db", struct: "__db_env", fn: "__rep_process_message_int" },
];
const QUERIES = ["g", "get", "get_", "lock", "0x1", "return", "no such text"];

function browse(file: string, hashes: readonly string[]): Promise<number[]> {
  return withChromium(async (page) => {
    await page.goto(pathToFileURL(file).href);
    await page.waitForFunction("document.querySelector('article') !== null");
    const load: number = await page.evaluate("performance.now()");
    const searches: number[] = [];
    for (const query of QUERIES) {
      const type = `const box = document.querySelector("input"); box.value = "${query}"; box.dispatchEvent(new Event("input")); await null`;
      searches.push(await untilPainted(page, type, `document.querySelector(".sidebar[aria-busy=false]")`));
    }
    const visits: number[] = [];
    for (const hash of hashes) {
      const go = `await new Promise((done) => { addEventListener("hashchange", done); location.hash = "${hash}"; })`;
      visits.push(await untilPainted(page, go));
    }
    return [load, Math.max(...searches), ...visits];
  });
}

export default async function (): Promise<Table[]> {
  const [drawing, browsing]: (string | number)[][][] = [[], []];
  for (const { name, struct, fn } of SUBJECTS) {
    const { binary, debugDirectory } = corpus(name);
    const [project, output] = [join(scratch(), name), join(scratch(), "output.html")];
    osteon(["analyze", binary, "--debug-dir", debugDirectory, "-o", project]);
    const requests = [["layout-svg", struct], ["types-svg"], ["cfg-svg", fn], ["calls-svg", fn], ["report"]];
    const times = requests.map(([artifact, ...entities]) =>
      seconds(() => osteon(["artifact", artifact, project, ...entities, "-o", output])),
    );
    drawing.push([name, ...times]);
    browsing.push([
      name,
      statSync(output).size / 1e6,
      ...(await browse(output, [`struct/${struct}`, `function/${fn}`])),
    ]);
  }
  return [
    {
      title: "Seconds to draw, as a whole process, from a project with debug info and no cached C",
      columns: ["Binary", "layout-svg", "types-svg", "cfg-svg", "calls-svg", "report"],
      rows: drawing,
    },
    {
      title: "The report in Chromium",
      columns: ["Binary", "MB", "Load, ms", "Slowest search, ms", "Large struct, ms", "Large function, ms"],
      rows: browsing,
    },
  ];
}
