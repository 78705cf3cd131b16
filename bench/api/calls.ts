// Prints the milliseconds of each call as JSON: calls.ts BINARY NEW_FOLDER FUNCTION STRUCT FIELD. calls.py is its twin.
import { pathToFileURL } from "node:url";
import type * as Model from "../../generated/typescript/model.ts";
import type * as Api from "../../src/project/index.ts";
import { packagePath } from "../../src/support/package-path.ts";

const built = (name: string) => import(pathToFileURL(packagePath("dist", name)).href);
const { Project }: typeof Api = await built("project.js");
const { Binary }: typeof Model = await built("model.js");

const [binary, folder, fn, struct, field] = process.argv.slice(2);
const times: Record<string, number> = {};
function time<Result>(label: string, call: () => Result): Result {
  const started = performance.now();
  const result = call();
  times[label] = performance.now() - started;
  return result;
}

time("Analyse", () => Project.analyzeSync(binary, { output: folder, debugInfo: false }));
const project = time("Open", () => Project.openSync(folder));
const { model } = project;
time("Read every function's name", () => model.functions.map(({ name }) => name));
time("C of one function", () => project.getArtifact("decompile", [fn]).text);
time("C of all functions", () => project.getArtifact("decompile").text);
time("Header", () => project.getArtifact("header").text);
time("`cfg` of one function, as a model", () => project.getArtifact("cfg", [fn]).model);
const yaml = time("To YAML", () => model.toYaml());
const copy = time("From YAML", () => Binary.fromYaml(yaml));
time("Verify", () => model.verify());
time("Rename", () => project.rename(fn, "probed"));
time("Comment", () => project.comment(fn, "A comment."));
time("Diff", () => copy.diff(model));
time("Commit", () => project.commit());
time("Rename a field, commit, C of a function", () => {
  project.rename(field, "renamed");
  project.commit();
  return project.getArtifact("decompile", [fn]).text;
});
time("Declare", () => project.declare("struct point { int x, y; };"));
const twin = time("Split", () => project.split("probed.a1"));
time("Merge", () => project.merge(struct, twin));
time("Retype", () => project.retype("probed.a1", "struct point *"));
time("Remove and define", () => [project.remove(fn), project.define(fn)]);
time("Revert", () => project.revert());
time("Analyse again", () => project.analyze());
console.log(JSON.stringify(times));
