// A function with a random signature, and a caller that prints a digest of all that passed between them.
import { pick, randomSource } from "../mutations/mutators.ts";
import type { Target } from "../recompilation/toolchains.ts";
import { type RandomType, TYPE_PRELUDE, TypeMaker } from "./random-types.ts";

export interface SignatureOptions {
  readonly target?: Target;
  readonly compiler: string;
  /** An attribute that every function and pointer gets, such as `ms_abi`. */
  readonly convention?: string | undefined;
}

/** Its parts can go in one file or, for a shared library and its user, in two. */
export interface RandomSignature {
  readonly seed: number;
  readonly description: string;
  /** For both files. */
  readonly declarations: string;
  readonly callees: string;
  /** It defines `caller_SEED`, and must be in the callees' file if they are static. */
  readonly caller: string;
  readonly isStatic: boolean;
}

const ROUTES = [
  "direct",
  "indirect",
  "forwarded",
  "forwarded and returned to",
  "forwarded indirectly",
] as const;

/** On Linux, gcc's `va_arg` reads by value what `ms_abi` passes by reference, and so gives addresses and stray bytes. */
const MS_VA_ARG = `#define MS_VA_ARG(list, T) \\
  (sizeof(T) > 8 || sizeof(T) & (sizeof(T) - 1) ? *va_arg(list, T *) : va_arg(list, T))`;

export const PRELUDE = `#include <stdarg.h>\n#include <stdio.h>${TYPE_PRELUDE}\n${MS_VA_ARG}\nextern word seen;`;

const fill = ({ leaves }: RandomType, variable: string, from: string): string =>
  leaves.map((leaf, index) => leaf.fill(variable, `(${from} + ${index}) * 0x9e3779b97f4a7c15`)).join(" ");
const digest = ({ leaves }: RandomType, variable: string): string =>
  leaves.map((leaf) => `sum = sum * 31 + ${leaf.digest(variable)};`).join(" ");

export function randomSignature(
  seed: number,
  { target, compiler, convention }: SignatureOptions,
): RandomSignature {
  const random = randomSource(seed);
  const types = new TypeMaker(random, `t${seed}`, compiler === "gcc", target === "aarch64");
  const result = random(8) === 0 ? undefined : types.type();
  const passed = Array.from({ length: pick([0, 1, 1, 2, 2, 3, 3, 4, 5, 7, 10, 14], random) }, () =>
    types.type(),
  );
  const style =
    passed.length === 0
      ? "prototype"
      : pick([...Array(9).fill("prototype"), "varargs", "varargs", "K&R"], random);
  const named = style === "varargs" ? passed.slice(0, 1 + random(passed.length)) : passed;
  const route = pick(ROUTES, random);
  const isStatic = random(3) === 0;

  const [callee, wrapper, pointer] = ["callee", "wrapper", "pointer"].map((name) => `${name}_${seed}`);
  const returned = `${convention ? `__attribute__((${convention})) ` : ""}${result?.name ?? "void"}`;
  const names = passed.map((_, index) => `a${index}`).join(", ");
  const declared = (list: readonly RandomType[]) => list.map(({ name }, index) => `${name} a${index}`);
  const all = declared(passed).join(", ") || "void";
  const own = style === "varargs" ? `${declared(named).join(", ")}, ...` : all;
  const head = style === "K&R" ? `${callee}(${names}) ${declared(passed).join("; ")};` : `${callee}(${own})`;
  const linkage = isStatic ? "static " : "";
  const defined = `${linkage}__attribute__((noinline)) ${returned}`;

  const [va, next] = convention === "ms_abi" ? ["__builtin_ms_va", "MS_VA_ARG"] : ["va", "va_arg"];
  const reads = passed.map((type, index) => {
    const fetch =
      index < named.length ? "" : `${type.name} a${index} = ${next}(list, ${type.promoted ?? type.name}); `;
    return random(6) === 0 ? fetch : fetch + digest(type, `a${index}`);
  });
  if (style === "varargs") reads.unshift(`${va}_list list; ${va}_start(list, a${named.length - 1});`);
  const giveBack = result ? `${result.name} r; ${fill(result, "r", "sum")} return r;` : "";
  const callees = [
    `${defined} ${head} {\n  word sum = 1;\n  ${reads.join("\n  ")}\n  seen = sum; ${giveBack}\n}`,
  ];

  const isIndirect = route.includes("indirect");
  const isForwarded = route.startsWith("forwarded");
  const call = `${isIndirect ? pointer : callee}(${names})`;
  const declarations = [
    ...types.definitions,
    `${linkage}${returned} ${callee}(${style === "K&R" ? "" : own});`,
  ];
  if (isIndirect) {
    const type = `__typeof__(${callee}) *volatile ${pointer}`;
    declarations.push(`extern ${type};`);
    callees.push(`${type} = ${callee};`);
  }
  if (isForwarded) {
    const afterwards = route === "forwarded and returned to" ? " seen++;" : "";
    const body = result ? `${result.name} r = ${call};${afterwards} return r;` : `${call};${afterwards}`;
    declarations.push(`${linkage}${returned} ${wrapper}(${all});`);
    callees.push(`${defined} ${wrapper}(${all}) { ${body} }`);
  }
  const caller = [
    `__attribute__((noinline)) void caller_${seed}(word n) {`,
    ...passed.map(
      (type, index) => `${type.name} a${index}; ${fill(type, `a${index}`, `n + ${100 * index}`)}`,
    ),
    `${result ? `${result.name} r = ` : ""}${isForwarded ? `${wrapper}(${names})` : call};`,
    `word sum = 0; ${result ? digest(result, "r") : ""}`,
    `printf("${seed} arguments %lx result %lx\\n", seen, sum);\n}`,
  ].join("\n  ");

  const unnamed = passed.slice(named.length).map(({ name }) => name);
  const notes = [
    route,
    ...(style === "K&R" ? [style] : []),
    ...(unnamed.length > 0 ? [`passing ${unnamed.join(", ")}`] : []),
  ];
  return {
    seed,
    description: [
      ...types.definitions,
      `${linkage}${returned} ${callee}(${own}); // ${notes.join("; ")}`,
    ].join("\n"),
    declarations: declarations.join("\n"),
    callees: callees.join("\n"),
    caller,
    isStatic,
  };
}
