// Lists a project's functions, with the structs that each takes by pointer.
//   npx tsx examples/list-functions.ts <project or binary>
import type { Type } from "osteon/model";
import { Project } from "osteon/project";

function describeStructPointer(type: Type | undefined): string[] {
  const pointer = type?.resolved();
  const target = pointer?.kind === "PointerType" ? pointer.pointeeType?.resolved() : undefined;
  return target?.kind === "StructDefinition" ? [`${target.name || "unnamed"} (${target.size} bytes)`] : [];
}

const project = await Project.open(process.argv[2]);
for (const fn of project.model.functions) {
  const prototype = fn.prototype?.resolved();
  if (prototype?.kind !== "CABIFunctionDefinition") continue;
  const structs = prototype.arguments.flatMap(({ type }) => describeStructPointer(type));
  console.log(`0x${fn.address.toString(16)}  ${fn.name.padEnd(28)} ${structs.join(", ")}`.trimEnd());
}
