/** A local that is passed as a `struct sockaddr`, with just one family stored in it, is that family's struct. */
import {
  LocalVariable,
  type Function as ModelFunction,
  type TypeDefinition,
} from "../../generated/typescript/model.ts";
import { definedAs } from "../../mixins/base/types.ts";
import type { SystemConstants } from "../debug/library/constants.ts";
import { importSystemType } from "../debug/library/system-types.ts";
import { frameLocation, frameOffsetOf } from "../support/frame-location.ts";
import type { Evidence } from "./evidence.ts";

const FORMS = { AF_INET: "sockaddr_in", AF_INET6: "sockaddr_in6", AF_UNIX: "sockaddr_un" };
const ADDRESS_ARGUMENTS: ReadonlyMap<unknown, number> = new Map([
  ["bind", 1],
  ["connect", 1],
  ["sendto", 4],
  ["getnameinfo", 0],
]);

/** Guesses about its parts make way, and anything else stops it. */
function typeLocal({ localVariables }: ModelFunction, start: number, form: TypeDefinition): void {
  const covered = localVariables.filter(({ location }) => {
    const distance = (frameOffsetOf(location) ?? -Infinity) - start;
    return distance >= 0 && distance < form.byteSize();
  });
  const location = frameLocation(start);
  const isGuess = (local: LocalVariable) =>
    local.origin === "Inferred" && (local.location === location || local.name + local.comment === "");
  if (!covered.every(isGuess)) return;
  for (const local of covered) if (local.location !== location) localVariables.delete(local.location);
  (
    localVariables.get(location) ?? localVariables.add(new LocalVariable({ location, origin: "Inferred" }))
  ).type = definedAs(form);
}

export function typeSocketAddresses({ program, functions }: Evidence, constants: SystemConstants): void {
  const { model, image } = program;
  // Darwin has a length before the family, and Windows' tables lack these structs.
  if (image.format !== "ELF") return;
  const values = constants.named("address-family")?.values ?? {};
  for (const { fn, calls, frameStores } of functions)
    for (const { callee, arguments: passed } of calls) {
      const address = passed[ADDRESS_ARGUMENTS.get(callee) ?? -1];
      if (address?.kind !== "frame") continue;
      const stored = new Set(
        frameStores
          .filter(
            ({ place: { base, offset } }) => base.kind === "frame" && base.offset + offset === address.offset,
          )
          .map(({ value }) => (value?.kind === "constant" ? value.value & 0xffff : undefined)),
      );
      // That is the clearing of the struct.
      stored.delete(0);
      const [, name] = Object.entries(FORMS).find(([family]) => stored.has(values[family] ?? -1)) ?? [];
      if (name === undefined || stored.size > 1) continue;
      const form = model.typeDefinitions.named(name) ?? importSystemType(model, image, name, true).at(0);
      if (form?.kind === "StructDefinition" && !form.isIncomplete) typeLocal(fn, address.offset, form);
    }
}
