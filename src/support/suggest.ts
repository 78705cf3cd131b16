import { distance } from "fastest-levenshtein";

/** The end of a message about a mistyped name: `; did you mean "x"?`, or nothing if no choice is close. */
export function didYouMean(typed: string, choices: Iterable<string>): string {
  const wanted = typed.toLowerCase();
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(typed.length / 3)) + 1;
  for (const choice of choices) {
    if (Math.abs(choice.length - typed.length) >= bestDistance) continue;
    const apart = distance(wanted, choice.toLowerCase());
    if (apart < bestDistance) [best, bestDistance] = [choice, apart];
  }
  return best === undefined ? "" : `; did you mean "${best}"?`;
}
