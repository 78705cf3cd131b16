// Names and types in Microsoft's mangling, which has no published grammar: `llvm-undname` is the reference.
import { Cursor, codeTable, DIGITS, required, UNREADABLE } from "./cursor.ts";
import { Instantiation } from "./instantiate.ts";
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

const BUILTINS = codeTable(`X=void; C=signed char; D=char; E=unsigned char; F=short; G=unsigned short; H=int;
  I=unsigned int; J=long; K=unsigned long; M=float; N=double; O=long double; _N=bool; _J=long long;
  _K=unsigned long long; _L=__int128; _M=unsigned __int128; _W=wchar_t; _Q=char8_t; _S=char16_t; _U=char32_t;
  _P=auto; _T=decltype(auto); $$T=std::nullptr_t`);
const OPERATORS =
  codeTable(`2= new; 3= delete; 4==; 5=>>; 6=<<; 7=!; 8===; 9=!=; A=[]; C=->; D=*; E=++; F=--; G=-;
  H=+; I=&; J=->*; K=/; L=%; M=<; N=<=; O=>; P=>=; Q=,; R=(); S=~; T=^; U=|; V=&&; W=||; X=*=; Y=+=; Z=-=; _0=/=;
  _1=%=; _2=>>=; _3=<<=; _4=&=; _5=|=; _6=^=; _U= new[]; _V= delete[]; __L= co_await; __M=<=>`);
const GENERATED = codeTable(`_9=vcall; _A=typeof; _B=local static guard; _D=vbase destructor;
  _E=vector deleting destructor; _F=default constructor closure; _G=scalar deleting destructor;
  _H=vector constructor iterator; _I=vector destructor iterator; _J=vector vbase constructor iterator;
  _K=virtual displacement map; _L=eh vector constructor iterator; _M=eh vector destructor iterator;
  _N=eh vector vbase constructor iterator; _O=copy constructor closure; _S=local vftable;
  _T=local vftable constructor closure; _X=placement delete closure; _Y=placement delete[] closure;
  __A=managed vector constructor iterator; __B=managed vector destructor iterator;
  __C=eh vector copy constructor iterator; __D=eh vector vbase copy constructor iterator;
  __G=vector copy constructor iterator; __H=vector vbase copy constructor iterator; __J=local static thread guard;
  _R2=RTTI Base Class Array; _R3=RTTI Class Hierarchy Descriptor; _R4=RTTI Complete Object Locator`);
const TAGS = { T: "union", U: "struct", V: "class", W: "enum" } as const;
const QUALIFIERS = ["", " const", " volatile", " const volatile"];
const ADJUSTMENTS: Partial<Record<string, number>> = { F: 2, G: 3, H: 1, I: 2, J: 3 };

/** `__ptr64`, `__restrict` and `__unaligned`. */
const POINTER_MODIFIERS = /E?I?F?/y;
const MAX_BACK_REFERENCES = 10;

/** `symbol` starts with `?`. Throws `UNREADABLE`. */
export function readMicrosoftSymbol(symbol: string): CxxSymbol {
  const reader = new MicrosoftReader(new Cursor(symbol));
  return reader.whole(reader.symbol());
}

/** A type alone, as RTTI names it: `.?AVBar@foo@@`. Throws `UNREADABLE`. */
export function readMicrosoftType(name: string): CxxType {
  const reader = new MicrosoftReader(new Cursor(name.slice(1)));
  return reader.whole(new Instantiation().type(reader.type()));
}

class MicrosoftReader {
  /** What digits refer back to. Each list of template arguments has its own. A name is known by its mangling. */
  private earlier = { names: new Map<string, NamePart>(), parameters: [] as CxxType[] };

  constructor(private readonly cursor: Cursor) {}

  whole<Result>(result: Result): Result {
    if (!this.cursor.isAtEnd) throw UNREADABLE;
    return result;
  }

