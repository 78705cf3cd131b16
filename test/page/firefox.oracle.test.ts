// A sample of the workbench and the report in Firefox. Playwright drives only its own builds of that, and Puppeteer
// drives the system's.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { launch } from "puppeteer-core";
import { afterAll, expect, test } from "vitest";
import { analysed } from "../project/support.ts";
import { served } from "../serve/support.ts";
import { run } from "../support/programs.ts";

const stored = analysed();
const executablePath = run("which", ["firefox-esr"]).trim();
const browser = await launch({ browser: "firefox", executablePath, timeout: 120_000 });
afterAll(() => browser.close());
const page = await browser.newPage();
await page.setViewport({ width: 1400, height: 800 });

const textOf = (selector) =>
  expect.poll(() => page.$$eval(selector, (all) => all.map((each) => each.textContent).join("\n")), {
    timeout: 60_000,
  });

test("the workbench goes to a function, renames it, lists its uses and undoes", async () => {
  await page.goto((await served([stored.output])).url);
  await textOf("article h1").toBe("binary");
  await page.keyboard.type("gsupplier_new\n");
  await textOf("h1").toBe("function supplier_new");
  await page.keyboard.type("nhire\n");
  await textOf("h1").toBe("function hire");
  expect(stored.text()).toContain("Name: hire");
  await textOf("dialog").toBe("");
  await page.keyboard.type("x");
  await textOf(".filters").toBe("2 uses");
  await page.keyboard.press("Enter");
  await textOf(".line.selected").toContain('hire("the mill"');
  await textOf(".instruction.tied").toContain("hire");
  await page.keyboard.down("Control");
  await page.keyboard.press("z");
  await page.keyboard.up("Control");
  await textOf(".line.selected").toContain('supplier_new("the mill"');
  expect(stored.text()).not.toContain("hire");
});

test("the report leads from a field to its uses", async () => {
  const file = join(stored.folder, "report.html");
  writeFileSync(file, stored.project.getArtifact("report").text);
  await page.goto(`${pathToFileURL(file)}#struct/item/price`);
  await textOf(".byte-map .selected").toContain("price");
  await textOf(".filters").toContain("1 write");
  await page.keyboard.type("n");
  await textOf(".line.selected").toContain("->price = ");
});
