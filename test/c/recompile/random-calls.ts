// Programs of functions with random prototypes, which Csmith's lack: floats, structs by value, and many arguments.
import { Random } from "../../lift/cpu/random.ts";

const SCALARS = ["char", "unsigned short", "int", "long", "float", "double", "long double"];
// biome-ignore format: a table
const STRUCTS = [
  ["int", "int"], ["float", "float"], ["long", "double"], ["double", "int"], ["double", "double"], ["long", "long"],
  ["float", "float", "float"], ["char", "char", "char"], ["int", "float", "int"], ["long", "long", "long", "double"],
];
const TYPES = [
  ...[...SCALARS, "int", "long", "double"].map((name) => ({ name, leaves: [""] })),
  ...STRUCTS.map((fields, index) => ({
    name: `struct s${index}`,
    leaves: fields.map((_, field) => `.f${field}`),
  })),
];

const expressionOf = ({ name, leaves }, part) =>
  leaves[0] === ""
    ? `(${name})(${part(0)})`
    : `(${name}){${leaves.map((_, index) => part(index)).join(", ")}}`;
const sumOf = ({ leaves }, variable, weight) =>
  leaves.map((leaf, index) => `${weight + index} * (long)${variable}${leaf}`).join(" + ");

/** Each function is called directly, through a wrapper, or through a pointer, and prints one line. */
export function randomCalls(seed, count) {
  const random = new Random(seed);
  const lines = [
    "#include <stdio.h>",
    ...STRUCTS.map(
      (fields, index) =>
        `struct s${index} { ${fields.map((type, field) => `${type} f${field};`).join(" ")} };`,
    ),
  ];
  for (let number = 0; number < count; number++) {
    const result = random.pick(TYPES);
    const parameters = Array.from({ length: random.pick([1, 2, 3, 5, 10]) }, () => random.pick(TYPES));
    const list = parameters.map(({ name }, index) => `${name} a${index}`).join(", ");
    const head = (name) => `__attribute__((noinline)) ${result.name} ${name}${number}(${list})`;
    const used = parameters.flatMap((type, index) =>
      random.below(5) ? sumOf(type, `a${index}`, 3 * index + 1) : [],
    );
    const callee = random.pick(["callee", "wrapper", "pointer"]) + number;
    const args = parameters.map((type, index) => expressionOf(type, (leaf) => `n + ${5 * index + leaf}`));
    lines.push(
      `${head("callee")} { long sum = ${[1, ...used].join(" + ")}; return ${expressionOf(result, (leaf) => `sum % ${97 - leaf}`)}; }`,
      `${head("wrapper")} { return callee${number}(${parameters.map((_, index) => `a${index}`).join(", ")}); }`,
      `__typeof__(callee${number}) *volatile pointer${number} = ${random.pick(["callee", "wrapper"])}${number};`,
      `__attribute__((noinline)) void caller${number}(int n) {`,
      `  ${result.name} r = ${callee}(${args.join(", ")}); printf("${number} %ld\\n", ${sumOf(result, "r", 1)}); }`,
    );
  }
  const calls = Array.from({ length: count }, (_, number) => `caller${number}(n);`);
  return [...lines, `int main(int n, char **v) { setbuf(stdout, 0); ${calls.join(" ")} return 0; }`].join(
    "\n",
  );
}
