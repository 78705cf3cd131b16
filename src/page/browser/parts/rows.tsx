/** What the rows of lists hold. */
import type { ComponentChildren } from "preact";
import type { Occurrence, Styled } from "../../content/occurrences.ts";
import type { Row } from "../../content/questions.ts";

const BADGES: Record<Row["kind"], string> = {
  function: "f",
  import: "i",
  variable: "v",
  address: "a",
  struct: "S",
  union: "U",
  enum: "E",
  typedef: "T",
  field: "m",
  constant: "c",
  string: "”",
};

export function RowContent({ row: { kind, name, detail } }: { row: Row }) {
  return (
    <>
      <span class="badge" data-kind={kind} data-label={BADGES[kind]} title={kind} />
      <span class="name" title={name}>
        {name}
      </span>
      <small>{detail}</small>
    </>
  );
}

const styled = (pieces: Styled) =>
  pieces.map(([text, style]) => (style ? <span class={style}>{text}</span> : text));

export function Excerpt({ occurrence }: { occurrence: Occurrence }) {
  const [before, found, after] = occurrence.excerpt;
  return (
    <code class="excerpt">
      {styled(before)}
      <mark>{styled(found)}</mark>
      {styled(after)}
    </code>
  );
}

/** A row of choices under a box, which keeps the keyboard. */
export function Option({
  isSelected,
  choose,
  children,
}: {
  isSelected: boolean;
  choose(): void;
  children: ComponentChildren;
}) {
  return (
    <button type="button" class="row" role="option" tabIndex={-1} aria-selected={isSelected} onClick={choose}>
      {children}
    </button>
  );
}
