import type { Image } from "../binary/image.ts";
import { InputError } from "../support/errors.ts";

const MAX_REASONS = 20;

/** The error for a binary whose C could not behave as it does. */
export function refusal(image: Image, reasons: readonly string[]): InputError {
  const shown = reasons.slice(0, MAX_REASONS);
  if (reasons.length > shown.length) shown.push(`and ${reasons.length - shown.length} more`);
  const list = shown.length === 1 ? ` ${shown[0]}` : shown.map((reason) => `\n  ${reason}`).join("");
  return new InputError(`${image.path} cannot be recompiled faithfully:${list}`);
}

const PLAIN_NAMES = {
  symbol: /^[A-Za-z_][\w.$]*$/,
  version: /^[A-Za-z_][\w.]*$/,
  library: /^[\w.+][\w.+-]*$/,
  /** In a PE file's import table, where it is a string. */
  import: /^[\w.$@?]+$/,
};

/** A name from the binary that goes into assembler text or a command, where only plain ones are safe. */
export function plainName(image: Image, name: string, what: keyof typeof PLAIN_NAMES): string {
  if (!PLAIN_NAMES[what].test(name))
    throw refusal(image, [`the ${what} name ${JSON.stringify(name)} cannot be written safely`]);
  return name;
}
