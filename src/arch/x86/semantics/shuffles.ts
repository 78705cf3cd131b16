// Instructions that only rearrange lanes. They make no IR: they change which bytes a register refers to.
import { Op } from "../../../ir/opcodes.ts";
import { F32, F64, I8, I32, type IRType, integerType } from "../../../ir/types.ts";
import { gather, lanesOf, storeVector } from "../../../machine/lifting/lanes.ts";
import { isNegative } from "../../../machine/lifting/status-flags.ts";
import { type Content, fromValues, ZERO } from "../../../machine/registers/content.ts";
import { XMM0 } from "../flow/registers.ts";
import type { Handler, Handlers } from "../machine.ts";
import { liftIntrinsic } from "./intrinsic.ts";
import { overlay } from "./vector-moves.ts";
import { immediateOf, setVector, sourcesOf, vectorOf, XMM_SIZE } from "./vectors.ts";

/** Gives the source, and the lane in it, for a lane of the result. All count within one 16-byte part. */
type Picker = (
  lane: number,
  first: Content,
  second: Content,
  control: number,
  part: number,
) => readonly [Content, number];

/** `hasOneSource` for those whose only source is their second operand. */
const shuffle =
  (size: number, pick: Picker, hasOneSource = false): Handler =>
  (machine, instruction) => {
    const { operands } = instruction;
    const [left, right] = hasOneSource ? [operands[1], operands[1]] : sourcesOf(instruction);
    const second = vectorOf(machine, right);
    const first = left === right ? second : vectorOf(machine, left);
    const perPart = XMM_SIZE / size;
    const content = gather(operands[0].size / size, size, (lane) => {
      const part = Math.floor(lane / perPart);
      const [source, index] = pick(lane % perPart, first, second, immediateOf(instruction), part);
      return [source, index + part * perPart];
    });
    setVector(machine, instruction, content);
  };

const interleave = (size: number, isHigh: boolean) =>
  shuffle(size, (lane, first, second) => [lane % 2 ? second : first, (lane >> 1) + (isHigh ? 8 / size : 0)]);

const field = (control: number, index: number) => (control >> (2 * index)) & 3;
const permuteDoubleWords = shuffle(4, (lane, source, _, control) => [source, field(control, lane)], true);
const permuteDoubles = shuffle(
  8,
  (lane, source, _, control, part) => [source, (control >> (2 * part + lane)) & 1],
  true,
);

const blend = (size: number) =>
  shuffle(size, (lane, first, second, control, part) => {
    const bit = (lane + (part * XMM_SIZE) / size) % 8;
    return [(control >> bit) & 1 ? second : first, lane];
  });

/** Chooses each lane by the sign of a third operand's, which a legacy encoding takes from xmm0. */
const blendBySign =
  (type: IRType): Handler =>
  (machine, instruction) => {
    const { builder } = machine;
    const count = instruction.operands[0].size / type.size;
    const [first, second] = sourcesOf(instruction).map((source) =>
      lanesOf(machine, vectorOf(machine, source), type, count),
    );
    const masks = machine.contentOf(instruction.operands[3]?.register ?? XMM0);
    const chosen = lanesOf(machine, masks, integerType(type.size), count).map((mask, lane) =>
      builder.select(isNegative(builder, mask), second[lane], first[lane]),
    );
    setVector(machine, instruction, fromValues(chosen));
  };

/** Shifts each 16-byte part by whole bytes, in as few slices as will do. */
const shiftBytes =
  (isLeft: boolean): Handler =>
  (machine, instruction) => {
    const { operands } = instruction;
    const source = vectorOf(machine, operands[operands.length - 2]);
    const count = immediateOf(instruction);
    let content: Content = ZERO;
    for (let part = 0; part < operands[0].size && count < XMM_SIZE; part += XMM_SIZE)
      content = overlay(
        content,
        part + (isLeft ? count : 0),
        source,
        part + (isLeft ? 0 : count),
        XMM_SIZE - count,
      );
    setVector(machine, instruction, content);
  };

