"""Code and answers are models of their own, which name the entities of a binary's model by path."""

from __future__ import annotations

import base64
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, TypeVar

from osteon.errors import InputError
from osteon.tree import Node, Root

if TYPE_CHECKING:
    from osteon.project.session import Session

Answer = TypeVar("Answer", bound=Root)

# src/project/protocol/question-methods.ts writes these.
_UNPACKERS: dict[str, Any] = {"an int": int, "a float": float, "some bytes": base64.b64decode}


class Placed(Node):
    """Is equal to whatever stands at the same place in the program, whichever answer that came in."""

    def _where(self) -> Hashable:
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Placed) and self._struct is other._struct and self._where() == other._where()

    def __hash__(self) -> int:
        return hash(self._where())


def session_behind(node: Node) -> Session:
    session: Session | None = vars(node._top()).get("_session")
    if session is None:
        raise InputError(f"this {type(node).__name__} does not come from an open project")
    return session


def ask(node: Node, question: str, *parameters: object) -> Any:
    """The questions are those of mixins/project/questions.ts."""
    return session_behind(node).call("ask", question=question, parameters=parameters)


def ask_model(node: Node, root: type[Answer], question: str, *parameters: object) -> Answer:
    return bind(root._wrap(ask(node, question, *parameters)), session_behind(node))


def bind(answer: Answer, session: Session) -> Answer:
    """Gives the answer, whose paths now lead into the session's model."""
    vars(answer)["_session"] = session
    return answer


def unpack(data: Any) -> Any:
    """A value with the numbers and bytes that JSON cannot hold."""
    if type(data) is list:
        return [unpack(item) for item in data]  # pyright: ignore[reportUnknownVariableType]
    if not hasattr(data, "items"):
        return data
    for name, unpacker in _UNPACKERS.items():
        if name in data:
            return unpacker(data[name])
    return {name: unpack(value) for name, value in data.items()}


def owner_of(node: Node) -> Any:
    if node._place is None:
        raise InputError(f"this {type(node).__name__} is a copy, which has lost its place")
    return node._place[0]


def entity_at(node: Node, path: str | None) -> Any:
    """None for an empty path, or if the model has nothing there."""
    return session_behind(node)._model._targets.find(path) if path else None


def required_at(node: Node, path: str) -> Any:
    found = entity_at(node, path)
    if found is None:
        raise InputError(f"{path} is no longer in the model")
    return found


def function_at(node: Node, entry: int) -> Any:
    model: Any = session_behind(node)._model
    return required_at(node, f"/Functions/{model.code_address(entry)}")
