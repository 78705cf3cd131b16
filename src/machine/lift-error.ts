import { FunctionError } from "../support/errors.ts";

/** Code that cannot be turned into IR. */
export class LiftError extends FunctionError {
  override name = "LiftError";
}
