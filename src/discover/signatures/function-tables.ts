// Finds the places in a binary's data that hold functions of one type: a member of the elements of an array, or one
// slot of tables that are laid out alike.
import type { Address } from "../../support/address.ts";
import { components } from "../../support/graph.ts";
import { forEachPointer } from "../data-pointers.ts";
import type { CodeMap } from "../flow/code-map.ts";
import type { Routine } from "../flow/routine.ts";

/** The most words in an element of an array. */
const MAX_STRIDE = 16;
/** Fewer elements that look alike may be members of one struct. */
const MIN_ELEMENTS = 3;
/** This many show whether an array holds anything but functions. To follow a long run from each of its words is quadratic. */
const TELLING_ELEMENTS = 16;
/** How many elements in a row may have no function in the column. */
const MAX_HOLES = 8;
/** Two tables are laid out alike if they have this many functions in common, each in the same slot of both. */
const MIN_SHARED = 3;
/** The most words from one of those to the next. */
const MAX_SHARED_GAP = 32;
/** With how many later places of a function each is compared. More would be quadratic for a stub that fills thousands. */
const MAX_PARTNERS = 3;

/** Zero and imports fit any kind of word. */
type WordKind = "function" | "pointer" | "number" | "any";

export interface FunctionTables {
  /** The functions of each column. */
  readonly columns: Routine[][];
  /** Runs of nothing but functions and zeros, word by word. Their layout does not tell an array from a struct. */
  readonly runs: (Routine | undefined)[][];
}

export function findFunctionTables(code: CodeMap): FunctionTables {
  return new TableFinder(code).run();
}

class TableFinder {
  private readonly word: number;
  /** By place, in ascending order. */
  private readonly functions: ReadonlyMap<Address, Routine>;
  private readonly pointers = new Set<Address>();
  private readonly links = new Map<Address, Address[]>();

  constructor(private readonly code: CodeMap) {
    const { image } = code;
    const found: [Address, Routine][] = [];
    this.word = image.pointerSize;
    forEachPointer(image, (pointer, place) => {
      const routine = code.routines.get(pointer);
      if (routine === undefined || image.fixupAt(place)?.slotFor) this.pointers.add(place);
      else found.push([place, routine]);
    });
    this.functions = new Map(found.sort(([left], [right]) => left - right));
  }

  run(): FunctionTables {
    for (const place of this.functions.keys()) if (!this.links.has(place)) this.linkArray(place);
    this.linkParallelTables();
    const routinesAt = (places: Address[]) => places.flatMap((place) => this.functions.get(place) ?? []);
    return { columns: components(this.links).map(routinesAt), runs: this.findRuns() };
  }

  private kindAt(place: Address): WordKind {
    if (this.functions.has(place)) return "function";
    if (this.pointers.has(place)) return "pointer";
    return this.code.image.pointerAt(place) ? "number" : "any";
  }

  private link(first: Address, second: Address): void {
    for (const [from, to] of [
      [first, second],
      [second, first],
    ])
      if (this.links.get(from)?.push(to) === undefined) this.links.set(from, [to]);
  }

  /** Follows the column that starts at a place, at the least stride at which the words repeat their kinds. */
  private linkArray(start: Address): void {
    for (let stride = 2; stride <= MAX_STRIDE; stride++) {
      const column = this.columnAt(start, stride);
      if (column.length < MIN_ELEMENTS) continue;
      const tags = this.tagsOf(column);
      const firsts = new Map<string, Address>();
      for (const [index, place] of column.entries()) {
        if (!firsts.has(tags[index])) firsts.set(tags[index], place);
        this.link(firsts.get(tags[index]) ?? place, place);
      }
      return;
    }
  }

  /** The numbers beside each function, unless they all differ as keys do. Flags there may say how it is to be called. */
  private tagsOf(column: readonly Address[]): string[] {
    const tags = column.map(() => "");
    for (const side of [-1, 1]) {
      const places = column.map((place) => place + side * this.word);
      const numbers = places.map((place) =>
        this.kindAt(place) === "number" ? this.code.image.pointerAt(place) : 0,
      );
      if (new Set(numbers).size < numbers.length)
        for (const [at, number] of numbers.entries()) tags[at] += ` ${number}`;
    }
    return tags;
  }

