// Names and types in the Itanium C++ ABI's mangling. Methods are named for the rules of its section 5.1.
import { Cursor, codeTable, DIGITS, required, UNREADABLE } from "./cursor.ts";
import { Instantiation } from "./instantiate.ts";
import { ExpressionReader, OPERATORS } from "./itanium-expressions.ts";
import {
  builtin,
  type CxxEntity,
  type CxxSymbol,
  type CxxType,
  type FunctionType,
  lastPart,
  type NamePart,
  named,
  part,
  type QualifiedName,
  text,
} from "./tree.ts";

const BUILTINS = codeTable(`v=void; w=wchar_t; b=bool; c=char; a=signed char; h=unsigned char; s=short;
  t=unsigned short; i=int; j=unsigned int; l=long; m=unsigned long; x=long long; y=unsigned long long; n=__int128;
  o=unsigned __int128; f=float; d=double; e=long double; g=__float128; z=...; Dd=decimal64; De=decimal128;
  Df=decimal32; Dh=half; Di=char32_t; Ds=char16_t; Du=char8_t; Da=auto; Dc=decltype(auto); Dn=decltype(nullptr)`);
const ABBREVIATIONS = codeTable("a=allocator; b=basic_string; s=string; i=istream; o=ostream; d=iostream");
const TABLES = { TV: "vtable", TT: "VTT", TI: "typeinfo", TS: "typeinfo name" } as const;
const OF_VARIABLES = codeTable(`GV=guard variable for; GR=reference temporary for; TH=TLS init function for;
  TW=TLS wrapper function for`);
const OF_FUNCTIONS = codeTable(
  "GTt=transaction clone for; GTn=non-transaction clone for; GA=hidden alias for",
);
/** gcc's `C4` and `D4` serve as both; `C5` and `D5` name groups of sections. */
const VARIANTS: Partial<Record<string, CxxEntity["variant"]>> = { 0: "deleting", 2: "base" };

const STD = part("std");
const NUMBER = /\d*/y;
const BASE_36 = /[0-9A-Z]*/y;
const DISCRIMINATOR = /(__\d+_|_\d)?/y;
const CALL_OFFSET = /hn?\d+_|vn?\d+_n?\d+_/y;
const QUALIFIERS = /r?V?K?/y;
const FUNCTION_START = /F|D[oOwx]/y;

/** `symbol` starts with `_Z`. Throws `UNREADABLE`. */
export function readItaniumSymbol(symbol: string): CxxSymbol {
  return readWhole(symbol.slice(2), (reader) => reader.encoding());
}

/** A type alone, as RTTI names it: `N3foo3BarE`. Throws `UNREADABLE`. */
export function readItaniumType(name: string): CxxType {
  return readWhole(name, (reader) => new Instantiation().type(reader.type()));
}

/** Compilers have written `sr` in two ways that start alike, so only the whole symbol tells which is meant. */
function readWhole<Result>(mangled: string, read: (reader: ItaniumReader) => Result): Result {
  const attempt = (hasOldScopes: boolean): Result => {
    const reader = new ItaniumReader(new Cursor(mangled), hasOldScopes);
    const result = read(reader);
    if (!reader.cursor.isAtEnd) throw UNREADABLE;
    return result;
  };
  try {
    return attempt(false);
  } catch (error) {
    if (error !== UNREADABLE || !/sr\d/.test(mangled)) throw error;
    return attempt(true);
  }
}

/** A name, and what its mangling says on the side about the function that has it. */
interface ReadName {
  readonly name: QualifiedName;
  readonly qualifiers: string;
  readonly variant?: CxxEntity["variant"];
}

export class ItaniumReader {
  private readonly substitutions: CxxType[] = [];
  private readonly expressions = new ExpressionReader(this);
  private variant: CxxEntity["variant"];
  /** In `operator T<int>`, the arguments are the operator's. */
  private isInConversion = false;

