import {
  Block,
  Element,
  FunctionRegions,
  Instruction,
  Region,
  Regions,
  Sequence,
} from "../../../generated/typescript/regions.ts";
import type { Block as IRBlock } from "../../ir/block.ts";
import type { IRContext } from "../../ir/context.ts";
import { Op, opName } from "../../ir/opcodes.ts";
import { Region as IRRegion } from "../../ir/regions/region.ts";
import { type Sequence as IRSequence, regionShapeOf } from "../../ir/regions/shape.ts";
import { NO_ADDRESS, type Value } from "../../ir/value.ts";
import type { Program } from "../../machine/program.ts";
import { REGION_KINDS } from "../../query/regions.ts";
import type { Address } from "../../support/address.ts";
import { type IrJob, mapIr, nameOf, readIr } from "./ir.ts";
import type { Producer } from "./producer.ts";

const LOOP_FORMS = { while: "While", "do-while": "DoWhile", for: "For" } as const;

function spell({ model }: Program, address: Address): string {
  return address === NO_ADDRESS ? "" : model.codeAddress(address);
}

function describeInstruction(program: Program, instruction: Value) {
  const { op, operands, address } = instruction;
  const target = op === Op.Call ? operands[0] : instruction;
  const callee = target.op === Op.Global ? program.functionAt(target.imm) : undefined;
  const isNamed = op === Op.Intrinsic || target.op === Op.Import;
  return {
    opcode: opName(op),
    address: spell(program, address),
    callee: isNamed ? target.name : callee && nameOf(program, callee),
    calleeEntry: callee?.entry,
  };
}

/** Plain data, which can cross between threads. */
function describeFunction(program: Program, { fn, regions: tree }: IRContext) {
  const regions = tree.root.subtree();
  const indices = new Map<IRBlock | IRRegion | null, number>();
  for (const list of [fn.blocks, regions])
    for (const [index, item] of list.entries()) indices.set(item, index);
  const indexOf = (item: IRBlock | IRRegion | null) => indices.get(item) ?? -1;
  const elements = (sequence: IRSequence) =>
    sequence.map((item) => ({ isRegion: item instanceof IRRegion, index: indexOf(item) }));
  const describeRegion = (region: IRRegion) => {
    const shape = regionShapeOf(region);
    const tests =
      shape.kind === "if"
        ? shape.condition
        : shape.kind === "switch"
          ? [shape.selector]
          : shape.kind === "loop" && shape.test
            ? [shape.test]
            : [];
    return {
      index: indexOf(region),
      kind: REGION_KINDS[shape.kind],
      loopForm: shape.kind === "loop" ? LOOP_FORMS[shape.form] : undefined,
      entryBlock: indexOf(region.entry),
      exitBlock: indexOf(region.exit),
      parent: indexOf(region.parent),
      children: region.children.map(indexOf),
      ownBlocks: region.ownBlocks.map(indexOf),
      condition: tests.map(indexOf),
      sides: shape.kind === "if" ? [shape.then, shape.otherwise].map(elements) : [[], []],
      arms: shape.kind === "switch" ? shape.arms.map(elements) : [],
      body: "body" in shape ? shape.body.map(elements) : [],
    };
  };
  const blocks = fn.blocks.map((block, index) => ({
    index,
    address: spell(program, block.address),
    successors: block.successors.map(indexOf),
    instructions: block.instructions().map((instruction) => describeInstruction(program, instruction)),
  }));
  return { blocks, regions: regions.map(describeRegion) };
}

type Description = ReturnType<typeof describeFunction>;

export const regionsJob: IrJob<Description> = (program, entry, flags) =>
  readIr(program, entry, flags, (context) => describeFunction(program, context));

function toModel({ blocks, regions }: Description) {
  const toElements = (items: Description["regions"][number]["body"][number]) =>
    items.map((item) => new Element(item));
  const toSequence = (items: Parameters<typeof toElements>[0]) =>
    new Sequence({ elements: toElements(items) });
  return {
    blocks: blocks.map(
      (block) =>
        new Block({ ...block, instructions: block.instructions.map((each) => new Instruction(each)) }),
    ),
    regions: regions.map(({ sides, arms, body, ...rest }) => {
      const [then_, otherwise] = sides.map(toElements);
      return new Region({
        ...rest,
        then_,
        otherwise,
        arms: arms.map(toSequence),
        body: body.map(toSequence),
      });
    }),
  };
}

export const produceRegions: Producer = (request) =>
  new Regions({
    functions: mapIr(request, regionsJob).map((outcome, index) => {
      const entity = request.functions[index];
      const [entry, name] = [entity.entry, nameOf(request.program(), entity)];
      return new FunctionRegions({
        entry,
        name,
        ...("result" in outcome ? toModel(outcome.result) : outcome),
      });
    }),
  });
