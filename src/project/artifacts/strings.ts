import type { Function as ModelFunction } from "../../../generated/typescript/model.ts";
import type { StringRow } from "../../../mixins/project/rows.ts";
import { inlinedTexts } from "../../decompile/inlined-texts.ts";
import { CodeReader } from "../../discover/listing/function-code.ts";
import { referentAt } from "../../discover/listing/referents.ts";
import { textAt } from "../../discover/strings.ts";
import type { Program } from "../../machine/program.ts";
import { type Address, formatAddress, fromMetaAddress } from "../../support/address.ts";
import { columns, ListingNames, quote } from "./listing.ts";
import type { Producer } from "./producer.ts";

/** Those that the functions use, and for the whole binary all others too. */
export function listStrings(
  program: Program,
  functions: readonly ModelFunction[],
  isWholeBinary: boolean,
): StringRow[] {
  const { model, image } = program;
  const reader = new CodeReader(program);
  const { names } = new ListingNames(model);
  const users = new Map<Address, Set<string>>();
  if (isWholeBinary) for (const { address } of model.strings) users.set(fromMetaAddress(address), new Set());
  const inlined = new Map<Address, string>();
  for (const fn of functions) {
    const lines = reader.lines(fn);
    for (const { address, text } of inlinedTexts(program, fromMetaAddress(fn.entry), lines)) {
      inlined.set(address, text);
      users.set(address, new Set([names.of(fn)]));
    }
    for (const { references } of lines)
      for (const { address, text } of references.map(({ referent }) => referent))
        if (address !== undefined && text !== undefined)
          users.set(address, (users.get(address) ?? new Set<string>()).add(names.of(fn)));
  }
  // Whoever uses a format of Rust's uses its pieces.
  let template: { end: Address; used: Set<string> | undefined } | undefined;
  for (const literal of model.strings) {
    const address = fromMetaAddress(literal.address);
    if (literal.isTemplate) template = { end: address + literal.size, used: users.get(address) };
    else if (template?.used && address < template.end) users.set(address, template.used);
  }
  return [...users]
    .sort(([left], [right]) => left - right)
    .map(([address, used]) => ({
      address: formatAddress(address),
      text: inlined.get(address) ?? referentAt(program, address)?.text ?? textAt(image, address) ?? "",
      functions: [...used],
    }));
}

export const produceStrings: Producer = ({ functions, isWholeBinary, program }) => {
  const data = listStrings(program(), functions, isWholeBinary);
  const rows = data.map(({ address, text, functions: used }) => [address, quote(text), used.join(", ")]);
  return { text: columns(["address", "text", "used by"], rows), data };
};
