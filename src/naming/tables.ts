/**
 * Tables that pair a name with a function or a variable, as `{ "print", do_print }` and `{ "listen_port", &port }` do.
 * They are runs of pointers to words at one stride, with just one column of such targets.
 */
import type { GlobalVariable, Function as ModelFunction } from "../../generated/typescript/model.ts";
import { pointersOf, type Referent } from "../discover/listing/referents.ts";
import type { Program } from "../machine/program.ts";
import type { Address } from "../support/address.ts";

export interface TableRow {
  readonly word: string;
  readonly target: ModelFunction | GlobalVariable;
  readonly table: Address;
}

const FEWEST_ROWS = 3;
const WIDEST_ROW = 128;
/** A row may have a text for help, or another name, as well. */
const MOST_TEXTS = 3;

export function findTableRows(program: Program): TableRow[] {
  const { image } = program;
  const pointers = new Map(pointersOf(program).map(({ place, referent }) => [place, referent]));
  const texts = [...pointers].filter(([, { text }]) => text !== undefined).map(([place]) => place);
  const seen = new Set<Address>();
  const rows: TableRow[] = [];

  function targetOf(referent: Referent | undefined): TableRow["target"] | undefined {
    const { entity, offset, address } = referent ?? {};
    if (entity === undefined || address === undefined || offset !== 0 || !("origin" in entity))
      return undefined;
    return "entry" in entity || (!image.isReadOnly(address, 1) && !pointers.has(address))
      ? entity
      : undefined;
  }

  function runFrom(first: Address, stride: number): Address[] {
    const run: Address[] = [];
    for (let place = first; pointers.get(place)?.text !== undefined && !seen.has(place); place += stride)
      run.push(place);
    return run;
  }

  for (const [index, first] of texts.entries()) {
    const strides = texts.slice(index + 1, index + 1 + MOST_TEXTS).map((place) => place - first);
    const stride = strides.find((each) => each <= WIDEST_ROW && runFrom(first, each).length >= FEWEST_ROWS);
    if (stride === undefined) continue;
    const run = runFrom(first, stride);
    const columns: number[] = [];
    for (let column = 0; column < stride; column += image.pointerSize) {
      for (const place of run) seen.add(place + column);
      if (run.filter((place) => targetOf(pointers.get(place + column))).length * 2 > run.length)
        columns.push(column);
    }
    if (columns.length !== 1) continue;
    // The target comes before its name if the run has one too many at its start, and one too few at its end.
    const has = (place: Address): boolean => targetOf(pointers.get(place + columns[0])) !== undefined;
    const distance = has(first - stride) && !has(run[run.length - 1]) ? columns[0] - stride : columns[0];
    for (const place of run) {
      const [word = "", target] = [pointers.get(place)?.text, targetOf(pointers.get(place + distance))];
      if (target && /^[-._]*[A-Za-z][-.\w]+$/.test(word))
        rows.push({
          word: word.replace(/^[-._]+/, "").replace(/\W/g, "_"),
          target,
          table: first + Math.min(distance, 0),
        });
    }
  }
  return rows;
}
