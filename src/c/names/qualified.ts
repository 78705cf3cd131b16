/** Short identifiers for the long names of C++ and Rust, whether those come from symbols or from debug info. */
import { toIdentifier } from "./identifiers.ts";

const OPERATOR = /\boperator(?:<=>|<<=?|>>=?|->\*?|[<>]=?|\(\))/y;
const INLINE_NAMESPACE = /\b(?<=std::)(?:__cxx11|__1|__ndk1|_V2)::|\(anonymous namespace\)::/g;
/** Templates of the standard library that are mostly its containers' default arguments. */
const DEFAULT_ARGUMENT = /^ ?std::(allocator|char_traits|less|hash|equal_to|default_delete)</;
const ALIASED = /\bstd::basic_(\w+)<(char|wchar_t)>/g;

/** The text outside brackets, and each outermost bracket with all that it holds, in order. */
function groupsOf(name: string): string[] {
  const groups: string[] = [];
  let [start, depth] = [0, 0];
  for (let at = 0; at < name.length; at++) {
    OPERATOR.lastIndex = at;
    if (name[at] === "o" && OPERATOR.test(name)) at = OPERATOR.lastIndex - 1;
    else if ("<(".includes(name[at]) && depth++ === 0) {
      groups.push(name.slice(start, at));
      start = at;
    } else if (">)".includes(name[at]) && depth > 0 && --depth === 0) {
      groups.push(name.slice(start, at + 1));
      start = at + 1;
    }
  }
  return [...groups, name.slice(start)];
}

/** Deeper arguments would not fit in an identifier. */
const MAX_DEPTH = 8;

function withoutDefaults(name: string, depth = 0): string {
  const shorten = (group: string): string => {
    if (!group.startsWith("<") || !group.endsWith(">") || depth > MAX_DEPTH) return group;
    const listed = [""];
    for (const inner of groupsOf(group.slice(1, -1))) {
      const [first, ...rest] = /^[<(]/.test(inner) ? [inner] : inner.split(",");
      listed.push(listed.pop() + first, ...rest);
    }
    while (listed.length > 1 && DEFAULT_ARGUMENT.test(listed[listed.length - 1])) listed.pop();
    return `<${listed.map((each) => withoutDefaults(each.trim(), depth + 1)).join(", ")}>`;
  };
  return groupsOf(name).map(shorten).join("");
}

/** A name as a programmer would write it: `std::vector<std::string>`. */
export function shortName(name: string): string {
  return withoutDefaults(name.replace(INLINE_NAMESPACE, "")).replace(
    ALIASED,
    (_, stem: string, character: string) => `std::${character === "char" ? "" : "w"}${stem}`,
  );
}

/** A type keeps the arguments that tell it from others: `std_vector_int`. */
export function typeIdentifier(name: string): string {
  return toIdentifier(name.includes("::") ? shortName(name) : name);
}

/** A function or a variable goes by its scopes and its own name: `std__vector__push_back`. */
export function symbolIdentifier(name: string): string {
  if (!name.includes("::") && !/\w<.*>$/.test(name)) return toIdentifier(name);
  const groups = groupsOf(shortName(name));
  // Rust's `<Type as Trait>::method` has nothing else to go by.
  const kept = groups.filter((group, index) => !/^[<(]/.test(group) || (index === 1 && groups[0] === ""));
  const words = kept
    .join("")
    .split("::")
    .map((step) => (step.startsWith("~") ? "destroy" : toIdentifier(step).replace(/^_+(?=\D)|_+$/g, "")))
    .filter((word) => word !== "");
  return toIdentifier(words.join("__").replace(/^(?=.{120})(.{0,119}[^_]).*/, "$1"));
}
