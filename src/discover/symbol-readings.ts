/**
 * The prototypes that a C++ symbol may stand for. It lists the parameters of the source, and a call may pass more
 * before them: `this`, and the address of a result. Itanium's mangling tells of neither, so `_ZN1A1fEi` is
 * `f(int)`, `f(this, int)` or `f(result, this, int)`. The code must choose.
 */
import type { Binary, Type } from "../../generated/typescript/model.ts";
import type { Callable } from "../../mixins/base/function.ts";
import { pointerTo, primitive } from "../../mixins/base/types.ts";
import { Alignments } from "../abi/alignment.ts";
import { type CallingConvention, separateResultPointer } from "../abi/calling-convention.ts";
import { type DataModel, dataModelOf } from "../abi/data-model.ts";
import type { PlaceAssignment } from "../abi/place.ts";
import { valueShapeOf } from "../abi/value-shape.ts";
import { isClone, readSymbol } from "../binary/demangle.ts";
import { printName } from "../binary/mangling/print.ts";
import {
  type CxxEntity,
  type CxxType,
  type FunctionType,
  lastPart,
  named,
  type QualifiedName,
  unqualified,
} from "../binary/mangling/tree.ts";
import { present } from "../support/errors.ts";

export interface ReadArgument {
  /** `Generic` where C has no type for it yet, as for a pointer to a class. */
  readonly type: Type;
  readonly isPointer: boolean;
  readonly name?: "this" | "result" | "vtt";
  /** As the source has it. */
  readonly source?: CxxType;
}

export interface Reading {
  readonly arguments: readonly ReadArgument[];
  readonly places: PlaceAssignment;
  readonly hasThis: boolean;
}

export interface SymbolReadings {
  /** From the fewest arguments to the most. */
  readonly readings: readonly Reading[];
  /** Whether it may be a method, and lies in what other symbols show to be a class. */
  readonly isInClass: boolean;
  /** Whether it takes by value what may be an enum, or a struct in any number of places. The readings give that a word. */
  readonly isLoose: boolean;
  readonly isVariadic: boolean;
  /** Where the symbol states one that C can spell, `void` included. */
  readonly result: Type | undefined;
}

const WORD_SIZES: Readonly<Record<string, number>> = {
  char: 1,
  short: 2,
  int: 4,
  "long long": 8,
  __int128: 16,
};
const CHARACTER_SIZES: Readonly<Record<string, number>> = { char8_t: 1, char16_t: 2, char32_t: 4 };
/** Classes of the standard library that have destructors, and so are passed by the address of a copy. */
const OWNERS =
  /^(string|basic_string|vector|deque|list|(unordered_)?(multi)?(map|set)|(shared|weak|unique)_ptr|function|locale)$/;

/** The function that an entity's symbol describes. A thunk takes what its target does, and a clone anything. */
export function functionNamedBy(entity: Callable): (CxxEntity & { signature: FunctionType }) | undefined {
  const symbol = "linkageName" in entity ? entity.linkageName : entity.name;
  const read = isClone(symbol) ? undefined : readSymbol(symbol);
  const target = read?.kind === "derived" && read.role.endsWith("thunk to") ? read.target : read;
  return target?.kind === "entity" && target.signature
    ? { ...target, signature: target.signature }
    : undefined;
}

function pointerToScope(name: QualifiedName): CxxType | undefined {
  return name.length > 1 ? { kind: "pointer", sign: "*", target: named(name.slice(0, -1)) } : undefined;
}

export class SymbolReader {
  private readonly dataModel: DataModel;
  private readonly alignments: Alignments;
  private readonly functions = new Map<Callable, ReturnType<typeof functionNamedBy>>();
  private readonly known = new Map<CallingConvention, Map<Callable, SymbolReadings>>();
  private readonly classes = new Set<string>();
  /** The classes that are seen to have a destructor, a copy constructor or a vtable. */
  private readonly owners = new Set<string>();

  constructor(private readonly model: Binary) {
    this.dataModel = dataModelOf(model);
    this.alignments = new Alignments(this.dataModel);
    for (const entity of [...model.functions, ...model.importedDynamicFunctions]) {
      const read = functionNamedBy(entity);
      if (read !== undefined) this.learnFrom(entity, read);
    }
    const variables = [
      ...model.globalVariables.map(({ linkageName }) => linkageName),
      ...model.importedVariables.map(({ name }) => name),
    ];
    for (const read of variables.map(readSymbol)) {
      if (read?.kind !== "table" || read.type.kind !== "named") continue;
      this.classes.add(printName(read.type.name));
      if (read.role === "vtable") this.owners.add(printName(read.type.name));
    }
  }

  private learnFrom(entity: Callable, read: CxxEntity & { signature: FunctionType }): void {
    this.functions.set(entity, read);
    const scope = printName(read.name.slice(0, -1));
    const targets = read.signature.parameters.map((type) => {
      const target = type.kind === "pointer" ? unqualified(type.target) : type;
      return target.kind === "named" ? printName(target.name) : "";
    });
    for (const target of [read.hasThis ? scope : "", ...targets]) if (target !== "") this.classes.add(target);
    const { kind } = lastPart(read.name);
    if (kind === "destructor" || (kind === "constructor" && targets.length === 1 && targets[0] === scope))
      this.owners.add(scope);
  }

  readingsOf(entity: Callable, convention: CallingConvention): SymbolReadings | undefined {
    const read = this.functions.get(entity);
    if (read === undefined) return undefined;
    const known = this.known.get(convention) ?? new Map<Callable, SymbolReadings>();
    this.known.set(convention, known);
    const isMicrosoft = ("linkageName" in entity ? entity.linkageName : entity.name).startsWith("?");
    if (!known.has(entity)) known.set(entity, this.read(read, convention, isMicrosoft));
    return known.get(entity);
  }

