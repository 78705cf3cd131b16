import type { Step } from "osteon/steps";
import { type Board, Point } from "../out/typescript/model.js";

const PITCH = 5;

/** Puts the parts that have no position in a row, to the right of those that have one. */
export const place: Step<Board> = {
  name: "place",
  run({ parts }) {
    let x = parts.reduce((most, { position }) => Math.max(most, position?.x ?? 0), 0);
    const unplaced = parts.filter(({ position }) => position === undefined);
    for (const part of unplaced) {
      x += PITCH;
      part.position = new Point({ x });
    }
    return unplaced.length > 0;
  },
};
