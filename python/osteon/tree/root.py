"""A whole model. Reading, writing, verifying and comparing one are the engine's work."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cached_property
from typing import Self, TypeVar, cast, overload

from osteon import _engine
from osteon.tree.diffs import Conflict, Diff, Merge, Problem, exact
from osteon.tree.fields import Field, Unfetched
from osteon.tree.link import Link, Opener
from osteon.tree.node import Data, Node, PlainData
from osteon.tree.references import Targets
from osteon.tree.scalars import require

Path = str | os.PathLike[str]
Found = TypeVar("Found")


class Root(Node):
    """A node of a schema's root struct."""

    _link = None

    @classmethod
    def from_yaml(cls, text: str, file: str | None = None) -> Self:
        """Reads YAML text, which messages call `file`. An older version is migrated."""
        require(str, text)
        return cls._open(lambda engine: engine.call("open", schema=cls._schema.name(), text=text, file=file))

    @classmethod
    def load(cls, path: Path) -> Self:
        """Reads a YAML file. An older version is migrated, and the file is left as it is."""
        file = _engine.path_for(path)
        return cls._open(lambda engine: engine.call("open", schema=cls._schema.name(), file=file))

    @classmethod
    def from_data(cls, data: Mapping[str, object]) -> Self:
        """Reads plain data, which has the shape of the file."""
        return cls._open(lambda engine: engine.call("open", schema=cls._schema.name(), data=exact(data)))

    @classmethod
    def merge(cls, base: Root, ours: Root, theirs: Root) -> Merge[Self]:
        """Joins two models that grew from `base`. Where they conflict, the result has what `ours` has."""
        with _engine.lock:
            sides = {"base": base, "ours": ours, "theirs": theirs}
            handles = {side: require(Root, model)._linked().push()[1] for side, model in sides.items()}
            engine = _engine.current()
            merged = engine.call("merge", **handles)
            conflicts = [Conflict(each["path"], each["message"]) for each in merged["conflicts"]]
            return Merge(cls._opened(engine, merged["opened"]), conflicts)

    def to_yaml(self) -> str:
        return cast("str", self._linked().call("toYaml"))

    def save(self, path: Path) -> None:
        """Writes a YAML file, whole or not at all."""
        self._linked().call("save", file=_engine.path_for(path))

    def to_data(self) -> dict[str, PlainData]:
        return {"Version": self._schema.descriptor["version"], **super().to_data()}

    def verify(self) -> list[Problem]:
        """Every problem of the model; none if it is sound."""
        return [Problem(each["path"], each["message"]) for each in self._linked().call("verify")]

    @overload
    def get(self, path: str) -> object: ...
    @overload
    def get(self, path: str, kind: type[Found]) -> Found: ...
    def get(self, path: str, kind: type[object] = object) -> object:
        """What is at a path, which must be of `kind`. A path that leads nowhere is an `InputError`."""
        canonical: str = self._linked().call("locate", path=require(str, path))
        return require(kind, self if canonical == "/" else self._targets.value_at(canonical))

    def diff(self, other: Root) -> Diff:
        """The changes that turn this model into `other`."""
        with _engine.lock:
            return Diff(self._linked().call("diff", other=require(Root, other)._linked().push()[1]))

    def apply(self, diff: Diff) -> None:
        """Makes all the changes of a diff, or raises `InputError` and makes none."""
        self._linked().call("apply", **require(Diff, diff)._source)

    @classmethod
    def _open(cls, opener: Opener, reopen: Opener | None = None) -> Self:
        engine = _engine.current()
        return cls._opened(engine, opener(engine), reopen)

    @classmethod
    def _opened(cls, engine: _engine.Engine, opened: Data, reopen: Opener | None = None) -> Self:
        lists = {wire: Unfetched(length) for wire, length in opened["lengths"].items()}
        fields = {wire: data for wire, data in opened["fields"].items() if data is not None}
        root = cls._wrap({**fields, **lists})
        root._link = Link(root, reopen or cls._open_empty)
        root._link.attach(engine, opened)
        return root

    @classmethod
    def _open_empty(cls, engine: _engine.Engine) -> Data:
        return cast("Data", engine.call("open", schema=cls._schema.name()))

    @cached_property
    def _targets(self) -> Targets:
        return Targets(self)

    def _as_model(self) -> Root:
        return self

    def _is_in_use(self) -> bool:
        return self._link is not None or super()._is_in_use()

    def _linked(self) -> Link:
        # A root's struct may also be nested in a model, and edits are tracked only at the top.
        if self._link is None or self._place:
            self._link = Link(self, self._open_empty)
        return self._link

    def _fetch(self, field: Field) -> list[Data]:
        self._targets.has_paths = True
        return self._linked().fetch(field)

    def _fetch_all(self) -> None:
        for wire, held in list(self._data.items()):
            if isinstance(held, Unfetched):
                self._struct.by_wire[wire].read(self)

    def _note_edit(self, field: Field, element: Node | None) -> None:
        if self._link is None:
            return
        if element is not None and field.is_sent_by_element:
            self._link.note_element(element, is_gone=False)
        else:
            self._link.note_field(field)

    def _note_edit_of_all(self) -> None:
        for field in self._struct.fields:
            self._note_edit(field, None)

    def _note_removal(self, field: Field, element: Node) -> None:
        if self._place or not field.is_sent_by_element:
            self._touch(field)
        elif self._link is not None:
            self._link.note_element(element, is_gone=True)
