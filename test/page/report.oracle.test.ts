import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project } from "../../src/project/index.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { open } from "../draw/support.ts";
import { STRIPPED, WITH_DEBUG_INFO } from "../project/support.ts";
import { examplesOf, runExample } from "../support/doc-examples.ts";
import { compile, run, scratch } from "../support/programs.ts";
import { answer, eventually, saved, textOf, visit } from "./browser.ts";

const reportOf = (project) => saved(project.getArtifact("report").text);
const inventory = open(WITH_DEBUG_INFO);
const report = reportOf(inventory);

const search = (page, query) => answer(page, "/", query);

/** Searches for a struct, clicks a field in its byte map, and goes to the first line that writes it. */
async function followField(page, struct, field) {
  await search(page, struct);
  await textOf(page, "h1").toBe(`struct ${struct}`);
  await page.locator(`.byte-map a[href$="/${struct}/${field}"] .cell`).click();
  await textOf(page, ".uses h2").toBe(`Uses of ${struct}.${field}`);
  await textOf(page, ".uses .filters").toMatch(/\d+ writes?.*\d+ reads?/);
  await page.locator(".use").first().click();
  await textOf(page, ".line.selected").toMatch(new RegExp(`(->|\\.)${field} = `));
}

test("a search leads to a struct, a field to its uses, and the back button home", async () => {
  const page = await visit(report);
  await followField(page, "item", "price");
  await textOf(page, "h1").toBe("function inventory_add");
  await page.keyboard.press("n");
  await textOf(page, ".line.selected").toMatch(/\* item->price/);
  await page.goBack();
  await page.goBack();
  await textOf(page, "a.field.selected").toBe("price");
  await page.goBack();
  await textOf(page, ".uses").toBe("");
  await page.goBack();
  await textOf(page, "h1").toBe("inventory");
});

test("a function's page has its very C, with links, callers and callees", async () => {
  const page = await visit(`${report}#function/inventory_add/3`);
  const text = inventory.getArtifact("decompile", ["inventory_add"]).text.trimEnd();
  await textOf(page, ".line").toBe(text);
  await textOf(page, ".line.selected").toBe(text.split("\n")[2]);
  await textOf(page, ".callers a").toBe("main");
  await textOf(page, ".callees a").toBe("allocate\nsnprintf\nlocation_assign");
  await textOf(page, ".code span:is(.function, .field, .global)").toBe("");
  await page.locator(".code a.type", { hasText: "inventory" }).click();
  await textOf(page, "h1").toBe("struct inventory");
  await page.goto(`${report}#variable/statistics`);
  await textOf(page, ".use").toMatch(/updateinventory_find:\d+statistics\.lookups\+\+/);
  await page.goto(`${report}#function/%zz`);
  await textOf(page, ".notice").toContain("nothing at");
});

test("a search finds strings, fields and addresses", async () => {
  const page = await visit(report);
  await search(page, "out of memory");
  await textOf(page, ".line").toContain('"out of memory');
  await textOf(page, ".use .where").toMatch(/^allocate:\d+$/);
  await search(page, "UNIT_CRATES");
  await textOf(page, ".uses h2").toBe("Uses of unit.UNIT_CRATES");
  await search(page, "supplier.rating");
  await textOf(page, ".uses h2").toBe("Uses of supplier.rating");
  const { address } = inventory.model.functions.named("reorder");
  await search(page, `0x${address.toString(16)}`);
  await textOf(page, "h1").toBe("function reorder");
  await search(page, (address + 9n).toString(16).padStart(8, "0"));
  await textOf(page, ".line.selected").toContain("printf(");
  await search(page, "amount.pieces = 1200");
  await textOf(page, "h1").toBe("function main");
  await page.keyboard.press("2");
  expect(await page.locator(".search").inputValue()).toBe("");
  await textOf(page, ".tab[aria-pressed=true]").toBe("Types");
});

