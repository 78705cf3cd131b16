/** The classes of each standard library, on 64-bit targets, with the members' names that its source has. */
import type { StandardLibrary } from "./library.ts";

export type ClassKind =
  "string" | "wstring" | "vector" | "tree" | "list" | "hashtable" | "shared_ptr" | "unique_ptr" | "handle";

/**
 * `element` and `node` point to what the program keeps in the container, and all of one class to the same type. A
 * `buffer` is a union of a short string's characters and of a word that a long one has in their place. An `array` is of
 * any number of pointers.
 */
export type MemberType =
  "size" | "int" | "float" | "text" | "pointer" | "element" | "node" | "block" | "array" | "buffer";

/** The name of a `buffer` is those of its characters and of its word. */
export type Member = readonly [offset: number, type: MemberType, ...names: string[]];

/** What a constructor stores at an offset: a number, or the address of this other offset in the same object. */
export type Initial = readonly [offset: number, stored: number | { readonly self: number }];

export interface LibraryClass {
  readonly kind: ClassKind;
  /** For objects that no symbol names. */
  readonly name: string;
  readonly size: number;
  readonly members: readonly Member[];
  /** Stores that only an empty object of this class gets. */
  readonly empty?: readonly Initial[];
  /** The same, for the node on the heap that an empty one starts with a pointer to. */
  readonly emptyHead?: readonly Initial[];
  /** The start of each node. The program's own data follows. */
  readonly node?: Prefix;
  /** The start of what its `block` points to, which counts its owners. */
  readonly block?: Prefix;
}

export interface Prefix {
  readonly name: string;
  readonly members: readonly Member[];
  /** Whether nothing follows. */
  readonly isWhole?: boolean;
}

const self = (offset: number) => ({ self: offset });
const FLOAT_ONE = 0x3f800000;

/** Members that lie a word apart. */
const words = (list: string): Member[] =>
  list.split(", ").flatMap((entry, index): Member[] => {
    const [type, ...names] = entry.split(" ");
    return type === "unused" ? [] : [[8 * index, type as MemberType, ...names]];
  });

function row(kind: ClassKind, name: string, list: string, more: Partial<LibraryClass> = {}): LibraryClass {
  const members = words(list);
  const [offset, type] = members[members.length - 1];
  return { kind, name: `std::${name}`, size: offset + (type === "buffer" ? 16 : 8), members, ...more };
}

const node = (name: string, list: string) => ({ name: `std::${name}`, members: words(list) });

function counts(name: string, size: 4 | 8, owners: string, weak: string): Prefix {
  const type = size === 4 ? "int" : "size";
  return {
    name: `std::${name}`,
    members: [
      [0, "pointer", "vtable"],
      [8, type, owners],
      [8 + size, type, weak],
    ],
  };
}

const GNU = [
  row(
    "hashtable",
    "_Hashtable",
    "pointer _M_buckets, size _M_bucket_count, node _M_before_begin, size _M_element_count, float _M_max_load_factor, size _M_next_resize, pointer _M_single_bucket",
    {
      empty: [
        [0, self(48)],
        [8, 1],
        [32, FLOAT_ONE],
      ],
      node: node("_Hash_node", "node _M_nxt"),
    },
  ),
  row(
    "tree",
    "_Rb_tree",
    "unused, int _M_color, node _M_parent, node _M_left, node _M_right, size _M_node_count",
    {
      empty: [
        [24, self(8)],
        [32, self(8)],
        [16, 0],
      ],
      node: node("_Rb_tree_node", "int _M_color, node _M_parent, node _M_left, node _M_right"),
    },
  ),
  row("string", "string", "text _M_p, size _M_string_length, buffer _M_local_buf _M_allocated_capacity"),
  row("vector", "vector", "element _M_start, element _M_finish, element _M_end_of_storage"),
  row("list", "list", "node _M_next, node _M_prev, size _M_size", {
    empty: [
      [0, self(0)],
      [8, self(0)],
      [16, 0],
    ],
    node: node("_List_node", "node _M_next, node _M_prev"),
  }),
  row("shared_ptr", "shared_ptr", "element _M_ptr, block _M_refcount", {
    block: counts("_Sp_counted_base", 4, "_M_use_count", "_M_weak_count"),
  }),
  row("unique_ptr", "unique_ptr", "element _M_head_impl"),
];

