"""The base model. Like the rest of this folder, it runs both in pyodide and in CPython."""

import copy
import pickle
import random
import unittest

from osteon.errors import InputError
from osteon.model import (
    ArrayType,
    Binary,
    BitField,
    DefinedType,
    Function,
    FunctionAttribute,
    Origin,
    PointerType,
    PrimitiveType,
    StructDefinition,
    StructField,
    Type,
    TypedefDefinition,
    UnionDefinition,
    UnionField,
)
from osteon.tree import Diff

TEXT = """\
Version: 1
Architecture: x86_64
Functions:
  - Entry: "0x900:Code_x86_64"
    Name: first
  - Entry: "0x1000:Code_x86_64"
    Name: second
    StackFrameType:
      Kind: DefinedType
      Definition: "/TypeDefinitions/18446744073709551615-StructDefinition"
TypeDefinitions:
  - ID: 18446744073709551615
    Kind: StructDefinition
    Name: node
    Size: 16
    Fields:
      - Offset: 8
        Name: next
        Type:
          Kind: PointerType
          PointerSize: 8
          PointeeType:
            Kind: DefinedType
            Definition: "/TypeDefinitions/18446744073709551615-StructDefinition"
"""


def integer(size=4):
    return PrimitiveType(primitive_kind="Signed", size=size)


def address(number):
    return f"{number:#x}:Code_x86_64"


class ModelCase(unittest.TestCase):
    def setUp(self):
        self.model = Binary.from_yaml(TEXT)

    def assert_engine_agrees(self):
        """The engine's copy, brought up to date by edits alone, is what a whole upload gives."""
        self.assertEqual(self.model.to_yaml(), self.model.clone().to_yaml())
        self.assertEqual(Binary.from_yaml(self.model.to_yaml()), self.model)


class Values(ModelCase):
    def test_round_trip(self):
        self.assertEqual(self.model.to_yaml(), TEXT)
        self.assertEqual(Binary.from_data(self.model.to_data()), self.model)
        self.assertEqual(self.model.type_definitions[0].id, 2**64 - 1)

    def test_wide_integers_in_data(self):
        model = Binary.from_data({"TypeDefinitions": [{"ID": 2**64 - 3, "Kind": "StructDefinition"}]})
        self.assertEqual(model.type_definitions[0].id, 2**64 - 3)

    def test_messages_larger_than_a_pipe(self):
        self.model.functions[0].comment = "é\U0001f600\n" * 200_000
        self.assert_engine_agrees()

    def test_defaults(self):
        function = Function()
        self.assertIs(function.origin, Origin.User)
        self.assertEqual((function.name, function.prototype, function.signature.arguments), ("", None, []))
        self.assertEqual(function.to_data(), {"Entry": ""})

    def test_wrong_values_change_nothing(self):
        function, struct = self.model.functions[0], self.model.type_definitions[0]
        for node, name, value, error in [
            (function, "name", 3, TypeError),
            (function, "name", None, TypeError),
            (function, "entry", "main", ValueError),
            (function, "entry", address(0x1000), ValueError),
            (function, "origin", "Nobody", ValueError),
            (function, "origin", FunctionAttribute.Invalid, TypeError),
            (function, "prototype", struct, TypeError),
            (function, "exported_names", "abc", TypeError),
            (function, "exported_names", ["abc", 1], TypeError),
            (function, "nmae", "x", AttributeError),
            (struct, "size", -1, ValueError),
            (struct, "size", 2**64, ValueError),
            (struct, "size", True, TypeError),
            (struct, "size", 1.0, TypeError),
            (struct, "kind", "UnionDefinition", AttributeError),
            (struct, "fields", [StructField(), StructField()], ValueError),
        ]:
            with (
                self.subTest(name=name, value=value),
                self.assertRaisesRegex(error, "^/Functions|^/TypeDefinitions|did you mean"),
            ):
                setattr(node, name, value)
        self.assertEqual(self.model.to_yaml(), TEXT)

    def test_constructors_check(self):
        self.assertRaisesRegex(TypeError, "did you mean 'name'", Function, nam="x")
        self.assertRaisesRegex(TypeError, "abstract", Type)

    def test_errors_give_line_and_path(self):
        with self.assertRaisesRegex(InputError, r"m.yml:3:.*/Functions/.*Nmae"):
            Binary.from_yaml("Functions:\n- Entry: 0x10:Code_x86_64\n  Nmae: x\n", "m.yml")

    def test_clones_and_pickles_are_equal_and_apart(self):
        for duplicate in (
            self.model.clone(),
            copy.deepcopy(self.model),
            pickle.loads(pickle.dumps(self.model)),
        ):
            self.assertEqual(duplicate, self.model)
            duplicate.type_definitions[0].fields[0].name = "other"
            self.assertNotEqual(duplicate, self.model)
            self.assertIs(duplicate.functions[1].stack_frame_type.definition, duplicate.type_definitions[0])
        self.assertEqual(self.model.to_yaml(), TEXT)

    def test_reprs_are_short(self):
        self.assertEqual(
            repr(self.model), "Binary(architecture=Architecture.x86_64, functions=[2], type_definitions=[1])"
        )
        self.assertLess(len(repr(Function(name="x" * 1000))), 100)

    def test_an_owned_node_is_copied(self):
        first, second = self.model.functions
        first.stack_frame_type = second.stack_frame_type
        first.stack_frame_type.is_const = True
        self.assertFalse(second.stack_frame_type.is_const)
        pointer = PointerType()
        pointer.pointee_type = pointer
        self.assertIsNone(pointer.pointee_type.pointee_type)

    def test_a_base_function_has_no_project(self):
        self.assertFalse(hasattr(self.model.functions[0], "get_artifact"))


