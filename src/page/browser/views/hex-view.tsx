/** The bytes of a segment as it is loaded, with those of one thing marked. A byte links to whatever holds it. */
import { hex } from "../../../draw/text.ts";
import { makePlace } from "../../content/place.ts";
import { Pending } from "../parts/messages.tsx";
import { VirtualRows } from "../parts/virtual-rows.tsx";
import { useAnswer } from "../state/answers.ts";

const ROW_BYTES = 16;
const ROW_HEIGHT = 20;
/** So many rows are fetched together. */
const BLOCK_ROWS = 32;
/** To either side. No browser scrolls through the whole of a large segment. */
const REACH = 1n << 22n;

const max = (left: bigint, right: bigint): bigint => (left > right ? left : right);
const min = (left: bigint, right: bigint): bigint => (left < right ? left : right);

interface BlockProps {
  /** The address of its first row. The segment may start later. */
  base: bigint;
  start: bigint;
  rowCount: number;
  classOf(address: bigint): string;
}

function Block({ base, start, rowCount, classOf }: BlockProps) {
  const from = max(base, start);
  const digits = useAnswer("bytes", { address: hex(from), size: rowCount * ROW_BYTES }).value?.hex ?? "";
  const row = (first: bigint) => {
    const cells = Array.from({ length: ROW_BYTES }, (_, column) => {
      const address = first + BigInt(column);
      const at = 2 * Number(address - from);
      return { address, pair: at < 0 ? "" : digits.slice(at, at + 2) };
    });
    const character = (pair: string): string =>
      pair >= "20" && pair < "7f" ? String.fromCharCode(Number.parseInt(pair, 16)) : pair ? "·" : " ";
    return (
      <div class="bytes">
        <span class="address">{hex(first)}</span>
        {cells.map(({ address, pair }) => (
          <a
            class={`byte ${pair === "00" ? "zero" : ""} ${classOf(address)}`}
            href={`#${makePlace("address", hex(address))}`}
            tabIndex={-1}
            title={hex(address)}
          >
            {pair}
          </a>
        ))}
        <span class="characters">
          {cells.map(({ address, pair }) => (
            <span class={classOf(address)}>{character(pair)}</span>
          ))}
        </span>
      </div>
    );
  };
  return <>{Array.from({ length: rowCount }, (_, index) => row(base + BigInt(index * ROW_BYTES)))}</>;
}

/** `pointed` is one byte that the reader asked for. */
export function HexView({
  address,
  size,
  pointed = address,
}: {
  address: string;
  size: number;
  pointed?: string | undefined;
}) {
  const { value: segment, error } = useAnswer("bytes", { address, size: 0 });
  if (segment === undefined)
    return (
      <section class="pane">
        <Pending error={error} />
      </section>
    );
  const [own, exact] = [BigInt(address), BigInt(pointed)];
  const [start, end] = [max(BigInt(segment.start), own - REACH), min(BigInt(segment.end), own + REACH)];
  const origin = start - (start % BigInt(ROW_BYTES));
  const count = Math.ceil(Number(end - origin) / ROW_BYTES);
  const classOf = (byte: bigint): string =>
    `${byte >= own && byte < own + BigInt(size) ? "tied" : ""} ${byte === exact ? "selected" : ""}`;
  const blocks = (first: number, last: number) => {
    const firstBlock = Math.floor(first / BLOCK_ROWS);
    const rows = Array.from(
      { length: Math.ceil(last / BLOCK_ROWS) - firstBlock },
      (_, at) => (firstBlock + at) * BLOCK_ROWS,
    );
    return (
      <div style={{ marginTop: `${(firstBlock * BLOCK_ROWS - first) * ROW_HEIGHT}px` }}>
        {rows.map((row) => (
          <Block
            key={row}
            base={origin + BigInt(row * ROW_BYTES)}
            start={start}
            rowCount={Math.min(BLOCK_ROWS, count - row)}
            classOf={classOf}
          />
        ))}
      </div>
    );
  };
  return (
    <VirtualRows
      class="pane listing hex"
      aria-label="Bytes"
      count={count}
      rowHeight={ROW_HEIGHT}
      revealed={Math.floor(Number(exact - origin) / ROW_BYTES)}
      rows={blocks}
    />
  );
}
