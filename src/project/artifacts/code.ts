import { Code, FunctionCode } from "../../../generated/typescript/code.ts";
import { FunctionSyntax, Syntax, SyntaxNode } from "../../../generated/typescript/syntax.ts";
import { codeJob, toFunctionCode } from "../../query/code.ts";
import { syntaxJob } from "../../query/syntax.ts";
import { type IrJob, mapIr } from "./ir.ts";
import { ListingNames } from "./listing.ts";
import type { ArtifactRequest, Producer } from "./producer.ts";

function outcomesOf<Result>(request: ArtifactRequest, job: IrJob<Result>) {
  const { names } = new ListingNames(request.model);
  return mapIr(request, job).map((outcome, index) => {
    const fn = request.functions[index];
    return { entry: fn.address, name: names.of(fn), ...outcome };
  });
}

export const produceCode: Producer = (request) =>
  new Code({
    functions: outcomesOf(request, codeJob).map((each) =>
      "result" in each ? toFunctionCode(each.entry, each.name, each.result) : new FunctionCode(each),
    ),
  });

export const produceSyntax: Producer = (request) =>
  new Syntax({
    functions: outcomesOf(request, syntaxJob).map(({ entry, name, ...outcome }) => {
      const parts =
        "result" in outcome ? { nodes: outcome.result.map((node) => new SyntaxNode(node)) } : outcome;
      return new FunctionSyntax({ entry, name, ...parts });
    }),
  });
