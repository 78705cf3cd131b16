// Names, signatures and literals in a stripped Go program that uses net/http, and literals in a Rust program.
import { packagePath } from "../src/support/package-path.ts";
import {
  buildGo,
  buildRust,
  discover,
  listedTexts,
  literalsIn,
  trueFunctions,
  wrongFunctions,
} from "./go-and-rust/measures.ts";
import { scratch } from "./support/measure.ts";
import type { Table } from "./support/table.ts";

function literalFigure(listed: readonly string[], source: string): string {
  const literals = literalsIn(source);
  return `${literals.filter((text) => listed.includes(text)).length} of ${literals.length}`;
}

export default async function goAndRust(): Promise<Table[]> {
  const folder = scratch();
  const server = packagePath("bench", "go-and-rust", "fixtures", "server.go");
  const rows: Table["rows"][number][] = ["linux/amd64", "linux/arm64"].map((target) => {
    const truth = trueFunctions(buildGo(server, folder, target, false));
    const program = discover(buildGo(server, folder, target));
    const shares = Object.values(wrongFunctions(program, truth)).map(
      ({ length }) => 1 - length / truth.length,
    );
    return [`Go, ${target}`, truth.length, ...shares, literalFigure(listedTexts(program), server)];
  });
  const words = packagePath("test", "runtime", "fixtures", "words.rs");
  rows.push(["Rust", "", "", "", "", literalFigure(listedTexts(discover(buildRust(words, folder))), words)]);
  const columns = ["Program", "Functions", "Named", "Argument words", "Result words", "Own literals"];
  return [{ title: "Stripped Go and Rust programs", columns, rows }];
}
