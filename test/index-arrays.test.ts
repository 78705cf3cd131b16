import { transformSync } from "esbuild";
import { Project } from "ts-morph";
import { expect, test } from "vitest";
import { rewriteFile } from "../scripts/index-arrays.mjs";

const SOURCE = `
  const out: unknown[] = [];
  const growing = [1];
  for (const n of growing) if (n < 4) growing.push(n + 1);
  const closures: (() => number)[] = [];
  rows: for (const [index, [first, , third = 9]] of [[1, 2, 3], [4], [5, 6, 7]].entries())
    for (let n of Int32Array.of(first, third)) {
      if (n === 9) continue rows;
      n += index;
      closures.push(() => n);
    }
  for (const [key, value] of new Map([["a", 1]])) out.push(key, value);
  for (const member of new Set([8])) out.push(member);
  const [head, ...rest] = growing;
  const [only] = new Set(["set"]);
  const [letter] = "😀x";
  out.push(growing, closures.map((get) => get()), head, rest, only, letter);`;

const resultOf = (source) => new Function(`${transformSync(source, { loader: "ts" }).code}; return out;`)();

test("the build's rewriting of arrays keeps the meaning, and leaves other iterables alone", () => {
  const project = new Project({ useInMemoryFileSystem: true, compilerOptions: { lib: ["lib.es2023.d.ts"] } });
  const rewritten = rewriteFile(project.createSourceFile("sample.ts", SOURCE));
  expect(rewritten.match(/ of [\w ]+/g)).toEqual([" of new Map", " of new Set"]);
  expect(resultOf(rewritten)).toEqual(resultOf(SOURCE));
});
