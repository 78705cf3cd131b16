// Finds what lies at an offset of one of the model's types.
import type { StructDefinition, UnionDefinition } from "../../../generated/typescript/model.ts";
import type { ResolvedType } from "../../../mixins/base/sizes.ts";

/** An address, as an offset into an object of some type. */
export interface Place {
  readonly type: ResolvedType;
  readonly offset: number;
}

/** Types nest this deep only in a model that contains itself. */
const MAX_DEPTH = 64;
/** Unions of unions double the ways to one byte at each level, so a walk enters only so many. */
const MAX_UNIONS = 10_000;

type Visit = (record: StructDefinition | UnionDefinition, index: number) => void;

/**
 * Visits the fields that `size` bytes overlap, at every depth, and gives the scalar that they are exactly,
 * if any. With no size, it stops at the outermost field that starts there.
 */
export function walkType({ type, offset }: Place, size: number, visit?: Visit): ResolvedType | undefined {
  const whole = Number(type.byteSize());
  const last =
    type.kind === "StructDefinition" ? type.fields.at(type.fields.length - 1)?.type?.resolved() : undefined;
  const isOpenEnded = last?.kind === "ArrayType" && last.elementCount <= 1n && offset >= 0;
  // Beyond an object lie its neighbours in an array.
  const within = whole === 0 || isOpenEnded ? offset : ((offset % whole) + whole) % whole;
  return size === 0 && within === 0
    ? undefined
    : descend(type, within, size, visit, 0, { unions: MAX_UNIONS });
}

function descend(
  type: ResolvedType | undefined,
  offset: number,
  size: number,
  visit: Visit | undefined,
  depth: number,
  budget: { unions: number },
): ResolvedType | undefined {
  if (type === undefined || depth > MAX_DEPTH || (size === 0 && offset === 0)) return undefined;
  let exact: ResolvedType | undefined;
  if (type.kind === "ArrayType") {
    const stride = Number(type.elementType?.byteSize() ?? 0);
    return stride === 0
      ? undefined
      : descend(type.elementType?.resolved(), Math.max(offset, 0) % stride, size, visit, depth + 1, budget);
  }
  if (type.kind === "StructDefinition") {
    const { fields } = type;
    fields.forEach((field, index) => {
      const start = Number(field.offset);
      if (start >= offset + Math.max(size, 1)) return;
      const inner = field.type?.resolved();
      const isOpenEnded =
        index === fields.length - 1 && inner?.kind === "ArrayType" && inner.elementCount <= 1n;
      if (!isOpenEnded && start + Number(inner?.byteSize() ?? 0) <= offset) return;
      visit?.(type, index);
      exact = descend(inner, offset - start, size, visit, depth + 1, budget) ?? exact;
    });
    return exact;
  }
  if (type.kind !== "UnionDefinition")
    return offset === 0 && Number(type.byteSize()) === size ? type : undefined;
  if (budget.unions-- <= 0) return undefined;
  const members = type.fields.map((field) => field.type?.resolved());
  const fits = members.map((member) =>
    offset < Number(member?.byteSize() ?? 0)
      ? descend(member, offset, size, undefined, depth + 1, budget)
      : undefined,
  );
  const hasFit = fits.some((fit) => fit !== undefined);
  members.forEach((member, index) => {
    if (
      visit === undefined ||
      (hasFit ? fits[index] === undefined : offset >= Number(member?.byteSize() ?? 0))
    )
      return;
    visit(type, index);
    descend(member, offset, size, visit, depth + 1, budget);
  });
  // Which of several pointers it is, only its uses can tell.
  const pointers = fits.filter((fit) => fit?.kind === "PointerType");
  return pointers.length === 1 ? pointers[0] : undefined;
}
