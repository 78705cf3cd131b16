/**
 * Gives tables the types and lengths that their contents show, where code only ever points at their first row. In
 * `{ "add", add, "sub", sub, 0, 0 }` the pointers repeat every 16 bytes, which makes three structs.
 */
import {
  type GlobalVariable,
  StringLiteral,
  StructDefinition,
  StructField,
  type Type,
} from "../../../generated/typescript/model.ts";
import { arrayOf, definedAs, pointerTo, primitive, stableId } from "../../../mixins/base/types.ts";
import { pointersOf, type Referent } from "../../discover/listing/referents.ts";
import { relativeTexts, textBytesAt } from "../../discover/strings.ts";
import type { Program } from "../../machine/program.ts";
import { type Address, fromMetaAddress } from "../../support/address.ts";

/** What a word of a table holds. */
type Cell = "zero" | "number" | "text" | "code" | "data";

const FEWEST_ROWS = 3;
const MOST_COLUMNS = 16;
const MOST_CELLS = 1 << 16;

function cellOf({ text, entity }: Referent): Cell {
  if (text !== undefined) return "text";
  return entity && "stubs" in entity ? "code" : "data";
}

/** What each column holds, if the cells repeat at this width for enough rows, and how many rows do. */
function readRows(cells: readonly Cell[], width: number): { columns: Cell[]; rows: number } | undefined {
  const columns = new Array<Cell>(width).fill("zero");
  let [rows, filled] = [0, 0];
  for (; (rows + 1) * width <= cells.length; rows++) {
    const row = cells.slice(rows * width, (rows + 1) * width);
    if (row.some((cell, at) => cell !== "zero" && columns[at] !== "zero" && cell !== columns[at]))
      return undefined;
    for (const [at, cell] of row.entries()) if (cell !== "zero") [columns[at], filled] = [cell, rows + 1];
  }
  // A first row that lacks what all others have is another variable, before a table that code enters elsewhere.
  const isLacking = (_: Cell, at: number): boolean =>
    cells[at] === "zero" &&
    columns[at] !== "number" &&
    Array.from({ length: Math.max(filled - 2, 1) }, (_, row) => cells[(row + 1) * width + at]).every(
      (cell) => cell !== "zero",
    );
  if (columns.some(isLacking)) return undefined;
  // One row of zeros ends the table, and more are padding.
  const isWhole = cells.slice(rows * width).every((cell) => cell === "zero");
  return isWhole && filled >= FEWEST_ROWS ? { columns, rows: Math.min(rows, filled + 1) } : undefined;
}

class TableTyper {
  private readonly pointers: Map<Address, Cell>;
  private readonly rowTypes = new Map<string, StructDefinition>();

  constructor(private readonly program: Program) {
    this.pointers = new Map(pointersOf(program).map(({ place, referent }) => [place, cellOf(referent)]));
  }

  /** `end` is where the next thing starts. */
  type(variable: GlobalVariable, end: Address): void {
    const { pointerSize } = this.program.image;
    const cells = this.cellsIn(fromMetaAddress(variable.address), end);
    if (!cells.some((cell) => cell === "text" || cell === "code")) return;
    const known = variable.type?.kind === "ArrayType" ? variable.type.elementType : variable.type;
    const knownSize = Number(known?.byteSize() ?? 0n);
    for (let width = Math.max(1, Math.ceil(knownSize / pointerSize)); width <= MOST_COLUMNS; width++) {
      const { columns, rows = 0 } = readRows(cells, width) ?? {};
      if (columns === undefined) continue;
      // A struct of callbacks looks like an array of them.
      if (!columns.includes("text") && !columns.includes("number") && variable.type?.kind !== "ArrayType")
        return;
      const size = BigInt(rows * width * pointerSize);
      if (size <= (variable.type?.byteSize() ?? 0n)) return;
      const element =
        known && knownSize === width * pointerSize ? known.clone() : this.rowType(columns, variable);
      variable.type = arrayOf(element, rows);
      variable.size = size;
      return;
    }
  }

  private cellsIn(start: Address, end: Address): Cell[] {
    const { image } = this.program;
    const step = image.pointerSize;
    const startsWithPointers = Array.from({ length: MOST_COLUMNS }, (_, at) => start + at * step).some(
      (place) => place < end && this.pointers.has(place),
    );
    const length = startsWithPointers ? Math.min(Math.floor((end - start) / step), MOST_CELLS) : 0;
    return Array.from({ length }, (_, at) => {
      const place = start + at * step;
      return this.pointers.get(place) ?? (image.bytesAt(place, step).some(Boolean) ? "number" : "zero");
    });
  }

  private cellType(cell: Cell): Type {
    const { pointerSize } = this.program.image;
    if (cell === "zero" || cell === "number") return primitive("Number", pointerSize);
    return pointerTo(cell === "text" ? primitive("Char", 1) : primitive("Void", 0), pointerSize);
  }

  /** Tables with like columns share one struct. */
  private rowType(columns: readonly Cell[], { address }: GlobalVariable): Type {
    if (columns.length === 1) return this.cellType(columns[0]);
    const { model, image } = this.program;
    const key = columns.join();
    const struct =
      this.rowTypes.get(key) ??
      model.typeDefinitions.add(
        new StructDefinition({
          id: stableId(model, `row ${address}`),
          origin: "Inferred",
          size: BigInt(columns.length * image.pointerSize),
          fields: columns.flatMap((cell, at) =>
            cell === "zero"
              ? []
              : new StructField({ offset: BigInt(at * image.pointerSize), type: this.cellType(cell) }),
          ),
        }),
      );
    this.rowTypes.set(key, struct);
    return definedAs(struct);
  }
}

/** Nothing else points to the strings of a relative table. */
function addRelativeStrings({ model, image }: Program, { address, type }: GlobalVariable): void {
  const count =
    type?.kind === "ArrayType" && type.elementType?.byteSize() === 4n ? Number(type.elementCount) : 0;
  const targets = relativeTexts(image, fromMetaAddress(address), count) ?? [];
  for (const target of targets)
    if (!model.strings.has(model.dataAddress(target)))
      model.strings.add(
        new StringLiteral({
          address: model.dataAddress(target),
          size: (textBytesAt(image, target)?.length ?? 0) + 1,
        }),
      );
}

export function typeTables(program: Program): void {
  const { model, image } = program;
  const typer = new TableTyper(program);
  const variables = model.globalVariables.filter(({ isThreadLocal }) => !isThreadLocal);
  for (const [index, variable] of variables.entries()) {
    addRelativeStrings(program, variable);
    const start = fromMetaAddress(variable.address);
    const section = image.sectionAt(start);
    const isOpen = variable.origin === "Inferred" || (variable.type === undefined && variable.size > 0n);
    if (section === undefined || section.role === "links" || !isOpen) continue;
    const next = index + 1 < variables.length ? fromMetaAddress(variables[index + 1].address) : Infinity;
    const stated = variable.origin === "Inferred" ? Infinity : start + Number(variable.size);
    const size = variable.size;
    typer.type(variable, Math.min(next, stated, section.address + section.size));
    if (variable.origin !== "Inferred") variable.size = size;
  }
}
