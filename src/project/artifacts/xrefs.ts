import type { XrefRow } from "../../../mixins/project/rows.ts";
import { referentAt } from "../../discover/listing/referents.ts";
import { ReferenceIndex } from "../../query/references.ts";
import { formatAddress } from "../../support/address.ts";
import { findUses, type Use } from "../questions/uses.ts";
import { columns, ListingNames } from "./listing.ts";
import type { Producer } from "./producer.ts";

/** Every reference that the machine code and the data make, or all the uses of what was asked for. */
export const produceXrefs: Producer = (request) => {
  const { model, isWholeBinary, subjects } = request;
  const program = request.program();
  const labels = new ListingNames(model);
  const isListed = ({ kind, referent }: Use): boolean =>
    kind !== "Pointer" || referent?.entity !== undefined || referent?.text !== undefined;
  const uses: readonly Use[] = isWholeBinary
    ? ReferenceIndex.of(program).all.filter(isListed)
    : [...new Set(subjects.flatMap((subject) => findUses(request, subject)))].sort(
        (a, b) => a.place - b.place,
      );
  const holderAt = (place: number) =>
    labels.nameOf(referentAt(program, place) ?? { entity: undefined, offset: 0 });
  const data = uses.map(
    ({ place, fn, kind, referent, field, through }): XrefRow => ({
      address: formatAddress(place),
      from: fn ? labels.names.of(fn) : holderAt(place),
      kind: kind.replace(/\B(?=[A-Z])/g, "-").toLowerCase(),
      to: referent ? labels.describe(referent) : (field ?? ""),
      target: referent?.address === undefined ? "" : formatAddress(referent.address),
      ...(through !== undefined && { through: formatAddress(through) }),
    }),
  );
  const rows = data.map(({ address, from, kind, to, through }) => [
    address,
    from,
    kind,
    through ? `${to}, through the pointer at ${through}` : to,
  ]);
  return { text: columns(["address", "from", "kind", "to"], rows), data };
};
