/**
 * Reads a function's features from its instructions. A linker copies a library's code and changes little but its
 * addresses, so these say more than the IR's do about which function was linked in. They also need no signatures and
 * no lifting, of which a library would cost far more than the program.
 */
import type { Function as ModelFunction } from "../../generated/typescript/model.ts";
import { CodeReader, type Line } from "../discover/listing/function-code.ts";
import { referentOf } from "../discover/listing/referents.ts";
import type { MachineOperand } from "../machine/architecture.ts";
import type { Program } from "../machine/program.ts";
import { type Address, fromMetaAddress } from "../support/address.ts";
import { Digest, hashText, mix, type Reference, TokenBag } from "./features.ts";
import type { CodeFeatures } from "./function-features.ts";
import { hashOfTextAt } from "./shapes.ts";

/** Linkers turn a load from the GOT into a `lea` or a constant, and a call through it into a direct one. */
const [TAKES_ADDRESS, CALLS] = [1, 2];
/** An instruction may hold only the part of an address that lies within a page. */
const PAGE_BYTES = 4096;

/** A thread-local variable has no address, so its key is a negative number. */
const threadKey = (offset: number | undefined): number[] => (offset ? [-Math.abs(offset)] : []);

class InstructionReader {
  private readonly code: CodeReader;

  constructor(private readonly program: Program) {
    this.code = new CodeReader(program);
  }

  features(fn: ModelFunction): CodeFeatures {
    const [digest, tokens] = [new Digest(), new TokenBag()];
    const [texts, references] = [new Set<number>(), [] as Reference[]];
    // A linker may put the `.cold` part before the rest or after it.
    const entry = fromMetaAddress(fn.entry);
    const isBefore = ([{ instruction }]: readonly Line[]) => Number(instruction.address < entry);
    for (const block of this.code.blocks(fn).sort((a, b) => isBefore(a) - isBefore(b))) {
      let previous = 0;
      for (const line of block) {
        if (this.code.architecture.isPadding(line.instruction)) continue;
        const hash = this.hashOf(line);
        digest.add(hash);
        tokens.add(hash);
        if (previous !== 0) tokens.add(mix(previous, hash));
        previous = hash;
        for (const target of this.targetsOf(line)) {
          const text = typeof target === "number" ? hashOfTextAt(this.program, target) : undefined;
          if (text === undefined) references.push({ target, context: hash });
          else texts.add(text);
        }
      }
    }
    return { digest: digest.value, tokens: tokens.toArray(), texts: [...texts], references };
  }

  /**
   * Without the numbers that a linker chooses. It goes by the instruction as it is written, since what is known of its
   * registers differs: in a static program, nothing marks the slots of the GOT as constant.
   */
  private hashOf({ instruction: resolved, calls, references }: Line): number {
    if (calls.length > 0) return CALLS;
    const { architecture } = this.code;
    const instruction = architecture.decode(resolved.address) ?? resolved;
    const { operands, flow, holdsOffset } = instruction;
    if (architecture.threadOffsetIn(instruction) !== undefined)
      return mix(TAKES_ADDRESS, operands[0].register);
    const addresses = resolved.operands.flatMap(({ value }) => (this.isMapped(value) ? value : []));
    architecture.references(resolved, {
      refer: (_, address) => void (this.isMapped(address) && addresses.push(address)),
    });
    const isLinked = ({ kind, value }: MachineOperand) =>
      kind !== "register" && addresses.some((address) => (address - value) % PAGE_BYTES === 0);
    const hasAddress = operands.some(isLinked);
    const takesAddress =
      references.some(({ access }) => access === "Address") || addresses.some((each) => this.isSlot(each));
    if (hasAddress && takesAddress) return mix(TAKES_ADDRESS, operands[0].register);
    let hash = hashText(architecture.mnemonicOf(instruction));
    for (const { kind, size, register, index, value } of operands) {
      hash = mix(mix(mix(hash, size), register), index);
      if (!hasAddress && !holdsOffset && flow === "next" && kind !== "register")
        hash = mix(mix(hash, value), value / 2 ** 32);
    }
    return hash;
  }

  private targetsOf({ instruction, calls, references }: Line): Reference["target"][] {
    const offset = this.code.architecture.threadOffsetIn(instruction);
    if (offset !== undefined) return threadKey(offset);
    const { image } = this.program;
    const called = calls.flatMap(({ callee }) => (callee ? referentOf(callee) : []));
    return [...called, ...references.map(({ referent }) => referent)].flatMap(({ address, entity }) => {
      if (address === undefined || !this.isSlot(address)) return address ?? entity?.name ?? [];
      const { kind, target } = image.fixupAt(address) ?? {};
      if (kind === "thread-distance")
        return threadKey(target && "address" in target ? target.address : undefined);
      const pointer = image.pointerAt(address);
      return pointer !== undefined && this.isMapped(pointer) ? pointer : [];
    });
  }

  /** A small number is no address, even where a program is mapped at 0. */
  private isMapped(value: number): boolean {
    return Math.abs(value) >= PAGE_BYTES && this.program.image.segmentAt(value) !== undefined;
  }

  private isSlot(address: Address): boolean {
    return this.program.image.sectionAt(address)?.role === "links";
  }
}

export function readInstructionFeatures(program: Program, fn: ModelFunction): CodeFeatures | undefined {
  return fn.failure === "" ? new InstructionReader(program).features(fn) : undefined;
}