  constructor(
    readonly cursor: Cursor,
    readonly hasOldScopes: boolean,
  ) {}

  encoding(): CxxSymbol {
    return this.cursor.nested(() => (this.cursor.isAt("TG") ? this.specialName() : this.entity()));
  }

  private entity(): CxxEntity {
    const { cursor } = this;
    const { name, qualifiers, variant } = this.name();
    const { kind, templateArguments } = lastPart(name);
    const instantiation = new Instantiation(templateArguments);
    if (cursor.isAtEnd || cursor.isAt("E")) return { kind: "entity", name: instantiation.name(name) };

    const isSpecial = kind === "constructor" || kind === "destructor" || kind === "conversion";
    const result = templateArguments && !isSpecial ? this.type() : undefined;
    const types: CxxType[] = [];
    while (!cursor.isAtEnd && !cursor.isAt("E")) types.push(this.type());
    return {
      kind: "entity",
      name: instantiation.name(name),
      signature: instantiation.signature(functionType(result, types, qualifiers)),
      variant: kind === "constructor" || kind === "destructor" ? variant : undefined,
      hasThis: isSpecial || qualifiers !== "" ? true : hasThisByName(name),
    };
  }

  private specialName(): CxxSymbol {
    const { cursor } = this;
    const type = (): CxxType => new Instantiation().type(this.type());
    for (const [code, role] of Object.entries(TABLES))
      if (cursor.accept(code)) return { kind: "table", role, type: type() };
    if (cursor.accept("TC")) {
      const whole = type();
      this.index(NUMBER);
      return { kind: "table", role: "construction vtable", type: whole, base: type() };
    }
    for (const [code, role] of OF_FUNCTIONS)
      if (cursor.accept(code)) return { kind: "derived", role, target: this.encoding() };
    for (const [code, role] of OF_VARIABLES) {
      if (!cursor.accept(code)) continue;
      const name = new Instantiation().name(this.name().name);
      if (code === "GR") cursor.match(/[0-9A-Z]*_?/y);
      return { kind: "derived", role, target: { kind: "entity", name } };
    }
    cursor.expect("T");
    const isCovariant = cursor.accept("c") && cursor.match(CALL_OFFSET) !== "";
    const offset = cursor.match(CALL_OFFSET);
    if (offset === "") throw UNREADABLE;
    const sort = isCovariant ? "covariant return" : offset[0] === "h" ? "non-virtual" : "virtual";
    const target = this.encoding();
    return {
      kind: "derived",
      role: `${sort} thunk to`,
      target: target.kind === "entity" ? { ...target, hasThis: true } : target,
    };
  }

  private name(): ReadName {
    const { cursor } = this;
    if (cursor.accept("N")) return this.nestedName();
    if (cursor.accept("Z")) return this.localName();
    const scope = cursor.accept("St") ? [STD] : [];
    if (scope.length === 0 && cursor.isAt("S"))
      return { name: this.withArguments(nameOf(this.substitution())), qualifiers: "" };
    const name = [...scope, this.unqualifiedName(scope)];
    if (cursor.isAt("I")) this.substitutions.push(named(name));
    return { name: this.withArguments(name), qualifiers: "" };
  }

  private nestedName(): ReadName {
    const { cursor } = this;
    const qualifiers = this.qualifiers() + (cursor.accept("R") ? " &" : cursor.accept("O") ? " &&" : "");
    let name: QualifiedName = [];
    let variant: CxxEntity["variant"];
    while (!cursor.accept("E")) {
      if (cursor.accept("M")) continue;
      if (name.length === 0 && cursor.isAt("S")) {
        name = cursor.accept("St") ? [STD] : nameOf(this.substitution());
        continue;
      }
      let prefix: CxxType;
      if (name.length === 0 && cursor.isAt("T")) prefix = this.templateParameter();
      else if (name.length === 0 && /D[tT]/.test(cursor.peek(2))) prefix = this.decltype();
      else if (name.length > 0 && cursor.isAt("I")) prefix = named(this.withArguments(name));
      else {
        prefix = named([...name, this.unqualifiedName(name)]);
        variant = this.variant;
      }
      name = nameOf(prefix);
      if (!cursor.isAt("E")) this.substitutions.push(prefix);
    }
    if (name.length === 0) throw UNREADABLE;
    return { name, qualifiers, variant };
  }

