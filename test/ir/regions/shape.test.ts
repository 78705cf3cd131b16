import { expect, test } from "vitest";
import { IRContext } from "../../../src/ir/context.ts";
import { Region } from "../../../src/ir/regions/region.ts";
import { regionShapeOf } from "../../../src/ir/regions/shape.ts";
import { functionOf, randomGraph } from "../support/graphs.ts";
import { seeds } from "../support/random.ts";
import { parseFunction } from "../support/text.ts";

function spell(element): string {
  if (!(element instanceof Region)) return `${element.id}`;
  const shape = regionShapeOf(element);
  const sequence = (elements) => `{${elements.map(spell).join(" ")}}`;
  if (shape.kind === "if")
    return `if(${shape.condition.map(spell)})${sequence(shape.then)}${sequence(shape.otherwise)}`;
  if (shape.kind === "switch") return `switch(${shape.selector.id})${shape.arms.map(sequence).join("")}`;
  const head = shape.kind === "loop" ? `${shape.form}(${shape.test?.id ?? ""})` : shape.kind;
  return `${head}${shape.body.map(sequence).join("")}`;
}

const spellGraph = (successors) => spell(new IRContext(functionOf(successors)).regions.root);

test.each([
  ["one block", [[]], "function{0}"],
  ["if", [[1], [2, 3], [3], []], "function{0 if(1){2}{} 3}"],
  ["if and else", [[1], [2, 3], [4], [4], []], "function{0 if(1){2}{3} 4}"],
  ["&& with an else", [[1], [2, 4], [3, 4], [5], [5], []], "function{0 if(1,2){3}{4} 5}"],
  ["||", [[1], [3, 2], [3, 4], [4], []], "function{0 if(1,2){3}{} 4}"],
  ["nested ifs", [[1], [2, 4], [3, 4], [4], []], "function{0 if(1){if(2){3}{}}{} 4}"],
  [
    "a switch that falls through",
    [[1], [5, 2, 3, 4], [3], [5], [5], []],
    "function{0 switch(1){}{2}{3}{4} 5}",
  ],
  ["while", [[1], [2, 4], [3], [1], []], "function{0 while(1){2 3} 4}"],
  ["do-while", [[1], [2], [1, 3], []], "function{0 do-while(2){1} 3}"],
  ["a loop of one block", [[1], [1, 2], []], "function{0 do-while(1) 2}"],
  ["a loop with a break", [[1], [2, 4], [4, 3], [1], []], "function{0 while(1){2}{3} 4}"],
  ["a cycle with two entries", [[1], [2, 3], [3], [2, 4], []], "function{0 unstructured{1}{3}{2} 4}"],
  ["two returns", [[1, 2], [], []], "function{0}{1}{2}"],
])("%s", (_, successors, expected) => {
  expect(spellGraph(successors)).toBe(expected);
});

test("a loop that tests a counter at its top is a for", () => {
  const fn = parseFunction(`function count(%n:i32) {
    start: jump head
    head: %i:i32 = phi start 0, body %next
      %more:bool = slt %i, %n
      branch %more, body, done
    body: %next:i32 = add %i, 2
      jump head
    done: return
  }`);
  const shape = regionShapeOf(new IRContext(fn).regions.root.children[0]);
  expect(shape).toMatchObject({ kind: "loop", form: "for", counter: { step: 2 } });
});

test("the parts of the regions name every reachable block once", () => {
  for (const seed of seeds(300)) {
    const { regions, cfg } = new IRContext(randomGraph(seed));
    const named = spell(regions.root).match(/\d+/g).map(Number);
    expect(named.sort(), `seed ${seed}`).toEqual(cfg.order.map(({ id }) => id).sort());
  }
});
