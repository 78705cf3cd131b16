// Random C types, with the code that fills a value of each and the code that digests it.
import { pick, type Random } from "../mutations/mutators.ts";

/** A number within a value, at a path such as `.f1[2]`. */
export interface Leaf {
  /** A statement that gives it a value, from the `unsigned long` expression `from`. */
  fill(variable: string, from: string): string;
  /** An `unsigned long` expression that depends on it. */
  digest(variable: string): string;
}

export interface RandomType {
  readonly name: string;
  readonly leaves: readonly Leaf[];
  /** What the default argument promotions make of it, if they change it. */
  readonly promoted?: string;
}

/** Every program starts with this. */
export const TYPE_PRELUDE = `
typedef unsigned long word;
typedef int v2si __attribute__((vector_size(8)));
typedef float v2sf __attribute__((vector_size(8)));
typedef float v4sf __attribute__((vector_size(16)));
typedef double v2df __attribute__((vector_size(16)));
typedef int v4si __attribute__((vector_size(16)));
typedef float v8sf __attribute__((vector_size(32)));
typedef long v4di __attribute__((vector_size(32)));
#define SET_BITS(x, from) do { word w_[4] = { from, ~(from), (from) * 3, (from) * 5 }; __builtin_memcpy(&x, w_, sizeof x); } while (0)
#define BITS(x) ({ word w_[4] = { 0 }; __builtin_memcpy(w_, &x, sizeof x); w_[0] + 3 * w_[1] + 5 * w_[2] + 7 * w_[3]; })`;

const leaf = (fill: Leaf["fill"], digest: Leaf["digest"]): Leaf => ({ fill, digest });
const within = ({ fill, digest }: Leaf, path: (variable: string) => string): Leaf =>
  leaf(
    (variable, from) => fill(path(variable), from),
    (variable) => digest(path(variable)),
  );
const elements = (leaves: readonly Leaf[], count: number): Leaf[] =>
  Array.from({ length: count }, (_, index) =>
    leaves.map((each) => within(each, (x) => `${x}[${index}]`)),
  ).flat();

const castFrom = (fill: (from: string) => string): Leaf =>
  leaf(
    (x, from) => `${x} = ${fill(from)};`,
    (x) => `(word)${x}`,
  );
const INTEGER = castFrom((from) => from);
const BOOLEAN = castFrom((from) => `${from} >> 9 & 1`);
const POINTER = castFrom((from) => `(void *)(${from})`);
const WIDE = leaf(
  (x, from) => `${x} = (unsigned __int128)(${from}) << 64 | ~(${from});`,
  (x) => `((word)${x} + 3 * (word)(${x} >> 64))`,
);
/** An integer that fills the significand, so that every bit counts and nothing is rounded. */
const exact = (bits: number): Leaf =>
  leaf(
    (x, from) => `${x} = (long)(${from}) >> ${64 - bits};`,
    (x) => `(word)(long)${x}`,
  );
const [FLOAT, DOUBLE, EXTENDED] = [24, 53, 63].map(exact);
/** Arithmetic on these would link much of the compiler's library into the program. */
const OPAQUE = leaf(
  (x, from) => `SET_BITS(${x}, ${from});`,
  (x) => `BITS(${x})`,
);

const scalar = (name: string, only: Leaf, promoted?: string): RandomType => ({
  name,
  leaves: [only],
  ...(promoted && { promoted }),
});
const complex = (name: string, part: Leaf): RandomType => ({
  name: `${name} _Complex`,
  leaves: ["__real__", "__imag__"].map((half) => within(part, (x) => `(${half} ${x})`)),
});
const vector = (name: string, lane: Leaf, lanes: number): RandomType => ({
  name,
  leaves: elements([lane], lanes),
});

