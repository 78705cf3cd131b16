// The arguments that a printf or scanf format asks for.

export type FormatArgument = "int" | "word" | "double" | "long-double";

const PRINT = /%(?:(\d+)\$)?[-+ #0'I]*(\*|\d*)(?:\.(\*|\d*))?(hh|h|ll|l|q|L|j|z|Z|t)?(.?)/gs;
const SCAN = /%(\*?)\d*m?(?:hh|h|ll|l|q|L|j|z|t)?(\[\^?\]?[^\]]*\]|.?)/gs;

/** Undefined if the format has a directive that the C library does not know, or numbered arguments. */
export function printArguments(format: string): FormatArgument[] | undefined {
  const found: FormatArgument[] = [];
  for (const [, position, width, precision, length, conversion] of format.matchAll(PRINT)) {
    if (position !== undefined || conversion === "") return undefined;
    for (const part of [width, precision]) if (part === "*") found.push("int");
    if ("diouxXcC".includes(conversion))
      found.push(length === undefined || length[0] === "h" ? "int" : "word");
    else if ("spnS".includes(conversion)) found.push("word");
    else if ("aAeEfFgG".includes(conversion)) found.push(length === "L" ? "long-double" : "double");
    else if (!"%m".includes(conversion)) return undefined;
  }
  return found;
}

export function scanArguments(format: string): FormatArgument[] | undefined {
  const found: FormatArgument[] = [];
  for (const [, isSkipped, conversion] of format.matchAll(SCAN)) {
    if (conversion === "" || !"diouxXcCspnSaAeEfFgG[%".includes(conversion[0])) return undefined;
    if (conversion !== "%" && !isSkipped) found.push("word");
  }
  return found;
}
