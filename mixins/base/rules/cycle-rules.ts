// A type may lead back to itself only through a pointer that passes a struct or a union: C can spell
// nothing else, and only that has a size.
import type { Type, TypeDefinition } from "../../../generated/typescript/model.ts";
import type { Report } from "../../../src/tree/index.ts";

const isRecord = (definition: TypeDefinition): boolean =>
  definition.kind === "StructDefinition" || definition.kind === "UnionDefinition";

function typesUsedBy(definition: TypeDefinition): (Type | undefined)[] {
  switch (definition.kind) {
    case "StructDefinition":
      return definition.fields.map((field) => field.type);
    case "UnionDefinition":
      return definition.fields.map((field) => field.type);
    case "CABIFunctionDefinition":
      return [definition.returnType, ...definition.arguments.map((argument) => argument.type)];
    default:
      return [definition.underlyingType];
  }
}

function definitionUnder(start: Type | undefined, throughPointers: boolean): TypeDefinition | undefined {
  let type = start;
  while (type?.kind === "ArrayType" || (throughPointers && type?.kind === "PointerType"))
    type = type.kind === "ArrayType" ? type.elementType : type.pointeeType;
  return type?.kind === "DefinedType" ? type.definition : undefined;
}

/** The definitions whose size this one's depends on. */
function contained(definition: TypeDefinition): (TypeDefinition | undefined)[] {
  if (definition.kind === "CABIFunctionDefinition") return [];
  return typesUsedBy(definition).map((type) => definitionUnder(type, false));
}

/** The definitions that C must spell out to spell this one. A record's tag stands for all of it. */
function spelledWith(definition: TypeDefinition): (TypeDefinition | undefined)[] {
  return isRecord(definition) ? [] : typesUsedBy(definition).map((type) => definitionUnder(type, true));
}

/** One definition of each cycle that can be reached from `roots`. */
function findCycles(roots: readonly TypeDefinition[], successors: typeof contained): Set<TypeDefinition> {
  const found = new Set<TypeDefinition>();
  const isOnPath = new Map<TypeDefinition, boolean>();
  const path: { definition?: TypeDefinition; left: (TypeDefinition | undefined)[] }[] = [
    { left: [...roots] },
  ];
  for (let top = path.at(-1); top; top = path.at(-1)) {
    if (top.left.length === 0) {
      if (top.definition) isOnPath.set(top.definition, false);
      path.pop();
      continue;
    }
    const definition = top.left.pop();
    if (!definition) continue;
    const state = isOnPath.get(definition);
    if (state) found.add(definition);
    else if (state === undefined) {
      isOnPath.set(definition, true);
      path.push({ definition, left: successors(definition) });
    }
  }
  return found;
}

export function checkCycles(roots: readonly TypeDefinition[], report: Report): void {
  const containing = findCycles(roots, contained);
  for (const definition of containing) report(definition, "it contains itself, other than through a pointer");
  for (const definition of findCycles(roots, spelledWith))
    if (!containing.has(definition))
      report(definition, "it is defined in terms of itself, with no struct or union between");
}
