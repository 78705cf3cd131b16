// Random C declarations, with all that bears on layout and that gcc 12 and clang 14 both accept.
import type { Random } from "../support/random.ts";

export interface RandomDeclaration {
  /** `t12`, and how C refers to it: `struct t12`. */
  readonly name: string;
  readonly type: string;
  readonly text: string;
  /** Designators, such as `f3.f4`. */
  readonly fields: readonly string[];
  readonly bitFields: readonly string[];
  /** Whether its alignment may rest on what DWARF has no way to say: packing, or the attributes of bit-fields. */
  readonly hidesAlignment: boolean;
}

interface Usable {
  readonly type: string;
  readonly hidesAlignment?: boolean;
  /** An alignment above the size rules out arrays. */
  readonly isOverAligned?: boolean;
  readonly isArray?: boolean;
  /** For a type that a bit-field can have. */
  readonly bits?: number | undefined;
}

const INTEGERS: readonly Usable[] = Object.entries({ char: 8, short: 16, int: 32, "long long": 64 }).flatMap(
  ([type, bits]) => [
    { type, bits },
    { type: `unsigned ${type}`, bits },
  ],
);
const OTHER_SCALARS = [
  "float",
  "double",
  "long double",
  "void *",
  "_Bool",
  "float _Complex",
  "double _Complex",
];
const LANES = ["char", "short", "unsigned", "long long", "float", "double"];
const MODES = { QI: 8, HI: 16, SI: 32, DI: 64 };
const ENUM_VALUES = ["1", "-1", "200", "-200", "70000", "0x80000000", "0x100000000"];
/** A declaration builds on those of its own group, which keeps sizes small. */
const GROUP_SIZE = 8;

class Generator {
  private readonly group: Usable[] = [];
  private fieldCount = 0;
  /** Of the declaration being written. */
  private facts = { fields: [] as string[], bitFields: [] as string[], hidesAlignment: false };

  constructor(
    private readonly random: Random,
    private readonly is64Bit: boolean,
  ) {}

  declaration(position: number): RandomDeclaration {
    if (position % GROUP_SIZE === 0) this.group.length = 0;
    this.facts = { fields: [], bitFields: [], hidesAlignment: false };
    const name = `t${position}`;
    const kind = this.random.below(10);
    const { text, ...usable } =
      kind < 3 ? this.typedef(name) : kind === 3 ? this.enumeration(name) : this.record(name);
    this.group.push({ ...usable, hidesAlignment: this.facts.hidesAlignment });
    return { name, type: usable.type, text, ...this.facts };
  }

  private oneIn(count: number): boolean {
    return this.random.below(count) === 0;
  }

  private aligned(): string {
    return `aligned(${1 << this.random.below(7)})`;
  }

  private vectorSize(): string {
    return `vector_size(${Math.max(8 << this.random.below(4), this.is64Bit ? 0 : 16)})`;
  }

  private hidden(text: string): string {
    this.facts.hidesAlignment = true;
    return text;
  }

  private use(): Usable {
    const { pick, below } = this.random;
    const choice = below(8);
    if (choice < 3 && this.group.length > 0) {
      const earlier = pick(this.group);
      this.facts.hidesAlignment ||= earlier.hidesAlignment === true;
      return earlier;
    }
    if (choice < 6) return pick(INTEGERS);
    return { type: this.is64Bit && this.oneIn(8) ? "__int128" : pick(OTHER_SCALARS) };
  }

  private maybeAtomic(used: Usable): Usable {
    if (used.isArray || !this.oneIn(7) || !this.is64Bit) return used;
    const type =
      this.oneIn(2) && !used.type.startsWith("t") ? `_Atomic(${used.type})` : `${used.type} _Atomic`;
    return { ...used, type, bits: undefined };
  }

  private typedef(name: string): Usable & { text: string } {
    const { pick, below } = this.random;
    const define = (base: string, after: string, facts: Partial<Usable> = {}) => ({
      ...facts,
      type: name,
      text: `typedef ${base} ${name}${after};`,
    });
    const choice = below(8);
    if (choice < 2) {
      const size = this.vectorSize();
      return define(
        pick(LANES),
        ` __attribute__((${size}${this.oneIn(4) ? `, aligned(${1 << below(4)})` : ""}))`,
      );
    }
    if (choice === 2) {
      const [mode, bits] = pick(Object.entries(MODES));
      return define(pick(["int", "unsigned"]), ` __attribute__((__mode__(__${mode}__)))`, { bits });
    }
    const used = this.maybeAtomic(this.use());
    if (choice < 6)
      return define(used.type, ` __attribute__((${this.aligned()}))`, { ...used, isOverAligned: true });
    if (choice === 6 || used.isOverAligned) return define(used.type, "", used);
    return define(used.type, `[${1 + below(3)}]`, { isArray: true });
  }

