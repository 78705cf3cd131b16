import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, afterEach, expect } from "vitest";
import { run, scratch } from "../support/programs.ts";

const browser = await chromium.launch({ executablePath: run("which", ["chromium"]).trim() });
afterAll(() => browser.close());

/** Errors, breaches of the content security policy, and requests for anything but the file. */
const complaints = [];
afterEach(async () => {
  for (const context of browser.contexts()) await context.close();
  expect(complaints.splice(0)).toEqual([]);
});

export function saved(html) {
  const path = join(scratch(), "report.html");
  writeFileSync(path, html);
  return pathToFileURL(path).href;
}

export async function visit(url, options = {}) {
  const page = await browser.newPage({ offline: true, viewport: { width: 1400, height: 800 }, ...options });
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => complaints.push(message.text()));
  page.on(
    "request",
    (request) => url.startsWith(request.url().split("#")[0]) || complaints.push(request.url()),
  );
  await page.goto(url);
  return page;
}

/** Waits until the text of what matches is as expected. */
export const textOf = (page, selector) =>
  expect.poll(async () => (await page.locator(selector).allTextContents()).join("\n"), { timeout: 30_000 });