  /** Empty unless the elements hold something besides functions, as in `{ "name", handler }`. */
  private columnAt(start: Address, stride: number): Address[] {
    const { word } = this;
    const kinds = new Array<WordKind>(stride).fill("any");
    const others = new Array<number>(stride).fill(0);
    const column: Address[] = [];
    const holdsOthers = (): boolean => 2 * Math.max(...others) > column.length;
    for (let place = start, holes = 0; holes <= MAX_HOLES; place += stride * word) {
      const own = this.kindAt(place);
      if (own !== "function" && own !== "any") break;
      const element = kinds.map((_, index) => this.kindAt(place + index * word));
      // What follows the last function of the column may lie past the end of the array.
      if (own === "function" && column.length > 0 && this.differ(kinds, element)) {
        if (holes === 0 && column.length >= MIN_ELEMENTS) column.push(place);
        break;
      }
      // An element of zeros ends an array, and another may follow.
      if (this.differ(kinds, element) || element.every((kind) => kind === "any")) break;
      for (const [index, kind] of element.entries()) {
        if (kind !== "any") kinds[index] = kind;
        if (own === "function" && (kind === "pointer" || kind === "number")) others[index]++;
      }
      holes = own === "function" ? 0 : holes + 1;
      if (own === "function") column.push(place);
      if (column.length === TELLING_ELEMENTS && !holdsOthers()) break;
    }
    return holdsOthers() ? column : [];
  }

  private differ(first: readonly WordKind[], second: readonly WordKind[]): boolean {
    return first.some((kind, index) => kind !== second[index] && kind !== "any" && second[index] !== "any");
  }

  /** Functions that recur at one distance show two tables of one type, as a class's vtable and its base's do. */
  private linkParallelTables(): void {
    const earlier = new Map<Routine, Address[]>();
    const byDistance = new Map<number, Address[]>();
    for (const [place, routine] of this.functions) {
      const partners = earlier.get(routine) ?? [];
      for (const partner of partners)
        if (byDistance.get(place - partner)?.push(partner) === undefined)
          byDistance.set(place - partner, [partner]);
      earlier.set(routine, [...partners, place].slice(-MAX_PARTNERS));
    }
    for (const [distance, shared] of byDistance)
      for (let first = 0, end = 1; end <= shared.length; end++) {
        if (end < shared.length && this.staysParallel(shared[first], shared[end - 1], shared[end], distance))
          continue;
        const distinct = new Set(shared.slice(first, end).map((place) => this.functions.get(place)));
        for (
          let place = shared[first];
          distinct.size >= MIN_SHARED && place <= shared[end - 1];
          place += this.word
        )
          if (this.functions.has(place) && this.functions.has(place + distance))
            this.link(place, place + distance);
        first = end;
      }
  }

  /** Whether the table that holds `start` and `last` goes on to `next`, and so does the one `distance` bytes later. */
  private staysParallel(start: Address, last: Address, next: Address, distance: number): boolean {
    if (next - start >= distance || next - last > MAX_SHARED_GAP * this.word) return false;
    for (let place = last; place < next; place += this.word)
      if (this.differ([this.kindAt(place)], [this.kindAt(place + distance)])) return false;
    return true;
  }

  private findRuns(): (Routine | undefined)[][] {
    const runs: (Routine | undefined)[][] = [];
    let end = 0;
    for (const start of this.functions.keys()) {
      if (start < end) continue;
      const run: (Routine | undefined)[] = [];
      end = start;
      for (let holes = 0; holes <= MAX_SHARED_GAP; end += this.word) {
        const kind = this.kindAt(end);
        if (kind !== "function" && kind !== "any") break;
        holes = kind === "any" ? holes + 1 : 0;
        run.push(this.functions.get(end));
      }
      // A vtable follows an offset of zero and a pointer to its class's description.
      const isVtable =
        this.kindAt(start - this.word) === "pointer" && this.kindAt(start - 2 * this.word) === "any";
      if (!isVtable) runs.push(run);
    }
    return runs;
  }
}
