// Analyses and decompiles each object of a static archive by itself, in one process, and counts what goes wrong.
//
//   npx tsx bench/archive-members.ts /usr/lib/x86_64-linux-gnu/libc.a [every]
//
// With `every`, it takes one member in so many.
import { membersOf } from "../src/platforms/registry.ts";
import { Project } from "../src/project/index.ts";
import { messageOf } from "../src/support/errors.ts";

const [archive, every = "1"] = process.argv.slice(2);
const totals = { members: 0, refused: 0, functions: 0, failed: 0, warnings: 0 };
for (const { name: member } of membersOf(archive).filter((_, index) => index % Number(every) === 0)) {
  const report = (count: keyof typeof totals, text: string): void => {
    totals[count]++;
    console.log(`${member}: ${count}: ${text}`);
  };
  totals.members++;
  try {
    const project = Project.analyzeSync(archive, {
      member,
      jobs: 1,
      warn: (text) => report(text.includes("could not be decompiled") ? "failed" : "warnings", text),
    });
    totals.functions += project.model.functions.length;
    project.getArtifact("decompile");
  } catch (error) {
    report("refused", messageOf(error));
  }
}
console.log(totals);
process.exitCode = totals.refused + totals.failed > 0 ? 1 : 0;
