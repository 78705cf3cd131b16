// The decompilers that we measure against, installed from their registries on first use.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { packagePath } from "../../src/support/package-path.ts";
import type { CorpusBinary } from "./corpus.ts";
import { run, seconds } from "./measure.ts";

const CACHE = join(homedir(), ".cache");
const PEERS = process.env.OSTEON_PEERS ?? join(CACHE, "osteon-peers");
const DECOMPILERS = ["angr==10.0.5", "flatline==0.1.2"];

/** A Python 3.13 with the peers, and with any further `packages` from PyPI. */
export function peerPython(...packages: string[]): string {
  const python = join(PEERS, "bin", "python");
  if (!existsSync(python))
    run("micromamba", ["create", "-y", "-p", PEERS, "-c", "conda-forge", "python=3.13", "pip"]);
  run(python, ["-m", "pip", "install", "--quiet", ...DECOMPILERS, ...packages]);
  return python;
}

/** Function starts in the debug file's symbol table, with their names, `.cold` parts left out. */
export function symbolFunctions({ debugFile }: CorpusBinary): Map<number, string> {
  const functions = new Map<number, string>();
  const symbols = run("readelf", ["-sW", debugFile]);
  for (const [, value, name] of symbols.matchAll(/^ *\d+: (\w+) +\w+ I?FUNC +\w+ +\w+ +\d+ (\S+)/gm)) {
    const entry = Number.parseInt(value, 16);
    if (!name.includes(".cold") && !functions.has(entry)) functions.set(entry, name);
  }
  return functions;
}

/** What angr says that an integer argument points to: a struct's name, and [offset, size, isPointer]s. */
export type PeerClaim = { type: string | null; fields: [number, number, boolean][] } | null;

export interface PeerResult {
  /** The whole process, on one core. */
  readonly seconds: number;
  /** `code` is null where the peer failed. Only angr makes claims. */
  readonly functions: readonly { entry: number; code: string | null; claims: PeerClaim[] }[];
}

/**
 * Runs a peer on a binary. angr takes minutes, so benchmarks that read only its output pass `reuse`,
 * and get the last run's result if there is one.
 */
export function runPeer(peer: "angr" | "ghidra", target: CorpusBinary, { reuse = false } = {}): PeerResult {
  const folder = join(CACHE, "osteon-peer-results");
  const saved = join(folder, `${peer}-${target.name}.json`);
  if (reuse && existsSync(saved)) return JSON.parse(readFileSync(saved, "utf8"));
  const python = peerPython();
  const input = JSON.stringify([...symbolFunctions(target).keys()].sort((a, b) => a - b));
  let output = "";
  const elapsed = seconds(() => {
    output = run(python, [packagePath("bench", "peers", `run_${peer}.py`), target.binary], { input });
  });
  const result: PeerResult = { seconds: elapsed, functions: JSON.parse(output) };
  mkdirSync(folder, { recursive: true });
  writeFileSync(saved, JSON.stringify(result));
  return result;
}
