// Reading RTTI, as a step of discovery. Layout analysis adds what only the code shows: see `src/layout/classes`.
import type { Binary } from "../../../generated/typescript/model.ts";
import type { CodeMap } from "../../discover/flow/code-map.ts";
import { readItaniumClasses } from "../itanium/classes.ts";
import { readMicrosoftClasses } from "../msvc/classes.ts";
import { Hierarchy } from "./hierarchy.ts";
import { mentions } from "./tables.ts";

/** Each ABI's reader, with texts of which every binary with its RTTI holds one. */
const READERS = [
  { marks: ["class_type_info"], read: readItaniumClasses },
  { marks: [".?AV", ".?AU"], read: readMicrosoftClasses },
];

export const FIND_CLASSES = {
  name: "find-classes",
  doc: "Reads the names, bases and vtables of C++ classes from RTTI.",
  run(model: Binary, code: CodeMap): boolean {
    const { image } = code;
    const readers = READERS.filter(({ marks }) => marks.some((mark) => mentions(image, mark)));
    if (readers.length === 0) return false;
    const mentioned = new Set([...code.routines.values()].flatMap(({ body }) => body?.references ?? []));
    for (const entity of readers.flatMap(({ read }) => read(model, image, mentioned)))
      if (!model.classHierarchy.has(entity.name)) model.classHierarchy.add(entity);
    const hierarchy = new Hierarchy(image, model.classHierarchy);
    code.overrides = hierarchy.slots.map((slot) =>
      hierarchy.overridesOf(slot).filter((target) => typeof target === "number"),
    );
    return model.classHierarchy.length > 0;
  },
};
