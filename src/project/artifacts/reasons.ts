// Why the parameters that point to one struct share it. The model does not keep that, so the joins are made again.
import { Parameter } from "../../../generated/typescript/evidence.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import type { RecordDefinition } from "../../c/names/members.ts";
import { Explainer } from "../../layout/explain.ts";
import { Reason } from "../../layout/graph/graph.ts";
import { joinAgain } from "../../layout/steps.ts";
import { Positions } from "../../layout/summary/positions.ts";
import type { ArtifactRequest } from "./producer.ts";

export function parametersOf(
  records: ReadonlySet<RecordDefinition>,
  request: ArtifactRequest,
): Map<RecordDefinition, Parameter[]> {
  const program = request.program();
  const explainer = new Explainer(joinAgain(program, request.map, request.warn));
  const found = new Map([...records].map((record) => [record, new Map<Parameter, number | undefined>()]));
  for (const fn of request.model.functions) {
    const prototype = prototypeOf(fn);
    for (const [index, position] of prototype ? Positions.of(program).ofArguments(prototype).entries() : []) {
      const type = prototype?.arguments.at(index)?.type?.resolved();
      const pointee = type?.kind === "PointerType" ? type.pointeeType?.resolved() : undefined;
      if (pointee?.kind !== "StructDefinition" && pointee?.kind !== "UnionDefinition") continue;
      const parameter = new Parameter({ function: fn.entry, index });
      const node = explainer.nodeOf(fn.entry, position);
      const isDeclared = prototype?.origin !== "Inferred";
      if (isDeclared || node === undefined) parameter.reasons = [isDeclared ? "Declared" : "Slot"];
      found.get(pointee)?.set(parameter, node);
    }
  }
  for (const nodes of found.values()) {
    const byNode = new Map(
      [...nodes].flatMap(([parameter, node]) => (node === undefined ? [] : [[node, parameter]])),
    );
    for (const [node, { other, reasons }] of explainer.tiesAmong([...byNode.keys()])) {
      const [parameter, joined] = [byNode.get(node), byNode.get(other)];
      if (parameter === undefined || joined === undefined || parameter.reasons.length > 0) continue;
      parameter.joinedFunction = joined.function;
      parameter.joinedIndex = joined.index;
      parameter.reasons = reasons.map((reason) => Reason[reason] as keyof typeof Reason);
    }
  }
  return new Map([...found].map(([record, nodes]) => [record, [...nodes.keys()]]));
}