  private read(
    entity: CxxEntity & { signature: FunctionType },
    convention: CallingConvention,
    isMicrosoft: boolean,
  ): SymbolReadings {
    const { parameters, isVariadic } = entity.signature;
    const passed = parameters.map((type) => this.argument(type, isMicrosoft));
    const listed = passed.map(
      (argument, index) => argument ?? { type: this.word(), isPointer: false, source: parameters[index] },
    );
    const result = this.result(entity, isMicrosoft);
    const readings = this.hiddenArguments(entity, convention, isMicrosoft, result).map((hidden) => {
      const all = [...hidden, ...listed];
      const shapes = all.map(({ type }) => present(valueShapeOf(type, this.alignments)));
      const places = convention.assign(
        shapes,
        valueShapeOf(result, this.alignments),
        isVariadic ? all.length : undefined,
      );
      return { arguments: all, places, hasThis: hidden.some(({ name }) => name === "this") };
    });
    return {
      readings,
      isInClass: entity.hasThis ?? this.isClass(entity.name.slice(0, -1)),
      // In Microsoft's convention for x86-64, any value takes one integer register.
      isLoose: passed.includes(undefined) && !convention.sharesPositions,
      isVariadic,
      result,
    };
  }

  private isClass(scope: QualifiedName): boolean {
    return (
      scope.some((part) => part.templateArguments ?? part.signature) || this.classes.has(printName(scope))
    );
  }

  /** Each list that may come before the parameters. */
  private hiddenArguments(
    { name, hasThis, variant }: CxxEntity,
    convention: CallingConvention,
    isMicrosoft: boolean,
    knownResult: Type | undefined,
  ): ReadArgument[][] {
    const hidden = (name: ReadArgument["name"]): ReadArgument => ({
      type: this.word(),
      isPointer: true,
      name,
    });
    const self = { ...hidden("this"), source: pointerToScope(name) };
    const plain = hasThis === undefined ? [[], [self]] : [hasThis ? [self] : []];
    // The constructor and destructor of a base get a table of vtables, if the class has virtual bases.
    if (variant === "base") return [[self], [self, hidden("vtt")]];
    if (knownResult !== undefined || (!isMicrosoft && separateResultPointer(convention))) return plain;
    const result = hidden("result");
    return [...plain, ...plain.map((each) => (isMicrosoft ? [...each, result] : [result, ...each]))].sort(
      (left, right) => left.length - right.length,
    );
  }

  private result({ name, signature }: CxxEntity & { signature: FunctionType }, isMicrosoft: boolean) {
    const { kind, detail } = lastPart(name);
    if (kind === "constructor" || kind === "destructor") {
      const returnsThis = isMicrosoft ? kind === "constructor" : this.model.defaultAbi === "Apple_AAPCS64";
      return returnsThis ? this.word() : primitive("Void", 0);
    }
    const stated = signature.result ?? (kind === "conversion" ? detail : undefined);
    return stated && this.plainType(stated);
  }

  private argument(source: CxxType, isMicrosoft: boolean): ReadArgument | undefined {
    const bare = unqualified(source);
    const type = this.plainType(bare);
    if (type !== undefined) return { type, isPointer: bare.kind === "pointer", source };
    if (bare.kind !== "named" || isMicrosoft) return undefined;
    const isStandard = bare.name[0].identifier === "std" && OWNERS.test(lastPart(bare.name).identifier);
    return isStandard || this.owners.has(printName(bare.name))
      ? { type: this.word(), isPointer: true, source: { kind: "pointer", sign: "&", target: source } }
      : undefined;
  }

  private word(): Type {
    return primitive("Generic", this.dataModel.pointerSize);
  }

  /** The type of a number or a pointer. */
  private plainType(source: CxxType): Type | undefined {
    const bare = unqualified(source);
    if (bare.kind === "builtin") return this.builtin(bare.name);
    if (bare.kind === "named") return bare.tag === "enum" ? primitive("Signed", 4) : undefined;
    if (bare.kind !== "pointer") return undefined;
    const pointee = this.plainType(bare.target);
    // What `void *` points to is for the layout analysis to find, as is the content of a class.
    if (
      pointee === undefined ||
      (pointee.kind === "PrimitiveType" && /Generic|Void/.test(pointee.primitiveKind))
    )
      return this.word();
    pointee.isConst = bare.target.kind === "qualified" && bare.target.qualifiers.includes("const");
    return pointerTo(pointee, this.dataModel.pointerSize);
  }

  private builtin(name: string): Type | undefined {
    const { longSize, longDoubleSize, wideChar } = this.dataModel;
    const stem = name.replace(/^(un)?signed /, "");
    const size = stem === "long" ? longSize : WORD_SIZES[stem];
    if (name === "char") return primitive("Char", 1);
    if (size !== undefined) return primitive(name.startsWith("unsigned") ? "Unsigned" : "Signed", size);
    if (name in CHARACTER_SIZES) return primitive("Unsigned", CHARACTER_SIZES[name]);
    switch (name) {
      case "void":
        return primitive("Void", 0);
      case "bool":
        return primitive("Bool", 1);
      case "wchar_t":
        return primitive(wideChar.isSigned ? "Signed" : "Unsigned", wideChar.size);
      case "float":
        return primitive("Float", 4);
      case "double":
        return primitive("Float", 8);
      case "long double":
        return primitive("Float", longDoubleSize);
      default:
        return undefined;
    }
  }
}
