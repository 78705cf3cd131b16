// The types of a binary's system that its imports have not brought into the model, for a user to ask for by name.
import { type Binary, type TypeDefinition, TypedefDefinition } from "../../../generated/typescript/model.ts";
import { definedAs, stableId } from "../../../mixins/base/types.ts";
import type { Image } from "../../binary/image.ts";
import { ModelTypes } from "../types/model-types.ts";
import { tableFor } from "./choice.ts";
import { namesakesIn, windowsShape } from "./import-library.ts";
import { type LibraryTable, libraryShape } from "./table.ts";
import { allWindowsTables } from "./windows.ts";

function tablesOf(image: Image): Iterable<LibraryTable | undefined> {
  if (image.format !== "PE") return [tableFor(image)];
  return image.pointerSize === 8 ? allWindowsTables() : [];
}

function importShape(
  model: Binary,
  image: Image,
  isWanted: (shape: LibraryTable["shapes"][number]) => boolean,
) {
  for (const table of tablesOf(image)) {
    const index = table?.shapes.findIndex((shape) => !shape.isIncomplete && isWanted(shape));
    if (table === undefined || index === undefined || index < 0) continue;
    const shapeAt = (at: number) =>
      image.format === "PE" ? windowsShape(image, table, at) : libraryShape(table, at);
    const types = new ModelTypes(model, { origin: "Library", shapeAt, existing: namesakesIn(model) });
    const definition = types.definition(index, "");
    types.finish();
    return definition;
  }
  return undefined;
}

/** Windows' prototypes mention `LPSYSTEMTIME`, so the tables have `struct _SYSTEMTIME` but not its plain typedef. */
function importWindowsTypedef(model: Binary, image: Image, name: string): TypeDefinition | undefined {
  const tags = [`_${name}`, `tag${name}`];
  const tagged = importShape(
    model,
    image,
    (shape) => shape.kind !== "typedef" && tags.includes(shape.name ?? ""),
  );
  const id = stableId(model, `typedef ${name}`);
  return (
    tagged &&
    model.typeDefinitions.add(
      new TypedefDefinition({ id, origin: "Library", name, underlyingType: definedAs(tagged) }),
    )
  );
}

/** Adds the typedef of that name, or the struct, union or enum with that tag. It gives that, and then all else that it added. */
export function importSystemType(
  model: Binary,
  image: Image,
  name: string,
  isTag: boolean,
): TypeDefinition[] {
  const before = new Set(model.typeDefinitions);
  const wanted =
    importShape(model, image, (shape) => shape.name === name && (shape.kind !== "typedef") === isTag) ??
    (image.format === "PE" && !isTag ? importWindowsTypedef(model, image, name) : undefined);
  if (wanted === undefined || before.has(wanted)) return [];
  return [wanted, ...model.typeDefinitions.filter((each) => !before.has(each) && each !== wanted)];
}