test("the list of uses keeps its row and its filter through Back and a reload", async () => {
  const page = await visit(`${report}#struct/item/next`);
  const row = ".use[aria-selected=true] .where";
  await page.locator(".filters .chip", { hasText: "reads" }).click();
  const reads = await page.locator(".use .where").allTextContents();
  for (const read of reads.slice(0, 3)) {
    await page.keyboard.press("n");
    await textOf(page, row).toBe(read);
  }
  await page.goBack();
  await textOf(page, row).toBe(reads[1]);
  await page.reload();
  await textOf(page, row).toBe(reads[1]);
  await textOf(page, ".use .where").toBe(reads.join("\n"));
  await page.keyboard.press("n");
  await textOf(page, row).toBe(reads[2]);
});

test("the keyboard goes on from where a search or a list led", async () => {
  const page = await visit(report);
  await search(page, "->unit = ");
  await textOf(page, ".line.selected").toContain("->unit = ");
  await page.keyboard.press("Tab");
  await textOf(page, ":focus").toBe("unit");
  await search(page, "allocate");
  await textOf(page, "h1").toBe("function allocate");
  await page.keyboard.press("x");
  await textOf(page, ".use .where").toMatch(/^supplier_new:\d+\ninventory_add:\d+$/);
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await textOf(page, "h1").toBe("function inventory_add");
});

test("links lead to the very spot, and the frame stays usable", async () => {
  const page = await visit(`${report}#struct/item`, { viewport: { width: 900, height: 500 } });
  await page.locator('.byte-map a[href$="location.position"] .cell').click();
  await textOf(page, ".uses h2").toBe("Uses of location.position");
  await textOf(page, "h1").toBe("struct item");
  await page.goto(`${report}#function/inventory_clear`);
  await page.locator(".callers a").click();
  await textOf(page, ".line.selected").toContain("inventory_clear(");
  await eventually(() => page.locator(".source").evaluate((pane) => pane.scrollTop)).toBeGreaterThan(0);
  expect((await page.locator("h1").boundingBox()).y).toBeGreaterThan(0);
  await page.locator(".menu").click();
  expect(await page.locator(".sidebar").isVisible()).toBe(false);
  for (const place of ["function/main/999", "struct/item/colour"]) {
    await page.goto(`${report}#${place}`);
    await textOf(page, ".notice").toContain(`has nothing at "${place.split("/")[2]}"`);
  }
});

test.each(["light", "dark"])("calls stand out and the gutter is legible, in %s", async (colorScheme) => {
  const page = await visit(`${report}#function/inventory_add`, { colorScheme });
  const colour = (selector, property = "color") =>
    page
      .locator(selector)
      .first()
      .evaluate((element, name) => getComputedStyle(element)[name], property);
  // As WCAG 2 defines it.
  const luminance = (rgb) =>
    rgb
      .match(/\d+/g)
      .map((value) => (value <= 10 ? value / 255 / 12.92 : ((value / 255 + 0.055) / 1.055) ** 2.4))
      .reduce((sum, value, channel) => sum + value * [0.2126, 0.7152, 0.0722][channel], 0.05);
  const ratio = luminance(await colour(".number")) / luminance(await colour("body", "backgroundColor"));
  expect(Math.max(ratio, 1 / ratio)).toBeGreaterThan(4.5);
  expect([await colour(".line"), await colour(".local")]).not.toContain(await colour("a.function"));
});

test("a recovered field leads to its uses, in a dark and narrow window", async () => {
  const page = await visit(reportOf(open(STRIPPED)), {
    colorScheme: "dark",
    viewport: { width: 400, height: 700 },
  });
  await page.locator(".ranking a").first().click();
  await page.locator(".code a.field").first().click();
  const field = await page.locator("a.field.selected").textContent();
  await page.locator(".use").first().click();
  await textOf(page, ".line.selected").toContain(field);
  const { width, background } = await page.evaluate(() => ({
    width: document.documentElement.scrollWidth,
    background: getComputedStyle(document.body).backgroundColor,
  }));
  expect(width).toBe(400);
  expect(Math.max(...background.match(/\d+/g))).toBeLessThan(40);
  await page.locator(".menu").click();
  expect(await page.locator(".sidebar").isVisible()).toBe(true);
});

test("links work inside a notebook's frame", async () => {
  const source = inventory.getArtifact("report").text.replaceAll("&", "&amp;").replaceAll('"', "&quot;");
  const page = await visit(
    saved(`<iframe sandbox="allow-scripts" width="1200" height="700" srcdoc="${source}"></iframe>`),
  );
  const frame = page.frameLocator("iframe");
  await frame.locator(".sidebar a", { hasText: "reorder" }).click();
  await textOf(frame, "h1").toBe("function reorder");
});

