// Remakes a table of data/constants from families.yml and a system's headers, which clang evaluates.
// Usage: npx tsx scripts/make-constants.ts linux-x86_64|linux-aarch64|darwin|windows
// It needs Debian's headers for that target. darwin needs $DARWIN_HEADERS, as make-c-library.ts does.

import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { load } from "js-yaml";
import type { StoredFamily } from "../src/debug/library/constants.ts";
import { present } from "../src/support/errors.ts";
import { packagePath } from "../src/support/package-path.ts";

type Recipe = Partial<Record<"Values" | "Flags" | "Header" | "Uses", string>> & {
  Style?: StoredFamily["style"];
};

const POSIX = `errno signal fcntl unistd stdio dirent dlfcn fnmatch locale netdb poll regex sched syslog termios time sys/file
  sys/ioctl sys/mman sys/mount sys/ptrace sys/resource sys/socket sys/stat sys/syscall sys/time sys/wait netinet/in netinet/tcp`;
const LINUX = `${POSIX} sys/epoll sys/eventfd sys/prctl linux/futex linux/netlink`;
const TARGETS: Record<string, { headers: string; flags: string[] }> = {
  "linux-x86_64": { headers: LINUX, flags: ["--target=x86_64-linux-gnu", "-D_GNU_SOURCE"] },
  "linux-aarch64": { headers: LINUX, flags: ["--target=aarch64-linux-gnu", "-D_GNU_SOURCE"] },
  darwin: {
    headers: POSIX.replace(/sys\/(ptrace|syscall)/g, ""),
    flags: [
      "--target=arm64-apple-macos13",
      "-D__is_target_environment(name)=0",
      `-isystem${process.env.DARWIN_HEADERS}`,
    ],
  },
  windows: {
    headers: "winsock2 ws2tcpip windows tlhelp32 errno fcntl stdio",
    flags: ["--target=x86_64-w64-mingw32", "-D_WIN32_WINNT=0x0A00"],
  },
};

const [system] = process.argv.slice(2);
const { headers, flags } = present(TARGETS[system], "a known system");
const wordsOf = (text = ""): string[] => text.match(/\S+/g) ?? [];
const includes = wordsOf(headers).map((header) => `#include <${header}.h>`);

function clang(lines: readonly string[], ...args: string[]) {
  const options = { input: lines.join("\n"), encoding: "utf8", maxBuffer: 2 ** 28 } as const;
  return spawnSync("clang", [...flags, "-w", "-ferror-limit=0", ...args, "-xc", "-", "-o", "-"], options);
}

/** The header of each macro that takes no arguments, in the order of their definitions. */
function findMacros(): Map<string, string> {
  const { stdout, stderr, status } = clang(includes, "-E", "-dD");
  if (status !== 0) throw new Error(stderr);
  const macros = new Map<string, string>();
  let header = "";
  for (const [, file, name] of stdout.matchAll(/^# \d+ "(.*?)"|^#define (\w+) \S/gm))
    if (file !== undefined) header = file;
    else macros.set(name, header);
  return macros;
}

/** Leaves out the macros that are no constants. */
function evaluate(names: readonly string[]): Map<string, number> {
  const lines = names.map((name) => `const long long value_${name} = (long long)(${name});`);
  const { stdout, stderr, status } = clang([...includes, ...lines], "-S", "-emit-llvm");
  const faulty = new Set(Array.from(stderr.matchAll(/^<stdin>:(\d+):/gm), ([, line]) => Number(line)));
  const rest = names.filter((_, index) => !faulty.has(includes.length + index + 1));
  if (status !== 0 && rest.length === names.length) throw new Error(stderr);
  if (status !== 0) return evaluate(rest);
  const found = stdout.matchAll(/^@value_(\w+) = .*constant i64 (-?\d+)/gm);
  return new Map(Array.from(found, ([, name, value]) => [name, Number(value)]));
}

const macros = findMacros();
const matching = (patterns: string | undefined, header = ""): string[] =>
  wordsOf(patterns).flatMap((pattern) => {
    const [name, file] = [new RegExp(`^(${pattern})$`), new RegExp(header)];
    return [...macros]
      .filter(([macro, place]) => name.test(macro) && file.test(place))
      .map(([macro]) => macro);
  });

const all = load(readFileSync(packagePath("data", "constants", "families.yml"), "utf8"));
const recipes = (all as Record<string, Record<string, Recipe>>)[system === "windows" ? system : "posix"];
const wanted = Object.values(recipes).flatMap(({ Values, Flags, Header }) => [
  ...matching(Values, Header),
  ...matching(Flags, Header),
]);
const values = evaluate([...new Set(wanted)]);

/** One name for each value that has 32 bits. */
function constantsOf(names: readonly string[]): Record<string, number> {
  const byValue = new Map<number, string>();
  for (const name of names) {
    const value = values.get(name);
    if (value !== undefined && value >= -(2 ** 31) && value < 2 ** 32 && !byValue.has(value))
      byValue.set(value, name);
  }
  return Object.fromEntries(Array.from(byValue, ([value, name]) => [name, value]));
}

const rows = Object.entries(recipes).map(([name, { Values, Flags, Header, Uses, Style }]) => {
  const family: StoredFamily = {
    ...(Style && { style: Style }),
    uses: wordsOf(Uses),
    values: constantsOf(matching(Values, Header)),
    flags: constantsOf(matching(Flags, Header).filter((flag) => values.get(flag) !== 0)),
  };
  return `  ${JSON.stringify(name)}: ${JSON.stringify(family)}`;
});
writeFileSync(packagePath("data", "constants", `${system}.json`), `{\n${rows.join(",\n")}\n}\n`);
