import type { GraphStep } from "../analysis.ts";
import { isBytes } from "../graph/forms.ts";
import { firstFrom, Part, type Shape } from "../graph/shape.ts";
import { Trait } from "../traits.ts";

/**
 * Compilers copy and clear neighbouring fields in one move. Such a move shows that its bytes are fields,
 * and nothing of where one ends and the next begins.
 */
export const splitWideMoves: GraphStep = {
  name: "split-wide-moves",
  doc: "Splits each copy or constant store that covers several fields along their boundaries.",
  dependencies: ["merge-flows"],
  run({ graph }) {
    let changed = false;
    graph.forEachShape((whole, root) => {
      if (whole.known !== undefined || whole.parts.every(isSettled) || (!whole.isArea && isBytes(whole)))
        return;
      const shape = graph.touch(root);
      const moves = shape.parts.filter((part) => !isSettled(part)).sort((a, b) => a.size - b.size);
      shape.parts = shape.parts.filter(isSettled);
      for (const size of new Set(moves.map((move) => move.size))) {
        const added: Part[] = [];
        let covered = Number.NEGATIVE_INFINITY;
        for (const move of moves)
          if (move.size === size && move.offset >= covered) {
            fill(shape, move, added);
            covered = move.end;
          }
        shape.addAll(added);
      }
      changed = true;
    });
    return changed;
  },
};

function isSettled(part: Part): boolean {
  return part.isFirm || part.size <= 1 || (part.traits & (Trait.Bits | Trait.Stated)) !== 0;
}

/** Adds a field for each stretch of the move that has none. */
function fill(shape: Shape, move: Part, added: Part[]): void {
  const { parts } = shape;
  const end = shape.period > 0 ? Math.min(move.end, shape.period) : move.end;
  let position = move.offset;
  let isAlone = true;
  let previousSize = 0;
  const fillUpTo = (limit: number, nextSize: number): void => {
    while (position < limit) {
      let size = shape.wordSize;
      while (position % size !== 0 || position + size > limit) size /= 2;
      // What is left before a wider field's alignment is padding.
      const isPadding =
        size < shape.wordSize && previousSize > 0 && size !== previousSize && size !== nextSize;
      if (!isPadding)
        added.push(
          new Part(
            position,
            size,
            move.stride,
            (move.traits & (Trait.Read | Trait.Write)) | Trait.Piece,
            move.support,
          ),
        );
      position += size;
    }
  };
  for (
    let index = firstFrom(parts, move.offset - shape.wordSize);
    index < parts.length && parts[index].offset < end;
    index++
  ) {
    const part = parts[index];
    if (part.size === 0 || part.end <= move.offset) continue;
    isAlone = false;
    fillUpTo(part.offset, part.size);
    position = Math.max(position, part.end);
    previousSize = part.size;
  }
  if (isAlone && move.size <= shape.wordSize && end === move.end) added.push(move);
  else fillUpTo(end, 0);
}
