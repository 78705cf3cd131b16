import { InputError } from "../support/errors.ts";

/** Code that cannot be turned into IR. The message is the reason; it costs only the one function. */
export class LiftError extends InputError {
  override name = "LiftError";
}