  private enumeration(name: string): Usable & { text: string } {
    const { pick } = this.random;
    const attribute = pick([
      "",
      "",
      "__attribute__((packed)) ",
      "[[gnu::packed]] ",
      "__attribute__((mode(DI))) ",
    ]);
    return {
      type: `enum ${name}`,
      bits: 8,
      text: `enum ${attribute}${name} { ${name}_a, ${name}_b = ${pick(ENUM_VALUES)} };`,
    };
  }

  private record(name: string): Usable & { text: string } {
    const keyword = this.oneIn(4) ? "union" : "struct";
    const definition = `${this.body(keyword, name, "", 0)};`;
    const text = this.oneIn(10)
      ? this.hidden(`#pragma pack(push, ${1 << this.random.below(5)})\n${definition}\n#pragma pack(pop)`)
      : definition;
    return { type: `${keyword} ${name}`, text };
  }

  private body(keyword: string, tag: string, prefix: string, depth: number): string {
    const isMicrosoft = this.oneIn(8) && this.is64Bit;
    const attributes = [
      ...(isMicrosoft ? ["ms_struct"] : []),
      ...(this.oneIn(12) ? [this.hidden("packed")] : []),
      ...(this.oneIn(10) ? [this.aligned()] : []),
    ];
    const members = Array.from({ length: 1 + this.random.below(5) }, () =>
      this.member(prefix, depth, isMicrosoft),
    );
    const braces = `${tag} { ${members.join(" ")} }`;
    if (attributes.length === 0) return `${keyword} ${braces}`;
    const gnu = `__attribute__((${attributes.join(", ")}))`;
    const standard = `[[${attributes.map((each) => `gnu::${each}`).join(", ")}]]`;
    return this.random.pick([
      `${keyword} ${braces} ${gnu}`,
      `${keyword} ${gnu} ${braces}`,
      `${keyword} ${standard} ${braces}`,
    ]);
  }

  private member(prefix: string, depth: number, isMicrosoft: boolean): string {
    const { pick, below } = this.random;
    const name = `f${this.fieldCount++}`;
    if (depth < 2 && this.oneIn(10)) {
      const isAnonymous = this.oneIn(2);
      const inner = this.body(
        pick(["struct", "union"]),
        "",
        isAnonymous ? prefix : `${prefix}${name}.`,
        depth + 1,
      );
      return isAnonymous ? `${inner};` : `${inner} ${name};`;
    }
    if (this.oneIn(30)) {
      this.facts.fields.push(prefix + name);
      return `${pick(LANES)} ${name} __attribute__((${this.vectorSize()}${this.oneIn(3) ? `, ${this.aligned()}` : ""}));`;
    }
    const used = this.use();
    const attribute = this.oneIn(10)
      ? ` __attribute__((${this.oneIn(3) ? this.hidden("packed") : this.aligned()}))`
      : "";
    if (used.bits !== undefined && this.oneIn(2)) {
      // Microsoft's rules let a bit-field without a name align its record.
      if (attribute !== "" || isMicrosoft || used.isOverAligned) this.facts.hidesAlignment = true;
      const gap = this.oneIn(5) ? `${pick(INTEGERS).type} : ${pick([0, below(9)])}; ` : "";
      this.facts.bitFields.push(prefix + name);
      return `${gap}${used.type} ${name} : ${1 + below(pick([used.bits, 4, 8]))}${attribute};`;
    }
    this.facts.fields.push(prefix + name);
    const dimensions = used.isOverAligned ? "" : pick(["", "", "", "", `[${1 + below(4)}]`, "[2][3]"]);
    const alignas = this.oneIn(30) ? `_Alignas(${pick(["64", "sizeof(int) * 16"])}) ` : "";
    return `${alignas}${this.maybeAtomic(used).type} ${name}${dimensions}${attribute};`;
  }
}

/** Those for 32-bit x86 do without `__int128`, `_Atomic`, `ms_struct` and vectors of 8 bytes. */
export function randomDeclarations(random: Random, count: number, is64Bit: boolean): RandomDeclaration[] {
  const generator = new Generator(random, is64Bit);
  return Array.from({ length: count }, (_, position) => generator.declaration(position));
}
