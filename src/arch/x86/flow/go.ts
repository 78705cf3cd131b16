// Go's plumbing, as x86-64 spells it.
import type { CodeLinks } from "../../../binary/code-links.ts";
import type { Image } from "../../../binary/image.ts";
import type { CodeRegion } from "../../../machine/architecture.ts";
import { GoPlumbing } from "../../../machine/go-plumbing.ts";
import type { Address } from "../../../support/address.ts";
import { present } from "../../../support/errors.ts";
import type { Instruction } from "./instruction.ts";
import { RAX, RBP } from "./registers.ts";
import { formOf, replace, transferTo } from "./stand-ins.ts";
import { ThunkDecoder } from "./thunks.ts";

export class GoDecoder extends ThunkDecoder {
  readonly plumbing: GoPlumbing<Instruction>;

  constructor(regions: readonly CodeRegion[], links: CodeLinks, image: Image) {
    super(regions, links);
    const nothing = (original: Instruction) => replace(original, formOf("nothing"), []);
    this.plumbing = new GoPlumbing(present(image.go), {
      framePointer: RBP,
      decode: (address) => super.decode(address),
      flagReadBy({ operands, form: { mnemonic } }) {
        const source = mnemonic === "cmp" ? operands[0] : mnemonic === "mov" ? operands[1] : undefined;
        return source?.isRipRelative && source.size === 4 ? source.value : undefined;
      },
      isNilCheck: ({ form, operands: [target, source] }) =>
        form.mnemonic === "test" && target.kind === "memory" && source.register === RAX && source.size === 1,
      isTakenOnZero: ({ form }) => form.mnemonic === "je",
      nothing,
      jump: (branch) => transferTo(branch, formOf("jump"), branch.destination),
      inlined: (call, parts) => Object.assign(nothing(call), { parts }),
    });
  }

  override decode(address: Address): Instruction | undefined {
    return this.plumbing.read(address) ?? super.decode(address);
  }
}
