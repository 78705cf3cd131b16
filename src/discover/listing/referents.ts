// What an address stands for, in the model's terms.
import type {
  DynamicFunction,
  GlobalVariable,
  ImportedVariable,
  Function as ModelFunction,
} from "../../../generated/typescript/model.ts";
import type { ImportedPlace } from "../../binary/tables.ts";
import type { Callee } from "../../machine/facts.ts";
import type { Program } from "../../machine/program.ts";
import { type Address, fromMetaAddress } from "../../support/address.ts";
import { forEachPointer } from "../data-pointers.ts";
import { literalText } from "../wide-strings.ts";

export interface Referent {
  /** Undefined for an import. */
  readonly address: Address | undefined;
  /** What holds the address, if the model knows. */
  readonly entity: ModelFunction | DynamicFunction | GlobalVariable | ImportedVariable | undefined;
  readonly offset: number;
  /** For a string. */
  readonly text: string | undefined;
}

export function referentOf(callee: Callee): Referent {
  const address = callee.kind === "function" ? callee.entry : undefined;
  return { address, entity: callee.entity, offset: 0, text: undefined };
}

/** Undefined if nothing is mapped there. */
export function referentAt(program: Program, address: Address): Referent | undefined {
  const imported = program.image.importAt(address);
  if (imported !== undefined) return importedReferent(program, imported);
  const callee = program.calleeAt(address);
  if (callee !== undefined) return referentOf(callee);
  const variable = program.variableContaining(address);
  if (variable !== undefined)
    return { address, entity: variable.entity, offset: address - variable.address, text: undefined };
  if (program.image.segmentAt(address) === undefined) return undefined;
  const literal = program.stringContaining(address);
  const text = literal && literalText(program.image, literal.entity, address);
  return { address, entity: undefined, offset: 0, text };
}

/** What a slot of the GOT points to: to load the slot is to take that address. */
export function referentThrough(program: Program, slot: Address): Referent | undefined {
  const { image } = program;
  const fixup = image.fixupAt(slot);
  const isInTable =
    fixup?.slotFor !== undefined || (fixup?.kind === "pointer" && image.sectionAt(slot)?.role === "links");
  return isInTable ? pointeeAt(program, slot) : undefined;
}

function pointeeAt(program: Program, place: Address): Referent | undefined {
  const { image } = program;
  const pointer = program.image.relocatedPointerAt(place);
  if (pointer?.importName === undefined) {
    const address = pointer?.address ?? image.pointerAt(place);
    return address === undefined ? undefined : referentAt(program, address);
  }
  return importedReferent(program, pointer);
}

function importedReferent({ model }: Program, pointer: ImportedPlace): Referent | undefined {
  const entity =
    model.importedDynamicFunctions.get(pointer.importName) ?? model.importedVariables.get(pointer.importName);
  return entity && { address: undefined, entity, offset: pointer.offset, text: undefined };
}

/** The pointers that the binary's data starts with, the GOT aside. */
export function pointersOf(program: Program): { place: Address; referent: Referent }[] {
  const places = new Set<Address>();
  forEachPointer(program.image, (_, place) => places.add(place));
  for (const { relocations } of [
    ...program.model.importedDynamicFunctions,
    ...program.model.importedVariables,
  ])
    for (const { address } of relocations) places.add(fromMetaAddress(address));
  return [...places]
    .sort((left, right) => left - right)
    .flatMap((place) => {
      const referent = referentThrough(program, place) ? undefined : pointeeAt(program, place);
      return referent === undefined ? [] : [{ place, referent }];
    });
}
