// Every artifact, every kind of edit and a script, on a binary of each platform but x86-64 Linux.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { toolFor } from "../../bench/recompilation/toolchains.ts";
import { buildMachO } from "../../bench/support/macho.ts";
import { EDIT_OPERATIONS } from "../../src/project/editing/operations.ts";
import { listArtifacts, Project } from "../../src/project/index.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { compile, osteon, scratch } from "../support/programs.ts";
import { buildForMsvc } from "../support/windows.ts";

const SOURCE = readFileSync(packagePath("test/binary/fixtures/portable.c"), "utf8");
const [compiler, ...flags] = toolFor("aarch64", "gcc");
const linkerFlags = ["/entry:main", ...["total", "spread", "first_count"].map((name) => `/export:${name}`)];

const BINARIES = {
  "AArch64 ELF": compile(SOURCE, { compiler, flags: [...flags, "-O2"] }),
  "arm64 Mach-O": buildMachO(scratch(), "portable.c", { arch: "arm64" }),
  "x86-64 Mach-O": buildMachO(scratch(), "portable.c"),
  "x64 PE": buildForMsvc({ "a.c": SOURCE }, "a.exe", { flags: ["-O2"], linkerFlags }),
  "ARM64 PE": buildForMsvc({ "a.c": SOURCE }, "a.exe", { machine: "aarch64", flags: ["-O2"], linkerFlags }),
};

const SCRIPT = `
import sys
from osteon.project import Project

for path in sys.argv[1:]:
    project = Project.open(path)
    function = project.model.functions.named("first_count")
    function.name = "scripted"
    print("scripted(" in function.decompile().text, len(function.disassemble().text) > 0)
    project.commit()
`;

const folders = Object.keys(BINARIES).map(() => join(scratch(), "a.osteon"));

describe.each(Object.keys(BINARIES).map((name, index) => [name, folders[index]]))(
  "%s",
  (platform, output) => {
    const warnings = [];
    const warn = (text) => warnings.push(text);
    const project = Project.analyzeSync(BINARIES[platform], { output, jobs: 1, debugInfo: false, warn });
    const textOf = (artifact, ...entities) => project.getArtifact(artifact, entities).text;
    const structOf = (name) => /struct_\w+/.exec(textOf("functions", name))[0];

    test("gives every artifact", () => {
      const entities = { Binary: [], Function: ["spread"], TypeDefinition: [structOf("total")] };
      for (const { name, on } of listArtifacts())
        for (const subject of on.filter((each) => each in entities)) {
          const make = () => textOf(name, ...entities[subject]);
          if (name === "recompilable" && platform !== "AArch64 ELF") expect(make).toThrow(/recompil/);
          else if (name === "debug-elf" && !platform.endsWith("ELF")) expect(make).toThrow("is for ELF");
          else expect(make(), `${name} of a ${subject}`).toMatch(/\w/);
        }
      expect(textOf("strings")).toMatch(/spread .*spreading a pair|spreading a pair.* spread/);
      expect(textOf("xrefs", "total")).toContain("first_count");
      expect(warnings).toEqual([]);
    });

    test("takes every kind of edit", () => {
      const item = structOf("total");
      const entry = `0x${project.model.functions.named("spread").address.toString(16)}`;
      const made = new Set();
      const edit = (...words) => {
        made.add(words[0]);
        return project.batch([words])[0];
      };
      edit("rename", `${item}.0x8`, "count");
      edit("retype", "total.return", "unsigned");
      edit("comment", "total", "Adds them up.");
      edit("show", "total", "1000", "hex");
      expect(textOf("decompile", "total")).toMatch(/Adds them up[\s\S]*(unsigned|uint32_t)[\s\S]*->count/);
      expect(textOf("decompile", "total")).toContain("0x3e8");
      edit("split", "total.a1");
      expect(structOf("total")).not.toBe(item);
      edit("merge", item, structOf("total"));
      expect(structOf("total")).toBe(item);
      edit("remove", "spread");
      project.analyze();
      expect(textOf("functions")).not.toContain("spread");
      edit("define", entry, "again");
      project.analyze();
      expect(textOf("decompile", "again")).toContain("spreading a pair");
      project.declare("struct pair { long long first, second; }; long long again(struct pair *pair);");
      expect(textOf("decompile", "again")).toContain("pair->second - pair->first");
      project.commit();
      edit("rename", "again", "undone");
      project.commit();
      project.undo();
      expect(textOf("functions")).not.toContain("undone");
      project.redo();
      expect(textOf("functions")).toContain("undone");
      project.close();
      expect([...made].sort()).toEqual(Object.keys(EDIT_OPERATIONS).sort());
    });
  },
);

test("a script reads and edits each of them", () => {
  const script = join(scratch({ "script.py": SCRIPT }), "script.py");
  expect(osteon(["run", script, ...folders])).toBe("True True\n".repeat(folders.length));
});
