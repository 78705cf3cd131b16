// The vtables of stripped C++ binaries, against the symbols of their debug files.
import { Binary, type CxxClass } from "../generated/typescript/model.ts";
import { demangle } from "../src/binary/demangle.ts";
import type { Image } from "../src/binary/image.ts";
import type { ImageSymbol } from "../src/binary/tables.ts";
import { importSteps } from "../src/debug/steps.ts";
import { discoverySteps } from "../src/discover/steps.ts";
import { openPlatform } from "../src/platforms/registry.ts";
import { FIND_CLASSES } from "../src/runtime/classes/steps.ts";
import { targetAt } from "../src/runtime/classes/tables.ts";
import { fromMetaAddress } from "../src/support/address.ts";
import { CXX, corpus } from "./support/corpus.ts";
import type { Table } from "./support/table.ts";

const WORD = 8;
/** Without the number that tells apart the classes of several anonymous namespaces. */
const plain = (name: string): string => name.replace(/_\d+$/, "");
const classOf = (symbol: string): string => plain(demangle(symbol).replace(/^\w+ for /, ""));

/** The classes whose `type_info` the words of a symbol point to, by place. */
function typeInfosIn(image: Image, { address, size }: ImageSymbol, names: ReadonlyMap<number, string>) {
  const found = new Map<number, string>();
  for (let place = address; place < address + size; place += WORD) {
    const target = targetAt(image, place);
    const name = typeof target === "number" ? names.get(target) : target;
    if (name?.startsWith("_ZTI")) found.set(place, classOf(name));
  }
  return found;
}

/** Its last table must end with the symbol, and without virtual bases each other one where the next starts. */
function hasTables({ vtables, virtualBases }: CxxClass, heads: readonly number[], end: number): boolean {
  const ends = [...heads.slice(1).map((head) => head - WORD), end];
  return (
    vtables.length === heads.length &&
    vtables.slice().every(({ address, length }, index) => {
      const slack = ends[index] - fromMetaAddress(address) - length * WORD;
      const mayHaveOffsets = virtualBases.length > 0 && index < heads.length - 1;
      return fromMetaAddress(address) === heads[index] + WORD && (mayHaveOffsets ? slack >= 0 : slack === 0);
    })
  );
}

function vtableFigures(name: string): number[] {
  const { binary, debugFile } = corpus(name);
  const [platform, model, warn] = [openPlatform(binary), new Binary(), () => {}];
  const steps = [
    ...importSteps(platform, { debugInfo: false, debugDirectories: [], warn }),
    ...discoverySteps(platform, { warn }, [FIND_CLASSES]),
  ];
  for (const step of steps) step.run(model);
  const symbols = openPlatform(debugFile).image.symbols.filter(
    ({ name, isDefined }) => isDefined && /^_ZT[IV]/.test(name),
  );
  const names = new Map(symbols.map(({ address, name }) => [address, name]));
  const owners = new Map(
    model.classHierarchy.flatMap((entity) =>
      entity.vtables.map(({ address }) => [fromMetaAddress(address), entity] as const),
    ),
  );
  const verdicts = symbols.flatMap((symbol) => {
    const heads = symbol.name.startsWith("_ZTV")
      ? [...typeInfosIn(platform.image, symbol, names).keys()]
      : [];
    // The loader copies another library's table here.
    if (heads.length === 0) return [];
    const info = symbols.find(({ name }) => name === symbol.name.replace("_ZTV", "_ZTI"));
    const bases = info ? [...typeInfosIn(platform.image, info, names).values()] : [];
    const entity = owners.get(heads[0] + WORD);
    return [
      entity !== undefined &&
        plain(entity.name) === classOf(symbol.name) &&
        entity.bases.map((base) => plain(base.name)).join() === bases.join() &&
        hasTables(entity, heads, symbol.address + symbol.size),
    ];
  });
  return [verdicts.length, verdicts.filter(Boolean).length];
}

export default async function classes(): Promise<Table[]> {
  return [
    {
      title: "Vtables with the right class, bases and lengths",
      columns: ["Binary", "Vtable symbols", "Right"],
      rows: CXX.map((name) => [name, ...vtableFigures(name)]),
    },
  ];
}
