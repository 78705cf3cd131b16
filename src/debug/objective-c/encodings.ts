// Objective-C's type encodings, as in `i20@0:8^{point=dd}16`: `int (id, SEL, struct point *)`, with offsets.
import { alignUp } from "../../support/numbers.ts";
import {
  DEFINED,
  type DebugMember,
  MAX_LAYERS,
  memberOf,
  newTypeShape,
  plain,
  spellArray,
  spellPointer,
  spellQualified,
  type TypeUse,
  VOID,
} from "../types/shape.ts";
import type { TypeGraph } from "../types/type-graph.ts";

/** Its size is NaN where the encoding does not give the layout: such a type can only be pointed to. */
export interface EncodedType extends TypeUse {
  readonly size: number;
  readonly alignment: number;
}

export const WORD = 8;
const MAX_BYTES = 2 ** 32;

/** `l` has 32 bits even where `long` has 64. */
const SCALARS = new Map(
  Object.entries({
    c: "Signed:1",
    s: "Signed:2",
    i: "Signed:4",
    l: "Signed:4",
    q: "Signed:8",
    C: "Unsigned:1",
    S: "Unsigned:2",
    I: "Unsigned:4",
    L: "Unsigned:4",
    Q: "Unsigned:8",
    f: "Float:4",
    d: "Float:8",
    B: "Bool:1",
  }),
);

/** The runtime's own types: a typedef, and the struct that it points to. */
const HANDLES = new Map([
  ["@", ["id", "objc_object"]],
  ["#", ["Class", "objc_class"]],
  [":", ["SEL", "objc_selector"]],
]);

const UNKNOWN: EncodedType = { ...plain(VOID), size: Number.NaN, alignment: 1 };

export const pointerTo = ({ spelling, definition }: TypeUse): EncodedType => ({
  spelling: spellPointer(WORD, spelling),
  definition,
  size: WORD,
  alignment: WORD,
});

/** Reads encodings of 64-bit code into a graph. */
export class EncodingReader {
  private text = "";
  private position = 0;
  private isUnderstood = true;
  private readonly handles = new Map<string, number>();
  /** Only the encodings of instance variables name members, so a struct stays as it was first described. */
  private readonly records = new Map<string, EncodedType>();

  /** `classes` has the node of each class that the binary defines. */
  constructor(
    private readonly graph: TypeGraph,
    private readonly classes: ReadonlyMap<string, number>,
  ) {}

  /** The types in a text, in order. Undefined if it has anything that is not understood. */
  read(text: string): EncodedType[] | undefined {
    [this.text, this.position, this.isUnderstood] = [text, 0, true];
    const types = [];
    while (this.isUnderstood && this.position < text.length) {
      types.push(this.type(0, false));
      this.match(/[-+]?\d+/y);
    }
    return this.isUnderstood ? types : undefined;
  }

  handle(code: string): EncodedType {
    const [name, record] = HANDLES.get(code) ?? [];
    let definition = this.handles.get(code);
    if (definition === undefined) {
      const pointee = this.graph.add(newTypeShape("struct", { name: record, isIncomplete: true }));
      const members = [memberOf(pointerTo({ spelling: DEFINED, definition: pointee }))];
      definition = this.graph.add(newTypeShape("typedef", { name, members }));
      this.handles.set(code, definition);
    }
    return { spelling: DEFINED, definition, size: WORD, alignment: WORD };
  }

  private match(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.position;
    const found = pattern.exec(this.text) ?? undefined;
    if (found) this.position = pattern.lastIndex;
    return found;
  }

  private type(depth: number, hasNamedNeighbours: boolean): EncodedType {
    const isConst = this.match(/[rnNoORV]*/y)?.[0].includes("r");
    const code = depth < MAX_LAYERS / 2 ? this.text[this.position++] : "";
    const scalar = SCALARS.get(code);
    if (scalar) return { ...plain(scalar), size: Number(scalar.at(-1)), alignment: Number(scalar.at(-1)) };
    switch (code) {
      case "v":
        return { ...plain(VOID), size: 0, alignment: 1 };
      case "*":
      case "^": {
        const { spelling, definition } =
          code === "*" ? plain("Char:1") : this.type(depth + 1, hasNamedNeighbours);
        return pointerTo({ spelling: isConst ? spellQualified("const", spelling) : spelling, definition });
      }
      case "@": {
        // Among named members, a quoted word is the name of the next one unless another follows, or the end.
        const name = this.match(hasNamedNeighbours ? /\?|"([^"]*)"(?=["})])/y : /\?|"([^"]*)"/y)?.[1];
        const definition = this.classes.get(name ?? "");
        return definition === undefined ? this.handle(code) : pointerTo({ spelling: DEFINED, definition });
      }
      case "#":
      case ":":
        return this.handle(code);
      case "[": {
        const count = Number(this.match(/\d+/y)?.[0]);
        const element = this.type(depth + 1, false);
        this.isUnderstood &&= this.match(/\]/y) !== undefined;
        const size = count * element.size;
        return size > 0 && size < MAX_BYTES
          ? { ...element, spelling: spellArray(count, element.spelling), size }
          : UNKNOWN;
      }
      case "{":
      case "(":
        return this.record(code === "{" ? "struct" : "union", depth);
      case "b":
        this.match(/\d+/y);
        return UNKNOWN;
      default:
        this.isUnderstood &&= code === "?" || code === "D";
        return UNKNOWN;
    }
  }

  private record(kind: "struct" | "union", depth: number): EncodedType {
    const name = this.match(/([^=})]*)=?/y)?.[1].replace(/^\?$/, "") ?? "";
    const members: DebugMember[] = [];
    let [size, alignment] = [0, 1];
    while (this.isUnderstood && !this.match(/[})]/y)) {
      const memberName = this.match(/"([^"]*)"/y)?.[1];
      const type = this.type(depth + 1, memberName !== undefined);
      const offset = kind === "union" ? 0 : alignUp(size, type.alignment);
      members.push(
        memberOf(
          type,
          memberName || (kind === "union" ? `member_${members.length}` : `field_${offset.toString(16)}`),
          8 * offset,
        ),
      );
      [size, alignment] = [Math.max(size, offset + type.size), Math.max(alignment, type.alignment)];
    }
    const key = `${kind} ${name} ${size}`;
    const known = name === "" ? undefined : this.records.get(key);
    if (known) return known;
    // A C++ template may be passed by a hidden pointer, which its encoding does not show.
    const isLaidOut = size > 0 && size < MAX_BYTES && !name.includes("<");
    if (!isLaidOut && name === "") return UNKNOWN;
    size = isLaidOut ? alignUp(size, alignment) : Number.NaN;
    const shape = newTypeShape(
      kind,
      isLaidOut ? { name, size, members, passing: "c" } : { name, isIncomplete: true },
    );
    const type = { spelling: DEFINED, definition: this.graph.add(shape), size, alignment };
    this.records.set(key, type);
    return type;
  }
}
