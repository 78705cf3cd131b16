// Writes are synchronous: the engine blocks the event loop, so buffered output would come late.
import { writeSync } from "node:fs";
import { isatty } from "node:tty";
import { sleep } from "../support/sleep.ts";
import { forTerminal } from "../support/terminal-text.ts";

const STANDARD_OUTPUT = 1;
const STANDARD_ERROR = 2;
const RETRY_MILLISECONDS = 1;

function write(descriptor: number, content: string | Uint8Array): void {
  const bytes = typeof content === "string" ? Buffer.from(content) : content;
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      // A reader that has seen enough, as `head` has, is not an error.
      if (code === "EPIPE") return;
      if (code !== "EAGAIN") throw error;
      sleep(RETRY_MILLISECONDS);
    }
  }
}

const asLines = (text: string): string => (text === "" || text.endsWith("\n") ? text : `${text}\n`);

const CLEAR_LINE = "\r\x1b[K";
/** A line that wrapped on a narrow terminal could not be cleared. */
const unwrapped = (line: string): string => `\x1b[?7l${line}\x1b[?7h`;

let statusIsShown = false;

/** Replaces the line of progress on standard error. Any other output removes it. */
export function showStatus(line: string): void {
  if (line !== "") {
    // First, since Ctrl-C can stop this function anywhere.
    statusIsShown = true;
    write(STANDARD_ERROR, CLEAR_LINE + unwrapped(forTerminal(line)));
  } else if (statusIsShown) {
    write(STANDARD_ERROR, CLEAR_LINE);
    statusIsShown = false;
  }
}

/** Writes a result to standard output, as whole lines. */
export function print(text: string): void {
  printArtifact(forTerminal(text));
}

/** As `print`, for an artifact's text, whose only control characters are its own colours. */
export function printArtifact(text: string): void {
  showStatus("");
  write(STANDARD_OUTPUT, asLines(text));
}

/** Whether results are coloured by default. */
export const showsColour = (): boolean =>
  isatty(STANDARD_OUTPUT) && !process.env.NO_COLOR && process.env.TERM !== "dumb";

export function printBytes(bytes: Uint8Array): void {
  showStatus("");
  write(STANDARD_OUTPUT, bytes);
}

/** Writes a message to standard error, as whole lines. */
export function note(text: string): void {
  showStatus("");
  write(STANDARD_ERROR, asLines(forTerminal(text)));
}

export function warn(text: string): void {
  note(`warning: ${text}`);
}

/** As in "1,200 functions". */
export function counted(count: number, noun: string): string {
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ",")} ${noun}${count === 1 ? "" : "s"}`;
}
