// The arguments that a printf or scanf format asks for.

export type FormatArgument = "int" | "word" | "double" | "long-double";

const PRINT = /%(?:(\d+)\$)?[-+ #0'I]*(\*|\d*)(?:\.(\*|\d*))?(hh|h|ll|l|q|L|j|z|Z|t)?(.?)/gs;
const SCAN = /%(\*?)\d*m?(?:hh|h|ll|l|q|L|j|z|t)?(\[\^?\]?[^\]]*\]|.?)/gs;

export interface Conversion {
  readonly argument: FormatArgument;
  /** The letter, or `*` for a width or a precision. */
  readonly conversion: string;
}

/** Undefined if the format has a directive that the C library does not know, or numbered arguments. */
export function printConversions(format: string): Conversion[] | undefined {
  const found: Conversion[] = [];
  for (const [, position, width, precision, length, conversion] of format.matchAll(PRINT)) {
    const add = (argument: FormatArgument) => found.push({ argument, conversion });
    if (position !== undefined || conversion === "") return undefined;
    for (const part of [width, precision])
      if (part === "*") found.push({ argument: "int", conversion: part });
    if ("diouxXcC".includes(conversion)) add(length === undefined || length[0] === "h" ? "int" : "word");
    else if ("spnS".includes(conversion)) add("word");
    else if ("aAeEfFgG".includes(conversion)) add(length === "L" ? "long-double" : "double");
    else if (!"%m".includes(conversion)) return undefined;
  }
  return found;
}

export function printArguments(format: string): FormatArgument[] | undefined {
  return printConversions(format)?.map(({ argument }) => argument);
}

export function scanArguments(format: string): FormatArgument[] | undefined {
  const found: FormatArgument[] = [];
  for (const [, isSkipped, conversion] of format.matchAll(SCAN)) {
    if (conversion === "" || !"diouxXcCspnSaAeEfFgG[%".includes(conversion[0])) return undefined;
    if (conversion !== "%" && !isSkipped) found.push("word");
  }
  return found;
}
