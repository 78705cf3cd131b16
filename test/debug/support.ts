import { readFileSync } from "node:fs";
import { Binary } from "../../generated/typescript/model.ts";
import { importSteps } from "../../src/debug/steps.ts";
import { openPlatform } from "../../src/platforms/registry.ts";
import { packagePath } from "../../src/support/package-path.ts";

export const EXAMPLE = packagePath("examples/inventory");
export const fixture = (name) => readFileSync(packagePath("test/debug/fixtures", name), "utf8");

/** Runs the import steps, and fails unless the model verifies. */
export function importFile(path, { bytes = readFileSync(path), ...options } = {}) {
  const warnings = [];
  const platform = openPlatform(path, bytes);
  const model = new Binary();
  const warn = (text) => warnings.push(text);
  for (const step of importSteps(platform, { debugInfo: true, debugDirectories: [], warn, ...options }))
    step.run(model);
  const problems = model.verify();
  if (problems.length > 0)
    throw new Error(`the model does not verify: ${JSON.stringify(problems.slice(0, 3))}`);
  return { platform, image: platform.image, model, warnings };
}

export const definitionsNamed = (model, name) => model.typeDefinitions.filter((each) => each.name === name);
export const recordNamed = (model, name) => definitionsNamed(model, name).find((each) => "fields" in each);
export const functionNamed = (model, name) => model.functions.find((each) => each.name === name);

/** A type in short, read from left to right: `*const Char1`, `[4]item`. */
export function show(type) {
  if (!type) return "void";
  const qualifiers = (type.isConst ? "const " : "") + (type.isVolatile ? "volatile " : "");
  if (type.kind === "PointerType") return `${qualifiers}*${show(type.pointeeType)}`;
  if (type.kind === "ArrayType") return `[${type.elementCount}]${show(type.elementType)}`;
  if (type.kind === "PrimitiveType")
    return qualifiers + (type.size ? type.primitiveKind + type.size : "void");
  const { definition } = type;
  if (definition.kind !== "CABIFunctionDefinition") return qualifiers + (definition.name || "{}");
  const parameters = definition.arguments.map(
    (each) => `${each.name ? `${each.name}: ` : ""}${show(each.type)}`,
  );
  return `(${[...parameters, ...(definition.isVariadic ? ["..."] : [])].join(", ")}) ${show(definition.returnType)}`;
}

/** A struct's members as `name@byte:type`, or `name@bit/width` for bit-fields. */
export const layoutOf = (struct) =>
  struct
    .members()
    .map(({ field, bitOffset, bitSize }) =>
      "offset" in field
        ? `${field.name}@${field.offset}:${show(field.type)}`
        : `${field.name}@${bitOffset}/${bitSize}`,
    );

/** The bytes of a file, as if its section headers had been removed. */
export function withoutSectionHeaders(bytes) {
  const copy = Buffer.from(bytes);
  if (copy[4] === 2) return copy.fill(0, 0x28, 0x30).fill(0, 0x3c, 0x40);
  return copy.fill(0, 0x20, 0x24).fill(0, 0x30, 0x34);
}
