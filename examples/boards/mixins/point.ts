import type { Point } from "../out/typescript/model.js";

export function pointMixin() {
  return {
    distanceTo(other: Point): number {
      return Math.hypot(this.x - other.x, this.y - other.y);
    },
  } satisfies ThisType<Point>;
}