class Lists(ModelCase):
    def test_look_ups(self):
        functions = self.model.functions
        self.assertIs(functions["4096:Code_x86_64"], functions[1])
        self.assertIs(functions.named("second"), functions[-1])
        self.assertIsNone(functions.get(address(1)))
        self.assertRaisesRegex(KeyError, "did you mean 'second'", functions.named, "secnod")
        definitions = self.model.type_definitions
        self.assertIs(definitions.get(2**64 - 1), definitions[2**64 - 1, "StructDefinition"])
        self.assertIsNone(definitions.get(2**64 - 1, "UnionDefinition"))

    def test_a_key_edit_moves_the_element(self):
        first = self.model.functions[0]
        first.entry = address(0x2000)
        self.assertEqual([each.name for each in self.model.functions], ["second", "first"])
        self.assertIs(self.model.function_at(0x2000), first)
        self.assertIsNone(self.model.function_at(0x900))
        self.assert_engine_agrees()

    def test_references_follow_a_key_edit(self):
        node = self.model.type_definitions[0]
        node.id = 7
        self.assertIs(self.model.functions[1].stack_frame_type.definition, node)
        self.assertEqual(self.model.to_yaml(), TEXT.replace("18446744073709551615", "7"))

    def test_new_definitions_are_numbered(self):
        model = Binary()
        model.type_definitions.add(StructDefinition(size=1))
        late = StructDefinition(size=2)
        function = model.functions.add(
            Function(entry=address(1), stack_frame_type=DefinedType(definition=late))
        )
        self.assertRaisesRegex(ValueError, "never added", model.to_yaml)
        self.assertEqual(model.type_definitions.add(late).id, 1)
        self.assertIs(function.stack_frame_type.definition, late)
        self.assertIn("/TypeDefinitions/1-StructDefinition", model.to_yaml())

    def test_numbering_wraps_around(self):
        added = [self.model.type_definitions.add(StructDefinition()).id for _ in range(3)]
        self.assertEqual(added, [0, 1, 2])

    def test_a_removed_target_dangles(self):
        use = self.model.functions[1].stack_frame_type
        self.model.type_definitions.remove(use.definition)
        self.assertIsNone(use.definition)
        self.assertIn(f"{use.model_path()}/Definition", [problem.path for problem in self.model.verify()])

    def test_a_map_has_the_operators_of_a_dict(self):
        metadata = self.model.metadata
        metadata |= {"b": 1, "a": 2}
        self.assertEqual(list(reversed(self.model.metadata)), ["b", "a"])
        self.assertEqual(metadata | {"a": 3}, {"a": 3, "b": 1})
        self.assertEqual({"a": 3} | metadata, metadata.copy())

    def test_scalar_lists(self):
        function = self.model.functions[0]
        function.attributes = [FunctionAttribute.ReturnsTwice, "NoReturn", "NoReturn"]
        self.assertEqual(function.attributes, [FunctionAttribute.NoReturn, FunctionAttribute.ReturnsTwice])
        function.signature.arguments += ["rsi:8", "rdi:8"]
        function.signature.arguments.reverse()
        self.assertEqual(function.signature.arguments, ["rdi:8", "rsi:8"])
        self.assert_engine_agrees()

    def test_random_edits_reach_the_engine_and_come_back(self):
        draw = random.Random(1)
        follower = Binary.from_yaml(TEXT)
        for _ in range(60):
            held = {function.entry: function for function in follower.functions}
            for _ in range(draw.randrange(6)):
                try:
                    random_edit(self.model, draw)
                except ValueError as refusal:
                    self.assertIn("already has", str(refusal))
            self.assert_engine_agrees()
            follower.apply(follower.diff(self.model))
            self.assertEqual(follower, self.model)
            for function in follower.functions:
                self.assertIs(held.get(function.entry, function), function)


