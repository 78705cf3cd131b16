// Whether functions with random signatures, once recompiled, pass the same values.
import { TARGET } from "./recompilation/toolchains.ts";
import { SIGNATURE_TYPES, trySignatures } from "./signatures/trial.ts";
import { scratch } from "./support/measure.ts";
import type { Table } from "./support/table.ts";

const { env } = process;
const COUNT = Number(env.OSTEON_SIGNATURES ?? 2000);
const FIRST = Number(env.OSTEON_FIRST_SEED ?? 0);
/** `recovered` or `debug info`, to try only one. */
const TYPES = SIGNATURE_TYPES.filter((types) => types === (env.OSTEON_SIGNATURE_TYPES ?? types));

export default async function signatures(): Promise<Table[]> {
  const folder = env.OSTEON_SIGNATURE_FOLDER ?? scratch();
  const failures = trySignatures(FIRST, COUNT, folder, {
    types: TYPES,
    convention: env.OSTEON_CONVENTION,
    target: TARGET,
  });
  for (const { report } of failures) console.error(`${report}\n`);
  const agreeing = (failed: typeof failures) => COUNT - new Set(failed.map(({ seed }) => seed)).size;
  const rows = TYPES.map((types) => [
    types,
    COUNT,
    agreeing(failures.filter((each) => each.types === types)),
  ]);
  return [
    {
      title: "Random signatures from gcc and clang, recompiled",
      columns: ["Types", "Signatures", "Agree"],
      rows: TYPES.length > 1 ? [...rows, ["both", COUNT, agreeing(failures)]] : rows,
    },
  ];
}
