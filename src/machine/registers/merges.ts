// Phis, made on demand. Reading a merge makes an empty phi; once every block is lifted, `finish` fills
// them, which may read further merges. An integer register gets one phi, no wider than it is read or
// written. A vector register gets one for each lane that is read.
import type { Block } from "../../ir/block.ts";
import type { Builder } from "../../ir/builder.ts";
import { Op } from "../../ir/opcodes.ts";
import { I32, I64, type IRType, integerType } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { Blank, type Content, Merge, Piece, type View } from "./content.ts";
import type { ContentReader } from "./reader.ts";

export class Merges {
  /** Wide views are filled first, since each makes the narrower ones of its merge needless. */
  private readonly wide: View[] = [];
  private readonly narrow: View[] = [];

  constructor(
    private readonly builder: Builder,
    private readonly contentAtEnd: (block: Block, register: number) => Content,
  ) {}

  read(merge: Merge, offset: number, type: IRType): Value {
    if (!merge.isScalar) return this.builder.convert(Op.BitCast, this.view(merge, offset, type), type);
    const size = offset === 0 ? type.size : offset + type.size <= 4 ? 4 : 8;
    return this.builder.extract(this.view(merge, 0, integerType(size)), offset, type);
  }

  finish(reader: ContentReader): void {
    const { builder, wide, narrow } = this;
    for (let view = wide.pop() ?? narrow.pop(); view !== undefined; view = wide.pop() ?? narrow.pop()) {
      const { merge, offset, phi } = view;
      if (merge.isScalar && this.deriveFromSibling(view)) continue;
      for (const predecessor of merge.block.predecessors) {
        builder.atEnd(predecessor).address = predecessor.terminator.address;
        phi.operands.push(reader.read(this.contentAtEnd(predecessor, merge.register), offset, phi.type));
      }
    }
  }

  private view(merge: Merge, offset: number, type: IRType): Value {
    merge.views ??= [];
    for (const view of merge.views)
      if (view.offset === offset && view.phi.type.size === type.size) return view.phi;
    const view = { merge, offset, phi: this.builder.phi(merge.block, type) };
    merge.views.push(view);
    (type.size >= 8 ? this.wide : this.narrow).push(view);
    return view.phi;
  }

  /** Replaces the phis of an integer register by conversions of one. Tells whether `view`'s is gone. */
  private deriveFromSibling({ merge, phi }: View): boolean {
    if (phi.block === null) return true;
    if (phi.type === I64 && this.isNarrow(merge)) {
      this.replace(phi, Op.ZExt, this.view(merge, 0, I32));
      return true;
    }
    const views = merge.views ?? [];
    if (views.length === 1) return false;
    let widest = phi;
    for (const view of views)
      if (view.phi.block !== null && view.phi.type.size > widest.type.size && !this.isExtension(view))
        widest = view.phi;
    for (const view of views)
      if (view.phi.block !== null && view.phi.type.size < widest.type.size)
        this.replace(view.phi, Op.Trunc, widest);
    return widest !== phi;
  }

  private isExtension({ merge, phi }: View): boolean {
    return phi.type === I64 && this.isNarrow(merge);
  }

  private replace(phi: Value, conversion: Op, source: Value): void {
    const { builder } = this;
    builder.fn.replace(phi, builder.before(phi).emit(conversion, phi.type, [source]));
  }

  /** Settles `isNarrow` for a merge and all that feed it: narrow, unless something wide flows in. */
  private isNarrow(root: Merge): boolean {
    if (root.isNarrow !== undefined) return root.isNarrow;
    const readers = new Map<Merge, Merge[]>([[root, []]]);
    const wide: Merge[] = [];
    for (const merge of readers.keys())
      for (const predecessor of merge.block.predecessors) {
        const upper = upperSource(this.contentAtEnd(predecessor, merge.register));
        if (upper instanceof Blank) continue;
        if (!(upper instanceof Merge) || !upper.isScalar || upper.isNarrow === false) {
          wide.push(merge);
          break;
        }
        if (upper.isNarrow) continue;
        const list = readers.get(upper);
        if (list === undefined) readers.set(upper, [merge]);
        else list.push(merge);
      }
    for (const merge of readers.keys()) merge.isNarrow = true;
    for (let merge = wide.pop(); merge !== undefined; merge = wide.pop()) {
      if (!merge.isNarrow) continue;
      merge.isNarrow = false;
      for (const reader of readers.get(merge) ?? []) wide.push(reader);
    }
    return root.isNarrow === true;
  }
}

/** The content that supplies the bytes above the low four. */
function upperSource(whole: Content): Content {
  let content = whole;
  while (content instanceof Piece && content.offset + content.size <= 4) content = content.rest;
  return content;
}