  private localName(): ReadName {
    const { cursor } = this;
    const host = this.encoding();
    if (host.kind !== "entity") throw UNREADABLE;
    cursor.expect("E");
    const scope = [...host.name.slice(0, -1), { ...lastPart(host.name), signature: host.signature }];
    if (cursor.accept("d")) scope.push(part(`{default arg#${this.index(NUMBER) + 1}}`, "generated"));
    const first = this.substitutions.length;
    const inner = cursor.accept("s")
      ? { name: [part("string literal", "generated")], qualifiers: "" }
      : cursor.nested(() => this.name());
    // The prefixes of the inner name are as local as it is.
    for (let index = first; index < this.substitutions.length; index++) {
      const prefix = this.substitutions[index];
      if (prefix.kind === "named" && prefix.name[0] === inner.name[0])
        this.substitutions[index] = named([...scope, ...prefix.name]);
    }
    cursor.match(DISCRIMINATOR);
    return { ...inner, name: [...scope, ...inner.name] };
  }

  /** ABI tags are dropped, as debug info drops them. */
  unqualifiedName(scope: QualifiedName): NamePart {
    const result = this.untaggedName(scope);
    while (this.cursor.accept("B")) this.sourceName();
    return result;
  }

  private untaggedName(scope: QualifiedName): NamePart {
    const { cursor } = this;
    if (cursor.accept("L") || cursor.isAt(DIGITS)) {
      const identifier = this.sourceName();
      return part(identifier.startsWith("_GLOBAL__N") ? "(anonymous namespace)" : identifier);
    }
    if (cursor.accept("DC")) return part(`[${cursor.until("E", () => this.sourceName()).join(", ")}]`);
    if (cursor.isAt("CD")) {
      const isConstructor = cursor.take() === "C";
      const isInherited = isConstructor && cursor.accept("I");
      const digit = cursor.take();
      if (!DIGITS.includes(digit)) throw UNREADABLE;
      if (isInherited) this.type();
      this.variant = VARIANTS[digit] ?? "complete";
      const { identifier } = required(scope.at(-1));
      return isConstructor ? part(identifier, "constructor") : part(`~${identifier}`, "destructor");
    }
    if (cursor.accept("Ut")) return part(`{unnamed type#${this.index(NUMBER) + 1}}`, "generated");
    if (cursor.accept("Ul")) {
      while (/T[yntp]/.test(cursor.peek(2))) this.parameterDeclaration();
      const types = cursor.until("E", () => this.type());
      const detail = functionType(undefined, types, "");
      return { ...part(`{lambda#${this.index(NUMBER) + 1}}`, "generated"), detail };
    }
    if (cursor.accept("cv")) {
      const outer = this.isInConversion;
      this.isInConversion = true;
      const detail = this.type();
      this.isInConversion = outer;
      return { ...part("operator", "conversion"), detail };
    }
    if (cursor.accept("li")) return part(`operator"" ${this.sourceName()}`, "operator");
    const sign = required(OPERATORS.get(cursor.take(2))).slice(1);
    return part(`operator${/^\w/.test(sign) ? " " : ""}${sign}`, "operator");
  }

  private parameterDeclaration(): void {
    this.cursor.nested(() => {
      const code = this.cursor.take(2);
      if (code === "Tn") this.type();
      else if (code === "Tk") this.name();
      else if (code === "Tp") this.parameterDeclaration();
      else if (code === "Tt") this.cursor.until("E", () => this.parameterDeclaration());
      else if (code !== "Ty") throw UNREADABLE;
    });
  }