const alignRight: Handler = (machine, instruction) => {
  const sides = sourcesOf(instruction).map((source) => vectorOf(machine, source));
  const count = immediateOf(instruction);
  let content: Content = ZERO;
  for (let part = 0; part < instruction.operands[0].size; part += XMM_SIZE)
    sides.forEach((source, index) => {
      const start = (index === 0 ? XMM_SIZE : 0) - count;
      const [from, to] = [Math.max(start, 0), Math.min(start + XMM_SIZE, XMM_SIZE)];
      if (from < to) content = overlay(content, part + from, source, part + from - start, to - from);
    });
  setVector(machine, instruction, content);
};

/** A shuffle by a vector of indices, which must be constant. `span` is the number of lanes that one can reach. */
const shuffleByIndices =
  (type: IRType, span: number, indicesComeFirst: boolean): Handler =>
  (machine, instruction) => {
    const sources = sourcesOf(instruction);
    const count = instruction.operands[0].size / type.size;
    const indices = lanesOf(machine, vectorOf(machine, sources[indicesComeFirst ? 0 : 1]), type, count);
    if (indices.some(({ op }) => op !== Op.Const)) {
      liftIntrinsic(machine, instruction);
      return;
    }
    const source = vectorOf(machine, sources[indicesComeFirst ? 1 : 0]);
    const content = gather(count, type.size, (lane) => {
      const { imm } = indices[lane];
      return [type === I8 && imm < 0 ? ZERO : source, (imm & (span - 1)) + lane - (lane % span)];
    });
    setVector(machine, instruction, content);
  };

const ifImmediate =
  (handler: Handler): Handler =>
  (machine, instruction) =>
    (instruction.operands[2].kind === "immediate" ? handler : liftIntrinsic)(machine, instruction);

const broadcast =
  (size: number, type?: IRType): Handler =>
  (machine, instruction) => {
    const [target, source] = instruction.operands;
    const content = vectorOf(machine, source, type);
    setVector(
      machine,
      instruction,
      gather(target.size / size, size, () => [content, 0]),
    );
  };

const insertPart: Handler = (machine, instruction) => {
  const [first, second] = sourcesOf(instruction).map((source) => vectorOf(machine, source));
  const [whole, , { size }] = instruction.operands;
  setVector(
    machine,
    instruction,
    overlay(first, (immediateOf(instruction) * size) % whole.size, second, 0, size),
  );
};

const extractPart: Handler = (machine, instruction) => {
  const [target, source] = instruction.operands;
  const start = (immediateOf(instruction) * target.size) % source.size;
  if (target.kind === "memory")
    storeVector(machine, machine.address(target), vectorOf(machine, source), start, target.size);
  else setVector(machine, instruction, overlay(ZERO, 0, vectorOf(machine, source), start, target.size));
};

/** Lanes of two whole vectors side by side, the second lowest, from the one that the immediate counts. */
const alignLanes =
  (size: number): Handler =>
  (machine, instruction) => {
    const [high, low] = sourcesOf(instruction).map((source) => vectorOf(machine, source));
    const count = instruction.operands[0].size / size;
    const first = immediateOf(instruction) % count;
    setVector(
      machine,
      instruction,
      gather(count, size, (lane) => [first + lane < count ? low : high, (first + lane) % count]),
    );
  };

/** AVX-512 names a part by its lanes, which matter only to a mask. */
const PARTS = ["f32x4", "f32x8", "f64x2", "f64x4", "i32x4", "i32x8", "i64x2", "i64x4"];

const permuteParts: Handler = (machine, instruction) => {
  const sources = sourcesOf(instruction).map((source) => vectorOf(machine, source));
  const content = gather(2, XMM_SIZE, (part) => {
    const control = immediateOf(instruction) >> (4 * part);
    return [control & 8 ? ZERO : sources[(control >> 1) & 1], control & 1];
  });
  setVector(machine, instruction, content);
};

