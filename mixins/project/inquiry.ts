// The questions that a project's model answers about its code and data.
import type { Code, FunctionCode } from "../../generated/typescript/code.ts";
import type { Disassembly, Instruction } from "../../generated/typescript/disassembly.ts";
import type { DynamicFunction, Function } from "../../generated/typescript/project-model.ts";
import type { Call, Flow, Limit, Reference } from "../../generated/typescript/query.ts";
import type { FunctionSyntax, Syntax } from "../../generated/typescript/syntax.ts";
import { InputError } from "../../src/support/errors.ts";
import { Entity } from "../../src/tree/index.ts";
import { entityAt, questionsOf, requiredAt, spell } from "./answers.ts";
import type { ArtifactNamed } from "./artifact.ts";
import { engineOf } from "./engine.ts";
import { type End, rememberEnds } from "./query.ts";
import type { FlowEnd, InitialValue } from "./questions.ts";

type Address = bigint | number;

export interface Flows extends ReadonlyArray<Flow> {
  /** The places past which the data was not followed. If there are any, flows may be missing. */
  readonly limits: readonly Limit[];
}

function placeOf(model: Entity, end: End): FlowEnd {
  if (!(end instanceof Entity && ("position" in end || "opcode" in end)))
    throw new InputError("a source or a sink must be a call's argument or result, or a value of code()");
  const fn = spell(model, end.function);
  return "position" in end
    ? [fn, `${end.address}`, end.position]
    : [fn, end.index, end.opcode, `${end.address ?? ""}`];
}

const referencesTo = (entity: Entity): readonly Reference[] =>
  questionsOf(entity).references(spell(entity, entity)).references;

export function programInquiryMixin() {
  return {
    /** What has all the words in its name or its text, or lies at an address. */
    search(query = ""): ArtifactNamed<"search"> {
      return engineOf(this).artifactOf("search", [query]) as ArtifactNamed<"search">;
    },
    /** Every call in the program. */
    calls(): readonly Call[] {
      return questionsOf(this).callsIn().calls;
    },
    /** Tail calls count, and so do calls through pointers that are known to lead there. An unknown name has none. */
    callsTo(callee: Entity | string | Address): readonly Call[] {
      return questionsOf(this).callsTo(spell(this, callee)).calls;
    },
    /** The function whose code holds an address. */
    functionContaining(address: Address): Function | undefined {
      return entityAt(this, questionsOf(this).functionContaining(`${address}`));
    },
    /** To an entity, an address, or a name such as `main` or `node.next`; also through tables in data. */
    referencesTo(target: Entity | string | Address): readonly Reference[] {
      return questionsOf(this).references(spell(this, target)).references;
    },
    /** To every copy of just this text. */
    referencesToString(text: string): readonly Reference[] {
      return questionsOf(this).referencesToString(text).references;
    },
    /** One flow for each source and each sink that its data reaches. `budget` is the most steps to take. */
    flows(sources: Iterable<End>, sinks: Iterable<End>, { budget }: { budget?: number } = {}): Flows {
      const [from, to] = [[...sources], [...sinks]];
      const placesOf = (ends: End[]) => ends.map((end) => placeOf(this, end));
      const answer = questionsOf(this).flows(placesOf(from), placesOf(to), budget);
      rememberEnds(answer, from, to);
      return Object.assign([...answer.flows], { limits: answer.limits });
    },
    /** The bytes as the loader leaves them. Those that come from another library are as the file has them. */
    read(address: Address, size: number): Uint8Array {
      return questionsOf(this).read(`${address}`, size);
    },
    /** Nothing if it comes from another library. */
    readPointer(address: Address): bigint | undefined {
      return questionsOf(this).readPointer(`${address}`);
    },
    /** Nothing unless text that ends in a zero is there. */
    readString(address: Address): string | undefined {
      return questionsOf(this).readString(`${address}`);
    },
  } satisfies ThisType<Entity>;
}

export function functionInquiryMixin() {
  return {
    /** Its blocks and values, in SSA form and with their types. */
    code(): FunctionCode {
      return (questionsOf(this).describe("code", spell(this, this)) as Code).functions[0];
    },
    /** Its C, as a tree. */
    syntax(): FunctionSyntax {
      return (questionsOf(this).describe("syntax", spell(this, this)) as Syntax).functions[0];
    },
    /** Its machine code. */
    instructions(): readonly Instruction[] {
      return (questionsOf(this).describe("disassemble", spell(this, this)) as Disassembly).functions[0]
        .instructions;
    },
    /** The calls that it makes. */
    calls(): readonly Call[] {
      return questionsOf(this).callsIn(spell(this, this)).calls;
    },
    /** Itself, and then all the binary's functions that it calls at any depth, nearest first. */
    callTree(): Function[] {
      return questionsOf(this)
        .callTree(spell(this, this))
        .map((path) => requiredAt(this, path));
    },
    /** What its calls are known to reach, each once. */
    callees(): (Function | DynamicFunction)[] {
      return questionsOf(this)
        .callees(spell(this, this))
        .map((path) => requiredAt(this, path));
    },
  } satisfies ThisType<Entity>;
}

export function calleeInquiryMixin() {
  return {
    /** The functions that are known to call it, each once. */
    callers(): Function[] {
      return questionsOf(this)
        .callers(spell(this, this))
        .map((path) => requiredAt(this, path));
    },
  } satisfies ThisType<Entity>;
}

export function usesMixin() {
  return {
    /** Every reference to it. An access that covers several fields is a use of each. */
    uses(): readonly Reference[] {
      return referencesTo(this);
    },
  } satisfies ThisType<Entity>;
}

export function variableInquiryMixin() {
  return {
    /** What it starts as, by its type. With no type, its bytes. */
    value(): InitialValue {
      return questionsOf(this).value(spell(this, this));
    },
  } satisfies ThisType<Entity>;
}