  symbol(): CxxSymbol {
    const { cursor } = this;
    cursor.expect("?");
    const sized = (type: CxxType): CxxType => new Instantiation().type(type);
    if (cursor.accept("?_C@_")) {
      cursor.match(/.*/y);
      return { kind: "entity", name: [part("`string'", "generated")] };
    }
    if (cursor.accept("?_R0")) {
      const type = sized(this.type());
      cursor.expect("@8");
      return { kind: "table", role: "typeinfo", type };
    }
    if (cursor.accept("?_7") || cursor.accept("?_8")) {
      const role = cursor.since(cursor.position - 1) === "7" ? "vtable" : "vbtable";
      const type = sized(named(this.typeName()));
      return { kind: "table", role, type, base: this.servedBases().map(sized)[0] };
    }
    if (cursor.accept("?__E")) return this.initialiser("dynamic initializer for");
    if (cursor.accept("?__F")) return this.initialiser("dynamic atexit destructor for");
    return this.entity(this.withScopes(this.firstPart()));
  }

  private servedBases(): CxxType[] {
    this.cursor.take(2);
    return this.cursor.until("@", () => named(this.typeName()));
  }

  private initialiser(role: string): CxxSymbol {
    const { cursor } = this;
    const isWhole = cursor.isAt("?") && cursor.peek(2) !== "?$";
    const variable = isWhole ? cursor.nested(() => this.symbol()) : undefined;
    if (isWhole) cursor.match(/@@?/y);
    const name = variable?.kind === "entity" ? variable.name : this.typeName();
    this.entity(name);
    return { kind: "derived", role, target: { kind: "entity", name: new Instantiation().name(name) } };
  }

  private entity(read: QualifiedName): CxxSymbol {
    const { cursor } = this;
    const instantiation = new Instantiation();
    const name = instantiation.name(read);
    if (cursor.isAt("01234")) {
      cursor.take();
      const type = instantiation.type(this.type());
      cursor.match(POINTER_MODIFIERS);
      const qualifiers = this.qualifiers();
      if (type.kind === "member-pointer") this.typeName();
      return { kind: "entity", name, type: type.kind === "pointer" ? type : qualified(type, qualifiers) };
    }
    if (cursor.isAt("67")) this.servedBases();
    else if (cursor.isAt("589")) cursor.match(/5.*|[89]/y);
    else if (cursor.accept("$B")) cursor.match(/.*/y);
    else return this.function(name, instantiation);
    return { kind: "entity", name };
  }

  /** The letters come in pairs: method, static, virtual and thunk, for each of three kinds of access. */
  private function(name: QualifiedName, instantiation: Instantiation): CxxSymbol {
    const { cursor } = this;
    cursor.match(/\$\$J\d/y);
    const adjustor = cursor.match(/\$R?[0-5]/y);
    const letter = adjustor === "" ? cursor.take().charCodeAt(0) - 65 : 6;
    if (letter < 0 || letter > 25) throw UNREADABLE;
    const sort =
      letter >= 24 ? "static" : (["method", "static", "virtual", "thunk"] as const)[(letter >> 1) % 4];
    if (sort === "thunk") this.numbers([1, 2, 4][Math.max(adjustor.length - 1, 0)]);
    const signature = instantiation.signature(this.functionType(sort !== "static"));
    const last = lastPart(name);
    const entity: CxxEntity = {
      kind: "entity",
      name: last.kind === "conversion" ? [...name.slice(0, -1), { ...last, detail: signature.result }] : name,
      signature,
      variant: last.identifier.endsWith("deleting destructor'") ? "deleting" : undefined,
      hasThis: sort !== "static",
      isVirtual: sort === "virtual" || sort === "thunk",
    };
    if (sort !== "thunk") return entity;
    return {
      kind: "derived",
      role: `${adjustor === "" ? "non-virtual" : "virtual"} thunk to`,
      target: entity,
    };
  }