  private sourceName(): string {
    return this.cursor.take(required(Number(this.cursor.match(NUMBER)) || undefined));
  }

  /** `_` is 0, `0_` is 1, and so on. */
  private index(digits: RegExp): number {
    const number = this.cursor.match(digits);
    this.cursor.expect("_");
    return number === "" ? 0 : Number.parseInt(number, digits === BASE_36 ? 36 : 10) + 1;
  }

  qualifiers(): string {
    const codes = this.cursor.match(QUALIFIERS);
    const word = (code: string, spelling: string): string => (codes.includes(code) ? spelling : "");
    return word("K", " const") + word("V", " volatile") + word("r", " restrict");
  }

  private substitution(): CxxType {
    this.cursor.expect("S");
    const abbreviated = ABBREVIATIONS.get(this.cursor.peek());
    if (abbreviated === undefined) return required(this.substitutions[this.index(BASE_36)]);
    this.cursor.take();
    return named([STD, part(abbreviated)]);
  }

  templateParameter(): CxxType {
    this.cursor.expect("T");
    if (this.cursor.accept("L")) this.index(NUMBER);
    return { kind: "parameter", index: this.index(NUMBER) };
  }

  /** The name with the template arguments that follow, if any do. */
  withArguments(name: QualifiedName): QualifiedName {
    if (!this.cursor.accept("I")) return name;
    const outer = this.isInConversion;
    this.isInConversion = false;
    const templateArguments = this.cursor.until("E", () => this.templateArgument());
    this.isInConversion = outer;
    return [...name.slice(0, -1), { ...lastPart(name), templateArguments }];
  }

  templateArgument(): CxxType {
    const { cursor } = this;
    while (/T[yntpk]/.test(cursor.peek(2))) this.parameterDeclaration();
    if (cursor.isAt("L")) return this.expressions.expression();
    if (cursor.accept("J") || cursor.accept("I"))
      return { kind: "pack", items: cursor.nested(() => cursor.until("E", () => this.templateArgument())) };
    // A constraint tells overloads apart, and is no argument.
    if (cursor.accept("Q")) {
      this.expressions.expression();
      return { kind: "pack", items: [] };
    }
    return cursor.accept("X") ? this.expressionBefore("E") : this.type();
  }

  private expressionBefore(end: string): CxxType {
    const expression = this.expressions.expression();
    this.cursor.expect(end);
    return expression;
  }

  private decltype(): CxxType {
    this.cursor.take(2);
    return text("decltype (", this.expressionBefore("E"), ")");
  }

  type(): CxxType {
    const { cursor } = this;
    const code = cursor.peek(cursor.isAt("D") ? 2 : 1);
    const name = BUILTINS.get(code);
    if (name !== undefined) {
      cursor.take(code.length);
      return builtin(name);
    }
    if (cursor.accept("DF")) {
      const bits = cursor.match(NUMBER);
      const form = cursor.take();
      return builtin(form === "b" ? "std::bfloat16_t" : `_Float${bits}${form === "x" ? "x" : ""}`);
    }
    let type: CxxType;
    if (code === "S" && cursor.peek(2) !== "St") {
      type = this.substitution();
      if (!cursor.isAt("I")) return type;
      type = cursor.nested(() => named(this.withArguments(nameOf(type))));
    } else type = cursor.nested(() => this.compoundType(code));
    this.substitutions.push(type);
    return type;
  }

