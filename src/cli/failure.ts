import { InputError, messageOf } from "../support/errors.ts";
import { note } from "./output.ts";

const BAD_INPUT = 1;

/** The operating system's errors name their file and cause, so they read as they are. */
const isSystemError = (error: unknown): boolean => error instanceof Error && "syscall" in error;

/** Shows an error without its stack, and sets the exit code. `subject` is the file that was being worked on. */
export function reportFailure(error: unknown, subject?: string): void {
  if (process.env.OSTEON_DEBUG) throw error;
  const message = messageOf(error);
  const prefix = subject === undefined || message.includes(subject) ? "osteon:" : `osteon: ${subject}:`;
  if (error instanceof InputError || isSystemError(error)) note(`${prefix} ${message}`);
  else note(`${prefix} internal error: ${message}\nSet OSTEON_DEBUG=1 to see where.`);
  process.exitCode = BAD_INPUT;
}
