// Lint rules that span files: folders import only from the rows above theirs, and never in a circle.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path/posix";
import { findCircles } from "./circles.mjs";
import { importFault, rowOf } from "./folder-rules.mjs";

const files = execFileSync(
  "git",
  ["ls-files", "--cached", "--others", "--exclude-standard", "*.ts", "*.tsx", "*.py"],
  {
    encoding: "utf8",
  },
)
  .split("\n")
  .filter((file) => existsSync(file) && !file.includes("/fixtures/"));
const texts = new Map(files.map((file) => [file, readFileSync(file, "utf8")]));
const faults = [];

for (const [file, text] of texts) {
  if (file.endsWith(".py")) continue;
  if (file.startsWith("src/") && rowOf(file) < 0) faults.push(`${file}: its folder has no row`);
  for (const [, specifier] of text.matchAll(
    /(?:^(?:import|export|\}).* from |\bimport\()"(\.[^"]+\.tsx?)"/gm,
  )) {
    const fault = importFault(file, join(dirname(file), specifier));
    if (fault) faults.push(`${file}: ${fault}`);
  }
}

for (const circle of findCircles(texts)) faults.push(`imports go in a circle: ${circle.join(" -> ")}`);

for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
