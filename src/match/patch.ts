/**
 * A unified diff of two functions' C, in which only what they do shows.
 *
 * Lines are compared by what their identifiers stand for, not by their spelling. A first comparison takes all locals
 * for one; the lines that are then equal say which new local is which old one; and a second uses those names. So one
 * new temporary does not renumber the rest.
 */
import { diffArrays } from "diff/lib/diff/array.js";
import { formatPatch, OMIT_HEADERS, structuredPatch } from "diff/lib/patch/create.js";
import type { Span } from "../c/tree/markup.ts";
import { formatAddress } from "../support/address.ts";
import { winners } from "./votes.ts";

export interface Code {
  readonly text: string;
  readonly spans: readonly Span[];
  /** Whether its lines are rows of data, which stay apart although they end in commas. */
  readonly isTable?: boolean;
}

/** What an identifier stands for on both sides, and how the diff spells it. */
export interface Meaning {
  /** Absent for what has no identity across builds, such as a recovered struct. Its spelling is then learnt. */
  readonly key?: string;
  readonly text?: string;
}

export type Interpreter = (span: Span, text: string) => Meaning;

interface Piece {
  text: string;
  /** Absent for a name that is learnt. */
  readonly key: string | undefined;
  /** Whether two of these differ if their names do, once those are learnt. */
  readonly isLocal?: boolean;
  /** For a field. */
  readonly bitOffset?: number;
}

type Line = Piece[];

const CONTEXT_LINES = 3;
const LABEL = /(?<=goto |&&)([A-Za-z_]\w*)|(?<=^ *)(?!default)([A-Za-z_]\w*)(?=:;?$)/;
/** Where `wrapLine` breaks a statement, which depends on the length of its names. */
const WRAP = /(?<=,|\|\||&&)\n +|\n +(?=[?:] )/g;
const FIELD_PATH = /StructDefinition::(Bit)?Fields\/(\d+)$/;

function linesOf({ text, spans, isTable }: Code, interpret: Interpreter): Line[] {
  const lines: Line[] = [[]];
  const add = (piece: Piece) => lines[lines.length - 1].push(piece);
  const addPlain = (plain: string): void =>
    (isTable ? plain : plain.replace(WRAP, " ")).split("\n").forEach((part, row) => {
      if (row > 0) lines.push([]);
      const isLabelled = lines[lines.length - 1].at(-1)?.text === "goto";
      const pieces = isLabelled
        ? part.split(/(\w+)/)
        : part.split(LABEL).filter((each) => each !== undefined);
      for (const [index, each] of pieces.entries())
        add(index % 2 === 1 ? { text: each, key: undefined, isLocal: true } : { text: each, key: each });
    });
  let done = 0;
  for (const span of spans) {
    addPlain(text.slice(done, span.start));
    done = span.end;
    const own = text.slice(span.start, span.end);
    const field = span.kind === "field" ? FIELD_PATH.exec(span.identity) : null;
    const bitOffset = field && Number(field[2]) * (field[1] ? 1 : 8);
    if (bitOffset !== null) add({ text: own, key: `+${bitOffset}`, bitOffset });
    else if (span.kind === "local") add({ text: own, key: undefined, isLocal: true });
    else if (span.kind !== "comment") add({ text: own, key: undefined, ...interpret(span, own) });
  }
  addPlain(text.slice(done));
  return lines.filter((line) => line.some((piece) => piece.text.trim() !== ""));
}

const keyOf = (line: Line, withLocals: boolean): string =>
  line.map(({ key, text, isLocal }) => key ?? (withLocals && isLocal ? text : "?")).join("");

const learnt = (line: Line): Piece[] => line.filter(({ key }) => key === undefined);

/** Respells the new side's locals, labels and recovered types as the old side has them. */
function adoptNames(old: readonly Line[], fresh: readonly Line[]): void {
  // The fields that an access names may have moved, and its depth may have changed.
  const outline = (line: Line) => keyOf(line, false).trim().replace(/\+\d+/g, "");
  const votes: [string, string][] = [];
  let [before, after] = [0, 0];
  for (const { added, removed, count } of diffArrays(old.map(outline), fresh.map(outline))) {
    for (let row = 0; row < count && !added && !removed; row++) {
      const theirs = learnt(old[before + row]);
      for (const [index, { text }] of learnt(fresh[after + row]).entries())
        if (index < theirs.length) votes.push([text, theirs[index].text]);
    }
    if (!added) before += count;
    if (!removed) after += count;
  }
  const names = winners(votes);
  const [taken, own] = [old, fresh].map((lines) => new Set(lines.flatMap(learnt).map(({ text }) => text)));
  for (const piece of fresh.flatMap(learnt)) {
    let name = names.get(piece.text) ?? piece.text;
    const stem = name.replace(/\d+$/, "");
    if (!names.has(piece.text) && piece.isLocal && taken.has(name)) {
      for (let number = 1; taken.has(name) || own.has(name); number++) name = `${stem}${number}`;
      taken.add(name);
      names.set(piece.text, name);
    }
    piece.text = name;
  }
}

/** A field that has moved keeps its name, so its offset is shown beside that. */
function speller(other: readonly Line[]): (line: Line) => string {
  const fields = other.flat().filter(({ bitOffset }) => bitOffset !== undefined);
  const names = new Set(fields.map(({ text }) => text));
  const places = new Set(fields.map(({ text, bitOffset }) => `${text} ${bitOffset}`));
  const spell = ({ text, bitOffset }: Piece): string => {
    if (bitOffset === undefined || !names.has(text) || places.has(`${text} ${bitOffset}`)) return text;
    const bit = bitOffset % 8;
    return `${text} /* +${formatAddress((bitOffset - bit) / 8)}${bit === 0 ? "" : `, bit ${bit}`} */`;
  };
  return (line) => line.map(spell).join("").trimEnd();
}

export interface PatchSide {
  /** For the header. */
  readonly title: string;
  readonly code: Code;
  readonly interpret: Interpreter;
}

/** Empty if the two do not differ. One side is missing for what was added or removed. */
export function patchOf(old: PatchSide | undefined, fresh: PatchSide | undefined): string {
  const [before, after] = [old, fresh].map((side) => (side ? linesOf(side.code, side.interpret) : []));
  adoptNames(before, after);
  const [left, right] = [before, after].map((lines) =>
    lines.map((line) => `${keyOf(line, true)}\n`).join(""),
  );
  const patch = structuredPatch("", "", left, right, "", "", { context: CONTEXT_LINES });
  if (patch.hunks.length === 0) return "";
  const [spellOld, spellNew] = [speller(after), speller(before)];
  for (const hunk of patch.hunks) {
    let [oldRow, newRow] = [hunk.oldStart - 1, hunk.newStart - 1];
    hunk.lines = hunk.lines.map(([sign]) => {
      if (sign === "+") return sign + spellNew(after[newRow++]);
      if (sign === " ") newRow++;
      return sign + spellOld(before[oldRow++]);
    });
  }
  return `--- ${old?.title ?? "/dev/null"}\n+++ ${fresh?.title ?? "/dev/null"}\n${formatPatch(patch, OMIT_HEADERS)}`;
}
