import { prototypeOf } from "../../../mixins/base/types.ts";
import type { FunctionRow } from "../../../mixins/project/rows.ts";
import { declaredType } from "../../c/header/symbols.ts";
import { currentTable } from "../../c/tree/current-table.ts";
import { spellFunction } from "../../c/tree/spelling.ts";
import { formatAddress } from "../../support/address.ts";
import { columns, quote } from "./listing.ts";
import type { Producer } from "./producer.ts";

export const produceFunctions: Producer = ({ model, functions }) => {
  const table = currentTable(model);
  const data = functions.map((fn): FunctionRow => {
    const name = table.names.of(fn);
    const type = declaredType(table, fn);
    const definition = prototypeOf(fn);
    const isKnown = definition !== undefined && type.resolved.kind === "function";
    return {
      address: formatAddress(fn.address),
      size: fn.codeRanges.slice().reduce((sum, range) => sum + range.size, 0),
      name: fn.name || name,
      prototype: isKnown ? spellFunction(type.resolved, name, table.names.parameters(definition)) : name,
      attributes: [...fn.attributes],
      failure: fn.failure,
    };
  });
  const rows = data.map(({ address, size, prototype, attributes, failure }) => [
    address,
    String(size),
    [
      prototype,
      ...attributes.map((attribute) => `[${attribute}]`),
      failure && `[failed: ${quote(failure)}]`,
    ].join(" "),
  ]);
  return { text: columns(["address", "size", "prototype"], rows), data };
};
