import { expect, test } from "vitest";
import { symbolIdentifier, typeIdentifier } from "../../src/c/names/qualified.ts";

const STRING = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >";

test.each([
  [`${STRING}::append`, "std__string__append"],
  [`${STRING}::~basic_string`, "std__string__destroy"],
  ["std::__1::basic_ostream<wchar_t,std::__1::char_traits<wchar_t> >::flush", "std__wostream__flush"],
  [`std::vector<${STRING} >::_M_realloc_insert<int const&>`, "std__vector__M_realloc_insert"],
  ["std::operator<< <std::char_traits<char> >", "std__operator_lt_lt"],
  ["geo::Shape::operator->", "geo__Shape__operator_sub_gt"],
  ["geo::Shape::operator()", "geo__Shape__operator_call"],
  ["(anonymous namespace)::parse(int)::{lambda(char)#1}::operator()", "parse__lambda_1__operator_call"],
  ["vtable for geo::Shape", "vtable_for_geo__Shape"],
  ["A::f.isra.0", "A__f_isra_0"],
  ["<T as core::fmt::Debug>::fmt", "T_as_core__fmt__Debug__fmt"],
  ["swap<int>", "swap"],
  ["operator new", "operator_new"],
  ["_plain", "_plain"],
])("the function %s is %s", (name, identifier) => {
  expect(symbolIdentifier(name)).toBe(identifier);
});

test.each([
  [STRING, "std_string"],
  ["std::list<int>", "std_list_int"],
  [
    `std::map<int, ${STRING}, std::less<int>, std::allocator<std::pair<int const, char> > >`,
    "std_map_int_std_string",
  ],
  ["std::allocator<std::allocator<int> >", "std_allocator_std_allocator_int"],
])("the type %s is %s", (name, identifier) => {
  expect(typeIdentifier(name)).toBe(identifier);
});
