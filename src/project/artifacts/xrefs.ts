import { CodeReader } from "../../discover/listing/function-code.ts";
import { pointersOf, type Referent, referentAt, referentOf } from "../../discover/listing/referents.ts";
import { type Address, formatAddress } from "../../support/address.ts";
import { columns, ListingNames } from "./listing.ts";
import type { Producer } from "./producer.ts";

/** Every reference, or only those to the entities that were asked for. */
export const produceXrefs: Producer = ({ model, functions, globals, imports, isWholeBinary, program }) => {
  const view = program();
  const reader = new CodeReader(view);
  const labels = new ListingNames(model);
  const wanted = new Set<Referent["entity"]>([...functions, ...globals, ...imports]);
  const found: { place: Address; from: string; kind: string; referent: Referent }[] = [];
  const add = (place: Address, from: () => string, kind: string, referent: Referent) => {
    if (isWholeBinary || wanted.has(referent.entity)) found.push({ place, from: from(), kind, referent });
  };
  for (const fn of model.functions) {
    const from = () => labels.names.of(fn);
    for (const { instruction, calls, references } of reader.lines(fn)) {
      for (const { callee, isTail } of calls)
        if (callee !== undefined)
          add(instruction.address, from, isTail ? "tail-call" : "call", referentOf(callee));
      for (const { referent, access } of references)
        add(instruction.address, from, access.toLowerCase(), referent);
    }
  }
  for (const { place, referent } of pointersOf(view)) {
    const holder = () => labels.nameOf(referentAt(view, place) ?? { entity: undefined, offset: 0 });
    if (referent.entity !== undefined || referent.text !== undefined) add(place, holder, "pointer", referent);
  }
  const data = found
    .sort((left, right) => left.place - right.place)
    .map(({ place, from, kind, referent }) => ({
      address: formatAddress(place),
      from,
      kind,
      to: labels.describe(referent),
      target: referent.address === undefined ? "" : formatAddress(referent.address),
    }));
  return {
    text: columns(
      ["address", "from", "kind", "to"],
      data.map(({ address, from, kind, to }) => [address, from, kind, to]),
    ),
    data,
  };
};
