// The functions that the loader runs.
import type { Address } from "../../support/address.ts";
import type { Image } from "../image.ts";
import type { CodeRoot } from "../tables.ts";
import { Command, type MachOFile, SectionType } from "./macho-file.ts";

/** The loader calls `main` itself. Only older programs, and static ones, start with a thread's registers. */
function entryOf(file: MachOFile): CodeRoot | undefined {
  const main = file.command(Command.main);
  if (main) return { address: file.base + main.u64(), kind: "entry", name: "main" };
  const registers = file.command(Command.thread)?.seek(16 + file.processor.counterIndex * file.pointerSize);
  return registers && { address: registers.address(), kind: "entry", name: "start" };
}

export function readRoots(image: Image, file: MachOFile): CodeRoot[] {
  const listed = (type: number) =>
    file
      .sectionsOf(type)
      .flatMap((section) => file.entriesOf(section).map((place) => image.pointerAt(place)));
  const offsets = file
    .sectionsOf(SectionType.constructorOffsets)
    .flatMap((section) =>
      file.entriesOf(section, 4).map((place) => file.base + file.readerAt(place, 4).u32()),
    );
  const first = file.salvage("a load command", undefined, () =>
    file.command(Command.routines, Command.routines64)?.address(),
  );
  const roots = (kind: CodeRoot["kind"], addresses: (Address | undefined)[]) =>
    addresses.flatMap((address) => (address === undefined ? [] : { address, kind, name: undefined }));
  return [
    ...file.salvage<CodeRoot[]>("the entry point", [], () => [entryOf(file) ?? []].flat()),
    ...roots("constructor", [first, ...listed(SectionType.constructors), ...offsets]),
    ...roots("destructor", listed(SectionType.destructors)),
  ].filter(({ address }) => image.codeAt(address) !== undefined);
}
