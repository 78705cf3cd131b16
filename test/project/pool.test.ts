import { expect, test } from "vitest";
import { summariseFunction } from "../../src/layout/summary/summarise.ts";
import { Program } from "../../src/machine/program.ts";
import { openPlatform } from "../../src/platforms/registry.ts";
import { Project } from "../../src/project/index.ts";
import { trackedDecompile } from "../../src/project/memo/tracked-decompile.ts";
import { FunctionPool } from "../../src/project/pool/function-pool.ts";
import { threadsFor } from "../../src/project/pool/thread-count.ts";
import { sleep } from "../../src/support/sleep.ts";
import { STRIPPED } from "./support.ts";

test("workers give what the calling thread gives, before and after an edit", () => {
  const { model } = Project.openSync(STRIPPED);
  const platform = openPlatform(STRIPPED);
  const entries = model.functions.map(({ address }) => Number(address));
  const program = new Program(model, platform);
  const pool = new FunctionPool(3, () => 3);
  for (const job of [trackedDecompile, summariseFunction, trackedDecompile]) {
    model.functions.named("main").comment += "Edited. ";
    const alone = entries.map((entry) => job(program, entry, {}));
    // The calling thread dawdles until the workers have started, and have taken some of the functions.
    let doneHere = entries.length;
    for (let pause = 20; doneHere === entries.length; pause *= 2) {
      doneHere = 0;
      const dawdle = () => (++doneHere === 1 ? sleep(pause) : undefined);
      expect(pool.map(program, job, entries, {}, dawdle)).toEqual(alone);
    }
  }
  pool.close();
});

test("threads go by the code, the cores and the memory", () => {
  const MB = 2 ** 20;
  const roomy = { cores: 16, freeBytes: 64_000 * MB, heapBytes: 200 * MB, started: 0 };
  expect(threadsFor(100_000, roomy)).toBe(1);
  expect(threadsFor(1_000_000, roomy)).toBe(5);
  expect(threadsFor(5_000_000, roomy)).toBe(15);
  expect(threadsFor(30_000_000, roomy)).toBe(15);
  expect(threadsFor(64_000_000, roomy)).toBe(16);
  expect(threadsFor(5_000_000, { ...roomy, cores: 2 })).toBe(1);
  expect(threadsFor(30_000_000, { ...roomy, cores: 2 })).toBe(2);
  expect(threadsFor(30_000_000, { ...roomy, cores: 1 })).toBe(1);
  const tight = { ...roomy, freeBytes: 8_000 * MB, heapBytes: 2_000 * MB };
  expect(threadsFor(30_000_000, tight)).toBe(2);
  expect(threadsFor(30_000_000, { ...tight, freeBytes: 0, started: 1 })).toBe(2);
});
