/** A project's edits. A target is a name, an address or a path, and so is an entity that an edit gives. */
import {
  DefinedType,
  StructField,
  type Type,
  type TypeDefinition,
} from "../../../generated/typescript/model.ts";
import { present } from "../../support/errors.ts";
import { type Data, Entity, fromData, pathOf } from "../../tree/index.ts";
import { walk } from "../../tree/node.ts";
import type { Batch } from "../editing/batch.ts";
import type { Project } from "../project.ts";
import type { Handle } from "./handles.ts";

type Target = Handle & { readonly target: string };

/** A type outside the model, whose references lead into it. */
function readType(project: Project, data: Data): Type {
  const type = present(fromData(StructField, { Offset: 0, Type: data }).type);
  walk(type, (part) => {
    if (part instanceof DefinedType)
      part.definition = project.model.get(String(part.toData().Definition)) as TypeDefinition;
  });
  return type;
}

export function editMethods(projectOf: (request: Handle) => Project) {
  return {
    declare: (request: Handle & { text: string; file: string }) =>
      projectOf(request).declare(request.text, request.file),
    rename: (request: Target & { name: string }) => projectOf(request).rename(request.target, request.name),
    retype({ target, type, ...request }: Target & { type: Data }) {
      const project = projectOf(request);
      project.retype(target, typeof type === "string" ? type : readType(project, type));
    },
    comment: (request: Target & { text: string }) => projectOf(request).comment(request.target, request.text),
    show: (request: Target & { number: string; style: string }) =>
      projectOf(request).show(request.target, BigInt(request.number), request.style),
    define: (request: Target & { name: string | null }) =>
      pathOf(projectOf(request).define(request.target, request.name ?? undefined)),
    remove: (request: Target) => projectOf(request).remove(request.target),
    mergeStructs: (request: Target & { other: string }) =>
      pathOf(projectOf(request).merge(request.target, request.other)),
    batch: (request: Handle & { operations: Batch }) =>
      projectOf(request)
        .batch(request.operations)
        .map((made) => (made instanceof Entity && made.$owner ? pathOf(made) : null)),
    split: (request: Target) => pathOf(projectOf(request).split(request.target)),
  };
}
