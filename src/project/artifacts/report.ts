import { TypeTable } from "../../c/tree/type-table.ts";
import { decompileFunction } from "../../decompile/index.ts";
import { gatherReport } from "../../page/report/contents.ts";
import { printReport } from "../../page/report/html.ts";
import { fromMetaAddress } from "../../support/address.ts";
import type { Producer } from "./producer.ts";

export const produceReport: Producer = ({ model, functions, options, program, map, warn }) => {
  const entries = functions.map(({ entry }) => fromMetaAddress(entry));
  const bodies = program().platform.canLift
    ? map(decompileFunction, entries, { optimisation: options.optimisation, spans: true })
    : undefined;
  for (const { warnings } of bodies ?? []) for (const warning of warnings) warn(warning);
  return { text: printReport(gatherReport(new TypeTable(model), bodies)) };
};
