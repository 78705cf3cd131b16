// The classes that mangled symbols name: that of `this`, and those that other parameters point to.
import type { MethodRole } from "../../../generated/typescript/model.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import { readSymbol } from "../../binary/demangle.ts";
import { lastPart } from "../../binary/mangling/tree.ts";
import type { CallableHubs } from "../analysis.ts";
import type { Positions } from "../summary/positions.ts";
import { symbolsOf } from "./code-facts.ts";

export interface NamedParameter {
  readonly node: number;
  readonly position: number;
  readonly className: string;
  readonly isThis: boolean;
}

/** A pointer or a reference to a type that has a name, and so is no pointer, array or function itself. */
const POINTER = /^(.*?[\w>}])(?: const)?(?: volatile)?(?:\*|&&?)(?: const)?$/;
const BUILT_IN = /^(void|(un)?signed |decltype\(|std::nullptr_t|_Float|__float|.* _Complex$)/;

/** Those whose type is still open. */
export function namedParametersOf({ entity, slots }: CallableHubs, positions: Positions): NamedParameter[] {
  const prototype = prototypeOf(entity);
  if (prototype?.origin !== "Inferred" || !prototype.arguments.some(({ sourceType }) => sourceType !== ""))
    return [];
  const places = positions.ofArguments(prototype);
  return prototype.arguments.flatMap(({ name, sourceType }, index) => {
    const [className, node] = [POINTER.exec(sourceType)?.[1], slots.get(places[index])?.node];
    const isClass =
      className !== undefined &&
      !BUILT_IN.test(className) &&
      !/[*&]( const)?$/.test(className) &&
      !isNumber(className);
    return isClass && node !== undefined
      ? { node, position: places[index], className, isThis: name === "this" }
      : [];
  });
}

function isNumber(name: string): boolean {
  return /^(bool|char(\d+_t)?|wchar_t|short|int|long( long| double)?|__int128|float|double)$/.test(name);
}

export function roleBySymbol(callable: CallableHubs): MethodRole | undefined {
  const read = readSymbol(symbolsOf(callable).at(0) ?? "");
  if (read?.kind !== "entity") return undefined;
  const { kind } = lastPart(read.name);
  if (kind === "destructor") return read.variant === "deleting" ? "DeletingDestructor" : "Destructor";
  return kind === "constructor" ? "Constructor" : "Plain";
}
