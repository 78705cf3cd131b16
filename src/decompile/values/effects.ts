import type { IRFunction } from "../../ir/function.ts";
import { isDivision, Op } from "../../ir/opcodes.ts";
import { followsRoundingMode } from "../../ir/rounding.ts";
import type { Value } from "../../ir/value.ts";
import { isAccessorCall, literalOf } from "../std/helpers.ts";

/** Bits for what an expression does beside giving its value. */
export enum SideEffect {
  None = 0,
  /** Reads memory or the rounding mode, or may trap. */
  Reads = 1,
  Acts = 2,
}

/** The functions of the C library that change nothing that their caller can see. */
const LIBRARY = new Map<string, SideEffect>([
  ...`strlen strnlen wcslen strcmp strncmp strcasecmp strncasecmp memcmp bcmp strchr strrchr memchr memrchr strstr
    strspn strcspn strpbrk tolower toupper gettext dgettext dcgettext`
    .split(/\s+/)
    .map((name) => [name, SideEffect.Reads] as const),
  ...["__errno_location", "__error", "__ctype_b_loc", "__ctype_tolower_loc", "__ctype_toupper_loc"].map(
    (name) => [name, SideEffect.None] as const,
  ),
]);

/** What an instruction does itself, whatever its operands do. */
export function ownEffects(fn: IRFunction, value: Value): SideEffect {
  const { op, operands } = value;
  if (op === Op.Call && operands[0].op === Op.Import) return LIBRARY.get(operands[0].name) ?? SideEffect.Acts;
  if (literalOf(value) !== undefined) return SideEffect.None;
  if (isAccessorCall(value)) return SideEffect.Reads;
  if (value.hasEffect) return op >= Op.Jump ? SideEffect.None : SideEffect.Acts;
  if (op === Op.Load || followsRoundingMode(fn, op)) return SideEffect.Reads;
  return isDivision(op) && !(operands[1].op === Op.Const && operands[1].imm > 0)
    ? SideEffect.Reads
    : SideEffect.None;
}