test("names stay text, in the report and in pictures, which are well formed", async () => {
  const [name, shown] = ['</script><b>"&\\N\x1b\u202e', '</script><b>"&\\N\\u{1b}\\u{202e}'];
  const binary = compile(
    "struct box { int size; struct box *next; } box; int odd(struct box *b) { return b->size; } int main(void) { return odd(&box); }",
    { flags: ["-g"] },
  );
  const symbols = `${binary}<b>`;
  run("objcopy", ["--strip-debug", "--redefine-sym", `odd=${name}`, binary, symbols]);
  const project = open(symbols);
  project.declare("struct box { int size; struct box *next; };");
  const box = project.model.typeDefinitions.named("box");
  box.name = box.comment = box.fields.at(0).name = name;

  const page = await visit(reportOf(project));
  await search(page, "</script><b>");
  await textOf(page, "h1").toBe(`function ${shown}`);
  await page.locator(".tab", { hasText: "Types" }).click();
  await page.locator(".sidebar .row").first().click();
  await textOf(page, "h1").toBe(`struct ${shown}`);
  expect(await page.locator("b").count()).toBe(0);
  expect(await page.title()).toBe(`${shown} · program<b>`);

  const pictures = [
    ["cfg-svg", name],
    ["calls-svg", name],
    ["calls-svg", "main"],
    ["layout-svg", box],
    ["types-svg", box],
  ];
  const svgs = pictures.map(([artifact, entity]) => project.getArtifact(artifact, [entity]).text);
  const blank = await visit(saved(""));
  const parsed = await blank.evaluate(
    (texts) =>
      texts.map((text) => {
        const svg = new DOMParser().parseFromString(text, "image/svg+xml");
        return {
          strays: svg.querySelectorAll("parsererror, b, script").length,
          text: svg.documentElement.textContent,
        };
      }),
    [...svgs, readFileSync(packagePath("docs/images/layout.svg"), "utf8")],
  );
  expect(parsed.map(({ strays }) => strays)).toEqual([0, 0, 0, 0, 0, 0]);
  for (const { text } of parsed.slice(0, 3)) expect(text).toContain(shown);
  expect(parsed[5].text).toContain("recovered from the code");
});

test("a binary that cannot be lifted still has its types and prototypes", async () => {
  const source = "struct pair { char a; long b; }; long second(struct pair *pair) { return pair->b; }";
  const project = open(compile(source, { flags: ["-m32", "-g", "-shared", "-nostdlib"] }));
  const page = await visit(reportOf(project));
  await textOf(page, ".notice").toContain("cannot lift x86 code");
  await search(page, "second");
  await textOf(page, ".line").toBe("int second(struct pair *pair);");
  await page.locator(".code a.type").click();
  await textOf(page, ".byte-map title").toBe(
    "a: char, 1 byte at 0x0\npadding: 3 bytes at 0x1\nb: int, 4 bytes at 0x4",
  );
  expect(project.getArtifact("layout-svg", ["pair"]).text).not.toContain("no use");
});

test("the manual's commands make files", () => {
  const folder = scratch({ "examples/inventory": readFileSync(WITH_DEBUG_INFO) });
  const { commands } = examplesOf("internals/pictures.md");
  expect(commands).toHaveLength(5);
  for (const { line } of commands) {
    runExample(line, folder);
    expect(readFileSync(join(folder, line.split(" ").at(-1)), "utf8")).toMatch(/^<(svg|!doctype)/);
  }
});

// A folder that holds Debian's liblua5.4 as `binary`, and its debug files in `debug`.
const lua = process.env.OSTEON_LUA;
if (lua !== undefined)
  test("a field of Lua's leads to its uses", async () => {
    const project = Project.openSync(join(lua, "binary"), {
      debugDirectories: [join(lua, "debug")],
      warn: () => {},
    });
    const page = await visit(reportOf(project));
    await followField(page, "Table", "alimit");
    expect(await page.locator(".sidebar .row").count()).toBeLessThan(100);
  });