  private functionType(hasThis: boolean): FunctionType {
    const { cursor } = this;
    let qualifiers = "";
    if (hasThis) {
      cursor.match(POINTER_MODIFIERS);
      const reference = cursor.accept("G") ? " &" : cursor.accept("H") ? " &&" : "";
      qualifiers = this.qualifiers() + reference;
    }
    // The calling convention, of which 64-bit code has in effect one.
    cursor.take();
    const result = cursor.accept("@") ? undefined : this.type();
    const parameters: CxxType[] = [];
    const isEmpty = cursor.accept("X");
    while (!isEmpty && !cursor.isAt("@Z")) parameters.push(this.parameter());
    const isVariadic = !isEmpty && cursor.take() === "Z";
    if (cursor.accept("_E")) qualifiers += " noexcept";
    else cursor.expect("Z");
    return { kind: "function", result, parameters, isVariadic, qualifiers };
  }

  private parameter(): CxxType {
    const { cursor, earlier } = this;
    if (cursor.isAt(DIGITS)) return required(earlier.parameters[Number(cursor.take())]);
    const start = cursor.position;
    const type = this.type();
    if (cursor.position - start > 1) earlier.parameters.push(type);
    return type;
  }

  /** `A` to `D`, or for a member `Q` to `T`. */
  private qualifiers(): string {
    const index = "ABCDQRST".indexOf(this.cursor.take());
    return required(QUALIFIERS[index % 4]);
  }

  /** A digit is 1 to 10. Other numbers are in hex, with `A` for 0. */
  private number(): string {
    const { cursor } = this;
    const sign = cursor.accept("?") ? "-" : "";
    if (cursor.isAt(DIGITS)) return `${sign}${Number(cursor.take()) + 1}`;
    const digits = [...cursor.match(/[A-P]*/y)];
    cursor.expect("@");
    return sign + digits.reduce((value, digit) => value * 16n + BigInt(digit.charCodeAt(0) - 65), 0n);
  }

  private numbers(count: number): string[] {
    return Array.from({ length: count }, () => this.number());
  }

  type(): CxxType {
    return this.cursor.nested(() => this.readType());
  }

  private readType(): CxxType {
    const { cursor } = this;
    if (/\?[A-D]/.test(cursor.peek(2)) ? cursor.accept("?") : cursor.accept("$$C")) {
      const qualifiers = this.qualifiers();
      return qualified(this.type(), qualifiers);
    }
    if (cursor.accept("?")) return named(this.typeName());
    if (cursor.accept("$$A6")) return this.functionType(false);
    if (cursor.accept("$$A8@@")) return this.functionType(true);
    if (cursor.accept("$$B")) return this.type();
    if (cursor.accept("$$Q") || cursor.accept("$$R")) return this.pointer("&&");
    const code = cursor.take(cursor.isAt("$") ? 3 : cursor.isAt("_") ? 2 : 1);
    switch (code) {
      case "A":
      case "B":
        return this.pointer("&");
      case "P":
      case "Q":
      case "R":
      case "S":
        return qualified(this.pointer("*"), QUALIFIERS["PQRS".indexOf(code)]);
      case "T":
      case "U":
      case "V":
      case "W":
        if (code === "W") cursor.take();
        return { kind: "named", name: this.typeName(), tag: TAGS[code] };
      case "Y": {
        const lengths = this.numbers(Math.min(Number(this.number()), 100));
        return lengths.reduceRight<CxxType>(
          (target, length) => ({ kind: "array", length: text(length === "0" ? "" : length), target }),
          this.type(),
        );
      }
      default:
        return builtin(required(BUILTINS.get(code)));
    }
  }

  private pointer(sign: "*" | "&" | "&&"): CxxType {
    const { cursor } = this;
    if (cursor.accept("6")) return { kind: "pointer", sign, target: this.functionType(false) };
    if (cursor.accept("8"))
      return { kind: "member-pointer", owner: named(this.typeName()), target: this.functionType(true) };
    cursor.match(POINTER_MODIFIERS);
    const isMember = cursor.isAt("QRST");
    const qualifiers = this.qualifiers();
    const owner = isMember ? named(this.typeName()) : undefined;
    const target = qualified(this.type(), qualifiers);
    return owner ? { kind: "member-pointer", owner, target } : { kind: "pointer", sign, target };
  }

  private typeName(): QualifiedName {
    return this.withScopes(this.plainPart());
  }

