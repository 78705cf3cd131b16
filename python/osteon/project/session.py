"""The calls that a project and the entities of its model share."""

import os
from collections.abc import Iterable
from typing import Any

from osteon import _engine
from osteon.artifacts import Artifact, Options
from osteon.errors import InputError
from osteon.tree import Node, Root

Entity = Node | str | int
"""An entity itself, its name in the model or in C, its address, or its path."""

_CONFIG_FLAG = "-Oconfig="


class Session:
    def __init__(self, model: Root) -> None:
        self._model = model
        self._link = model._linked()
        vars(model)["_session"] = self

    def call(self, method: str, /, **arguments: object) -> Any:
        return self._link.call(method, **arguments)

    def handle(self) -> int:
        return self._link.push()[1]

    def artifact(self, name: str, entities: Iterable[Entity], options: Options) -> Artifact[Any]:
        if unknown := options.keys() - Options.__optional_keys__:
            raise TypeError(f"no artifact has the option {min(unknown)!r}")
        settings: dict[str, object] = dict(options)
        settings["callTree"] = settings.pop("call_tree", False)
        if (tags := options.get("hide")) is not None:
            settings["hide"] = [tags] if isinstance(tags, str) else list(tags)
        if (path := options.get("path")) is not None:
            settings["path"] = os.path.abspath(path)
        if (flags := options.get("optimisation")) is not None:
            settings["optimisation"] = [
                _anchored(flag) for flag in ([flags] if isinstance(flags, str) else flags)
            ]
        chosen = [self.spell(entity) for entity in entities]
        return Artifact(self.call("artifact", name=name, entities=chosen, options=settings), self)

    def spell(self, entity: Entity) -> str:
        """An entity as the engine looks it up."""
        if isinstance(entity, Node):
            if entity._top() is not self._model:
                raise InputError(f"this {type(entity).__name__} is not part of this project's model")
            return entity.model_path()
        return entity if isinstance(entity, str) else hex(entity)


def session_of(node: Node) -> Session:
    session: Session | None = vars(node._top()).get("_session")
    if session is None:
        raise InputError(f"this {type(node).__name__} is not part of an open project's model")
    return session


def _anchored(flag: str) -> str:
    """The engine does not follow Python's working directory."""
    if not flag.startswith(_CONFIG_FLAG):
        return flag
    return _CONFIG_FLAG + _engine.path_for(flag.removeprefix(_CONFIG_FLAG))
