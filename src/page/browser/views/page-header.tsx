/** The top of a page, which stays in view: its name, its facts, and what can be done with it. */
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { counted } from "../../../draw/text.ts";
import type { Page } from "../../content/page.ts";
import type { Link } from "../../content/questions.ts";
import { useWorkspace } from "../state/workspace.ts";

const MOST_FOLDED = 30;

/** One line of links, until it is asked for all. `links` is absent while they are being found. */
export function Chips({ label, links }: { label: string; links: readonly Link[] | undefined }) {
  const [isOpen, setOpen] = useState(false);
  const [overflows, setOverflows] = useState(false);
  const line = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ target }]) =>
      setOverflows(target.scrollHeight > target.clientHeight),
    );
    if (line.current) observer.observe(line.current);
    return () => observer.disconnect();
  }, [links]);
  return (
    <div class={`related ${label.toLowerCase()}`}>
      <h2>{label}</h2>
      <div class={isOpen ? "chips open" : "chips"} ref={line}>
        {links?.slice(0, isOpen ? undefined : MOST_FOLDED).map(({ place, name }) => (
          <a class="chip" href={`#${place}`} data-kind={place.split("/")[0]} title={name}>
            {name}
          </a>
        ))}
        {links?.length === 0 && <span class="faint">none</span>}
      </div>
      {(isOpen || overflows || (links?.length ?? 0) > MOST_FOLDED) && (
        <button type="button" class="more" onClick={() => setOpen(!isOpen)}>
          {isOpen ? "fewer" : `all ${links?.length}`}
        </button>
      )}
    </div>
  );
}

interface Props {
  page: Page;
  tools?: ComponentChildren;
  children?: ComponentChildren;
}

export function PageHeader({ page, tools, children }: Props) {
  const { router } = useWorkspace();
  const { kind, name, place, path, address, size, notes, reason, layout } = page;
  const facts = [
    kind !== "address" && address,
    size > 0 && counted(size, "byte"),
    layout && size > 0 && counted(layout.shapes[0].members.length, "field"),
    ...notes,
  ];
  return (
    <header>
      <div class="title">
        <h1 title={name}>
          <span class="faint">{kind} </span>
          {name}
        </h1>
        <p class="facts">{facts.filter(Boolean).join(" · ")}</p>
        <div class="tools">
          <button type="button" class="button" onClick={() => router.showUses({ subject: { place, path } })}>
            Uses
          </button>
          {tools}
        </div>
      </div>
      {reason && (
        <div class="related reason">
          <h2>Name</h2>
          <span>inferred, since {reason}</span>
        </div>
      )}
      {children}
    </header>
  );
}
