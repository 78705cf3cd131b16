import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { afterThisFile } from "../support/clean-ups.ts";
import { run, scratch } from "../support/programs.ts";

let launched: Promise<Browser> | undefined;

async function launch() {
  const browser = await chromium.launch({ executablePath: run("which", ["chromium"]).trim() });
  afterThisFile(() => {
    launched = undefined;
    return browser.close();
  });
  return browser;
}

/** Errors, breaches of the content security policy, and requests for anything but the file or its own server. */
export const complaints = [];

export function saved(html) {
  const path = join(scratch(), "report.html");
  writeFileSync(path, html);
  return pathToFileURL(path).href;
}

export async function visit(url, options = {}) {
  const isFile = url.startsWith("file:");
  launched ??= launch();
  const page = await (await launched).newPage({ viewport: { width: 1400, height: 800 }, ...options });
  onTestFinished(async () => {
    await page.context().close();
    expect(complaints.splice(0)).toEqual([]);
  });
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
