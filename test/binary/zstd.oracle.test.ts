import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { expandZstd } from "../../src/binary/zstd.ts";
import { EXAMPLE } from "../debug/support.ts";
import { run } from "../support/programs.ts";

const zstd = (input, ...flags) => run("zstd", ["-c", ...flags], { input, encoding: "buffer" });
const sized = (input, ...flags) => zstd(input, `--stream-size=${input.length}`, ...flags);
const FILE = readFileSync(EXAMPLE);

test("frames of every header form follow one another", () => {
  const parts = [FILE, FILE.subarray(0, 100), Buffer.alloc(400_000, 7), FILE.subarray(50, 900)];
  const skippable = Buffer.from("5a2a4d1802000000ffff", "hex");
  const frames = [sized(parts[0]), sized(parts[1], "--no-check"), skippable, sized(parts[2]), zstd(parts[3])];
  const whole = Buffer.concat(parts);
  expect(whole.equals(expandZstd(Buffer.concat(frames), whole.length))).toBe(true);
});

test("frames that hold more than the section claims are refused", () => {
  const bomb = Buffer.concat(Array(1000).fill(sized(Buffer.alloc(1 << 20))));
  expect(() => expandZstd(bomb, 1 << 21)).toThrow("more than its header says");
});
