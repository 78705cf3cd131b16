// Pairs the places that hold a type in two models of one binary. These go by the code, and so outlast any analysis.

import type {
  Binary,
  CABIFunctionDefinition,
  StructDefinition,
  Type,
} from "../../../generated/typescript/model.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import { callablesOf, definitionBehind, twinOf } from "./claims.ts";

/** One place, with its type in the earlier model and in the fresh one. */
export interface Use {
  readonly old: Type | undefined;
  readonly fresh: Type | undefined;
  /** Gives the fresh model's place another type, if an analysis chose the one that it has. */
  readonly set?: (type: Type | undefined) => void;
}

/** Each parameter's rank, which says where it is passed: 0, 1, 2 and so on, or for the floats -1, -2, -3. */
export function ranksOf(prototype: CABIFunctionDefinition): number[] {
  let [floats, others] = [0, 0];
  return prototype.arguments.map(({ type }) => {
    const resolved = type?.resolved();
    return resolved?.kind === "PrimitiveType" && resolved.primitiveKind === "Float" ? -++floats : others++;
  });
}

export function pairSlots(old: CABIFunctionDefinition, fresh: CABIFunctionDefinition): Use[] {
  const isOpen = old.origin === "Inferred" && fresh.origin === "Inferred";
  const [oldRanks, freshRanks] = [ranksOf(old), ranksOf(fresh)];
  const uses: Use[] = [];
  old.arguments.forEach(({ type }, index) => {
    const twin = definitionBehind(type) && fresh.arguments[freshRanks.indexOf(oldRanks[index])];
    if (twin)
      uses.push({ old: type, fresh: twin.type, set: isOpen ? (kept) => (twin.type = kept) : undefined });
  });
  if (fresh.returnType && definitionBehind(old.returnType))
    uses.push({
      old: old.returnType,
      fresh: fresh.returnType,
      set: isOpen ? (kept) => (fresh.returnType = kept) : undefined,
    });
  return uses;
}

/** Parameters, results, call sites, locals and variables. The last two have no `set`: they may also overlap. */
export function pairUses(earlier: Binary, model: Binary): Use[] {
  const uses: Use[] = [];
  for (const callable of callablesOf(earlier)) {
    const twin = twinOf(callable, model);
    const [old, fresh] = [callable, twin].map(prototypeOf);
    if (old && fresh && old.origin !== "DebugInfo" && old.origin !== "Library")
      uses.push(...pairSlots(old, fresh));
    if (twin === undefined || !("entry" in callable && "entry" in twin)) continue;
    for (const { location, type } of callable.localVariables)
      uses.push({ old: type, fresh: twin.localVariables.get(location)?.type });
    for (const { address, prototype } of callable.callSites) {
      const site = prototype && twin.callSites.get(address);
      if (site) uses.push({ old: prototype, fresh: site.prototype, set: (kept) => (site.prototype = kept) });
    }
  }
  for (const { address, type } of earlier.globalVariables)
    uses.push({ old: type, fresh: model.globalVariables.get(address)?.type });
  return uses;
}

export function isScalar(type: Type | undefined): boolean {
  const kind = type?.resolved()?.kind;
  return kind === "PrimitiveType" || kind === "PointerType" || kind === "EnumDefinition";
}

/** What starts at an offset: the outermost member there or, for a scalar, the innermost. */
export function typeAt(struct: StructDefinition, offset: bigint, like: Type | undefined): Type | undefined {
  const field = struct.fields.get(offset) ?? struct.fields.slice().findLast((each) => each.offset < offset);
  if (field === undefined) return undefined;
  const inner = field.type?.resolved();
  const isOpened = inner?.kind === "StructDefinition" && (field.offset < offset || isScalar(like));
  if (isOpened) return typeAt(inner, offset - field.offset, like);
  return field.offset === offset ? field.type : undefined;
}