  private compoundType(code: string): CxxType {
    const { cursor } = this;
    if (cursor.isAt("rVK") || this.isAtFunction()) {
      const qualifiers = this.qualifiers();
      if (this.isAtFunction()) return this.functionType(qualifiers);
      return { kind: "qualified", qualifiers, target: this.type() };
    }
    if (cursor.accept("P")) return { kind: "pointer", sign: "*", target: this.type() };
    if (cursor.accept("R")) return { kind: "pointer", sign: "&", target: this.type() };
    if (cursor.accept("O")) return { kind: "pointer", sign: "&&", target: this.type() };
    if (cursor.accept("C")) return text(this.type(), " _Complex");
    if (cursor.accept("G")) return text(this.type(), " _Imaginary");
    if (cursor.accept("M")) return { kind: "member-pointer", owner: this.type(), target: this.type() };
    if (cursor.accept("A")) return { kind: "array", length: this.length(), target: this.type() };
    if (cursor.accept("Dp")) return { kind: "expansion", target: this.type() };
    if (cursor.accept("Dv")) {
      const length = this.length();
      return text(this.type(), " __vector(", length, ")");
    }
    if (code === "Dt" || code === "DT") return this.decltype();
    if (cursor.accept("u")) return named(this.withArguments([part(this.sourceName())]));
    if (/U\d/.test(cursor.peek(2))) {
      cursor.take();
      const [{ identifier }] = this.withArguments([part(this.sourceName())]);
      return { kind: "qualified", qualifiers: ` ${identifier}`, target: this.type() };
    }
    if (code === "T" && cursor.match(/T[sue]/y) === "") {
      const parameter = this.templateParameter();
      if (!cursor.isAt("I") || this.isInConversion) return parameter;
      this.substitutions.push(parameter);
      return named(this.withArguments(nameOf(parameter)));
    }
    if (!cursor.isAt(`NZSUL${DIGITS}`)) throw UNREADABLE;
    return named(this.name().name);
  }

  private length(): CxxType {
    if (!this.cursor.isAt(`_${DIGITS}`)) return this.expressionBefore("_");
    const length = text(this.cursor.match(NUMBER));
    this.cursor.expect("_");
    return length;
  }

  private isAtFunction(): boolean {
    const { length } = this.cursor.match(FUNCTION_START);
    this.cursor.position -= length;
    return length > 0;
  }

  private functionType(qualifiers: string): FunctionType {
    const { cursor } = this;
    const isNoexcept = cursor.accept("Do");
    if (cursor.accept("DO")) this.expressionBefore("E");
    if (cursor.accept("Dw")) cursor.until("E", () => this.type());
    cursor.accept("Dx");
    cursor.expect("F");
    cursor.accept("Y");
    const result = this.type();
    const types: CxxType[] = [];
    while (!/^[RO]?E/.test(cursor.peek(2))) types.push(this.type());
    const reference = cursor.accept("R") ? " &" : cursor.accept("O") ? " &&" : "";
    cursor.expect("E");
    return functionType(result, types, qualifiers + reference + (isNoexcept ? " noexcept" : ""));
  }
}

/** A type as the start of a longer name. */
function nameOf(type: CxxType): QualifiedName {
  return type.kind === "named" ? type.name : [{ ...part(""), detail: type }];
}

function functionType(result: CxxType | undefined, types: CxxType[], qualifiers: string): FunctionType {
  const is = (type: CxxType | undefined, name: string): boolean =>
    type?.kind === "builtin" && type.name === name;
  if (types.length === 0) throw UNREADABLE;
  const isVariadic = is(types.at(-1), "...");
  const parameters = isVariadic || is(types[0], "void") ? types.slice(0, -1) : types;
  return { kind: "function", result, parameters, isVariadic, qualifiers };
}

/** Some operators can only be methods, and allocation never is one. */
function hasThisByName(name: QualifiedName): boolean | undefined {
  const { kind, identifier } = lastPart(name);
  const scope = name.at(-2);
  if (scope === undefined || (name.length === 2 && scope === STD)) return false;
  if (scope.identifier === "(anonymous namespace)") return false;
  if (kind !== "operator") return undefined;
  if (/^operator (new|delete)/.test(identifier)) return false;
  return /^operator(=|\(\)|\[\]|->)$/.test(identifier) ? true : undefined;
}
