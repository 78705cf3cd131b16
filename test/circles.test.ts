import { expect, test } from "vitest";
import { findCircles } from "../scripts/circles.mjs";

const circlesOf = (files) => findCircles(new Map(Object.entries(files)));

test.each([
  ['import { a } from "./a.ts";', 1],
  ['import {\n  type A,\n  a,\n} from "../src/a.ts";', 1],
  ['export { a } from "./a.ts";', 1],
  ['const { a } = await import("./a.ts");', 1],
  ['import type { A } from "./a.ts";', 0],
])("in TypeScript, %j closes %i circles", (text, count) => {
  expect(circlesOf({ "src/a.ts": 'import { b } from "./b.ts";', "src/b.ts": text })).toHaveLength(count);
});

test.each([
  ["from osteon import a", 1],
  ["def late():\n    from osteon.a import A\n", 1],
  ["if TYPE_CHECKING:\n    from osteon.a import A\n", 0],
])("in Python, %j closes %i circles", (text, count) => {
  expect(
    circlesOf({ "python/osteon/a.py": "from osteon.b import B", "python/osteon/b.py": text }),
  ).toHaveLength(count);
});
