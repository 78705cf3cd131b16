import { currentTable } from "../../c/tree/current-table.ts";
import { findAccesses } from "../../decompile/evidence/find-accesses.ts";
import { gatherReport } from "../../page/report/contents.ts";
import { printReport } from "../../page/report/html.ts";
import { storesThroughCast } from "../../page/report/wide-stores.ts";
import { fromMetaAddress } from "../../support/address.ts";
import type { Producer } from "./producer.ts";

export const produceReport: Producer = ({ model, functions, options, program, decompile, map, warn }) => {
  const entries = functions.map(({ entry }) => fromMetaAddress(entry));
  const bodies = program().platform.canLift
    ? decompile(entries, { optimisation: options.optimisation, spans: true })
    : undefined;
  for (const { warnings } of bodies ?? []) for (const warning of warnings) warn(warning);
  const wide = entries.filter((_, index) => bodies && storesThroughCast(bodies[index]));
  const found = wide.length > 0 ? map(findAccesses, wide, undefined) : [];
  const accesses = new Map(wide.map((entry, index) => [entry, found[index]]));
  const withAccesses = bodies?.map((body, index) => ({ ...body, accesses: accesses.get(entries[index]) }));
  return { text: printReport(gatherReport(currentTable(model), withAccesses)) };
};
