// What differs between Linux, macOS and Windows. The GitHub workflow runs this on all three.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { hostPath, pythonPath } from "../python/host/paths.ts";

test.each([
  ["C:\\work\\a.py", "/C:/work/a.py", "C:\\work\\a.py"],
  ["/C:/here/d:/there", "/d:/there", "d:\\there"],
  ["/C:", "/C:", "C:\\"],
  ["..\\a", "../a", "..\\a"],
  ["\\\\server\\share\\a", "//server/share/a", "\\\\server\\share\\a"],
])("on Windows, %s is %s to Python", (given, inPython, onHost) => {
  expect([pythonPath(given, true), hostPath(given, true)]).toEqual([inPython, onHost]);
  expect([pythonPath(given, false), hostPath(given, false)]).toEqual([given, given]);
});

const SCRIPT = `
import os, sys
from osteon.project import Project
project = Project.analyze(sys.argv[1], output=sys.argv[2], raw=True, arch="x86_64", base=0x80000, entries=[0x80000])
project.rename("sub_80000", "first")
project.model.commit()
with open(os.path.join(sys.argv[2], "note"), "w") as note:
    note.write(next(iter(project.model.functions)).name)
`;

test("a script takes the system's own paths, and the project stores portable ones", () => {
  const folder = mkdtempSync(join(tmpdir(), "osteon systems-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [script, binary, output] = ["script.py", "inner/image", "project"].map((name) => join(folder, name));
  mkdirSync(join(folder, "inner"));
  writeFileSync(script, SCRIPT);
  writeFileSync(binary, Buffer.from("31c0c3", "hex"));
  const osteon = (...words) =>
    execFileSync(process.execPath, [resolve("dist/osteon.js"), ...words], { encoding: "utf8" });
  osteon("run", script, binary, output);
  expect(readFileSync(join(output, "note"), "utf8")).toBe("first");
  expect(JSON.parse(readFileSync(join(output, "source.json"), "utf8")).nearbyBinary).toBe("../inner/image");
  expect(osteon("decompile", output, "first")).toContain("return 0;");
});
