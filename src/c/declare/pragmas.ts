/** The pragmas that bear on layout, by position. */
import { lastAtMost } from "../../support/search.ts";
import type { Note } from "./extensions.ts";
import { DeclarationError } from "./syntax.ts";

export interface LayoutPragmas {
  /** The limit on alignment, or 0. */
  readonly packing: number;
  /** Absent for the platform's own. */
  readonly style: "ms_struct" | undefined;
  /** `#pragma scalar_storage_order`, as the attribute that it stands for. */
  readonly byteOrder: readonly Note[];
}

const PACKINGS = [0, 1, 2, 4, 8, 16];

export class Pragmas {
  private readonly states: (LayoutPragmas & { start: number; fault?: string })[] = [
    { start: 0, packing: 0, style: undefined, byteOrder: [] },
  ];
  private readonly pushed: { label: string | undefined; packing: number }[] = [];

  /** A pragma that is not understood is a fault of the first record that it would bear on. */
  at(position: number): LayoutPragmas {
    const state = this.states[lastAtMost(this.states, position, ({ start }) => start)];
    if (state.fault !== undefined) throw new DeclarationError(state.start, state.fault);
    return state;
  }

  /** Directives must come in order. */
  read(start: number, directive: string): void {
    const [, name, rest] =
      /^#\s*pragma\s+(\w+)(.*)/.exec(directive.replace(/\/\*.*?\*\/|\/[/*].*/g, " ")) ?? [];
    const current = this.states[this.states.length - 1];
    const change = (changes: Partial<typeof current>): void => {
      if (current.fault === undefined) this.states.push({ ...current, start, ...changes });
    };
    const argument = rest?.trim();
    if (name === "pack") {
      const packing = this.readPack(argument, current.packing);
      change(
        PACKINGS.includes(packing)
          ? { packing }
          : { fault: "#pragma pack takes 1, 2, 4, 8 or 16, in parentheses" },
      );
    } else if (name === "ms_struct") change({ style: argument === "on" ? "ms_struct" : undefined });
    else if (name === "scalar_storage_order")
      change({ byteOrder: argument === "default" ? [] : [{ start, name, argument, isTaken: true }] });
    else if (name === "align" || (name === "options" && argument.startsWith("align")))
      change({ fault: `#pragma ${name} is not supported; use #pragma pack` });
  }

  private readPack(argument: string, current: number): number {
    const words = /^\((.*)\)/.exec(argument)?.[1].split(",");
    if (words === undefined) return Number.NaN;
    const [action, ...others] = words.map((word) => word.trim());
    const label = others.find((word) => !/^\d/.test(word));
    const number = (word: string): number => Number(word.replace(/[ul]+$/i, ""));
    let packing = current;
    if (action === "push") this.pushed.push({ label, packing });
    else if (action === "pop") {
      // With no such label, `splice` gets -1 and takes the last.
      const from = this.pushed.findLastIndex((each) => label === undefined || each.label === label);
      packing = this.pushed.splice(from).at(0)?.packing ?? current;
    } else if (action !== "show") return number(action);
    const stated = others.find((word) => word !== label);
    return stated === undefined ? packing : number(stated);
  }
}
