// Debian's own builds, recompiled and run beside the originals.
import { copyFileSync, readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { packagePath } from "../../src/support/package-path.ts";
import { corpus } from "../support/corpus.ts";
import { run, scratch } from "../support/measure.ts";
import { behaviour, type RoundTripOptions, type RunOptions, roundTrip } from "./round-trip.ts";
import { type Target, toolFor } from "./toolchains.ts";

const FIXTURES = packagePath("bench/recompilation/fixtures");

/** For each run, whether the recompiled program did just what the original did. */
export type Agreement = boolean[];

/** A new folder that holds a library under the name by which programs load it. */
function libraryFolder(library: string, soname: string): string {
  const folder = scratch();
  copyFileSync(library, join(folder, soname));
  return folder;
}

export function tryLua(options: RoundTripOptions, folder = scratch(), target: Target = "x86_64"): Agreement {
  const { binary, debugDirectory } = corpus(target === "aarch64" ? "lua-arm64" : "lua");
  const soname = "liblua5.4.so.0";
  const libraries = [binary, roundTrip(binary, folder, { ...options, debugDirectory })].map((each) =>
    libraryFolder(each, soname),
  );
  const host = join(folder, "host");
  run(toolFor(target, "gcc")[0], [
    join(FIXTURES, "lua-host.c"),
    "-o",
    host,
    `-L${libraries[0]}`,
    `-l:${soname}`,
  ]);
  return readdirSync(FIXTURES)
    .filter((file) => file.endsWith(".lua"))
    .map((file) => {
      const [expected, actual] = libraries.map((each) =>
        behaviour(host, [join(FIXTURES, file)], { libraries: each }),
      );
      return actual === expected && expected.endsWith("ended with 0");
    });
}

/** The program and its library are both recompiled. They compress at three levels, and expand again. */
export function tryBzip2(options: RoundTripOptions, folder = scratch()): Agreement {
  const [original, soname] = ["/usr/bin/bzip2", "libbz2.so.1.0"];
  const library = realpathSync(run("gcc", [`-print-file-name=${soname}`]).trim());
  const libraries = libraryFolder(roundTrip(library, join(folder, "library"), options), soname);
  const program = roundTrip(original, folder, options);
  const inputs = [readFileSync(corpus("pcre").binary), Buffer.from("abc".repeat(200_000)), Buffer.alloc(0)];
  const agrees = (args: string[], input: Buffer) =>
    behaviour(program, args, { input, libraries, name: "bzip2" }) ===
    behaviour(original, args, { input, name: "bzip2" });
  return inputs.flatMap((input) => {
    const archive = Buffer.from(
      behaviour(original, ["-c"], { input }).replace(/ended with 0$/, ""),
      "latin1",
    );
    const compressions = ["-1", "-5", "-9"].map((level) => agrees(["-cvv", level], input));
    return [
      ...compressions,
      agrees(["-dc"], archive),
      agrees(["-dcs"], archive),
      agrees(["-t"], archive.subarray(0, -3)),
    ];
  });
}

const TEXT = Array.from(
  { length: 300 },
  (_, line) => `${(line * 7919) % 101}\tline ${line % 37} of text:${line / 8}`,
).join("\n");

/** Arguments for each run. The text is on standard input and in `FILE`; `OTHER` holds a changed copy. */
// biome-ignore format: a table
export const TOOLS: Readonly<Record<string, readonly (readonly string[])[]>> = {
  sort: [[], ["-n", "-r"], ["-t:", "-k2g"], ["-u", "-k3,3"], ["-V"], ["--parallel=2", "-S1k"]],
  sed: [["s/\\([a-z]*\\) \\([0-9]*\\)/\\2 \\U\\1/g"], ["-n", "/^1/{N;P;=}"], ["-E", "y/abc/xyz/;1!G;h;$!d"], ["s/(/"]],
  grep: [["-n", "line 1[0-5]"], ["-ciE", "(TEXT|of):[0-9]+\\."], ["-vF", "-C1", "line"], ["-ow", "\\([0-9]\\)\\1"]],
  gzip: [["-cn"], ["-9cn"], ["-1cn"], ["-dc"]],
  diff: [["FILE", "OTHER"], ["-u", "FILE", "OTHER"], ["-y", "-W60", "FILE", "OTHER"]],
  od: [["-tx2", "-c"], ["-tf4", "-tfL", "-N256"], ["-Ad", "-td8"]],
  seq: [["1", "0.25", "3"], ["-w", "8", "12"], ["-f", "%.3e", "1e10", "1e9", "1.2e10"]],
  printf: [["%5.2f|%x|%s|%q|%c\\n", "3.14159", "255", "text", "a b", "z"], ["%d", "x"]],
  factor: [["600851475143", "18446744073709551615", "1000000007", "123456789012345678901234567"]],
  date: [["-ud", "2020-02-29 12:00 + 400 days 3 hours", "+%c %j %U %s"], ["-d", "nonsense"]],
  ls: [["-lR", "/usr/include/csmith"], ["-CFS", "-w60", "/usr/include/csmith"], ["/nowhere"]],
  wc: [[], ["-L", "FILE"]],
  base64: [[], ["-d"]],
  tar: [["-cf", "-", "--sort=name", "-C", "/usr/include", "csmith"], ["-tf", "FILE"]],
  find: [["/usr/include/csmith", "-name", "*.h", "-size", "+2k", "-printf", "%p %s %m\\n"]],
};

export function tryTool(name: string, options: RoundTripOptions, folder = scratch()): Agreement {
  const original = join("/usr/bin", name);
  const program = roundTrip(original, folder, options);
  const files = new Map([
    ["FILE", join(dirname(program), "file")],
    ["OTHER", join(dirname(program), "other")],
  ]);
  for (const [key, path] of files)
    writeFileSync(path, key === "FILE" ? TEXT : TEXT.replaceAll("line 3", "row 3"));
  const settings: RunOptions = { input: TEXT, name };
  return [...TOOLS[name], ["--help"], ["--no-such-option"]].map((words) => {
    const args = words.map((word) => files.get(word) ?? word);
    return behaviour(program, args, settings) === behaviour(original, args, settings);
  });
}
