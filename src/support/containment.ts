// Failures that cost one part of a result, such as a function or the layouts, and not the whole run.
import { InputError, messageOf } from "./errors.ts";

/** Why a part was lost, for a warning. A bug of ours is named as one; `OSTEON_DEBUG` lets it end the run. */
export function reasonFor(error: unknown): string {
  if (error instanceof InputError) return error.message;
  if (process.env.OSTEON_DEBUG) throw error;
  return `internal error: ${messageOf(error)}`;
}
