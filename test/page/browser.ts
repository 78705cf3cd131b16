import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, afterEach, expect } from "vitest";
import { run, scratch } from "../support/programs.ts";

const browser = await chromium.launch({ executablePath: run("which", ["chromium"]).trim() });
afterAll(() => browser.close());

/** Errors, breaches of the content security policy, and requests for anything but the file or its own server. */
export const complaints = [];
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
  const isFile = url.startsWith("file:");
  const page = await browser.newPage({ viewport: { width: 1400, height: 800 }, ...options });
  const isOwn = (asked) =>
    asked.startsWith("data:") ||
    (isFile ? url.startsWith(asked.split("#")[0]) : asked.startsWith(new URL("/", url).href));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => complaints.push(message.text()));
  page.on("request", (request) => isOwn(request.url()) || complaints.push(request.url()));
  await page.goto(url);
  return page;
}

export const eventually = (read) => expect.poll(read, { timeout: 30_000 });

/** Waits until the text of what matches is as expected. */
export const textOf = (page, selector) =>
  eventually(async () => (await page.locator(selector).allTextContents()).join("\n"));

/** Presses a key, types into what that opens, and confirms. */
export async function answer(page, key, text, confirm = "Enter") {
  await page.locator("article").waitFor();
  await page.keyboard.press(key);
  await page.keyboard.type(text);
  await page.keyboard.press(confirm);
}
