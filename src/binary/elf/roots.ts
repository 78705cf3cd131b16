// The functions that the loader runs: the entry point, `_init` and `_fini`, and three arrays.
import type { Address } from "../../support/address.ts";
import type { Image } from "../image.ts";
import type { CodeRoot } from "../tables.ts";
import { type DynamicSection, DynamicTag } from "./dynamic.ts";
import type { ElfFile } from "./elf-file.ts";
import { SectionType } from "./headers.ts";

/** Each list has at most one function, but for the arrays. The destructors run last to first. */
function readLists(image: Image, file: ElfFile, dynamic: DynamicSection) {
  const single = (name: "init" | "fini"): Address[] => {
    const address = dynamic.address(DynamicTag[name]) ?? file.section(`.${name}`)?.address;
    return address === undefined ? [] : [address];
  };
  const array = (name: "preinitArray" | "initArray" | "finiArray"): Address[] => {
    const section = file.sections.find(({ type }) => type === SectionType[name]);
    const start = dynamic.address(DynamicTag[name]) ?? section?.address;
    if (start === undefined) return [];
    const size = file.bytesAt(start, dynamic.value(DynamicTag[`${name}Size`]) ?? section?.size ?? 0).length;
    const functions: Address[] = [];
    for (let offset = 0; offset < size; offset += file.pointerSize) {
      const target = image.pointerAt(start + offset);
      if (target && file.segmentAt(target)?.isExecutable) functions.push(target);
    }
    return functions;
  };
  return {
    early: array("preinitArray"),
    init: single("init"),
    constructors: array("initArray"),
    destructors: array("finiArray"),
    fini: single("fini"),
  };
}

export function readRoots(image: Image, file: ElfFile, dynamic: DynamicSection): CodeRoot[] {
  const { entry } = file.header;
  const { early, init, constructors, destructors, fini } = readLists(image, file, dynamic);
  const roots = (addresses: Address[], kind: CodeRoot["kind"], name?: string) =>
    addresses.map((address) => ({ address, kind, name }));
  return [
    ...roots(entry === undefined ? [] : [entry], "entry", "_start"),
    ...roots(early, "constructor"),
    ...roots(init, "constructor", "_init"),
    ...roots(constructors, "constructor"),
    ...roots(destructors, "destructor"),
    ...roots(fini, "destructor", "_fini"),
  ];
}

export function startUpLists(image: Image, file: ElfFile, dynamic: DynamicSection): Map<string, Address[]> {
  const { early, init, constructors, destructors, fini } = readLists(image, file, dynamic);
  // The toolchain makes its own `_init` and `_fini`. Others are functions that the link line named.
  const isOutside = (name: string) => (entry: Address) => {
    const { address = 0, size = 0 } = file.section(name) ?? {};
    return file.sections.length > 0 && (entry < address || entry >= address + size);
  };
  return new Map([
    ["preinit_array", early],
    ["init_array", [...init.filter(isOutside(".init")), ...constructors]],
    ["fini_array", [...fini.filter(isOutside(".fini")), ...destructors]],
  ]);
}
