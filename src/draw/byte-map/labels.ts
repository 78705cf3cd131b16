/** What is written in and beside the cells of a byte map. */
import { CHARACTER_WIDTH, type TextRun } from "../svg/elements.ts";
import type { Colour } from "../svg/palette.ts";
import { counted, hex, shorten } from "../text.ts";
import type { Item } from "./bands.ts";
import type { MemberKind } from "./shape.ts";

export const KIND_COLOURS: Record<MemberKind, Colour> = {
  pointer: "blue",
  integer: "green",
  float: "violet",
  enum: "teal",
  array: "amber",
  record: "red",
};

const SHORTEST_LABEL = 5;
const LONGEST_NOTE = 40;

function sizeOf({ start, end }: Item): string {
  const bits = end - start;
  return bits % 8 === 0 ? counted(bits / 8, "byte") : counted(bits, "bit");
}

function gapName({ isUntouched }: Item): string {
  return isUntouched ? "untouched" : "padding";
}

export function describe(item: Item): string {
  const { member, prefix, start, isUntouched } = item;
  const place = `at ${hex(Math.floor(start / 8))}${start % 8 === 0 ? "" : `, bit ${start % 8}`}`;
  if (member === undefined) return `${gapName(item)}: ${sizeOf(item)} ${place}`;
  const unused = isUntouched ? "; no use was found" : "";
  return `${prefix}${member.name || "(anonymous)"}: ${member.type}, ${sizeOf(item)} ${place}${unused}`;
}

function roomIn(width: number): number {
  return Math.floor((width - 10) / CHARACTER_WIDTH);
}

/** Whether a member's cell is too narrow for its name. */
export function needsNote({ member }: Item, width: number): boolean {
  return member !== undefined && roomIn(width) < Math.max(member.name.length, SHORTEST_LABEL);
}

/** As much as fits inside a cell, line by line. */
export function cellLabel(item: Item, width: number): TextRun[][] {
  const room = roomIn(width);
  const { member, prefix, isUntouched } = item;
  if (member === undefined) {
    const text = [`${sizeOf(item)} ${isUntouched ? "" : "of "}${gapName(item)}`, gapName(item)].find(
      ({ length }) => length <= room,
    );
    return text === undefined ? [] : [[{ text, colour: "faint" }]];
  }
  if (room < SHORTEST_LABEL) return [];
  const name = shorten(member.name || "(anonymous)", room);
  const type = member.isBitField ? `${member.type} : ${member.bitSize}` : member.type;
  const size = item.end - item.start > 64 && type.length + 16 < room ? `  ${sizeOf(item)}` : "";
  return [
    [
      { text: prefix.length + name.length <= room ? prefix : "", colour: "faint" },
      { text: name, colour: isUntouched ? "faint" : "text", isBold: !isUntouched },
    ],
    [
      { text: shorten(type, room), colour: KIND_COLOURS[member.kind] },
      { text: size, colour: "faint" },
    ],
  ];
}

/** For the margin: a member whose cell is too small, or a nested record. */
export function noteLabel({ member, isUntouched }: Item): TextRun[] {
  if (member === undefined) return [];
  const name = shorten(member.name, LONGEST_NOTE);
  const colour = isUntouched ? "faint" : "text";
  if (member.isBitField)
    return [
      { text: name, colour, isBold: !isUntouched },
      { text: `:${member.bitSize}`, colour: KIND_COLOURS[member.kind] },
    ];
  const type = name === "" ? "(anonymous)" : member.type;
  return [
    { text: name && `${name} `, colour, isBold: !isUntouched },
    { text: shorten(type, Math.max(LONGEST_NOTE - name.length, 12)), colour: KIND_COLOURS[member.kind] },
  ];
}
