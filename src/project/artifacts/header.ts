import { printHeader } from "../../c/header/index.ts";
import { colourCode } from "../../c/tree/colour.ts";
import { currentTable } from "../../c/tree/current-table.ts";
import { TypeTable } from "../../c/tree/type-table.ts";
import type { Producer } from "./producer.ts";

export const produceHeader: Producer = ({
  model,
  isWholeBinary,
  types,
  globals,
  imports,
  functions,
  options,
}) => {
  const entities = isWholeBinary ? undefined : [...types, ...globals, ...imports, ...functions];
  const header = printHeader(new TypeTable(model, true, currentTable(model).names), {
    entities,
    assertions: options.assertions,
    spans: options.colour,
  });
  return { text: colourCode(header) };
};
