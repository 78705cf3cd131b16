// The two steps for a Go program, before and after discovery. They change nothing in any other.
import type { Binary } from "../../../generated/typescript/model.ts";
import type { Platform } from "../../machine/platform.ts";
import { Handover, type Stage } from "../../steps/stage.ts";
import { describeFunctions, TypeImport } from "./import-go.ts";

interface Context {
  readonly platform: Platform;
  readonly warn: (text: string) => void;
}

const TYPES = new Handover<TypeImport>();

export const IMPORT_GO: Stage<Binary, Context, unknown, TypeImport> = {
  name: "import-go",
  doc: "Reads a Go program's convention, source files, structs and methods from its runtime's tables.",
  dependencies: ["library-prototypes"],
  gives: TYPES,
  run(model, { platform, warn }) {
    const { image, canLift } = platform;
    const table = image.go;
    if (table === undefined) return { changed: false };
    // The prototypes that C's library and debug info have given keep the system's convention.
    if (canLift) model.defaultAbi = platform.convention.abi;
    describeFunctions(model, platform, table);
    const types = image.reporting(warn, () => {
      const { descriptors } = table;
      const read = () => descriptors && new TypeImport(model, platform, descriptors);
      return image.salvage("a descriptor of a Go type", undefined, read);
    });
    return { changed: true, output: canLift ? types : undefined };
  },
};

export const TYPE_GO_CODE: Stage<Binary, Context, TypeImport, TypeImport> = {
  name: "type-go-code",
  doc: "Gives Go's receivers and new objects their structs, and its descriptors their names.",
  dependencies: [IMPORT_GO.name, "find-data"],
  takes: TYPES,
  run(_model, _context, types) {
    types.applyToCode();
    return { changed: true };
  },
};
