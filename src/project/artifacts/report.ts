import { currentTable } from "../../c/tree/current-table.ts";
import { gatherReport } from "../../page/report/contents.ts";
import { printReport } from "../../page/report/html.ts";
import { fromMetaAddress } from "../../support/address.ts";
import type { Producer } from "./producer.ts";

export const produceReport: Producer = ({ model, functions, options, program, decompile, warn }) => {
  const entries = functions.map(({ entry }) => fromMetaAddress(entry));
  const bodies = program().platform.canLift
    ? decompile(entries, { optimisation: options.optimisation, spans: true })
    : undefined;
  for (const { warnings } of bodies ?? []) for (const warning of warnings) warn(warning);
  return { text: printReport(gatherReport(currentTable(model), bodies)) };
};
