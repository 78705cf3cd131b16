// What `analyze --from` carries from one build to another, and how long matching takes.
import { join } from "node:path";
import type { Binary } from "../generated/typescript/model.ts";
import { fieldOf, findAccesses } from "../src/decompile/evidence/find-accesses.ts";
import { Program } from "../src/machine/program.ts";
import { openPlatform } from "../src/platforms/registry.ts";
import { Project } from "../src/project/index.ts";
import { fromMetaAddress } from "../src/support/address.ts";
import { CORE, corpus } from "./support/corpus.ts";
import { osteon, scratch, seconds } from "./support/measure.ts";
import type { Table } from "./support/table.ts";

const PAIRS = [["lua", "lua-cxx"], ["lua53", "lua"], ...CORE.map((name) => [name, `${name}-arm64`])];
const QUIET = { warn: () => {} };

/** Without parameters or a clone's suffix. */
const wholeName = (name: string): string => name.replace(/[.(].*/, "");

function withDebugInfo(name: string, output?: string): Project {
  const { binary, debugDirectory } = corpus(name);
  return Project.analyzeSync(binary, { ...QUIET, debugDirectories: [debugDirectory], output });
}

/**
 * Of the functions that are not exported: the share of those that both builds have which got their name, and the
 * share of all carried names that are right. So a function that its authors renamed counts against precision.
 */
function scoreNames(old: Binary, truth: Binary, carried: Binary): [number, number, number] {
  const known = new Set(old.functions.map(({ name }) => wholeName(name)));
  let [shared, given, right] = [0, 0, 0];
  for (const { entry, name, exportedNames } of truth.functions) {
    if (exportedNames.length > 0 || name === "") continue;
    const isCarried = carried.history.edits.has(`/Functions/${entry}/Name`);
    if (known.has(wholeName(name))) shared++;
    if (isCarried) given++;
    if (isCarried && wholeName(carried.functions.get(entry)?.name ?? "") === wholeName(name)) right++;
  }
  return [shared, right / shared, right / given];
}

/** Each instruction with each declared field that C shows it to touch. */
function namedAccesses(model: Binary, binary: string): Set<string> {
  const program = new Program(model, openPlatform(binary));
  return new Set(
    model.functions.flatMap(({ entry }) =>
      findAccesses(program, fromMetaAddress(entry)).flatMap((access) => {
        const [record, { name }] = [model.definition(access.definition), fieldOf(model, access)];
        return record?.origin === "Inferred" || name === "" ? [] : `${access.address} ${name}`;
      }),
    ),
  );
}

function accuracyRow([from, to]: string[]): (string | number)[] {
  const folder = join(scratch(), "old");
  const [old, truth, { binary }] = [withDebugInfo(from, folder), withDebugInfo(to), corpus(to)];
  const fresh = Project.analyzeSync(binary, { ...QUIET, debugInfo: false, from: folder });
  const [wanted, shown] = [truth, fresh].map(({ model }) => namedAccesses(model, binary));
  const right = [...shown].filter((access) => wanted.has(access)).length;
  for (const project of [old, truth, fresh]) project.close();
  const names = scoreNames(old.model, truth.model, fresh.model);
  return [`\`${from}\` to \`${to}\``, ...names, wanted.size, right / wanted.size, right / shown.size];
}

function speedRow(name: string): (string | number)[] {
  const folder = join(scratch(), name);
  const analysing = seconds(() =>
    osteon(["analyze", corpus(name).binary, "--no-debug-info", "-j1", "-o", folder]),
  );
  const matching = seconds(() => osteon(["match", folder, folder, "-j1"]));
  return [`\`${name}\``, analysing, matching, matching / analysing];
}

/** `OSTEON_BENCH_ONLY` keeps the rows whose last binary has that name. */
export default async function matching(): Promise<Table[]> {
  const isWanted = (name: string) => name === (process.env.OSTEON_BENCH_ONLY ?? name);
  return [
    {
      title: "From a build with debug info to a stripped one",
      columns: ["Builds", "Functions", "Named", "Precision", "Field accesses", "Named", "Precision"],
      rows: PAIRS.filter(([, to]) => isWanted(to)).map(accuracyRow),
    },
    {
      title: "A project against itself, on one thread",
      columns: ["Binary", "`analyze`, s", "`match`, s", "Ratio"],
      rows: ["lua", "db"].filter(isWanted).map(speedRow),
    },
  ];
}
