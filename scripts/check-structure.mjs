// Lint rules that span files: folders import only from the rows above theirs, no imports go in a circle, and every export is used.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path/posix";
import { findCircles } from "./circles.mjs";
import { importFault, rowOf } from "./folder-rules.mjs";

/** Their exports are for users, or are named in the manifest or loaded by name. */
const PUBLIC = /^(generated\/|examples\/|test\/|src\/(tree|steps|project)\/index\.ts$)/;

const files = execFileSync(
  "git",
  ["ls-files", "--cached", "--others", "--exclude-standard", "*.ts", "*.py"],
  {
    encoding: "utf8",
  },
)
  .split("\n")
  .filter((file) => existsSync(file) && !file.includes("/fixtures/"));
const texts = new Map(files.map((file) => [file, readFileSync(file, "utf8")]));
const faults = [];

const filesByWord = new Map();
for (const [file, text] of texts) {
  if (file.endsWith(".py")) continue;
  for (const word of new Set(text.match(/[\w$]+/g))) filesByWord.set(word, (filesByWord.get(word) ?? 0) + 1);
  if (file.startsWith("src/") && rowOf(file) < 0) faults.push(`${file}: its folder has no row`);
  for (const [, specifier] of text.matchAll(
    /(?:^(?:import|export|\}).* from |\bimport\()"(\.[^"]+\.ts)"/gm,
  )) {
    const fault = importFault(file, join(dirname(file), specifier));
    if (fault) faults.push(`${file}: ${fault}`);
  }
}

for (const [file, text] of texts) {
  if (PUBLIC.test(file)) continue;
  for (const [, kind, name] of text.matchAll(
    /^export (?:abstract |async )?(class|const|enum|function\*?|interface|type) (\w+)/gm,
  )) {
    // A type is exported if an exported signature of its own file mentions it.
    const isMentioned =
      ["interface", "type"].includes(kind) && text.split(new RegExp(`\\b${name}\\b`)).length > 2;
    if (filesByWord.get(name) === 1 && !isMentioned) faults.push(`${file}: nothing imports ${name}`);
  }
}

for (const circle of findCircles(texts)) faults.push(`imports go in a circle: ${circle.join(" -> ")}`);

for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
