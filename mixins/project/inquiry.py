"""The questions that a project's model answers about its code and data."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from osteon._answers import ask, ask_model, entity_at, required_at, session_behind, unpack
from osteon.answers import Flows, InitialValue
from osteon.tree import Node

if TYPE_CHECKING:
    from collections.abc import Iterable

    from osteon.artifacts import Listing
    from osteon.code import FunctionCode, Value
    from osteon.disassembly import Instruction
    from osteon.model.project import DynamicFunction, Function
    from osteon.query import Answer, Call, CallValue, Reference
    from osteon.rows import SearchRow
    from osteon.syntax import FunctionSyntax

# The packages of the answers are imported when they are first needed, to keep the start quick.


def _answer(node: Node, question: str, *parameters: object) -> Answer:
    from osteon.query import Answer

    return ask_model(node, Answer, question, *parameters)


def _spell(asker: Node, subject: Node | str | int) -> str:
    return session_behind(asker).spell(subject)


def _place_of(model: Node, end: object) -> list[object]:
    from osteon.code import Value
    from osteon.query import CallValue

    if isinstance(end, CallValue):
        return [_spell(model, end.function), hex(end.address), end.position]
    if isinstance(end, Value):
        return [
            _spell(model, end.function),
            end.index,
            end.opcode,
            "" if end.address is None else str(end.address),
        ]
    raise TypeError(f"a {type(end).__name__} is no argument or result of a call, and no value of code()")


class ProgramInquiryMixin(Node):
    def search(self, query: str = "") -> Listing[SearchRow]:
        """What has all the words in its name or its text, or lies at an address."""
        return cast("Listing[SearchRow]", session_behind(self).artifact("search", [query], {}))

    def calls(self) -> list[Call]:
        """Every call in the program."""
        return list(_answer(self, "callsIn").calls)

    def calls_to(self, callee: Node | str | int) -> list[Call]:
        """With tail calls, and calls through pointers known to lead there. An unknown name has none."""
        return list(_answer(self, "callsTo", _spell(self, callee)).calls)

    def function_containing(self, address: int) -> Function | None:
        """The function whose code holds an address."""
        return cast("Function | None", entity_at(self, ask(self, "functionContaining", hex(address))))

    def references_to(self, target: Node | str | int) -> list[Reference]:
        """To an entity, an address, or a name such as `main` or `node.next`; also through tables in data."""
        return list(_answer(self, "references", _spell(self, target)).references)

    def references_to_string(self, text: str) -> list[Reference]:
        """To every copy of just this text."""
        return list(_answer(self, "referencesToString", text).references)

    def flows(
        self,
        sources: Iterable[CallValue | Value],
        sinks: Iterable[CallValue | Value],
        *,
        budget: int | None = None,
    ) -> Flows:
        """One flow for each source and each sink that its data reaches. `budget` limits the steps."""
        ends = list(sources), list(sinks)
        answer = _answer(self, "flows", *([_place_of(self, end) for end in each] for each in ends), budget)
        vars(answer).update(_sources=ends[0], _sinks=ends[1])
        return Flows(answer.flows, answer.limits)

    def read(self, address: int, size: int) -> bytes:
        """The bytes as the loader leaves them. Those from another library are as the file has them."""
        return cast("bytes", unpack(ask(self, "read", hex(address), size)))

    def read_pointer(self, address: int) -> int | None:
        """None if it comes from another library."""
        return cast("int | None", unpack(ask(self, "readPointer", hex(address))))

    def read_string(self, address: int) -> str | None:
        """None unless text that ends in a zero is there."""
        return cast("str | None", ask(self, "readString", hex(address)))


class FunctionInquiryMixin(Node):
    def code(self) -> FunctionCode:
        """Its blocks and values, in SSA form and with their types."""
        from osteon.code import Code

        return ask_model(self, Code, "describe", "code", self.model_path()).functions[0]

    def syntax(self) -> FunctionSyntax:
        """Its C, as a tree."""
        from osteon.syntax import Syntax

        return ask_model(self, Syntax, "describe", "syntax", self.model_path()).functions[0]

    def instructions(self) -> list[Instruction]:
        """Its machine code."""
        from osteon.disassembly import Disassembly

        listing = ask_model(self, Disassembly, "describe", "disassemble", self.model_path())
        return list(listing.functions[0].instructions)

    def calls(self) -> list[Call]:
        """The calls that it makes."""
        return list(_answer(self, "callsIn", self.model_path()).calls)

    def callees(self) -> list[Function | DynamicFunction]:
        """What those are known to reach, each once."""
        return [required_at(self, path) for path in ask(self, "callees", self.model_path())]

    def call_tree(self) -> list[Function]:
        """Itself, and then all the binary's functions that it calls at any depth, nearest first."""
        return [required_at(self, path) for path in ask(self, "callTree", self.model_path())]


class CalleeInquiryMixin(Node):
    def callers(self) -> list[Function]:
        """The functions that are known to call it, each once."""
        return [required_at(self, path) for path in ask(self, "callers", self.model_path())]


class UsesMixin(Node):
    def uses(self) -> list[Reference]:
        """Every reference to it. An access that covers several fields is a use of each."""
        return list(_answer(self, "references", self.model_path()).references)


class VariableInquiryMixin(Node):
    def value(self) -> InitialValue:
        """What it starts as, by its type. With no type, its bytes."""
        return cast("InitialValue", unpack(ask(self, "value", self.model_path())))
