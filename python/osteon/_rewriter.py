"""A function on its way through a pass. src/project/plugins/run-pass.ts checks and makes the edits."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, cast

from osteon import _engine
from osteon._answers import bind, session_behind
from osteon.errors import InputError
from osteon.tree import Node

if TYPE_CHECKING:
    from osteon.code import Block, FunctionCode, Value
    from osteon.model.project import Binary, Function, GlobalVariable


class Rewriter:
    """Edits take effect when the pass returns, so `code` never changes."""

    def __init__(self, number: int, function: Function) -> None:
        self._number = number
        self.function = function
        self.model = cast("Binary", function._top())
        """A pass may read it, but not change it. Its accessors show the code without any plug-in's passes."""

    @cached_property
    def code(self) -> FunctionCode:
        """The optimised code, as earlier passes left it. Its values have no types or fields yet."""
        from osteon.code import Code

        data = _engine.current().call("rewriterCode", rewriter=self._number)
        return bind(Code._wrap({"Functions": [data]}), session_behind(self.model)).functions[0]

    def replace(self, value: Value, by: Value | int | Function | GlobalVariable) -> None:
        """Gives all uses of an instruction or a parameter to another value, a number, or an entity's address.

        An instruction with an effect, such as a call, stays unless it is removed too.
        """
        self._edit("replace", value, by)

    def remove(self, instruction: Value) -> None:
        """Deletes an instruction, such as a store or a call. It must have no uses left."""
        self._edit("remove", instruction)

    def decide(self, branch: Value, outcome: bool | Block) -> None:
        """Makes a branch or a switch always go to one successor. For a branch, a bool is its condition."""
        self._edit("decide", branch, outcome)

    def name(self, instruction: Value, name: str) -> None:
        """Gives an instruction's result a variable of this name in C, unless the model names that."""
        self._edit("name", instruction, name)

    def comment(self, instruction: Value, text: str) -> None:
        """Puts a comment before the instruction's statement in C, or where that was."""
        self._edit("comment", instruction, text)

    def _edit(self, edit: str, *operands: object) -> None:
        spelled = [self._spell(operand) for operand in operands]
        _engine.current().call("rewriterEdit", rewriter=self._number, edit=edit, operands=spelled)

    def _spell(self, operand: object) -> object:
        from osteon.code import Block, Value

        if isinstance(operand, Value | Block):
            if operand._top() is not self.code._top():
                raise InputError(f"this {type(operand).__name__} is not part of the rewriter's code")
            return {"value" if isinstance(operand, Value) else "block": operand.index}
        if isinstance(operand, Node):
            return {"entity": operand.model_path()}
        if isinstance(operand, bool | str):
            return operand
        if isinstance(operand, int):
            return {"integer": str(int(operand))}
        raise TypeError(f"a rewriter takes no {type(operand).__name__}")
