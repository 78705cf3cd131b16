// Whether random declarations get the compilers' sizes, offsets and alignments. OSTEON_SEED picks other ones.
import { compareLayouts, faultsOf, X86, X86_64 } from "./declarations/compare.ts";
import { randomDeclarations } from "./declarations/random-declarations.ts";
import { seededRandom } from "./support/random.ts";
import type { Table } from "./support/table.ts";

const COUNT = 2000;
const MOST_SHOWN = 5;

export default async function declarations(): Promise<Table[]> {
  const tables: Table[] = [];
  for (const target of [X86_64, X86]) {
    const all = randomDeclarations(
      seededRandom(Number(process.env.OSTEON_SEED ?? 1)),
      COUNT,
      target === X86_64,
    );
    const rows = (await compareLayouts(all, target)).map((route) => {
      const faults = faultsOf(route);
      for (const { declaration, expected, found } of faults.slice(0, MOST_SHOWN))
        console.error(route.name, declaration.text, { expected, found });
      return [
        route.name,
        COUNT - route.mismatches.length,
        route.mismatches.length - faults.length,
        faults.length,
      ];
    });
    tables.push({
      title: `${COUNT} declarations, ${target.architecture}`,
      columns: ["Route", "Agree", "Differ only in an alignment that DWARF does not hold", "Differ otherwise"],
      rows,
    });
  }
  return tables;
}