  /** Scopes follow a name from the innermost outwards. */
  private withScopes(last: NamePart): QualifiedName {
    const scopes = this.cursor
      .until("@", () => this.scope())
      .reverse()
      .flat();
    if (last.kind !== "constructor" && last.kind !== "destructor") return [...scopes, last];
    return [...scopes, { ...last, identifier: last.identifier + required(scopes.at(-1)).identifier }];
  }

  private scope(): QualifiedName {
    const { cursor } = this;
    const start = cursor.position;
    if (cursor.match(/\?A(0x[0-9a-fA-F]+)?@/y) !== "")
      return [this.remember(start, part("(anonymous namespace)"))];
    if (cursor.match(/\?(\d|[A-P]*@)\?/y) === "") return [this.plainPart()];
    const host = cursor.nested(() => this.symbol());
    const entity = host.kind === "derived" ? host.target : host;
    if (entity.kind !== "entity") throw UNREADABLE;
    return [...entity.name.slice(0, -1), { ...lastPart(entity.name), signature: entity.signature }];
  }

  private plainPart(): NamePart {
    const { cursor } = this;
    const start = cursor.position;
    if (cursor.isAt(DIGITS)) return required([...this.earlier.names.values()][Number(cursor.take())]);
    if (cursor.accept("?$")) return this.remember(start, this.template());
    const identifier = cursor.match(/[^@]+/y);
    cursor.expect("@");
    return this.remember(start, part(identifier, identifier.startsWith("<") ? "generated" : "identifier"));
  }

  private remember(start: number, name: NamePart): NamePart {
    const { names } = this.earlier;
    if (names.size < MAX_BACK_REFERENCES) names.set(this.cursor.since(start), name);
    return name;
  }

  /** The name of a symbol itself, which may be an operator's. If it is a template's, nothing refers back to it. */
  private firstPart(): NamePart {
    const { cursor } = this;
    if (cursor.accept("?$")) return this.template();
    if (!cursor.accept("?")) return this.plainPart();
    const code = cursor.match(/_R\d|_{0,2}./y);
    if (code === "0") return part("", "constructor");
    if (code === "1") return part("~", "destructor");
    if (code === "B") return part("operator", "conversion");
    if (code === "__K") return part(`operator"" ${cursor.match(/[^@]*@/y).slice(0, -1)}`, "operator");
    if (code === "_R1")
      return part(`\`RTTI Base Class Descriptor at (${this.numbers(4).join(", ")})'`, "generated");
    if (OPERATORS.has(code)) return part(`operator${OPERATORS.get(code)}`, "operator");
    return part(`\`${required(GENERATED.get(code))}'`, "generated");
  }

  private template(): NamePart {
    const { cursor, earlier } = this;
    this.earlier = { names: new Map(), parameters: [] };
    const result = cursor.nested(() => ({
      ...this.firstPart(),
      templateArguments: cursor.until("@", () => this.templateArgument()),
    }));
    this.earlier = earlier;
    return result;
  }

  private templateArgument(): CxxType {
    const { cursor } = this;
    if (cursor.match(/\$S|\$\$\$?V|\$\$Z/y) !== "") return { kind: "pack", items: [] };
    if (cursor.accept("$$Y")) return named(this.typeName());
    // After the type of an `auto` parameter, its value comes without the dollar sign.
    const hasType = cursor.accept("$M") && this.type() !== undefined;
    const code = cursor.match(hasType ? /[01E-J]/y : /\$[01E-J]/y).at(-1);
    if (code === undefined) return this.type();
    if (code === "0") return text(this.number());
    const symbol = code === "F" || code === "G" ? undefined : this.symbol();
    const target = symbol?.kind === "entity" ? [text(code === "E" ? "" : "&", named(symbol.name))] : [];
    const items = [...target, ...this.numbers(ADJUSTMENTS[code] ?? 0).map((number) => text(number))];
    return code in ADJUSTMENTS ? text("{", { kind: "pack", items }, "}") : required(items[0]);
  }
}

function qualified(target: CxxType, qualifiers: string): CxxType {
  return qualifiers === "" ? target : { kind: "qualified", qualifiers, target };
}
