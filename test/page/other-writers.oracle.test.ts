// The workbench is not alone: other tabs and programs write too, and its server may die.
import { once } from "node:events";
import { join } from "node:path";
import { expect, test } from "vitest";
import { analysed, STRIPPED } from "../project/support.ts";
import { served } from "../serve/support.ts";
import { scratch } from "../support/programs.ts";
import { answer, complaints, textOf, visit } from "./browser.ts";

const ENDLESS_STEP = `export default {
  name: "endless",
  run() { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0); },
};`;

const stored = analysed(STRIPPED);
const plugin = join(scratch({ "endless.mjs": ENDLESS_STEP }), "endless.mjs");
const { url, server } = await served([stored.output, "--plugin", plugin]);
const storedName = (entry) => stored.open().model.functionAt(entry).name;

function renameByScript(entry, name) {
  const project = stored.open();
  project.rename(entry, name);
  project.commit();
}

test("edits of a second tab, a script and a text editor appear by themselves", async () => {
  const [first, second] = [await visit(`${url}#function/sub_1370`), await visit(`${url}#function/sub_1370`)];
  await textOf(first, "h1").toBe("function sub_1370");
  await answer(second, "n", "by_tab");
  await textOf(first, "h1").toBe("function by_tab");
  renameByScript("0x1370", "by_script");
  for (const page of [first, second]) await textOf(page, "h1").toBe("function by_script");
  stored.editText((text) => `<<<<<<< ours\n${text}`);
  await textOf(first, ".banner").toContain("model.yml");
  stored.editText((text) => text.replace("<<<<<<< ours\n", "").replace("Name: by_script", "Name: by_editor"));
  await textOf(first, "h1").toBe("function by_editor");
  await textOf(first, ".banner").toBe("");
});

test("what another writer changed meanwhile is replaced only after a warning", async () => {
  const page = await visit(`${url}#function/sub_13a0`);
  await answer(page, "n", "mine", "Shift");
  await textOf(page, "dialog h2").toBe("Rename function sub_13a0");
  renameByScript("0x13a0", "theirs");
  renameByScript("0x13f0", "elsewhere");
  await page.keyboard.press("Enter");
  await textOf(page, "dialog .notice").toContain('changed its name to "theirs"');
  expect(storedName(0x13a0)).toBe("theirs");
  await page.keyboard.press("Enter");
  await textOf(page, "h1").toBe("function mine");
  expect([storedName(0x13a0), storedName(0x13f0)]).toEqual(["mine", "elsewhere"]);
});

test("edits go on during an analysis, which can be cancelled", async () => {
  const page = await visit(`${url}#function/sub_1420`);
  await answer(page, "Control+k", "analyse again");
  await textOf(page, ".task").toContain("endless");
  await answer(page, "n", "meanwhile");
  await textOf(page, "h1").toBe("function meanwhile");
  await page.getByRole("button", { name: "Cancel" }).click();
  await textOf(page, ".analysis").toBe("");
  expect(storedName(0x1420)).toBe("meanwhile");
});

test("a killed server loses no edit that it confirmed, and the page says that it is gone", async () => {
  const page = await visit(`${url}#function/sub_1450`);
  const confirmed = page.waitForResponse(/api\/edit/);
  await answer(page, "n", "last_words");
  await confirmed;
  server.kill("SIGKILL");
  await once(server, "exit");
  expect(storedName(0x1450)).toBe("last_words");
  await textOf(page, ".banner").toContain("does not answer");
  await answer(page, "n", "too_late");
  await textOf(page, "dialog .notice").toContain("does not answer");
  expect(await page.locator("textarea").inputValue()).toBe("too_late");
  await page.close();
  expect(complaints.splice(0).filter((text) => !text.includes("net::ERR_"))).toEqual([]);
});
