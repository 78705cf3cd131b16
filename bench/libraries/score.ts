// How well `--with` named a static program's functions, by the symbols that were stripped from it.
import { Binary } from "../../generated/typescript/model.ts";
import { builtinSteps } from "../../src/project/analysis/schedule.ts";
import { BinaryFile } from "../../src/project/binary-file.ts";
import { LIBRARY_STAGE } from "../../src/project/libraries/step.ts";
import { Session } from "../../src/project/session.ts";
import { sourceOf } from "../../src/project/store/source.ts";
import { fromMetaAddress } from "../../src/support/address.ts";
import { groupBy } from "../../src/support/group-by.ts";
import { run } from "../support/measure.ts";

export interface Score {
  /** How many of the program's functions are the archives'. */
  readonly linked: number;
  readonly right: number;
  /** Each is an address, the name given, and the true ones. */
  readonly wrong: readonly string[];
  readonly missed: readonly string[];
}

const withoutClone = (name: string): string => name.replace(/\..*/, "");

/** A `.cold` part belongs to another function. */
function functionSymbols(path: string): { address: number; name: string }[] {
  const rows = run("readelf", ["--syms", "--wide", path]).matchAll(/: (\w+) +\w+ I?FUNC .* \d+ (\S+)$/gm);
  return [...rows]
    .filter(([, , name]) => !name.includes(".cold"))
    .map(([, address, name]) => ({ address: Number.parseInt(address, 16), name: withoutClone(name) }));
}

/** Any of a function's aliases is right. */
export function scoreNames(model: Binary, unstripped: string, archives: readonly string[]): Score {
  const theirs = new Set(archives.flatMap(functionSymbols).map(({ name }) => name));
  const truth = groupBy(functionSymbols(unstripped), ({ address }) => address);
  const namesAt = (address: number) => truth.get(address)?.map(({ name }) => name) ?? [];
  const given = new Map(
    model.functions
      .filter(({ tags, origin, name }) => tags.has("library") && origin === "Library" && name !== "")
      .map((fn) => [fromMetaAddress(fn.entry), withoutClone(fn.linkageName || fn.name)]),
  );
  const isRight = (address: number) => namesAt(address).includes(given.get(address) ?? "");
  const describe = (address: number) =>
    `${address.toString(16)} ${given.get(address) ?? "-"} ${namesAt(address)}`;
  const linked = [...truth.keys()].filter((address) => namesAt(address).some((name) => theirs.has(name)));
  return {
    linked: linked.length,
    right: linked.filter(isRight).length,
    wrong: [...given.keys()].filter((address) => !isRight(address)).map(describe),
    missed: linked.filter((address) => !given.has(address)).map(describe),
  };
}

export const archiveOf = (compiler: string, name: string): string =>
  run(compiler, [`-print-file-name=${name}`]).trim();

/** The model after the step that uses libraries. The later ones cost far more, and leave its names as they are. */
export function namedWith(binary: string, libraries: readonly string[]): Binary {
  const session = new Session(binary, new BinaryFile(binary), undefined, { jobs: 1 });
  const model = new Binary();
  for (const step of builtinSteps(session, sourceOf(binary, { libraries }))) {
    step.run(model);
    if (step.name === LIBRARY_STAGE.name) break;
  }
  return model;
}
