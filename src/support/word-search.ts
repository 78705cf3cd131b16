// How a query matches names. It needs nothing of Node, and the report's page runs it too.

export interface Searchable<Row> {
  readonly row: Row;
  /** Its own name, in lower case. */
  readonly word: string;
  /** All that it goes by, in lower case, one to a line. */
  readonly haystack: string;
}

/**
 * Those that hold every word, in any case. Of the `others`, names that start so come first. A field is found by its
 * own name or as `type.field`, but not by its type's name alone.
 */
export function rankMatches<Row extends { readonly kind: string }>(
  candidates: Iterable<Searchable<Row>>,
  query: string,
): { exact: Row[]; others: Row[] } {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const phrase = words.join(" ");
  const [exact, starting, others]: Row[][] = [[], [], []];
  for (const { row, word, haystack } of candidates) {
    if (!words.every((each) => haystack.includes(each))) continue;
    if (row.kind === "field" && !words.some((each) => each.includes(".") || word.includes(each))) continue;
    const isExact = phrase !== "" && (word === phrase || haystack.split("\n").includes(phrase));
    (isExact ? exact : word.startsWith(phrase) ? starting : others).push(row);
  }
  return { exact, others: [...starting, ...others] };
}

/** A query as an address, which may be in hex with no prefix and with leading zeros, as other tools' listings have it. */
export function addressIn(query: string): bigint | undefined {
  const digits = /^(?:0x)?0*([0-9a-f]{1,16})h?$/i.exec(query.trim())?.[1];
  return digits === undefined ? undefined : BigInt(`0x${digits}`);
}