const permuteQuadWords: Handler = (machine, instruction) => {
  const source = vectorOf(machine, instruction.operands[1]);
  setVector(
    machine,
    instruction,
    gather(4, 8, (lane) => [source, field(immediateOf(instruction), lane)]),
  );
};

const insertFloat: Handler = (machine, instruction) => {
  const [left, right] = sourcesOf(instruction);
  const [first, second] = [vectorOf(machine, left), vectorOf(machine, right, F32)];
  const control = immediateOf(instruction);
  const content = gather(4, 4, (lane) => {
    if ((control >> lane) & 1) return [ZERO, 0];
    return lane === field(control, 2)
      ? [second, right.kind === "memory" ? 0 : field(control, 3)]
      : [first, lane];
  });
  setVector(machine, instruction, content);
};

export const SHUFFLES: Handlers = {
  punpcklbw: interleave(1, false),
  punpcklwd: interleave(2, false),
  punpckldq: interleave(4, false),
  punpcklqdq: interleave(8, false),
  unpcklps: interleave(4, false),
  unpcklpd: interleave(8, false),
  punpckhbw: interleave(1, true),
  punpckhwd: interleave(2, true),
  punpckhdq: interleave(4, true),
  punpckhqdq: interleave(8, true),
  unpckhps: interleave(4, true),
  unpckhpd: interleave(8, true),
  pshufd: permuteDoubleWords,
  permilps: ifImmediate(permuteDoubleWords),
  permilpd: ifImmediate(permuteDoubles),
  pshuflw: shuffle(2, (lane, source, _, control) => [source, lane < 4 ? field(control, lane) : lane], true),
  pshufhw: shuffle(
    2,
    (lane, source, _, control) => [source, lane < 4 ? lane : 4 + field(control, lane - 4)],
    true,
  ),
  shufps: shuffle(4, (lane, first, second, control) => [lane < 2 ? first : second, field(control, lane)]),
  shufpd: shuffle(8, (lane, first, second, control, part) => [
    lane ? second : first,
    (control >> (2 * part + lane)) & 1,
  ]),
  movddup: shuffle(8, (_, source) => [source, 0], true),
  movsldup: shuffle(4, (lane, source) => [source, lane & 2], true),
  movshdup: shuffle(4, (lane, source) => [source, lane | 1], true),
  pblendw: blend(2),
  pblendd: blend(4),
  blendps: blend(4),
  blendpd: blend(8),
  pblendvb: blendBySign(I8),
  blendvps: blendBySign(F32),
  blendvpd: blendBySign(F64),
  pslldq: shiftBytes(true),
  psrldq: shiftBytes(false),
  palignr: alignRight,
  pshufb: shuffleByIndices(I8, 16, false),
  permd: shuffleByIndices(I32, 8, true),
  permps: shuffleByIndices(I32, 8, true),
  permq: permuteQuadWords,
  permpd: permuteQuadWords,
  perm2i128: permuteParts,
  perm2f128: permuteParts,
  pbroadcastb: broadcast(1),
  pbroadcastw: broadcast(2),
  pbroadcastd: broadcast(4),
  pbroadcastq: broadcast(8),
  broadcastss: broadcast(4, F32),
  broadcastsd: broadcast(8, F64),
  broadcasti128: broadcast(XMM_SIZE),
  broadcastf128: broadcast(XMM_SIZE),
  inserti128: insertPart,
  insertf128: insertPart,
  extracti128: extractPart,
  extractf128: extractPart,
  ...Object.fromEntries(
    PARTS.flatMap((part) => [
      [`insert${part}`, insertPart],
      [`extract${part}`, extractPart],
    ]),
  ),
  alignd: alignLanes(4),
  alignq: alignLanes(8),
  insertps: insertFloat,
};
