// The edits as words, which is how the command line and a batch give them.
import type { Binary } from "../../../generated/typescript/model.ts";
import { InputError } from "../../support/errors.ts";
import { didYouMean } from "../../support/suggest.ts";
import type { Editor } from "./editor.ts";

type Edits = Pick<Editor, "rename" | "retype" | "comment" | "show" | "define" | "remove" | "merge" | "split">;

export interface EditOperation<Subject = Edits> {
  /** Those in brackets may be left out. */
  readonly operands: readonly string[];
  readonly doc: string;
  run(subject: Subject, ...operands: string[]): unknown;
}

export const EDIT_OPERATIONS: Readonly<Record<string, EditOperation>> = {
  rename: {
    operands: ["<target>", "<name>"],
    doc: "name anything",
    run: (edits, target, name) => edits.rename(target, name),
  },
  retype: {
    operands: ["<target>", "<type>"],
    doc: "give it a C type",
    run: (edits, target, type) => edits.retype(target, type),
  },
  comment: {
    operands: ["<target>", "<text>"],
    doc: "comment it, or the statement at an address",
    run: (edits, target, text) => edits.comment(target, text),
  },
  show: {
    operands: ["<place>", "<number>", "<as>"],
    doc: "show it as hex, octal, decimal, char, an enum or default",
    run: (edits, place, number, style) => edits.show(place, number, style),
  },
  define: {
    operands: ["<address>", "[name]"],
    doc: "add a function, and analyse again",
    run: (edits, address, name) => edits.define(address, name),
  },
  remove: {
    operands: ["<target>"],
    doc: "delete it; after a function, analyse again",
    run: (edits, target) => edits.remove(target),
  },
  merge: {
    operands: ["<struct>", "<other>"],
    doc: "make two structs one",
    run: (edits, kept, other) => edits.merge(kept, other),
  },
  split: {
    operands: ["<target>"],
    doc: "give a pointer its own copy of its struct, and print its name",
    run: (edits, target) => edits.split(target),
  },
};

export const usageOf = (name: string, { operands }: EditOperation<never>): string =>
  [name, ...operands].join(" ");

/** The operation that words ask for. `command` is what goes before them in a message about their usage. */
export function chooseOperation<Subject>(
  table: Readonly<Record<string, EditOperation<Subject>>>,
  [name = "", ...operands]: readonly string[],
  command = "",
): (subject: Subject) => unknown {
  if (!Object.hasOwn(table, name))
    throw new InputError(`there is no operation "${name}"${didYouMean(name, Object.keys(table))}`);
  const operation = table[name];
  const required = operation.operands.filter((operand) => operand.startsWith("<")).length;
  const isTooMany = operands.length > operation.operands.length;
  if (operands.length < required || isTooMany)
    throw new InputError(
      `usage: ${command}${usageOf(name, operation)}${isTooMany ? "; put quotes around text that has spaces" : ""}`,
    );
  return (subject) => operation.run(subject, ...operands);
}

/** Makes edits, and tells whether functions came or went: finding their code takes an analysis. */
export function watchFunctions<Result>(
  { model, hasBinary }: { readonly model: Binary; readonly hasBinary: boolean },
  edit: () => Result,
): { result: Result; needsAnalysis: boolean } {
  const entries = (): string => model.functions.map(({ entry }) => entry).join();
  const before = entries();
  const result = edit();
  return { result, needsAnalysis: hasBinary && entries() !== before };
}