const NARROW = ["char", "unsigned char", "short", "unsigned short"].map((name) =>
  scalar(name, INTEGER, "int"),
);
const COMMON = [
  ...["int", "unsigned", "long", "long"].map((name) => scalar(name, INTEGER)),
  scalar("void *", POINTER),
  scalar("_Bool", BOOLEAN, "int"),
  ...NARROW,
  ...[0, 1, 2].flatMap(() => [scalar("float", FLOAT, "double"), scalar("double", DOUBLE)]),
];
const WIDER = [
  scalar("__int128", WIDE),
  scalar("long double", EXTENDED),
  scalar("long double", EXTENDED),
  scalar("__float128", OPAQUE),
  complex("float", FLOAT),
  complex("double", DOUBLE),
  complex("long double", EXTENDED),
  vector("v2si", INTEGER, 2),
  vector("v2sf", FLOAT, 2),
  vector("v4sf", FLOAT, 4),
  vector("v2df", DOUBLE, 2),
  vector("v4si", INTEGER, 4),
  vector("v8sf", FLOAT, 8),
  vector("v4di", INTEGER, 4),
];
const GCC_ONLY = [
  "_Float16",
  "_Decimal32",
  "_Decimal64",
  "_Decimal128",
  "_Float16 _Complex",
  "_Float128 _Complex",
].map((name) => scalar(name, OPAQUE));
const ARM_WIDER = [...WIDER.filter(({ name }) => name !== "__float128"), scalar("_Float16", OPAQUE)];
const HOMOGENEOUS = [...COMMON, ...ARM_WIDER].filter(({ name }) =>
  /^(float|double|long double|v2s|v4s|_Float16)/.test(name),
);
// biome-ignore format: a table
const BIT_FIELDS = [["unsigned char", 8], ["short", 16], ["int", 32], ["unsigned", 32], ["long", 64]] as const;
const MAX_DEPTH = 2;

/** Makes types, and collects the definitions of their structs and unions. */
export class TypeMaker {
  readonly definitions: string[] = [];

  /** `tag` starts the names of the definitions. */
  constructor(
    private readonly random: Random,
    private readonly tag: string,
    private readonly isGcc: boolean,
    private readonly isArm = false,
  ) {}

  type(depth = 0): RandomType {
    const { random } = this;
    if (depth < MAX_DEPTH && random(depth === 0 ? 3 : 6) === 0)
      return this.isArm && random(3) === 0 ? this.homogeneous() : this.record(depth);
    if (random(5) > 0) return pick(COMMON, random);
    if (this.isArm) return pick(ARM_WIDER, random);
    return pick(this.isGcc && random(6) === 0 ? GCC_ONLY : WIDER, random);
  }

  /** Up to four floats or vectors of one type have rules of their own, which five have not. */
  private homogeneous(): RandomType {
    const { name: member, leaves } = pick(HOMOGENEOUS, this.random);
    const fields = Array.from({ length: 1 + this.random(5) }, (_, index) => `f${index}`);
    const name = `struct ${this.tag}_${this.definitions.length}`;
    this.definitions.push(`${name} { ${member} ${fields.join(", ")}; };`);
    return {
      name,
      leaves: fields.flatMap((field) => leaves.map((each) => within(each, (x) => `${x}.${field}`))),
    };
  }

  private record(depth: number): RandomType {
    const { random } = this;
    const keyword = random(5) === 0 ? "union" : "struct";
    const count = random(25) === 0 ? 0 : pick([1, 1, 2, 2, 2, 3, 3, 4], random);
    const members = Array.from({ length: count }, (_, index) => this.member(`f${index}`, depth));
    const attributes = [
      ...(random(8) === 0 ? ["packed"] : []),
      ...(random(10) === 0 ? [`aligned(${pick([8, 16, 16, 32, 64], random)})`] : []),
    ].map((attribute) => ` __attribute__((${attribute}))`);
    const name = `${keyword} ${this.tag}_${this.definitions.length}`;
    this.definitions.push(
      `${name} { ${members.map(({ text }) => `${text}; `).join("")}}${attributes.join("")};`,
    );
    const active = keyword === "union" && count > 0 ? [pick(members, random)] : members;
    return { name, leaves: active.flatMap(({ leaves }) => leaves) };
  }

  private member(name: string, depth: number): { text: string; leaves: readonly Leaf[] } {
    const { random } = this;
    const named = (leaves: readonly Leaf[]) => leaves.map((each) => within(each, (x) => `${x}.${name}`));
    if (random(8) === 0) {
      const [base, bits] = pick(BIT_FIELDS, random);
      return random(3) === 0
        ? { text: `${base} : ${pick([0, bits, 1 + random(bits)], random)}`, leaves: [] }
        : { text: `${base} ${name} : ${1 + random(bits)}`, leaves: named([INTEGER]) };
    }
    const type = this.type(depth + 1);
    const length = type.leaves.length <= 2 && random(6) === 0 ? 1 + random(4) : undefined;
    const aligned = random(25) === 0 ? ` __attribute__((aligned(${pick([8, 16], random)})))` : "";
    return {
      text: `${type.name} ${name}${length === undefined ? "" : `[${length}]`}${aligned}`,
      leaves: named(length === undefined ? type.leaves : elements(type.leaves, length)),
    };
  }
}
