"""A project for any schema: a model in a file, with commits, undo and cached artifacts."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable
from typing import Any, Generic, NoReturn, TypeVar, cast

from osteon import _engine
from osteon.errors import ConflictError, EngineError, InputError
from osteon.tree import Node, Root
from osteon.tree.root import Path

__all__ = ["ConflictError", "ModelProject", "cached", "open_project", "project_of"]

Model = TypeVar("Model", bound=Root, covariant=True)
Method = TypeVar("Method", bound=Callable[..., object])

_MOST_RESULTS = 1024


class ModelProject(Generic[Model]):
    """A model tied to where it is stored. Make one with `open_project`."""

    def __init__(self, model: Model) -> None:
        self.model = model
        """Edit it freely: artifacts follow at once, and `commit` stores it."""

    def commit(self, *, author: str | None = None) -> None:
        """Verifies the model and stores it, all or nothing.

        What others have stored meanwhile is merged in. If they changed the same attribute, this raises
        `ConflictError`. An `author` is recorded with the changes.
        """
        self._store("commit", author=author)

    def revert(self) -> None:
        """Goes back to the stored model."""
        self.model._linked().call("revert")

    def undo(self, *, author: str | None = None, all: bool = False) -> None:
        """Takes back the last commit, by any process, with any analyses after it. It stores the result.

        With an `author`, it is the last of theirs, or `all` of them, and others' later commits stay.
        """
        self._store("undo", author=author, all=all)

    def redo(self) -> None:
        """Makes again what `undo` took back, unless there has been another edit since."""
        self._store("redo")

    def __reduce__(self) -> NoReturn:
        raise TypeError("an open project cannot be pickled: send its path, or its model")

    def _store(self, method: str, /, **arguments: object) -> Any:
        """Calls a method of the engine's that writes the project."""
        link = self.model._linked()
        link.push()
        # The new engine takes the whole model as edited, and would undo what others have stored since.
        if link.was_reopened:
            raise EngineError(
                "this project was opened by another process, or its engine has died, so it cannot be "
                "stored from here; open it again"
            )
        return link.call(method, **arguments)


def open_project(root: type[Model], path: Path) -> ModelProject[Model]:
    """Opens a YAML file as a model of the class `root`, which may be of either layer.

    An older version is migrated, and the file stays as it is until an edit is committed.
    """
    given: object = root
    if not (isinstance(given, type) and issubclass(given, Root)):  # pyright: ignore[reportUnnecessaryIsInstance]
        raise TypeError(f"open_project takes the class of a schema's root and then a path, not {root!r}")
    request = {"schema": root._schema.name(), "path": _engine.path_for(path)}

    def opener(engine: Any) -> Any:
        return engine.call("openModelProject", **request)

    return ModelProject(root._open(opener, opener))


def project_of(node: Node) -> ModelProject[Root]:
    """The project whose model holds a node. If none is open on that model, its methods raise `InputError`."""
    model = node._top()._as_model()
    if model is None:
        raise InputError(f"this {type(node).__name__} is not part of an open project's model")
    return ModelProject(model)


def cached(method: Method) -> Method:
    """Keeps what a mixin's method gives, such as `get_artifact`, until the model changes. Callers share it.

    Nothing is kept for a node outside a model, or for arguments that are not plain data.
    """

    @functools.wraps(method)
    def recall(node: Node, /, *arguments: object, **options: object) -> object:
        model = node._top()._as_model()
        try:
            key = (method, id(node), _frozen([arguments, options]))
        except TypeError:
            model = key = None
        if model is None:
            return method(node, *arguments, **options)
        results = _results_of(model)
        # Each entry holds its node, so that no other node can get its `id`.
        entry = results.pop(key, None) or (method(node, *arguments, **options), node)
        results[key] = entry
        if len(results) > _MOST_RESULTS:
            del results[next(iter(results))]
        return entry[0]

    return cast("Method", recall)


def _results_of(model: Root) -> dict[Hashable, tuple[object, Node]]:
    """The results that hold for the model as it is now, with the one used longest ago first."""
    link = model._linked()
    state = (link.push(), link._revision)
    if vars(model).get("_results_state") != state:
        vars(model).update(_results_state=state, _results={})
    return cast("dict[Hashable, tuple[object, Node]]", vars(model)["_results"])


def _frozen(value: Any) -> Hashable:
    """Plain data as a key, in which `1`, `1.0` and `True` differ."""
    kind: object = value.__class__
    if kind is dict:
        return (kind, *map(_frozen, value.items()))
    if kind is list or kind is tuple:
        return (kind, *map(_frozen, value))
    if value is None or isinstance(value, str | bytes | int | float):
        return (kind, value)
    raise TypeError(value)
