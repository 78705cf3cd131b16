// Whether the C of 20 programs of /usr/bin compiles with gcc, gcc 15 or later, and clang, each in its default
// dialect. NEW_GCC names the later gcc. OSTEON_PROGRAMS, a list of paths, replaces the programs.
import { spawnSync } from "node:child_process";
import { basename } from "node:path";
import { Project } from "../src/project/index.ts";
import { InputError } from "../src/support/errors.ts";
import { run } from "./support/measure.ts";
import type { Table } from "./support/table.ts";

const PROGRAMS = `basename bzip2 cat clear cmp col env getopt head id locale logname nl rev seq sleep tee tty
  uname yes`;
const ARTIFACTS = ["decompile", "recompilable"] as const;

/** The first error, if there is one. `-w` would also silence those that new compilers make of old warnings. */
function errorOf(compiler: string, text: string): string | undefined {
  const { status, stderr } = spawnSync(compiler, ["-fsyntax-only", "-xc", "-"], {
    input: text,
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });
  return status === 0 ? undefined : (/.*error.*(\n.*)?/.exec(stderr)?.[0] ?? stderr);
}

export default async function compilers(): Promise<Table[]> {
  const paths =
    process.env.OSTEON_PROGRAMS?.trim().split(/\s+/) ??
    PROGRAMS.split(/\s+/).map((name) => `/usr/bin/${name}`);
  const commands = ["gcc", ...(process.env.NEW_GCC ? [process.env.NEW_GCC] : []), "clang"];
  const versions = commands.map(
    (each) => `${basename(each).replace(/.*-/, "")} ${run(each, ["-dumpversion"]).trim()}`,
  );
  const counts = ARTIFACTS.map(() => commands.map(() => 0));
  for (const path of paths) {
    const project = Project.analyzeSync(path, { jobs: 1, warn: () => {} });
    for (const [row, artifact] of ARTIFACTS.entries()) {
      try {
        const { text } = project.getArtifact(artifact);
        for (const [column, command] of commands.entries()) {
          const error = errorOf(command, text);
          if (error === undefined) counts[row][column]++;
          else console.error(`${path}, ${artifact}, ${versions[column]}: ${error}`);
        }
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        console.error(error.message);
      }
    }
    project.close();
  }
  const rows = ARTIFACTS.map((artifact, row) => [artifact, ...counts[row]]);
  return [
    { title: `Programs whose C compiles, of ${paths.length}`, columns: ["Artifact", ...versions], rows },
  ];
}
