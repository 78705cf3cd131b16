// What the engine answers about a program. Entities go by their paths and addresses as text, so that Python asks the same.
import type { Answer } from "../../generated/typescript/query.ts";
import type { Root } from "../../src/tree/index.ts";

/**
 * What a variable starts as. An integer is a `number` up to 32 bits and a `bigint` beyond, as a pointer is. Text,
 * and a `char *` that leads to it, is a string; other bytes are a `Uint8Array`. It is `undefined` where another
 * library supplies it.
 */
export type InitialValue =
  | number
  | bigint
  | boolean
  | string
  | Uint8Array
  | undefined
  | InitialValue[]
  | { [field: string]: InitialValue };

/** A value by its index in a function's code, with what must still be there, or by a call's address and its position. */
export type FlowEnd =
  | readonly [fn: string, index: number, opcode: string, address: string]
  | readonly [fn: string, call: string, position: number];

export interface Questions {
  /** The model of an artifact of one function. */
  describe(artifact: string, fn: string): Root;
  /** Those of one function, or of all. */
  callsIn(fn?: string): Answer;
  callsTo(callee: string): Answer;
  targets(fn: string, call: string): string[];
  callers(callee: string): string[];
  callTree(fn: string): string[];
  callees(fn: string): string[];
  functionContaining(address: string): string | undefined;
  references(target: string): Answer;
  referencesToString(text: string): Answer;
  flows(sources: readonly FlowEnd[], sinks: readonly FlowEnd[], budget?: number): Answer;
  read(address: string, size: number): Uint8Array;
  readPointer(address: string): bigint | undefined;
  readString(address: string): string | undefined;
  value(variable: string): InitialValue;
}
