"""Paths, and references by path.

A reference that came from the engine stays a path, which costs nothing until it is read. Before a key
changes, every path is exchanged for its target, so that references follow the edit.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from osteon.tree.node import Node

if TYPE_CHECKING:
    from osteon.tree.fields import Field, ReferenceField
    from osteon.tree.root import Root
    from osteon.tree.schema import Struct


def key_step(parts: list[str]) -> str:
    """A key as a path spells it. src/tree/keys.ts defines the escapes."""
    *leading, last = (part.replace("~", "~0").replace("/", "~1") for part in parts)
    return "-".join([*(part.replace("-", "~2") for part in leading), last])


def key_parts(step: str, count: int) -> list[str]:
    parts = step.split("-", count - 1)
    if "~" not in step:
        return parts
    return [part.replace("~2", "-").replace("~1", "/").replace("~0", "~") for part in parts]


class Targets:
    """Finds the nodes of one model by their canonical paths."""

    def __init__(self, root: Root) -> None:
        self._root = root
        self._known: dict[str, Node] = {}
        self.has_paths = True
        """Whether any reference in the model may still be a path."""

    def find(self, path: str) -> Node | None:
        found = self._known.get(path)
        if found is None or found._top() is not self._root:
            found = self.value_at(path)
            if not isinstance(found, Node):
                return None
            # A position can change with no notice, so only what is found by keys alone is remembered.
            if found._is_placed_by_keys():
                self._known[path] = found
        return found

    def value_at(self, path: str) -> Any:
        value: Any = self._root
        for step in path.split("/")[1:]:
            if isinstance(value, Node):
                field = value._struct.by_wire.get(step)
                value = field and field.get(value)
            else:
                value = value._at_step(step) if hasattr(value, "_at_step") else None
        return value

    def forget(self, node: Node) -> None:
        if self._known and node._struct.holds_targets:
            self._known.pop(node.model_path(), None)

    def prepare_move(self) -> None:
        """Call before the path of a possible target changes."""
        if self.has_paths:
            self._bind_all()
        self._known.clear()
        self._root._note_edit_of_all()

    def _bind_all(self) -> None:
        for node in self._root._wrapped(read_all=True):
            for field in node._struct.references:
                held = node._data.get(field.wire)
                if isinstance(held, str) and (target := self.find(held)) is not None:
                    node._data[field.wire] = target
        self.has_paths = False


def prepare_move(owner: Node, moving: Struct) -> None:
    model = owner._top()._as_model()
    if model is not None and any(struct.holds_targets for struct in moving.concrete.values()):
        model._targets.prepare_move()


def follow(referrer: Node, field: ReferenceField, held: Node | str) -> Node | None:
    """The target in the referrer's model if there is one, and otherwise the node that it was given."""
    model = referrer._model()
    if isinstance(held, str):
        given, path = None, held
    elif model is None or held._top() is model or _is_new(held):
        return held
    else:
        given, path = held, path_of(held)
    found = None if model is None else model._targets.find(path)
    return found if found is not None and found._struct.name in field.struct.concrete else given


def path_of(target: Node) -> str:
    """How a reference spells its target. For one outside any model, that is where it would go."""
    top = target._top()
    if top._as_model() is not None:
        return target.model_path()
    home = top._schema.root.list_for(top._struct)
    place = (
        top._former_path or f"/{home.wire if home else top._struct.name}/{top._struct.key_text(top._data)}"
    )
    return place if top is target else place + target.model_path()


def stored_path(referrer: Node, field: Field, target: Node) -> str:
    """`path_of`, for plain data."""
    path = path_of(target)
    if target._top()._as_model() is None:
        # Its key may change before it is added, so the engine has to hear of this reference again.
        referrer._touch(field)
        model = referrer._model()
        if _is_new(target) and model is not None and model._targets.find(path) is not None:
            raise ValueError(f"{referrer.model_path()}/{field.wire}: {target!r} was never added to the model")
    return path


def _is_new(node: Node) -> bool:
    """Whether it gets its identity only when it is added, and so stands for no other node."""
    return node._struct.is_unnumbered(node._data) and node._model() is None
