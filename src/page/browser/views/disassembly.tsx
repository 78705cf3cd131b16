/** A function's instructions. Those of the selected line of C are marked, and a click selects their line. */
import { anchorOf, lineAddress, type Page } from "../../content/page.ts";
import type { InstructionRow } from "../../content/questions.ts";
import { Pending } from "../parts/messages.tsx";
import { VirtualRows } from "../parts/virtual-rows.tsx";
import { useAnswer } from "../state/answers.ts";
import { lineNear } from "../state/cursor.ts";
import { useWorkspace } from "../state/workspace.ts";

const ROW_HEIGHT = 20;

function Instruction({ row, state }: { row: InstructionRow; state: string }) {
  const workspace = useWorkspace();
  const { address, bytes, text, note, link, startsBlock, line } = row;
  const [, mnemonic, operands] = /^(\S*)\s*(.*)$/.exec(text) ?? [];
  const select = (): void => {
    const sheet = workspace.sheet.peek();
    if (sheet) workspace.select({ line: line ?? lineNear(sheet, address), address });
  };
  const rest = operands
    .split(/\b(0x[0-9a-f]+|\d+)\b/i)
    .map((part, at) => (at % 2 === 1 ? <span class="literal">{part}</span> : part));
  return (
    <div class={`instruction ${state} ${startsBlock ? "leader" : ""}`} onMouseDown={select}>
      <span class="address" title={bytes.replace(/..\B/g, "$& ")}>
        {address}
      </span>
      <span class="keyword">{mnemonic}</span>
      <span class="operands">{link && note === "" ? <a href={`#${link}`}>{rest}</a> : rest}</span>
      {note !== "" &&
        (link ? (
          <a class="comment" href={`#${link}`}>
            {note}
          </a>
        ) : (
          <span class="comment">{note}</span>
        ))}
    </div>
  );
}

const holds = ({ address, bytes }: InstructionRow, wanted: bigint): boolean =>
  wanted >= BigInt(address) && wanted < BigInt(address) + BigInt(bytes.length / 2);

export function Disassembly({ page }: { page: Page }) {
  const cursor = useWorkspace().cursor.value;
  const { value: rows, error } = useAnswer("instructions", anchorOf(page));
  if (rows === undefined)
    return (
      <section class="pane">
        <Pending error={error} />
      </section>
    );
  const wanted = cursor?.address === undefined ? undefined : BigInt(cursor.address);
  const exact = wanted === undefined ? -1 : rows.findIndex((row) => holds(row, wanted));
  // One instruction may complete several lines, as a store does that covers two fields.
  const selected = cursor && lineAddress(page, cursor.line);
  const isTied = ({ line }: InstructionRow): boolean =>
    selected !== undefined && line !== undefined && lineAddress(page, line) === selected;
  return (
    <VirtualRows
      class="pane listing disassembly"
      aria-label="Disassembly"
      count={rows.length}
      rowHeight={ROW_HEIGHT}
      revealed={exact >= 0 ? exact : rows.findLastIndex(isTied)}
      rows={(first, end) =>
        rows
          .slice(first, end)
          .map((row, offset) => (
            <Instruction
              key={row.address}
              row={row}
              state={`${isTied(row) ? "tied" : ""} ${first + offset === exact ? "selected" : ""}`}
            />
          ))
      }
    />
  );
}
