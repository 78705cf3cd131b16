// Names, signatures and literals in a stripped Go program that uses net/http, and literals in small Go and Rust programs.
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

const TARGETS = ["linux/amd64", "linux/arm64"];

function literalFigure(listed: readonly string[], source: string): string {
  const literals = literalsIn(source);
  return `${literals.filter((text) => listed.includes(text)).length} of ${literals.length}`;
}

export default async function goAndRust(): Promise<Table[]> {
  const folder = scratch();
  const server = packagePath("bench", "go-and-rust", "fixtures", "server.go");
  const rows: Table["rows"][number][] = TARGETS.map((target) => {
    const truth = trueFunctions(buildGo(server, folder, target, false));
    const program = discover(buildGo(server, folder, target));
    const shares = Object.values(wrongFunctions(program, truth)).map(
      ({ length }) => 1 - length / truth.length,
    );
    return [`server.go, ${target}`, truth.length, ...shares, literalFigure(listedTexts(program), server)];
  });
  for (const target of TARGETS) {
    const source = packagePath("test", "runtime", "fixtures", "literals.go");
    const listed = listedTexts(discover(buildGo(source, folder, target)));
    rows.push([`literals.go, ${target}`, "", "", "", "", literalFigure(listed, source)]);
  }
  for (const name of ["words.rs", "literals.rs"]) {
    const source = packagePath("test", "runtime", "fixtures", name);
    rows.push([
      name,
      "",
      "",
      "",
      "",
      literalFigure(listedTexts(discover(buildRust(source, folder))), source),
    ]);
  }
  const columns = ["Program", "Functions", "Named", "Argument words", "Result words", "Own literals"];
  return [{ title: "Stripped Go and Rust programs", columns, rows }];
}
