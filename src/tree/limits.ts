/** How deep structs may nest. It bounds every recursion over a model. */
export const MAX_NESTING = 200;

/** The longest YAML text that is read, in characters. The general reader takes about 17 bytes of memory for each. */
export const MAX_TEXT_LENGTH = 192 * 1024 * 1024;

/** How many values YAML aliases may add to a file, beyond one for each of its characters. */
export const MAX_ALIASED_VALUES = 1_000_000;

/** A struct in a list takes two levels of YAML, and a diff adds a few. */
export const MAX_YAML_DEPTH = 2 * MAX_NESTING + 10;
