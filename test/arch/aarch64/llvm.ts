// Compares the decoder with LLVM. Our text for a word must assemble to a word that LLVM reads as it reads the first.
import { spawnSync } from "node:child_process";
import { operationOf, UNKNOWN } from "../../../src/arch/aarch64/decoding/forms.ts";
import { textOf } from "../../../src/arch/aarch64/decoding/text.ts";

/** Those that the tables cover. */
const FEATURES = "+v8.5a,+crypto,+sha3,+fullfp16,+dotprod,+mte";

const bytesOf = (word) =>
  [0, 8, 16, 24].map((shift) => `0x${((word >>> shift) & 255).toString(16)}`).join(",");

/** For each line, what `llvm-mc` prints, or undefined if it refuses the line. */
function translate(lines, mode) {
  const flags = ["-triple=aarch64", `-mattr=${FEATURES}`, mode];
  const done = spawnSync("llvm-mc", flags, { input: lines.join("\n"), encoding: "utf8", maxBuffer: 1 << 30 });
  if (done.error) throw done.error;
  const refusals = done.stderr.matchAll(/^<stdin>:(\d+):\d+: (?:error|warning: invalid)/gm);
  const refused = new Set(Array.from(refusals, ([, line]) => Number(line) - 1));
  const printed = done.stdout.split("\n").filter((line) => /^\t[a-z]/.test(line));
  const unpredictable = new Set(
    Array.from(
      done.stderr.matchAll(/^<stdin>:(\d+):\d+: error: unpredictable/gm),
      ([, line]) => Number(line) - 1,
    ),
  );
  let next = 0;
  return lines.map((_, index) =>
    unpredictable.has(index) ? "" : refused.has(index) ? undefined : printed[next++],
  );
}

/** A shift by 0, or of 0, is the same as none. */
const disassemble = (lines) =>
  translate(lines, "--disassemble").map((text) =>
    text
      ?.replace(/\s*\/\/.*/, "")
      .trim()
      .replace("\t", " ")
      .replace(/(, lsl)? #0]/, "]")
      .replace(/^((add|sub|cm[pn]).*#0), lsl #12/, "$1"),
  );

/** `wrong` lists the words that the two read differently, and `unknown` the text of those that only LLVM reads. */
export function compareWithLlvm(words) {
  const theirs = disassemble(words.map(bytesOf));
  const ours = words.map((word) => textOf(operationOf(word | 0, 0)));
  const isKnown = (index) => !ours[index].startsWith(UNKNOWN);
  const assembled = translate(
    ours.map((text, index) => (isKnown(index) ? text : "nop")),
    "--show-encoding",
  );
  const again = disassemble(
    assembled.map((line) => /encoding: \[(.*)\]/.exec(line)?.[1] ?? bytesOf(0xd503201f)),
  );
  const [wrong, unknown] = [[], []];
  for (const [index, text] of theirs.entries()) {
    if (!isKnown(index)) text && unknown.push(text);
    // LLVM reads, and refuses to assemble, what names one register for two results.
    else if (
      text === undefined ||
      (assembled[index] !== "" && (assembled[index] === undefined || again[index] !== text))
    )
      wrong.push(`${(words[index] >>> 0).toString(16)}: ${ours[index]} | ${text}`);
  }
  return { wrong, unknown };
}
