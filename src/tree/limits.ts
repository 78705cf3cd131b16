/** How deep structs may nest. It bounds every recursion over a model. */
export const MAX_NESTING = 200;

/** The most characters that the general YAML reader takes, as it needs about 17 bytes of memory for each. */
export const MAX_TEXT_LENGTH = 192 * 1024 * 1024;

/** The most characters that are written. V8's strings end at 512 MiB, and whatever is written must read back. */
export const MAX_WRITTEN_LENGTH = 480 * 1024 * 1024;

/** How many values YAML aliases may add to a file, beyond one for each of its characters. */
export const MAX_ALIASED_VALUES = 1_000_000;

/** How deep the lists and mappings of free-form data may nest. */
export const MAX_FREE_FORM_NESTING = 100;

/** How large an integer in free-form data may be. */
export const MAX_FREE_FORM_BITS = 1024;

/** A struct in a list takes two levels of YAML, and a diff adds a few. */
export const MAX_YAML_DEPTH = 2 * MAX_NESTING + MAX_FREE_FORM_NESTING + 10;
