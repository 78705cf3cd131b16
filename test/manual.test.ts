import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../src/support/package-path.ts";

const pagesIn = (folder) =>
  readdirSync(packagePath(folder)).flatMap((name) => (name.endsWith(".md") ? packagePath(folder, name) : []));
const proseOf = (path) => readFileSync(path, "utf8").replace(/^```.*?^```/gms, "");
const anchorsOf = (path) =>
  Array.from(proseOf(path).matchAll(/^#+ (.*)$/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link in the docs leads somewhere", () => {
  const broken = [".", "docs", "docs/internals", "examples/boards"].flatMap(pagesIn).flatMap((page) =>
    Array.from(
      proseOf(page)
        .replace(/`.*?`/g, "")
        .matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g),
    ).flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test("the user's manual stays short", () => {
  const words = pagesIn("docs").flatMap((page) => readFileSync(page, "utf8").split(/\s+/));
  expect(words.length).toBeLessThan(9000);
});
