import { forTerminal } from "./terminal-text.ts";

/**
 * A fault in what the user gave us, as opposed to a bug of ours. Its message is complete: it names the
 * file, the place and the cause, and is shown without a stack trace.
 */
export class InputError extends Error {
  override name = "InputError";

  /** It quotes strangers' text, and a script that does not catch it prints it as it is. */
  constructor(message: string, options?: ErrorOptions) {
    super(forTerminal(message), options);
  }
}

/** Code that cannot be handled, or is past a budget. The message is the reason; it costs only the one function. */
export class FunctionError extends InputError {
  override name = "FunctionError";
}

/** The message of anything that can be thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Narrows away an absence that an invariant of ours rules out. */
export function present<T>(value: T | null | undefined, what = "a value"): T {
  if (value === undefined || value === null) throw new Error(`expected ${what} to be present`);
  return value;
}
