import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { LocalVariable } from "../../generated/typescript/model.ts";
import { Project } from "../../src/project/project.ts";
import { packagePath } from "../../src/support/package-path.ts";

const project = Project.openSync(packagePath("examples/inventory-stripped"), { jobs: 1 });
const DATA = /MODEL = \{([\s\w+/=",]*)\};/;

test("names and comments change only the script's data", () => {
  const before = project.getArtifact("ghidra-script").text;
  const comment = '*/ "}; \\u0022 $& ÿ\n';
  project.rename("sub_1450", "add_item");
  project.comment("add_item", comment);
  const { text, bytes } = project.getArtifact("ghidra-script");
  expect(text.replace(DATA, "")).toBe(before.replace(DATA, ""));
  expect(Buffer.from(bytes).toString()).toBe(text);
  const { functions } = JSON.parse(gunzipSync(Buffer.from(DATA.exec(text)[1], "base64")));
  expect(functions.find(({ address }) => address === "1450")).toMatchObject({ name: "add_item", comment });
});

test("objects that take turns in a slot have its offset, and a named one comes last", () => {
  const { localVariables } = project.model.functionAt(0x13f0);
  localVariables.add(new LocalVariable({ location: "frame-0x100000028", name: "guard" }));
  localVariables.add(new LocalVariable({ location: "frame-0x200000028" }));
  const [, data] = DATA.exec(project.getArtifact("ghidra-script").text);
  const { functions } = JSON.parse(gunzipSync(Buffer.from(data, "base64")));
  expect(functions.find(({ address }) => address === "13f0").locals).toMatchObject([
    { offset: -0x28, name: "" },
    { offset: -0x28, name: "guard" },
  ]);
});

test("its class is named after its file", () => {
  expect(project.model.ghidraScript({ path: "scripts/Mine.java" }).text).toContain(
    "public class Mine extends",
  );
  expect(() => project.model.ghidraScript({ path: "my-script.py" })).toThrow("the name of a Java class");
});
