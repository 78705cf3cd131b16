// Compiles a program whose comments state its flows, and compares what Osteon finds in the stripped file.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Project } from "../../src/project/index.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { run, scratch } from "../support/measure.ts";

/** By position, with -1 for the result. */
const SOURCES = { getenv: -1, read: 1, recv: 1, recvfrom: 1, fgets: 0, fread: 0, getdelim: 0 };
const SINKS = { system: 0, popen: 0, execv: 1, memcpy: 2, strcpy: 1 };

export interface Score {
  /** Each flow is spelled as `name -> line`. */
  readonly found: string[];
  readonly missed: string[];
  readonly invented: string[];
}

export function programsIn(set: string): string[] {
  const folder = packagePath("bench", "flows", "fixtures", set);
  return readdirSync(folder).map((name) => join(folder, name));
}

export function scoreFlows(source: string, compiler: string, level: string): Score {
  const folder = scratch();
  const [built, stripped] = [join(folder, "built"), join(folder, "stripped")];
  run(compiler, [level, "-gdwarf-4", "-w", "-pthread", source, "-o", built]);
  run("llvm-strip", [built, "-o", stripped]);
  const { model } = Project.openSync(stripped, { jobs: 1, warn: () => {} });
  const lines = readFileSync(source, "utf8").split("\n");

  function endsOf(functions: Record<string, number>, mark: RegExp) {
    const ends = Object.entries(functions).flatMap(([name, position]) =>
      model.callsTo(name).map((call) => (position < 0 ? call.result : call.arguments[position])),
    );
    const addresses = ends.map(({ address }) => `0x${address.toString(16)}`);
    const places = run("llvm-addr2line", ["-e", built, ...addresses]).split("\n");
    return ends.flatMap((end, index) => {
      const line = Number(/\.c:(\d+)/.exec(places[index])?.[1]);
      const words = mark.exec(lines[line - 1] ?? "")?.[1];
      return words === undefined ? [] : [{ end, line, words: words.trim() }];
    });
  }

  const [sources, sinks] = [endsOf(SOURCES, /\/\/ from (\w+)/), endsOf(SINKS, /\/\/ to\b(.*)/)];
  const flows = model.flows(
    sources.map(({ end }) => end),
    sinks.map(({ end }) => end),
  );
  const reported = new Set(
    flows.map((flow) => `${sources[flow.sourceIndex].words} -> ${sinks[flow.sinkIndex].line}`),
  );
  const stated = lines.flatMap((text, index) =>
    (/\/\/ to (.*)/.exec(text)?.[1].split(" ") ?? []).map((name) => `${name} -> ${index + 1}`),
  );
  return {
    found: stated.filter((flow) => reported.has(flow)),
    missed: stated.filter((flow) => !reported.has(flow)),
    invented: [...reported].filter((flow) => !stated.includes(flow)),
  };
}
