// Go and Rust compare a string with a short literal by numbers, and then keep no copy of the literal. `s == "start"` is
// `len == 5 && *(uint32_t *)s == 0x72617473 && s[4] == 't'`, in one block or with a branch after each part.
import { isText } from "../discover/strings.ts";
import { baseOf, offsetOf } from "../ir/analysis/addresses.ts";
import { DominatorTree } from "../ir/analysis/dominators.ts";
import type { Block } from "../ir/block.ts";
import type { IRFunction } from "../ir/function.ts";
import { isEquality, Op } from "../ir/opcodes.ts";
import type { Value } from "../ir/value.ts";
import type { Address } from "../support/address.ts";
import { bytesOfNumber } from "./prepare/stored-text.ts";

/** Shorter text may be a number, unless a test for its length comes first. */
const CONVINCING_LENGTH = 5;
/** Bytes are compared one by one by a vector of this size, and otherwise by a source that has no such literal. */
const VECTOR_SIZE = 16;

/** What neighbouring bytes are compared with, one character for each. */
interface Comparison {
  readonly base: Value;
  readonly start: number;
  readonly bytes: string;
  readonly isWide: boolean;
  readonly block: Block;
  readonly address: Address;
}

/** Each has the address of an instruction that compares a part of it. */
export function comparedTexts(fn: IRFunction): { address: Address; text: string }[] {
  const byBlock = new Map(fn.blocks.map((block) => [block, comparisonsIn(block)]));
  const followers = new Set(fn.blocks.map(whereEqual));
  const whole: Comparison[] = [];
  for (const head of fn.blocks.filter((block) => !followers.has(block))) {
    let open: Comparison[] = [];
    for (let block: Block | undefined = head; block !== undefined; block = whereEqual(block)) {
      const own = (byBlock.get(block) ?? []).map((later) => {
        const index = open.findIndex((earlier) => join(earlier, later));
        return (index >= 0 && join(open.splice(index, 1)[0], later)) || later;
      });
      whole.push(...open);
      open = own;
    }
    whole.push(...open);
  }
  const dominators = DominatorTree.dominators(fn);
  const followsTestFor = (length: number, block: Block): boolean => {
    for (let above: Block | null = block; above !== null; above = dominators.parent(above))
      if (above.instructions().some((value) => testsFor(value, length))) return true;
    return false;
  };
  return whole.flatMap(({ block, address, bytes: characters, isWide }) => {
    const bytes = Buffer.from(characters, "latin1");
    const { length } = bytes;
    const isLiteral =
      isText(bytes) &&
      (isWide ? length >= CONVINCING_LENGTH || followsTestFor(length, block) : length >= VECTOR_SIZE);
    return isLiteral ? { address, text: bytes.toString() } : [];
  });
}

function comparisonsIn(block: Block): Comparison[] {
  const parts = block.instructions().flatMap((value): Comparison | [] => {
    if (!isEquality(value.op) && value.op !== Op.Xor) return [];
    const [load, constant] = value.operands;
    if (load.op !== Op.Load || constant.op !== Op.Const || !load.type.isInteger) return [];
    const [from] = load.operands;
    const bytes = bytesOfNumber(constant.bits, load.type.size);
    return {
      base: baseOf(from),
      start: offsetOf(from),
      bytes,
      isWide: bytes.length > 1,
      block,
      address: value.address,
    };
  });
  const joined: Comparison[] = [];
  for (const part of parts.sort((left, right) => left.base.id - right.base.id || left.start - right.start)) {
    const longer = joined.length > 0 && join(joined[joined.length - 1], part);
    if (longer) joined[joined.length - 1] = longer;
    else joined.push(part);
  }
  return joined;
}

/** Undefined unless the second goes on where the first ends, or agrees with it where they overlap. */
function join(first: Comparison, second: Comparison): Comparison | undefined {
  const distance = second.start - first.start;
  if (first.base !== second.base || distance <= 0 || distance > first.bytes.length) return undefined;
  if (!second.bytes.startsWith(first.bytes.slice(distance))) return undefined;
  return {
    ...first,
    bytes: first.bytes.slice(0, distance) + second.bytes,
    isWide: first.isWide || second.isWide,
  };
}

/** The block that is reached only if a test at this one's end finds two values equal. */
function whereEqual({ terminator, successors }: Block): Block | undefined {
  const [condition] = terminator.operands;
  if (terminator.op !== Op.Branch || !isEquality(condition.op)) return undefined;
  const next = successors[condition.op === Op.Eq ? 0 : 1];
  return next.predecessors.length === 1 ? next : undefined;
}

function testsFor(value: Value, number: number): boolean {
  if (value.op === Op.Switch) return value.cases.some((each) => each.value === number);
  return isEquality(value.op) && value.operands[1].is(number);
}
