// Go's types in C's terms. A string, a slice and an interface are structs. A prototype has a parameter for each of
// their words, since that is how the code passes and uses them.
import type { PrimitiveKind } from "../../../generated/typescript/model.ts";
import type { CallingConvention } from "../../abi/calling-convention.ts";
import type { Descriptor, Descriptors, Kind } from "../../binary/go-descriptors.ts";
import {
  DEFINED,
  type DebugMember,
  MAX_LAYERS,
  memberOf,
  newTypeShape,
  plain,
  spellArray,
  spellBytes,
  spellPointer,
  spellPrimitive,
  type TypeShape,
  type TypeUse,
  VOID,
} from "../../debug/types/shape.ts";
import { alignUp } from "../../support/numbers.ts";

/** What one register passes. */
interface Word extends TypeUse {
  readonly name: string;
  readonly size: number;
  readonly isFloat: boolean;
}

/** In a table of methods, the words before them: the two types, and a hash. */
const TABLE_HEAD_WORDS = 3;

function primitiveKindOf(kind: Kind): PrimitiveKind | undefined {
  if (kind === "bool") return "Bool";
  const stem = /^(uint|int(?!erface)|float|complex)/.exec(kind)?.[1];
  return ({ uint: "Unsigned", int: "Signed", float: "Float", complex: "Complex" } as const)[stem as "int"];
}

export class GoTypes {
  readonly shapes: TypeShape[] = [];
  /** By descriptor, or by name for a shape that has none. */
  private readonly indices = new Map<Descriptor | string, number>();
  private readonly pending: (() => void)[] = [];
  private readonly pointer: TypeUse;
  private readonly int: TypeUse;

  /** Without a `convention`, no prototypes are made. */
  constructor(
    private readonly descriptors: Descriptors,
    private readonly wordSize: number,
    private readonly convention: CallingConvention | undefined,
  ) {
    this.pointer = this.pointerTo(plain(VOID));
    this.int = plain(spellPrimitive("Signed", wordSize));
  }

  /** Shapes stay hollow until this, so that no chain of types deepens the stack. */
  finish(): void {
    for (const fill of this.pending) fill();
  }

  /** The index of a `variable` shape that points to a type. */
  pointerShape(type: Descriptor): number {
    return (
      this.shapes.push(newTypeShape("variable", { members: [memberOf(this.pointerTo(this.useOf(type)))] })) -
      1
    );
  }

  /** The index of a method's `prototype` shape. Undefined if some value goes on the stack. */
  methodShape(receiver: Descriptor | undefined, fn: Descriptor | undefined): number | undefined {
    const signature = fn && this.descriptors.signatureOf(fn);
    if (signature === undefined) return undefined;
    const self = receiver ? this.wordsOf(receiver, "self") : [this.word(this.pointer, "self")];
    const wordsIn = (types: readonly Descriptor[], prefix: string, first: number) =>
      types.map((type, index) => this.wordsOf(type, `${prefix}${first + index}`));
    const parameters = this.inRegisters([self, ...wordsIn(signature.parameters, "a", 1)]);
    const results = this.inRegisters(wordsIn(signature.results, "r", 0));
    if (parameters === undefined || results === undefined) return undefined;
    const members = [
      memberOf(this.resultOf(signature.results, results)),
      ...parameters.map((word) => memberOf(word, word.name)),
    ];
    return this.shapes.push(newTypeShape("prototype", { members })) - 1;
  }

  useOf(type: Descriptor, depth = 0): TypeUse {
    const { descriptors } = this;
    const name = descriptors.nameOf(type);
    const record = (title: string, members: () => DebugMember[]) =>
      this.defined(
        type,
        () => newTypeShape("struct", { name: title, size: type.size, passing: "c" }),
        members,
      );
    if (type.kind === "struct")
      return record(name ?? "", () =>
        descriptors
          .fieldsOf(type)
          .flatMap((field) =>
            field.type.size > 0 ? memberOf(this.useOf(field.type), field.name, 8 * field.offset) : [],
          ),
      );
    if (type.kind === "string" || type.kind === "slice" || type.kind === "interface")
      return record(name ?? titleOf(type), () =>
        this.partsOf(type).map(([part, use], index) => memberOf(use, part, 8 * index * this.wordSize)),
      );
    const isPredeclared = name === undefined || !name.includes(".") || name === "unsafe.Pointer";
    if (isPredeclared) return this.structureOf(type, depth);
    return this.defined(
      type,
      () => newTypeShape("typedef", { name }),
      () => [memberOf(this.structureOf(type, 0))],
    );
  }

  /** A map, a channel and a function are pointers to records of the runtime's. */
  private structureOf(type: Descriptor, depth: number): TypeUse {
    const primitive = primitiveKindOf(type.kind);
    if (primitive !== undefined)
      return plain(isSoundSize(primitive, type.size) ? spellPrimitive(primitive, type.size) : VOID);
    const element = depth < MAX_LAYERS / 2 ? this.descriptors.elementOf(type) : undefined;
    if (type.kind === "pointer" && element?.size) return this.pointerTo(this.useOf(element, depth + 1));
    if (type.kind !== "array") return this.pointer;
    if (!element?.size) return plain(spellBytes(type.size));
    const { spelling, definition } = this.useOf(element, depth + 1);
    return { spelling: spellArray(Math.floor(type.size / element.size), spelling), definition };
  }

