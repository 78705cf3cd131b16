// Code that may panic refers to a `core::panic::Location`: a file's name by pointer and length, a line and a column.
// Inlined code brings its own, so a function's file is the one that is nearest to the program.
import type { Binary } from "../../../generated/typescript/model.ts";
import { CodeReader } from "../../discover/listing/function-code.ts";
import { literalText } from "../../discover/wide-strings.ts";
import type { Platform } from "../../machine/platform.ts";
import { Program } from "../../machine/program.ts";
import type { Stage } from "../../steps/stage.ts";
import type { Address } from "../../support/address.ts";
import { groupBy } from "../../support/group-by.ts";

/** Where a file is, from the furthest on. A function inlines those before its own, and rarely one after. */
const LIBRARIES = [
  /(^|[\\/])(library[\\/]|src[\\/]lib)core[\\/]/,
  /(^|[\\/])(library[\\/]|src[\\/]lib)alloc[\\/]/,
  /^[\\/]rust[\\/]deps[\\/]/,
  /(^|[\\/])(library[\\/]|src[\\/]lib)std[\\/]/,
  /[\\/]registry[\\/]/,
];

function nearnessOf(file: string): number {
  const index = LIBRARIES.findIndex((library) => library.test(file));
  return index < 0 ? LIBRARIES.length : index;
}

function fileOfLocation(program: Program, address: Address | undefined): string | undefined {
  const { image } = program;
  const { pointerSize } = image;
  if (
    address === undefined ||
    address % pointerSize !== 0 ||
    !image.readConstant(address + 2 * pointerSize, 4)
  )
    return undefined;
  const name = program.stringContaining(image.pointerAt(address) ?? 0);
  const text = name && literalText(image, name.entity);
  const isWhole =
    name !== undefined && image.readConstant(address + pointerSize, pointerSize) === BigInt(name.entity.size);
  return isWhole && text?.endsWith(".rs") ? text : undefined;
}

export const FIND_RUST_SOURCES: Stage<Binary, { readonly platform: Platform }> = {
  name: "find-rust-sources",
  doc: "Gives each Rust function the source file that its panics name.",
  dependencies: ["find-data"],
  run(model, { platform }) {
    if (!platform.canLift || !platform.image.holdsRust) return { changed: false };
    const program = new Program(model, platform);
    const reader = new CodeReader(program);
    for (const fn of model.functions) {
      const files = reader
        .lines(fn)
        .flatMap(({ references }) =>
          references.flatMap(({ referent }) => fileOfLocation(program, referent.address) ?? []),
        );
      const [best] = [...groupBy(files, (file) => file)].sort(
        ([left, few], [right, many]) => nearnessOf(right) - nearnessOf(left) || many.length - few.length,
      );
      if (best !== undefined) fn.sourceFile ||= best[0];
    }
    return { changed: true };
  },
};
