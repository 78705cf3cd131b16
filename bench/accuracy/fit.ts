/**
 * Fits the weights of src/layout/weights.ts, and rewrites them there. The layout steps run on binaries whose truth is
 * known, and each decision that they weigh becomes an example. New weights lead to other decisions, so this repeats,
 * and earlier examples fade. Last, each binary is scored with weights that were fitted without its examples.
 *
 * usage: npm run fit-layouts [rounds]
 */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Scorecard } from "../../src/layout/scorecard.ts";
import { FIELD, FLOW, FORM, LIKENESS, MEMBER } from "../../src/layout/weights.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { CORE, type CorpusBinary, corpus, SCORED_LARGE, WIDE } from "../support/corpus.ts";
import { mean, run, scratch } from "../support/measure.ts";
import { formatTable } from "../support/table.ts";
import { Teacher } from "./examples.ts";
import { randomLibrary } from "./programs.ts";
import { type Example, regress } from "./regression.ts";
import { Subject } from "./subject.ts";

const CARDS: readonly [name: string, card: Scorecard<string>, lesson: "joins" | "forms" | "fields"][] = [
  ["FLOW", FLOW, "joins"],
  ["LIKENESS", LIKENESS, "joins"],
  ["FORM", FORM, "forms"],
  ["FIELD", FIELD, "fields"],
  ["MEMBER", MEMBER, "fields"],
];
const BUILDS = ["gcc -O0", "clang -O1", "gcc -O2", "clang -O3"];
const IDIOMS = 60;
/** Each of the corpus's binaries weighs 1, unless it has fewer examples than this. Each of our own programs weighs less. */
const MANY_EXAMPLES = 3000;
const OWN_WEIGHT = 0.3;
/** Of one binary's examples for one scorecard, about so many are kept in each round. */
const MAX_EXAMPLES = 8000;
/** What an example is still worth after each further round. */
const FADING = 0.6;

interface Pupil {
  readonly subject: Subject;
  readonly isOwn: boolean;
  /** By scorecard. */
  readonly examples: Example[][];
}

function build(command: string, seed: number): CorpusBinary {
  const [compiler, level] = command.split(" ");
  const folder = scratch();
  const [binary, debugFile] = [join(folder, "binary"), join(folder, "binary.debug")];
  const input = randomLibrary(seed, IDIOMS);
  run(compiler, [level, "-g", "-w", "-shared", "-fPIC", "-xc", "-", "-o", debugFile], { input });
  run("objcopy", ["--strip-all", `--add-gnu-debuglink=${debugFile}`, debugFile, binary]);
  return { name: command, binary, debugFile, debugDirectory: folder };
}

/** Keeps each example by its weight, and gives those that are kept the weight of the rest. */
function thinned(examples: readonly Example[], totalWeight: number): Example[] {
  const total = examples.reduce((sum, { weight }) => sum + weight, 0);
  let credit = 0;
  return examples.flatMap((example) => {
    const chance = Math.min(1, (Math.min(MAX_EXAMPLES, examples.length) * example.weight) / total);
    credit += chance;
    if (credit < 1) return [];
    credit--;
    return { ...example, weight: (totalWeight * example.weight) / chance / total };
  });
}

function watch({ subject, isOwn, examples }: Pupil): void {
  const seen = CARDS.map((): Example[] => []);
  subject.ours({
    watch(analysis) {
      const teacher = new Teacher(analysis, subject.labels);
      for (const [index, [, card, lesson]] of CARDS.entries()) card.observer = teacher[lesson](seen[index]);
    },
  });
  for (const [index, [, card]] of CARDS.entries()) {
    card.observer = undefined;
    const weight = isOwn ? OWN_WEIGHT : Math.min(1, seen[index].length / MANY_EXAMPLES) ** (1 / 4);
    const earlier = examples[index].map((example) => ({ ...example, weight: FADING * example.weight }));
    examples[index] = [...earlier, ...thinned(seen[index], weight)];
  }
}

function fit(pupils: readonly Pupil[]): void {
  for (const [index, [, card]] of CARDS.entries()) {
    const examples = pupils.flatMap((pupil) => pupil.examples[index]);
    card.weights.set(regress(examples, card.weights).map((weight) => Number(weight.toFixed(2))));
  }
}

function writeWeights(): void {
  const path = packagePath("src/layout/weights.ts");
  let text = readFileSync(path, "utf8");
  for (const [name, { at, signs, blend, weights }] of CARDS) {
    const row = (_: string, sign: string): string =>
      `  ${sign}: [${Array.from(blend, (_, column) => weights[column * signs.length + at[sign]]).join(", ")}],`;
    const table = new RegExp(`const ${name} = .*?\\}\\);`, "s");
    text = text.replace(table, (rows) => rows.replace(/^ {2}(\w+): \[.*\],$/gm, row));
  }
  writeFileSync(path, text);
}

const own = BUILDS.map((command, index) => build(command, index + 1));
const pupils = [...own, ...[...CORE, ...WIDE, ...SCORED_LARGE].map(corpus)].map(
  (target): Pupil => ({
    subject: new Subject(target),
    isOwn: own.includes(target),
    examples: CARDS.map(() => []),
  }),
);
for (let round = Number(process.argv[2] ?? 2); round > 0; round--) {
  pupils.forEach(watch);
  fit(pupils);
  writeWeights();
}
const scored = pupils.filter(({ isOwn }) => !isOwn);
const fitted = scored.map(({ subject }) => subject.ours().f1);
const heldOut = scored.map((pupil) => {
  fit(pupils.filter((other) => other !== pupil));
  return pupil.subject.ours().f1;
});
const rows = scored.map(({ subject }, index) => [subject.target.name, fitted[index], heldOut[index]]);
console.log(
  formatTable({
    title: "f1, with weights that were fitted with each binary and without it",
    columns: ["Binary", "With", "Without"],
    rows: [...rows, ["mean", mean(fitted), mean(heldOut)]],
  }),
);