  /** The words of a string, a slice or an interface, named as the runtime names them. */
  private partsOf(type: Descriptor): [name: string, use: TypeUse][] {
    const { descriptors, pointer, int } = this;
    if (type.kind === "string")
      return [
        ["str", this.pointerTo(plain(spellPrimitive("Char", 1)))],
        ["len", int],
      ];
    if (type.kind === "slice") {
      const element = descriptors.elementOf(type);
      return [
        ["array", element?.size ? this.pointerTo(this.useOf(element)) : pointer],
        ["len", int],
        ["cap", int],
      ];
    }
    const isEmpty = descriptors.methodsOf(type).length === 0;
    return [isEmpty ? ["type", pointer] : ["tab", this.pointerTo(this.tableOf(type))], ["data", pointer]];
  }

  /** The table of methods that a value of an interface points to. */
  private tableOf(type: Descriptor): TypeUse {
    const methods = this.descriptors.methodsOf(type);
    const bits = 8 * this.wordSize;
    const name = `${this.descriptors.nameOf(type) ?? "interface"}.itab`;
    const size = (TABLE_HEAD_WORDS + methods.length) * this.wordSize;
    return this.defined(
      `itab ${type.address}`,
      () => newTypeShape("struct", { name, size, passing: "c" }),
      () => [
        memberOf(this.pointer, "inter"),
        memberOf(this.pointer, "type", bits),
        memberOf(plain(spellPrimitive("Unsigned", 4)), "hash", 2 * bits),
        ...methods.map((method, index) => {
          const definition = this.methodShape(undefined, method.type);
          const slot =
            definition === undefined ? this.pointer : this.pointerTo({ spelling: DEFINED, definition });
          return memberOf(slot, method.name, (TABLE_HEAD_WORDS + index) * bits);
        }),
      ],
    );
  }

  /** Undefined for a type that holds an array of several elements, which never goes in registers. */
  private wordsOf(type: Descriptor, name: string, depth = 0): Word[] | undefined {
    const { descriptors } = this;
    if (type.size === 0) return [];
    if (depth > MAX_LAYERS || type.size > 32 * this.wordSize) return undefined;
    switch (type.kind) {
      case "string":
      case "slice":
      case "interface":
        return this.partsOf(type).map(([part, use], index) =>
          this.word(use, index === 0 && type.kind !== "interface" ? name : `${name}_${part}`),
        );
      case "struct": {
        const words: Word[] = [];
        for (const field of descriptors.fieldsOf(type)) {
          const own = this.wordsOf(field.type, `${name}_${field.name}`, depth + 1);
          if (own === undefined || words.push(...own) > 32) return undefined;
        }
        return words;
      }
      case "array": {
        const element = descriptors.elementOf(type);
        return element?.size === type.size ? this.wordsOf(element, name, depth + 1) : undefined;
      }
      case "complex64":
      case "complex128":
        return undefined;
      default:
        return [{ ...this.useOf(type), name, size: type.size, isFloat: type.kind.startsWith("float") }];
    }
  }

  /** Undefined unless there are enough registers of both kinds. In ABI0 too, that keeps a prototype short. */
  private inRegisters(values: readonly (Word[] | undefined)[]): Word[] | undefined {
    if (this.convention === undefined || values.includes(undefined)) return undefined;
    const { integerArguments, vectorArguments } = this.convention;
    const words = values.flatMap((each) => each ?? []);
    const floats = words.filter(({ isFloat }) => isFloat).length;
    return floats <= vectorArguments.length && words.length - floats <= integerArguments.length
      ? words
      : undefined;
  }

  /** Several results are the members of one struct. */
  private resultOf(types: readonly Descriptor[], words: readonly Word[]): TypeUse {
    if (words.length <= 1) return words[0] ?? plain(VOID);
    if (types.length === 1 && types[0].kind !== "struct" && types[0].kind !== "array")
      return this.useOf(types[0]);
    let end = 0;
    const members = words.map((word) => {
      const offset = alignUp(end, word.size);
      end = offset + word.size;
      return memberOf(word, word.name, 8 * offset);
    });
    const name = `results ${types.map((type) => titleOf(type)).join(" ")}`;
    const size = alignUp(end, Math.max(...words.map((word) => word.size)));
    const key = `results ${types.map(({ address }) => address)}`;
    return this.defined(
      key,
      () => newTypeShape("struct", { name, size, passing: "c" }),
      () => members,
    );
  }

  private defined(key: Descriptor | string, create: () => TypeShape, members: () => DebugMember[]): TypeUse {
    let definition = this.indices.get(key);
    if (definition === undefined) {
      const shape = create();
      definition = this.shapes.push(shape) - 1;
      this.indices.set(key, definition);
      this.pending.push(() => {
        shape.members = members();
      });
    }
    return { spelling: DEFINED, definition };
  }

  private word(use: TypeUse, name: string): Word {
    return { ...use, name, size: this.wordSize, isFloat: false };
  }

  private pointerTo({ spelling, definition }: TypeUse): TypeUse {
    return { spelling: spellPointer(this.wordSize, spelling), definition };
  }
}

const isSoundSize = (kind: PrimitiveKind, size: number): boolean =>
  ({ Bool: [1], Float: [4, 8], Complex: [8, 16] })[kind as "Bool"]?.includes(size) ??
  [1, 2, 4, 8].includes(size);

/** A spelling in words, of which C can make an identifier: `[]*T` is `slice of ptr T`. */
export function titleOf({ spelling }: Descriptor): string {
  return spelling.replaceAll("interface {}", "any").replaceAll("[]", "slice of ").replaceAll("*", "ptr ");
}
