// The one list of calling conventions, and where the values of a prototype go in its own.
import type { ABI, Architecture, CABIFunctionDefinition } from "../../generated/typescript/model.ts";
import { AAPCS64, APPLE_AAPCS64, MICROSOFT_AAPCS64 } from "./aapcs64.ts";
import type { Alignments } from "./alignment.ts";
import type { CallingConvention } from "./calling-convention.ts";
import { GO_AARCH64, GO_ABI0_AARCH64, GO_ABI0_X64, GO_X64 } from "./go.ts";
import { MICROSOFT_X64 } from "./microsoft-x64.ts";
import type { PlaceAssignment } from "./place.ts";
import { SYSTEM_V } from "./system-v-x64.ts";
import { type ValueShape, valueShapeOf } from "./value-shape.ts";

const GO_IN_REGISTERS = [GO_X64, GO_AARCH64];
const GO_ON_STACK = [GO_ABI0_X64, GO_ABI0_AARCH64];
const CONVENTIONS = [
  SYSTEM_V,
  MICROSOFT_X64,
  AAPCS64,
  APPLE_AAPCS64,
  MICROSOFT_AAPCS64,
  ...GO_IN_REGISTERS,
  ...GO_ON_STACK,
];

/** Undefined for an architecture whose code is not read. */
export function goConventionFor(
  architecture: Architecture,
  usesRegisters: boolean,
): CallingConvention | undefined {
  return (usesRegisters ? GO_IN_REGISTERS : GO_ON_STACK).find((each) => each.architecture === architecture);
}

/** Undefined for a convention of which nothing is known. */
export function conventionNamed(abi: ABI): CallingConvention | undefined {
  return CONVENTIONS.find((convention) => convention.abi === abi);
}

/** Those that an architecture's code may use, the commonest first. */
export function conventionsFor(architecture: Architecture): CallingConvention[] {
  return CONVENTIONS.filter((convention) => convention.architecture === architecture);
}

/** The other conventions that code of the same binary may use. A Go program has assembly, and may have C. */
export function alternativesTo(usual: CallingConvention): CallingConvention[] {
  return conventionsFor(usual.architecture).filter(
    (other) => other !== usual && (other.attribute !== undefined || usual.go !== undefined),
  );
}

/** That of a prototype, a signature or a call. One that names no convention for this architecture is read in the `usual`. */
export function conventionOf(
  { abi }: { readonly abi?: string | undefined },
  usual: CallingConvention,
): CallingConvention {
  if (abi === undefined || abi === "Invalid" || abi === usual.abi) return usual;
  return alternativesTo(usual).find((other) => other.abi === abi) ?? usual;
}

/** Where a call passes each argument and the result. Undefined if an argument has no size, or the `ABI` is unknown. */
export function placesOf(
  prototype: CABIFunctionDefinition,
  convention: CallingConvention,
  alignments: Alignments,
): PlaceAssignment | undefined {
  const shapes = prototype.arguments.map(({ type }) => valueShapeOf(type, alignments));
  const known = shapes.filter((shape) => shape !== undefined);
  if (known.length < shapes.length || prototype.abi === "Other") return undefined;
  const named = prototype.isVariadic ? known.length : undefined;
  const result = valueShapeOf(prototype.returnType, alignments);
  const hidden = prototype.dictionaryPosition - 1;
  if (hidden < 0) return convention.assign(known, result, named);
  const size = convention.wordSize;
  const word: ValueShape = {
    size,
    alignment: size,
    form: "number",
    scalars: [{ offset: 0, size, kind: "integer" }],
  };
  const all = convention.assign(known.toSpliced(hidden, 0, word), result, named);
  return { ...all, arguments: all.arguments.toSpliced(hidden, 1) };
}
