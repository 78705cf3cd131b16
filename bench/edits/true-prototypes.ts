// Names every field, gives some functions the prototypes of their source, and counts the named accesses that last.

import type { Binary, Type, TypeDefinition } from "../../generated/typescript/model.ts";
import { prototypeOf } from "../../mixins/base/types.ts";
import { definitionBehind } from "../../src/project/follow/claims.ts";
import { Project } from "../../src/project/index.ts";
import { InputError } from "../../src/support/errors.ts";
import type { CorpusBinary } from "../support/corpus.ts";
import { seededRandom } from "../support/random.ts";
import { nameEveryField } from "./names.ts";

function pointee(type: Type | undefined): TypeDefinition | undefined {
  const pointer = type?.resolved();
  const target = pointer?.kind === "PointerType" ? pointer.pointeeType?.resolved() : undefined;
  return target?.kind === "StructDefinition" ? target : undefined;
}

/** For each struct of the source, the name of the recovered struct that most of its parameters have. */
function recoveredNames(truth: Binary, model: Binary): Map<TypeDefinition | undefined, string> {
  const votes = new Map<TypeDefinition, string[]>();
  for (const fn of truth.functions)
    for (const { index, type } of prototypeOf(fn)?.arguments ?? []) {
      const [real, found] = [
        type,
        prototypeOf(model.functions.get(fn.entry))?.arguments.get(index)?.type,
      ].map(pointee);
      if (real && found?.name) votes.set(real, [...(votes.get(real) ?? []), found.name]);
    }
  const commonest = (names: string[]): string =>
    [...new Set(names)].sort(
      (a, b) => names.filter((name) => name === b).length - names.filter((name) => name === a).length,
    )[0];
  return new Map([...votes].map(([real, names]) => [real, commonest(names)]));
}

/** A type of the source, as someone who knows only the recovered structs would write it. */
function spell(type: Type | undefined, names: ReadonlyMap<TypeDefinition | undefined, string>): string {
  const resolved = type?.resolved();
  if (resolved === undefined) return "void";
  if (names.has(pointee(type))) return `struct ${names.get(pointee(type))} *`;
  if (resolved.kind === "PointerType") {
    const target = resolved.pointeeType?.resolved()?.kind;
    return target === "PrimitiveType" || target === "PointerType"
      ? `${spell(resolved.pointeeType, names)} *`
      : "void *";
  }
  if (resolved.kind === "EnumDefinition") return "int";
  if (resolved.kind !== "PrimitiveType") throw new InputError("it passes a struct by value");
  const { primitiveKind: kind, size } = resolved;
  if (kind === "Void" || kind === "Char" || kind === "Bool") return kind.toLowerCase();
  return kind === "Float"
    ? size === 4
      ? "float"
      : "double"
    : `${kind === "Unsigned" ? "u" : ""}int${size * 8}_t`;
}

/** How often each function's C names each field. */
function namedAccesses(project: Project): Map<string, number> {
  const counts = new Map<string, number>();
  for (const fn of project.model.functions)
    for (const [, name] of project.getArtifact("decompile", [fn]).text.matchAll(/(?:->|\.)(given_\d+)/g))
      counts.set(`${fn.entry} ${name}`, (counts.get(`${fn.entry} ${name}`) ?? 0) + 1);
  return counts;
}

export function keptAccesses({ binary, debugDirectory }: CorpusBinary, count: number, seed: number) {
  const quiet = { warn() {}, jobs: 1 };
  const truth = Project.analyzeSync(binary, { ...quiet, debugDirectories: [debugDirectory] }).model;
  const project = Project.analyzeSync(binary, { ...quiet, debugInfo: false });
  nameEveryField(project.model);
  const before = namedAccesses(project);
  const names = recoveredNames(truth, project.model);
  const candidates = truth.functions.filter(
    (fn) =>
      !fn.name.includes(".") &&
      prototypeOf(fn)?.origin === "DebugInfo" &&
      prototypeOf(project.model.functions.get(fn.entry))?.arguments.some(({ type }) =>
        definitionBehind(type),
      ) === true,
  );
  const random = seededRandom(seed);
  let [retyped, refused] = [0, 0];
  while (retyped < count && candidates.length > 0) {
    const [fn] = candidates.splice(random.below(candidates.length), 1);
    const prototype = prototypeOf(fn);
    try {
      const parameters = [
        ...(prototype?.arguments.map(({ type }) => spell(type, names)) ?? []),
        ...(prototype?.isVariadic ? ["..."] : []),
      ];
      project.retype(fn.entry, `${spell(prototype?.returnType, names)} (${parameters.join(", ") || "void"})`);
      retyped++;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      refused++;
    }
  }
  project.analyze();
  const after = namedAccesses(project);
  const total = (counts: number[]): number => counts.reduce((sum, each) => sum + each, 0);
  const kept = total([...before].map(([key, times]) => Math.min(times, after.get(key) ?? 0)));
  return { retyped, refused, named: total([...before.values()]), kept };
}
