import { colourCode } from "../../c/tree/colour.ts";
import { currentTable } from "../../c/tree/current-table.ts";
import { inspectFunction } from "../../decompile/inspect/job.ts";
import { printPreamble } from "../../decompile/preamble.ts";
import { fromMetaAddress } from "../../support/address.ts";
import { tablesBeside } from "./data.ts";
import type { Producer } from "./producer.ts";

/** The chosen functions alone; or, for the whole binary, a file that compiles. */
export const produceDecompile: Producer = ({
  model,
  functions,
  isWholeBinary,
  options,
  map,
  program,
  decompile,
  warn,
}) => {
  const { optimisation, addresses, cleanups, colour, audit, timings, dumps } = options;
  const entries = functions.map(({ entry }) => fromMetaAddress(entry));
  const plain = { optimisation, addresses, cleanups, spans: colour };
  const inspected =
    audit || timings || dumps ? map(inspectFunction, entries, { ...plain, audit, dumps }) : undefined;
  const results = inspected ?? decompile(entries, plain);
  for (const { warnings } of results) for (const warning of warnings) warn(warning);
  const texts = results.map(
    (result) =>
      (isWholeBinary ? "" : tablesBeside(model, program, result)) +
      (colour ? colourCode(result) : result.text),
  );
  if (isWholeBinary) texts.unshift(printPreamble(currentTable(model), results));
  return { text: texts.join("\n"), data: inspected?.flatMap(({ passes }) => passes) };
};
