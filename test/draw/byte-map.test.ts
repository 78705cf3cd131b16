import fc from "fast-check";
import { expect, test } from "vitest";
import { Bands } from "../../src/draw/byte-map/bands.ts";
import { STRIPPED, WITH_DEBUG_INFO } from "../project/support.ts";
import { declared, linesOf, open, tooltipsOf } from "./support.ts";

const layout = (project, name) => project.getArtifact("layout-svg", [name]).text;

test("shows each field, bit-field, union member and gap at its offset", () => {
  const project = declared(`
    struct point { char tag; int x; };
    struct shape { struct point corner; union { long area; float sides[2]; } u; unsigned a : 3, b : 9; char tail[]; };`);
  expect(new Set(tooltipsOf(layout(project, "shape")))).toEqual(
    new Set([
      "corner: struct point, 8 bytes at 0x0",
      "corner.tag: char, 1 byte at 0x0",
      "padding: 3 bytes at 0x1",
      "corner.x: int, 4 bytes at 0x4",
      "u: union shape_u, 8 bytes at 0x8",
      "u.area: int64_t, 8 bytes at 0x8",
      "u.sides: float [2], 8 bytes at 0x8",
      "a: uint32_t, 3 bits at 0x10",
      "b: uint32_t, 9 bits at 0x10, bit 3",
      "padding: 4 bits at 0x11, bit 4",
      "tail: char [0], 0 bytes at 0x12",
      "padding: 6 bytes at 0x12",
    ]),
  );
  expect(linesOf(layout(project, "shape"))).toEqual(
    expect.arrayContaining(["or 0x8", "a:3", "tail char [0]"]),
  );
});

test("grows with the fields and not with the bytes", () => {
  const fields = Array.from({ length: 2000 }, (_, index) => `long f${index};`).join("");
  const project = declared(`
    struct tiny { int x; };
    struct buffer { int size; char bytes[102400]; short check; };
    struct many { ${fields} };
    struct opaque; struct holder { struct opaque *inside; };`);
  const heightOf = (name) => Number(/height="(\d+)"/.exec(layout(project, name))[1]);
  expect(heightOf("tiny")).toBeLessThan(160);
  expect(heightOf("buffer")).toBeLessThan(320);
  expect(tooltipsOf(layout(project, "buffer"))).toContain("check: int16_t, 2 bytes at 0x19004");
  expect(linesOf(layout(project, "many"))).toContain("Not shown: the last 500 fields.");
  expect(linesOf(layout(project, "opaque"))).toContain("No bytes of it are known.");
});

test("follows a typedef, and refuses what is no record", () => {
  const project = declared("typedef struct { int x; } point; typedef int number;");
  expect(tooltipsOf(layout(project, "point"))).toEqual(["x: int, 4 bytes at 0x0"]);
  expect(() => layout(project, "number")).toThrow("number is neither");
});

test("marks the fields that no instruction uses", () => {
  const project = open(WITH_DEBUG_INFO);
  project.declare("struct supplier { short rating; int spare; const char *name; int delivery_days; };");
  const unused = tooltipsOf(layout(project, "supplier")).filter((text) => text.includes("no use"));
  expect(unused).toEqual(["spare: int, 4 bytes at 0x4; no use was found"]);
});

test("calls the gaps of a recovered struct untouched", () => {
  const project = open(STRIPPED);
  const gapped = project.model.typeDefinitions.find(
    (type) => type.kind === "StructDefinition" && type.origin === "Inferred" && type.holes().length > 0,
  );
  const [{ offset, size }] = gapped.holes();
  expect(tooltipsOf(layout(project, gapped))).toContain(
    `untouched: ${size} bytes at 0x${offset.toString(16)}`,
  );
});

test("cells never overlap, and those of a member cover exactly its bits", () => {
  const { record } = fc.letrec((tie) => ({
    record: fc.record({
      isUnion: fc.boolean(),
      parts: fc.array(tie("part"), { minLength: 1, maxLength: 4 }),
    }),
    part: fc.record({ gap: fc.nat(90), content: fc.oneof({ maxDepth: 3 }, fc.nat(300), tie("record")) }),
  }));
  const check = (outermost) => {
    const shapes = [];
    let id = 0;
    const add = ({ isUnion, parts }) => {
      let end = 0;
      const members = parts.map(({ gap, content }) => {
        const inner = typeof content === "number" ? undefined : add(content);
        const bitSize = inner === undefined ? content : shapes[inner].size * 8;
        const bitOffset = isUnion ? 0 : end + gap;
        end = Math.max(end, bitOffset + bitSize);
        return { id: id++, name: "x", bitOffset, bitSize, inner };
      });
      return shapes.push({ size: Math.ceil(end / 8), isUnion, members }) - 1;
    };
    const shape = shapes[add(outermost)];
    const { bands } = new Bands({ shape: (index) => shapes[index], isUnused: () => false }, shape);
    const covered = new Map();
    for (const { row, rowCount, cells } of bands)
      for (const [position, { item, from, to }] of cells.entries()) {
        expect(from).toBeGreaterThanOrEqual(cells[position - 1]?.to ?? 0);
        expect(row * 64 + from).toBe(covered.get(item) ?? item.start);
        covered.set(item, (row + rowCount - 1) * 64 + to);
      }
    for (const [item, end] of covered) expect(end).toBe(item.end);
  };
  fc.assert(fc.property(record, check), { seed: 1, numRuns: 300 });
});
