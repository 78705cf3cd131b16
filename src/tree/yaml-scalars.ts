/** Scalars spelled so that readers of YAML 1.1, such as PyYAML, and of YAML 1.2 agree on them. */
import type { DataScalar } from "./descriptor.ts";

const WORDS = /^[A-Za-z_][\w.+-]*( [\w.+-]+)*$/;
const SPECIAL_WORDS = /^(y|n|yes|no|on|off|true|false|null)$/i;
/** What YAML forbids in a file or takes for a line break, and `JSON.stringify` leaves as it is. */
const UNPRINTABLE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

export function yamlString(text: string): string {
  if (WORDS.test(text) && (text.length > 5 || !SPECIAL_WORDS.test(text))) return text;
  return JSON.stringify(text).replace(
    UNPRINTABLE,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** A number or a boolean in plain-data form. YAML 1.1 takes an exponent only after a decimal point. */
export function yamlLiteral(data: DataScalar | bigint): string {
  const text = String(data);
  return typeof data === "number" && text.includes("e") && !text.includes(".")
    ? text.replace("e", ".0e")
    : text;
}

/** YAML allows a key only so many characters, unless a `?` announces it. */
export const LONGEST_SIMPLE_KEY = 1000;

/** A spelled key with its colon, for a mapping whose lines start with `indent`. */
export function yamlKey(spelled: string, indent: string): string {
  return spelled.length > LONGEST_SIMPLE_KEY ? `? ${spelled}\n${indent}:` : `${spelled}:`;
}
