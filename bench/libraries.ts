// `--with` on stripped static programs: how many of the archives' functions it names, and how many names are right.
import { join } from "node:path";
import { packagePath } from "../src/support/package-path.ts";
import { archiveOf, namedWith, scoreNames } from "./libraries/score.ts";
import { run, scratch } from "./support/measure.ts";
import type { Table } from "./support/table.ts";

/** Asking the linker for these brings in much more of glibc than a small program does. */
const MANY =
  "regcomp glob getaddrinfo strptime nftw wordexp pthread_create iconv_open argp_parse getpwnam syslog popen";
const PROGRAMS = {
  "`inventory`": ["-static"],
  "With more of glibc, position-independent": [
    "-static-pie",
    ...MANY.split(" ").map((name) => `-Wl,-u,${name}`),
  ],
};

export default async function measure(): Promise<Table[]> {
  const rows = ["x86_64", "aarch64"].flatMap((architecture) =>
    Object.entries(PROGRAMS).map(([title, flags]) => {
      const [compiler, binary] = [`${architecture}-linux-gnu-gcc`, join(scratch(), "program")];
      run(compiler, ["-O2", packagePath("examples/inventory.c"), "-o", binary, ...flags]);
      run(`${architecture}-linux-gnu-strip`, [binary, "-o", `${binary}-stripped`]);
      const archives = [archiveOf(compiler, "libc.a")];
      const before = process.cpuUsage();
      const model = namedWith(`${binary}-stripped`, archives);
      const seconds = process.cpuUsage(before).user / 1e6;
      const { linked, right, wrong } = scoreNames(model, binary, archives);
      return [title, architecture, linked, right / linked, right / (right + wrong.length), seconds];
    }),
  );
  const columns = ["Program", "Architecture", "glibc's functions", "Named", "Precision", "Processor seconds"];
  return [{ title: "--with libc.a", columns, rows }];
}