def random_edit(model, draw):
    number = draw.randrange(8)
    function = draw.choice([*model.functions, Function()])
    struct = draw.choice(model.type_definitions)
    match draw.randrange(9):
        case 0:
            model.functions.add(Function(entry=address(number)))
        case 1:
            model.functions.delete(function.entry)
        case 2:
            function.entry = address(number)
        case 3:
            function.stack_frame_type = draw.choice([None, integer(), DefinedType(definition=struct)])
        case 4:
            model.type_definitions.add(StructDefinition(id=number + 1))
        case 5:
            struct.id = number + 1
        case 6:
            struct.fields.add(StructField(offset=number, type=DefinedType(definition=struct)))
        case 7:
            model.functions = [each for each in model.functions if draw.random() < 0.8]
        case _:
            model.imported_libraries.add(f"lib/{number}")
            function.signature.results.append("rax:8")


class Changes(ModelCase):
    def test_get(self):
        self.assertEqual(self.model.get("/Functions/2304:Code_x86_64/Name"), "first")
        self.assertIs(self.model.get("/TypeDefinitions/18446744073709551615"), self.model.type_definitions[0])
        self.assertRaisesRegex(InputError, "no element", self.model.get, "/Functions/0x1:Code_x86_64")

    def test_a_diff_applies_whole_or_not_at_all(self):
        edited = self.model.clone()
        edited.functions[0].name = "a"
        edited.functions[1].name = "b"
        diff = Diff.from_yaml(self.model.diff(edited).to_yaml())
        self.assertEqual(diff.changes[0], ("/Functions/0x900:Code_x86_64/Name", "first", "a"))
        self.model.functions[1].name = "in the way"
        self.assertRaises(InputError, self.model.apply, diff)
        self.assertEqual(self.model.functions[0].name, "first")
        edited.apply(diff.invert())
        self.assertEqual(edited.to_yaml(), TEXT)

    def test_merge(self):
        ours, theirs = self.model.clone(), self.model.clone()
        ours.functions[0].name, theirs.functions[0].name, theirs.functions[1].name = "a", "b", "c"
        merged, conflicts = Binary.merge(self.model, ours, theirs)
        self.assertEqual([each.name for each in merged.functions], ["a", "c"])
        self.assertEqual([each.path for each in conflicts], ["/Functions/0x900:Code_x86_64/Name"])


class Mixins(ModelCase):
    def test_sizes(self):
        union = UnionDefinition(fields=[UnionField(type=ArrayType(element_count=3, element_type=integer()))])
        self.assertEqual(
            DefinedType(
                definition=TypedefDefinition(underlying_type=DefinedType(definition=union))
            ).byte_size(),
            12,
        )
        loop = TypedefDefinition()
        loop.underlying_type = DefinedType(definition=loop)
        self.assertEqual((loop.byte_size(), loop.resolved()), (0, None))

    def test_holes(self):
        struct = self.model.type_definitions[0]
        struct.size = 24
        struct.bit_fields.add(BitField(bit_offset=9, bit_size=8, type=integer()))
        self.assertEqual(struct.holes(), [(0, 1), (3, 5), (16, 8)])
