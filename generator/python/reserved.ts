/** Names that the Python binding uses itself. A schema's name among them gets a trailing underscore. */

const words = (text: string) => text.trim().split(/\s+/);

/** For fields: the methods of `Node` and `Root`, and the types that a class body's annotations name. */
export const RESERVED_PYTHON_MEMBERS: readonly string[] = words(`
  apply clone diff from_data from_yaml get get_artifact load merge model_path save to_data to_yaml verify
  bool float int str
`);

/** For structs, enums and scalars: the other names in a generated module. */
export const RESERVED_PYTHON_TYPES: readonly string[] = words(`
  annotations bool descriptor fields float int project str
`);

/** For the members of an enum, which is a `str`: the attributes of `str` and `Enum`. */
export const RESERVED_PYTHON_ENUM_MEMBERS: readonly string[] = words(`
  mro name value
  capitalize casefold center count encode endswith expandtabs find format format_map index isalnum
  isalpha isascii isdecimal isdigit isidentifier islower isnumeric isprintable isspace istitle isupper
  join ljust lower lstrip maketrans partition removeprefix removesuffix replace rfind rindex rjust
  rpartition rsplit rstrip split splitlines startswith strip swapcase title translate upper zfill
`);

export const PYTHON_KEYWORDS: readonly string[] = words(`
  False None True and as assert async await break class continue def del elif else except finally for
  from global if import in is lambda nonlocal not or pass raise return try while with yield
`);