const libcxx = (string: string) => [
  row(
    "hashtable",
    "__hash_table",
    "pointer __bucket_list_, size __bucket_count_, node __first_node_, size __size_, float __max_load_factor_",
    {
      empty: [
        [32, FLOAT_ONE],
        [0, 0],
        [8, 0],
        [16, 0],
        [24, 0],
      ],
      node: node("__hash_node", "node __next_, size __hash_"),
    },
  ),
  row("tree", "__tree", "node __begin_node_, node __end_node_, size __size_", {
    empty: [
      [0, self(8)],
      [8, 0],
      [16, 0],
    ],
    node: node("__tree_node", "node __left_, node __right_, node __parent_"),
  }),
  row("string", "string", string),
  row("vector", "vector", "element __begin_, element __end_, element __end_cap_"),
  row("list", "list", "node __prev_, node __next_, size __size_", {
    empty: [
      [0, self(0)],
      [8, self(0)],
      [16, 0],
    ],
    node: node("__list_node", "node __prev_, node __next_"),
  }),
  row("shared_ptr", "shared_ptr", "element __ptr_, block __cntrl_", {
    block: counts("__shared_weak_count", 8, "__shared_owners_", "__shared_weak_owners_"),
  }),
  row("unique_ptr", "unique_ptr", "element __ptr_"),
];

const MICROSOFT_STRING = "buffer _Buf _Ptr, unused, size _Mysize, size _Myres";

const MICROSOFT = [
  row(
    "hashtable",
    "_Hash",
    "float _Max_bucket_size, node _Myhead, size _Mysize, pointer _Myfirst, pointer _Mylast, pointer _Myend, size _Mask, size _Maxidx",
    {
      empty: [
        [0, FLOAT_ONE],
        [48, 7],
        [56, 8],
      ],
      node: node("_List_node", "node _Next, node _Prev"),
    },
  ),
  row("string", "string", MICROSOFT_STRING, {
    empty: [
      [24, 15],
      [16, 0],
    ],
  }),
  row("wstring", "wstring", MICROSOFT_STRING, {
    empty: [
      [24, 7],
      [16, 0],
    ],
  }),
  row("vector", "vector", "element _Myfirst, element _Mylast, element _Myend"),
  row("tree", "_Tree", "node _Myhead, size _Mysize", {
    emptyHead: [
      [0, self(0)],
      [8, self(0)],
      [16, self(0)],
      [24, 0x101],
    ],
    node: node("_Tree_node", "node _Left, node _Parent, node _Right"),
  }),
  row("list", "list", "node _Myhead, size _Mysize", {
    emptyHead: [
      [0, self(0)],
      [8, self(0)],
    ],
    node: node("_List_node", "node _Next, node _Prev"),
  }),
  row("shared_ptr", "shared_ptr", "element _Ptr, block _Rep", {
    block: counts("_Ref_count_base", 4, "_Uses", "_Weaks"),
  }),
  row("unique_ptr", "unique_ptr", "element _Myptr"),
];

/** One whose marks include another's comes before it. libc++'s string has the members of its long form. */
export const LIBRARY_CLASSES: Readonly<Record<StandardLibrary, readonly LibraryClass[]>> = {
  "libstdc++": GNU,
  "libc++": libcxx("size __cap_, size __size_, text __data_"),
  apple: libcxx("text __data_, size __size_, size __cap_"),
  microsoft: MICROSOFT,
};

/** libstdc++'s strings and lists from before C++11 are other classes, outside the namespace `__cxx11`. */
const TEMPLATES: readonly (readonly [ClassKind, RegExp, isVersioned?: boolean])[] = [
  ["string", /^basic_string<char,/, true],
  ["wstring", /^basic_string<wchar_t,/, true],
  ["vector", /^(vector|_Vector_base)<(?!bool,)/],
  ["tree", /^((multi)?(map|set)|_Rb_tree|__tree|_Tree)</],
  ["list", /^(list|_List_base|__list_imp)</, true],
  ["hashtable", /^(unordered_(multi)?(map|set)|_Hashtable|__hash_table|_Hash)</],
  ["shared_ptr", /^(__)?(shared|weak)_ptr</],
  ["unique_ptr", /^unique_ptr<.*, std::(__\w+::)?default_delete</],
];

/** The class that a name from a symbol stands for. One that is nested in it, such as `vector<int>::iterator`, is none. */
export function libraryClassNamed(library: StandardLibrary, name: string): LibraryClass | undefined {
  const [, version, template = ""] = /^std::(__(?:cxx11|1|ndk1)::)?(.*>)$/.exec(name) ?? [];
  let depth = 0;
  const end = [...template].findIndex((each) => (each === "<" ? ++depth : each === ">" ? --depth : 1) === 0);
  const [kind, , isVersioned] = TEMPLATES.find(([, pattern]) => pattern.test(template)) ?? [];
  if (end !== template.length - 1 || (isVersioned && library === "libstdc++" && !version)) return undefined;
  return LIBRARY_CLASSES[library].find((each) => each.kind === kind);
}
