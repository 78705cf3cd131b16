// Drives the workbench, and times each action in the page itself.
import { once } from "node:events";
import type { Page } from "playwright-core";
import { Project } from "../../src/project/index.ts";
import { untilPainted, withChromium } from "../support/chromium.ts";
import { startWorkbench } from "../support/workbench.ts";

const FUNCTIONS = 31;
const EDITS = 9;
const STARTS = 3;
const QUERIES = ["g", "get", "lock", "txn_begin", "sub_1", "field_8", "mutex", "cursor", "_open"];
/** A reader looks at a page before the next key, and meanwhile its other panes fill. */
const READING_MILLISECONDS = 400;

const CONFIRM = `document.querySelector("textarea").dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }))`;
const holds = (selector: string, text: string): string =>
  `document.querySelector("${selector}")?.textContent.toLowerCase().includes("${text.toLowerCase()}")`;

/** The names of functions with a parameter, spread evenly by address. None has been decompiled. */
function sampleOf(folder: string): string[] {
  const project = Project.openSync(folder);
  const all = project.model.functions.filter(({ signature }) => (signature?.arguments.length ?? 0) > 0);
  project.close();
  return Array.from({ length: FUNCTIONS + STARTS }, (_, index) => {
    const { name, address } = all[Math.floor(((index + 0.5) * all.length) / (FUNCTIONS + STARTS))];
    return name || `sub_${address.toString(16)}`;
  });
}

async function timeEdit(page: Page, key: string, text: string): Promise<number> {
  await page.keyboard.press(key);
  await page.locator("textarea").fill(text);
  await page.waitForTimeout(READING_MILLISECONDS);
  const time = await untilPainted(page, CONFIRM, holds(".code", text));
  await page.locator("dialog").waitFor({ state: "detached" });
  return time;
}

async function timeSession(page: Page, names: readonly string[]): Promise<Record<string, number[]>> {
  const [opens, renames, retypes, searches]: number[][] = [[], [], [], []];
  for (const [index, name] of names.entries()) {
    await page.waitForTimeout(READING_MILLISECONDS);
    opens.push(await untilPainted(page, `location.hash = "function/${name}"`, holds("h1", name)));
    if (index < names.length - EDITS) continue;
    renames.push(await timeEdit(page, "n", `renamed_${index}`));
    await page.locator(".code .local").first().click();
    retypes.push(await timeEdit(page, "y", "const int16_t *"));
  }
  for (const query of QUERIES) {
    await page.waitForTimeout(READING_MILLISECONDS);
    const type = `const box = document.querySelector(".search"); box.value = "${query}"; box.dispatchEvent(new Event("input")); await null`;
    searches.push(await untilPainted(page, type, `document.querySelector(".sidebar[aria-busy=false]")`));
  }
  return { "Open a function": opens, Rename: renames, Retype: retypes, Search: searches };
}

/** Milliseconds, by action. It edits the project. */
export function timeWorkbench(folder: string): Promise<Record<string, number[]>> {
  const names = sampleOf(folder);
  return withChromium(async (page) => {
    const starts: number[] = [];
    let session = {};
    for (const name of names.splice(0, STARTS)) {
      const started = performance.now();
      const { url, server } = await startWorkbench([folder, "--no-browser"]);
      try {
        await page.goto(`${url}#function/${name}`);
        await untilPainted(page, "", holds("h1", name));
        starts.push(performance.now() - started);
        if (starts.length === STARTS) session = await timeSession(page, names);
      } finally {
        server.kill();
        await once(server, "exit");
      }
    }
    return { "From the command to the first function": starts, ...session };
  });
}
