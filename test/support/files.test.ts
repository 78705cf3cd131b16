import { execFileSync } from "node:child_process";
import {
  existsSync,
  lstatSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import {
  readRegularBytes,
  readRegularText,
  replaceFile,
  stageFile,
  syncFolder,
} from "../../src/support/files.ts";

const folder = mkdtempSync(join(tmpdir(), "osteon-files-"));
const at = (name) => join(folder, name);
afterAll(() => rmSync(folder, { recursive: true }));

test("replacing a link leaves its target alone", () => {
  writeFileSync(at("target"), "precious");
  symlinkSync(at("target"), at("link"));
  replaceFile(at("link"), "new");
  syncFolder(folder);
  expect(lstatSync(at("link")).isFile()).toBe(true);
  expect([readRegularText(at("link")), readFileSync(at("target"), "utf8")]).toEqual(["new", "precious"]);
});

test("staging does not follow a link that leads nowhere", () => {
  symlinkSync(at("nowhere"), at("staged"));
  stageFile(at("staged"), at("replaced"), "new");
  expect([readRegularText(at("staged")), existsSync(at("nowhere"))]).toEqual(["new", false]);
});

test("a pipe or a device is refused without waiting", () => {
  execFileSync("mkfifo", [at("pipe")]);
  for (const path of [at("pipe"), "/dev/zero"])
    expect(() => readRegularBytes(path)).toThrow(`cannot read ${path}: it is a pipe or a device, not a file`);
});
