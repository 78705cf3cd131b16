import { Disassembly, FunctionDisassembly, Instruction } from "../../../generated/typescript/disassembly.ts";
import type { Function } from "../../../generated/typescript/model.ts";
import { linkedPath } from "../../c/names/paths.ts";
import { commentText } from "../../c/tree/literals.ts";
import { CodeReader, type Line, leadersOf } from "../../discover/listing/function-code.ts";
import { referentOf } from "../../discover/listing/referents.ts";
import { addressBits, formatAddress, fromMetaAddress } from "../../support/address.ts";
import { ListingNames } from "./listing.ts";
import type { Producer } from "./producer.ts";

const NOTE_COLUMN = 40;

export const produceDisassembly: Producer = ({ model, functions, program }) => {
  const reader = new CodeReader(program());
  const { image } = program();
  const labels = new ListingNames(model);

  function notesOn(fn: Function, { instruction, calls, references, edges, canRun }: Line): string[] {
    const notes = references.map(({ referent }) => labels.describe(referent));
    if (instruction.standsFor) notes.push(`stands for ${instruction.standsFor}`);
    for (const { callee, isTail, neverReturns } of calls) {
      const words = [
        isTail && "tail call",
        callee && labels.names.of(callee.entity),
        neverReturns && "(never returns)",
      ];
      if (words.some(Boolean)) notes.push(words.filter(Boolean).join(" "));
    }
    for (const [kind, title] of [
      ["Case", "to"],
      ["Exception", "on exception"],
    ]) {
      const targets = edges.filter((edge) => edge.kind === kind).map(({ target }) => formatAddress(target));
      if (targets.length > 0) notes.push(`${title} ${targets.join(", ")}`);
    }
    if (!canRun) notes.push("unreachable");
    const comment =
      fn.comments.length > 0 ? fn.comments.get(model.codeAddress(instruction.address)) : undefined;
    return comment ? [...notes, commentText(comment.body).join(" ")] : notes;
  }

  function listingOf(fn: Function): string {
    const lines = reader.lines(fn);
    const leaders = leadersOf(lines);
    const entry = fromMetaAddress(fn.entry);
    const remarks = [fn.comment, fn.failure].filter(Boolean).flatMap(commentText);
    const text = [...remarks.map((remark) => `; ${remark}`), `${labels.names.of(fn)}:`];
    for (const [index, line] of lines.entries()) {
      const { instruction } = line;
      const isEntry = instruction.address === entry;
      if (index > 0 && (isEntry || leaders.has(instruction.address))) text.push("");
      const notes = notesOn(fn, line);
      if (isEntry && index > 0) notes.unshift("entry");
      const assembly = reader.architecture.format(instruction);
      const annotated = notes.length > 0 ? `${assembly.padEnd(NOTE_COLUMN)} ; ${notes.join("; ")}` : assembly;
      text.push(`  ${formatAddress(instruction.address)}  ${annotated}`);
    }
    return `${text.join("\n")}\n`;
  }

  function describe(fn: Function, line: Line): Instruction {
    const { instruction, calls, references, edges } = line;
    const { address, next, flow } = instruction;
    const text = reader.architecture.format(instruction);
    const called = calls.flatMap(({ callee }) => (callee ? referentOf(callee) : []));
    const referents = [...called, ...references.map(({ referent }) => referent)];
    return new Instruction({
      address: addressBits(address),
      size: next - address,
      hex: Buffer.from(image.bytesAt(address, next - address)).toString("hex"),
      text,
      mnemonic: text.split(" ", 1)[0],
      flow,
      successors: edges.map(({ target }) => addressBits(target)),
      targets: referents.flatMap((each) => (each.address === undefined ? [] : addressBits(each.address))),
      entityPaths: referents.flatMap(({ entity }) => (entity ? linkedPath(entity) : [])),
      notes: notesOn(fn, line),
    });
  }

  const toFunction = (fn: Function) =>
    new FunctionDisassembly({
      entry: fn.address,
      name: labels.names.of(fn),
      instructions: reader.lines(fn).map((line) => describe(fn, line)),
    });
  return {
    text: functions.map(listingOf).join("\n"),
    toModel: () => new Disassembly({ functions: functions.map(toFunction) }),
  };
};
