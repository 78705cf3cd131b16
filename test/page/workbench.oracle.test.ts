// One person at the workbench: each view and each edit, with real keys.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { analysed, STRIPPED } from "../project/support.ts";
import { served } from "../serve/support.ts";
import { compile, run, scratch } from "../support/programs.ts";
import { answer, eventually, saved, textOf, visit } from "./browser.ts";

const token = (page, text) => page.locator(".line > [data-mark]").getByText(text, { exact: true }).first();

async function edit(page, key, text, confirm) {
  await answer(page, key, text, confirm);
  await textOf(page, "dialog").toBe("");
}

describe("on a stored project", async () => {
  const stored = analysed(STRIPPED);
  const { url } = await served([stored.output]);
  /** What a new process reads in `model.yml`. */
  const storedCode = (entry) => stored.open().getArtifact("decompile", [entry]).text.trimEnd();
  const structOf = (entry, index) =>
    stored.open().model.functionAt(entry).prototype.definition.arguments[index].type.pointeeType.definition;

  test("C, instructions and the graph share one selection", async () => {
    const page = await visit(url);
    await answer(page, "g", "143c");
    await textOf(page, "h1").toBe("function sub_1420");
    await textOf(page, ".instruction.selected .address").toBe("0x143c");
    await textOf(page, ".line.selected").toContain("++");
    await page.keyboard.press("ArrowDown");
    await textOf(page, ".instruction.tied .address").toContain("0x1447");
    await page.locator(".instruction", { hasText: "0x1433" }).click();
    await textOf(page, ".line.selected").toContain("a1->field_0 = ");
    await answer(page, "g", "sub_14e0");
    await page.locator(".line", { hasText: "strcmp" }).locator(".number").click();
    await page.keyboard.press("Space");
    await textOf(page, ".canvas .selected").toContain("strcmp");
    await page.keyboard.press("Escape");
    await page.keyboard.press("Escape");
    await textOf(page, "h1").toBe("function sub_1420");
  });

  test("a string has its bytes and its uses, and a byte leads to its holder", async () => {
    const page = await visit(url);
    await answer(page, "5", "the mill");
    await textOf(page, ".characters .tied").toBe([..."the mill·"].join("\n"));
    await textOf(page, ".use .where").toMatch(/^main:\d+$/);
    await page.locator(".byte.tied + .byte:not(.tied)").click();
    await textOf(page, "h1").toBe('string "the forge"');
    await answer(page, "g", "data_4070");
    await textOf(page, ".byte.tied").toBe("00\n00\n00\n00");
    await textOf(page, ".filters").toContain("1 update");
  });

  test("a function, a parameter, a field and a struct are named, typed and commented", async () => {
    const page = await visit(`${url}#function/sub_1370`);
    await edit(page, "n", "reorder");
    await textOf(page, "h1").toBe("function reorder");
    await textOf(page, ".sidebar [aria-selected=true] .name").toBe("reorder");
    await edit(page, ";", "Asks for more.");
    for (const [old, name] of [
      ["a2", "quantity"],
      ["field_48", "from"],
      [/struct_\w+/.exec(storedCode("0x1370"))[0], "item"],
    ]) {
      await token(page, old).click();
      await edit(page, "n", name);
      await textOf(page, ".line > .selected").toBe(name);
    }
    await token(page, "field_0").click();
    await answer(page, "y", "uint1", "Shift");
    await textOf(page, ".completions .name").toMatch(/^uint16_t/);
    await edit(page, "Tab", "");
    await textOf(page, ".selected-type").toBe("uint16_t");
    await edit(page, ";", "The warning.");
    const code = storedCode("0x1370");
    expect(code).toMatch(/Asks for more[\s\S]*reorder\(.*item \*a1, double quantity\)/);
    expect(code).toMatch(/The warning.*\n.*printf\(/);
    expect(code).toContain("a1->from");
    await textOf(page, ".line").toBe(code);
    expect(structOf(0x1450, 3).fields.at(0).type.primitiveKind).toBe("Unsigned");
    await page.reload();
    await textOf(page, "h1").toBe("function reorder");
  });

  test("a refusal shows in place; undo, redo and the history follow each commit", async () => {
    const page = await visit(`${url}#function/sub_13a0`);
    const before = stored.text();
    await answer(page, "y", "int (no_such_type *x)");
    await textOf(page, "dialog .notice").toContain("no_such_type");
    expect(await page.locator("textarea").inputValue()).toBe("int (no_such_type *x)");
    await page.keyboard.press("Escape");
    expect(stored.text()).toBe(before);
    await edit(page, "n", "allocate");
    await page.keyboard.press("Control+z");
    await textOf(page, "h1").toBe("function sub_13a0");
    await textOf(page, ".toast").toBe('Undone: workbench named sub_13a0 "allocate".');
    expect(stored.text()).toBe(before);
    await page.keyboard.press("Control+Shift+z");
    await textOf(page, "h1").toBe("function allocate");
    await answer(page, "Control+k", "history");
    await textOf(page, ".commit:first-child").toMatch(/^workbenchnamedallocateUndo$/);
    await page.locator(".commit button").first().click();
    await textOf(page, ".commit.undone").toContain("Redo");
    expect(stored.text()).toBe(before);
  });

  test("keys that come before a slow page edit that page, and a late refusal still shows", async () => {
    const page = await visit(`${url}#function/main`);
    await textOf(page, "h1").toBe("function main");
    let held = [];
    await page.route(/api\/(page|edit)/, (route) => (held ? held.push(route) : route.continue()));
    const release = async () => {
      await eventually(() => held.length).toBe(1);
      const [route] = held;
      held = undefined;
      await route.continue();
    };
    await edit(page, "g", "sub_1550");
    await answer(page, "n", "ahead");
    await release();
    await textOf(page, "h1").toBe("function ahead");
    await textOf(page, "dialog").toBe("");
    expect(storedCode("0x1550")).toContain(" ahead(");
    held = [];
    await answer(page, "n", "main");
    await page.keyboard.press("Escape");
    await release();
    await textOf(page, ".toast").toContain("is in use");
  });

  test("a list of uses, and the history, follow a field through a rename", async () => {
    const page = await visit(`${url}#function/sub_1450`);
    await token(page, "field_40").click();
    await page.keyboard.press("x");
    await textOf(page, ".use mark").toBe("field_40\nfield_40");
    await edit(page, "n", "price");
    await textOf(page, ".uses h2").toMatch(/\.price$/);
    await textOf(page, ".use mark").toBe("price\nprice");
    await page.locator(".views a", { hasText: "History" }).click();
    await textOf(page, ".commit:first-child a").toMatch(/\.price$/);
  });

  test("an inferred name shows its reason, a local is named, and a number changes its spelling", async () => {
    const page = await visit(`${url}#function/sub_1450`);
    await token(page, "next").click();
    await textOf(page, ".inspector .reasons").toMatch(/^Name: .+Type: recovered from the code$/);
    await token(page, "result").click();
    await edit(page, "n", "fresh");
    expect(storedCode("0x1450")).toContain("return fresh;");
    await token(page, "80").click();
    await edit(page, "h", "");
    expect(storedCode("0x1450")).toContain("(0x50)");
    await textOf(page, ".line > .selected").toBe("0x50");
  });

  test("a struct has evidence, is edited as C, split and merged", async () => {
    const page = await visit(`${url}#function/sub_1420`);
    await page.locator("article").waitFor();
    for (const key of ["ArrowRight", "ArrowRight", "Enter"]) await page.keyboard.press(key);
    await textOf(page, ".facts").toContain("8 bytes · 2 fields");
    await eventually(() => page.locator(".line").nth(1).getAttribute("data-note")).toMatch(/1 write/);
    await page.getByRole("button", { name: "Why" }).click();
    await textOf(page, ".ties a").toContain("sub_1420.a1");
    await page.keyboard.press("Escape");
    await edit(page, "n", "location");
    await page.keyboard.press("e");
    await eventually(() => page.locator("textarea").inputValue()).toContain("field_4");
    await page.keyboard.press("Control+a");
    await page.keyboard.type("struct location {\n uint8_t shelf;\n int position; };");
    await page.keyboard.press("Escape");
    await textOf(page, "dialog .notice").toContain("Esc again discards");
    await page.keyboard.press("Control+Enter");
    await textOf(page, ".byte-map").toContain("position");
    expect(storedCode("0x1420")).toContain("a1->position = ");

    await answer(page, "g", "sub_1420");
    await token(page, "a1").click();
    await page.keyboard.press("s");
    await textOf(page, ".toast").toContain("own copy");
    expect(structOf(0x1420, 0).name).not.toBe("location");
    await textOf(page, ".line").toBe(storedCode("0x1420"));
    const copy = await page.locator(".code a.type").first().textContent();
    await answer(page, "g", "location");
    await textOf(page, "h1").toBe("struct location");
    await edit(page, "m", copy);
    expect(structOf(0x1420, 0).name).toBe("location");
  });

  test("a function is removed and added through the palette, with an analysis after each", async () => {
    const page = await visit(`${url}#function/sub_1710`);
    await answer(page, "Control+k", "remove the");
    await textOf(page, ".toast").toBe("Removed sub_1710.");
    await textOf(page, ".bar .analysis").toBe("");
    expect(stored.open().model.functions.named("sub_1710")).toBeUndefined();
    await answer(page, "Control+k", "add a function");
    await page.keyboard.type("0x1710 clear");
    await page.keyboard.press("Enter");
    await textOf(page, "h1").toBe("function clear");
    await textOf(page, ".bar .analysis").toBe("");
    await textOf(page, ".line").toBe(storedCode("clear"));
    expect(storedCode("clear")).toContain("free(");
  });
});

test("a binary becomes a project, hostile names stay text, and another build shows as a diff", async () => {
  const name = '</script><img/src=x>"&\x1b';
  const shown = '</script><img/src=x>"&\\u{1b}';
  const build = (limit) => {
    const source = `int puts(const char *); int odd(int n) { return n > ${limit} && puts("<img src=x>"); }
      int main(int count) { return odd(count); }`;
    const binary = compile(source);
    run("objcopy", ["--redefine-sym", `odd=${name}`, binary]);
    return binary;
  };
  const cwd = scratch();
  const page = await visit((await served([build(3), "--against", build(7)], { cwd })).url);
  await answer(page, "g", "</script>");
  await textOf(page, "h1").toBe(`function ${shown}`);
  expect(existsSync(join(cwd, "program.osteon", "model.yml"))).toBe(true);
  await textOf(page, ".disassembly").toContain("<img src=x>");
  await page.keyboard.press("Space");
  await textOf(page, ".canvas").toContain("<img src=x>");
  await edit(page, ";", "*/ <img src=y>");
  await textOf(page, ".line").toContain("<img src=y>");
  expect(readFileSync(join(cwd, "program.osteon", "model.yml"), "utf8")).toContain("*/ <img src=y>");
  expect(await page.locator("img").count()).toBe(0);
  await page.locator(".views a", { hasText: "Diff" }).click();
  await textOf(page, ".patch .removed").toMatch(/ [34]\b/);
  await textOf(page, ".patch .added").toMatch(/ [78]\b/);
  expect(await page.locator("img").count()).toBe(0);
});

test("classes show as a tree, and lead to their methods and fields, in the report too", async () => {
  const source = `struct Shape { virtual int area() = 0; int id; };
    struct Box : Shape { int area() override; int side; };
    int Box::area() { return side * side; }
    int main() { return (new Box)->area(); }`;
  const { output, project } = analysed(compile(source, { compiler: "g++" }));
  for (const url of [(await served([output])).url, saved(project.getArtifact("report").text)]) {
    const page = await visit(`${url}#classes`);
    await textOf(page, ".sidebar .name").toMatch(/Box::area\n[\s\S]*_fini/);
    await textOf(page, ".master > .list .name").toBe("Shape\n  Box");
    await textOf(page, ".members").toContain("(pure)");
    await page.keyboard.press("ArrowDown");
    await textOf(page, ".members h2").toMatch(/^Bases\nVtable at 0x\w+\nMethods$/);
    await page.locator(".members a", { hasText: "area" }).first().click();
    await textOf(page, "h1").toContain("Box::area");
    await page.keyboard.press("Escape");
    await page.getByRole("link", { name: "Fields" }).click();
    await textOf(page, "h1").toBe("struct Box");
  }
});
