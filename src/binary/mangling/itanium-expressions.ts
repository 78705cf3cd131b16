// Expressions in Itanium's mangling, as `enable_if<is_integral<T>::value>` has. They are kept only as text.
import { codeTable, DIGITS, required, UNREADABLE } from "./cursor.ts";
import type { ItaniumReader } from "./itanium.ts";
import { type CxxType, type NamePart, named, part, type QualifiedName, text } from "./tree.ts";

/** Each operator's sign, after the number of its operands. Those with 0 have a syntax of their own. */
export const OPERATORS =
  codeTable(`nw=0new; na=0new[]; dl=1delete; da=1delete[]; aw=1co_await; ps=1+; ng=1-; ad=1&;
  de=1*; co=1~; pl=2+; mi=2-; ml=2*; dv=2/; rm=2%; an=2&; or=2|; eo=2^; aS=2=; pL=2+=; mI=2-=; mL=2*=; dV=2/=;
  rM=2%=; aN=2&=; oR=2|=; eO=2^=; ls=2<<; rs=2>>; lS=2<<=; rS=2>>=; eq=2==; ne=2!=; lt=2<; gt=2>; le=2<=; ge=2>=;
  ss=2<=>; nt=1!; aa=2&&; oo=2||; pp=1++; mm=1--; cm=2,; pm=2->*; ds=2.*; pt=0->; cl=0(); ix=0[]; qu=0?`);
const CASTS = codeTable("dc=dynamic_cast; sc=static_cast; cc=const_cast; rc=reinterpret_cast");
const OF_TYPES = codeTable("st=sizeof; at=alignof; ti=typeid");
const OF_VALUES = codeTable("sz=sizeof; az=alignof; te=typeid; nx=noexcept; tw=throw; sZ=sizeof...");
const SUFFIXES = codeTable("i=; j=u; l=l; m=ul; x=ll; y=ull");

export class ExpressionReader {
  constructor(private readonly types: ItaniumReader) {}

  expression(): CxxType {
    return this.types.cursor.nested(() => this.read());
  }

  private read(): CxxType {
    const { types } = this;
    const { cursor } = types;
    if (cursor.accept("L")) return this.literal();
    if (cursor.isAt("T")) return types.templateParameter();
    if (cursor.accept("gs")) return text("::", this.expression());
    if (cursor.accept("sr")) return named(this.scopedName());
    if (cursor.isAt(DIGITS) || /on|dn/.test(cursor.peek(2))) return named(this.baseName([]));
    if (cursor.accept("fpT")) return text("this");
    const parameter = cursor.match(/f(p|L\d+p)r?V?K?\d*_/y);
    if (parameter !== "") return text(`{parm#${Number(/(\d+)_/.exec(parameter)?.[1] ?? -1) + 2}}`);
    if (cursor.accept("u")) return text(named([types.unqualifiedName([])]), "(", this.arguments(), ")");
    return this.operation(cursor.take(2));
  }

  private operation(code: string): CxxType {
    const { types } = this;
    const { cursor } = types;
    switch (code) {
      case "cl":
        return text(this.operand(), "(", this.list("E"), ")");
      case "cv":
        return text(
          "(",
          types.type(),
          ")",
          cursor.accept("_") ? text("(", this.list("E"), ")") : this.operand(),
        );
      case "tl":
        return text(types.type(), "{", this.list("E"), "}");
      case "il":
        return text("{", this.list("E"), "}");
      case "di":
        return text(".", named([types.unqualifiedName([])]), "=", this.expression());
      case "dx":
        return text("[", this.expression(), "]=", this.expression());
      case "nw":
      case "na":
        return this.allocation();
      case "dt":
      case "pt":
        return text(this.operand(), code === "dt" ? "." : "->", this.operand());
      case "ix":
        return text(this.operand(), "[", this.expression(), "]");
      case "qu":
        return text(this.operand(), "?", this.operand(), " : ", this.operand());
      case "sp":
        return { kind: "expansion", target: this.expression() };
      case "sP":
        return text("sizeof...(", this.arguments(), ")");
      case "tr":
        return text("throw");
      case "fl":
      case "fr":
      case "fL":
      case "fR":
        return this.fold(code);
      case "pp":
      case "mm":
        if (!cursor.accept("_")) return text(this.operand(), code === "pp" ? "++" : "--");
    }
    if (CASTS.has(code)) return text(`${CASTS.get(code)}<`, types.type(), ">(", this.expression(), ")");
    if (OF_TYPES.has(code)) return text(`${OF_TYPES.get(code)} (`, types.type(), ")");
    if (OF_VALUES.has(code)) return text(`${OF_VALUES.get(code)} (`, this.expression(), ")");
    const operator = required(OPERATORS.get(code));
    const sign = operator.slice(1);
    if (operator[0] === "1") return text(/^\w/.test(sign) ? `${sign} ` : sign, this.operand());
    const result = text(this.operand(), sign, this.operand());
    return sign === ">" ? text("(", result, ")") : result;
  }

  private operand(): CxxType {
    const isSimple = /^(fp|\d|sr|L_Z)/.test(this.types.cursor.peek(3));
    return isSimple ? this.expression() : text("(", this.expression(), ")");
  }

  private list(end: string): CxxType {
    return { kind: "pack", items: this.types.cursor.until(end, () => this.expression()) };
  }

  private arguments(): CxxType {
    return { kind: "pack", items: this.types.cursor.until("E", () => this.types.templateArgument()) };
  }

  private allocation(): CxxType {
    const { cursor } = this.types;
    const start = text("new (", this.list("_"), ") ", this.types.type());
    if (cursor.accept("E")) return start;
    return cursor.accept("pi") ? text(start, "(", this.list("E"), ")") : text(start, this.expression());
  }

  private fold(code: string): CxxType {
    const sign = required(OPERATORS.get(this.types.cursor.take(2))).slice(1);
    if (code === "fl") return text(`(...${sign}`, this.operand(), ")");
    return text("(", this.operand(), `${sign}...`, code === "fr" ? "" : text(sign, this.operand()), ")");
  }

  private literal(): CxxType {
    const { types } = this;
    const { cursor } = types;
    if (cursor.accept("_Z") || cursor.accept("Z")) {
      const symbol = types.encoding();
      cursor.expect("E");
      if (symbol.kind !== "entity") throw UNREADABLE;
      return named(symbol.name);
    }
    const code = cursor.peek();
    const type = types.type();
    const value = cursor.match(/[^E]*/y).replace(/^n/, "-");
    cursor.expect("E");
    if (value === "") return type;
    if (code === "b") return text(value === "0" ? "false" : "true");
    return SUFFIXES.has(code) ? text(value + SUFFIXES.get(code)) : text("(", type, `)${value}`);
  }

  /** After `sr`: a type and a member, or names up to an `E` and a member. */
  private scopedName(): QualifiedName {
    const { types } = this;
    const { cursor } = types;
    if (types.hasOldScopes || !cursor.isAt(DIGITS))
      return this.baseName([{ ...part(""), detail: types.type() }]);
    return this.baseName(cursor.until("E", () => types.withArguments([types.unqualifiedName([])])).flat());
  }

  private baseName(scope: QualifiedName): QualifiedName {
    const { types } = this;
    const { cursor } = types;
    let last: NamePart;
    if (cursor.accept("dn")) {
      const type = cursor.isAt(DIGITS) ? named(this.baseName([])) : types.type();
      last = { ...part(""), detail: text("~", type) };
    } else {
      cursor.accept("on");
      last = types.unqualifiedName(scope);
    }
    return types.withArguments([...scope, last]);
  }
}
