"""Keeps a root in step with its twin in the engine.

The root's lists of structs cross when they are first read. After that, only what changed crosses, in either
direction, as whole elements of those lists and whole other fields.
"""

from __future__ import annotations

import contextlib
import os
import weakref
from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any, cast

from osteon import _engine
from osteon.errors import EngineError, OsteonError
from osteon.tree.fields import Field, Unfetched
from osteon.tree.keyed_list import KeyedList
from osteon.tree.node import Data, Node

if TYPE_CHECKING:
    from osteon.tree.root import Root

Opener = Callable[[_engine.Engine], Data]
"""Makes a twin in an engine, and gives the `Opened` of src/project/protocol/mirror.ts."""

_roots: weakref.WeakValueDictionary[int, Root] = weakref.WeakValueDictionary()


class Link:
    def __init__(self, root: Root, reopen: Opener) -> None:
        self._root = root
        self._reopen = reopen
        self._twin: tuple[_engine.Engine, int] | None = None
        self._revision = 0
        self._edited_fields: set[Field] = set()
        self._edited_elements: dict[str, Node | None] = {}
        self.was_reopened = False

    def attach(self, engine: _engine.Engine, opened: Data) -> None:
        """Links to a twin that has just been opened."""
        self._twin = (engine, opened["handle"])
        self._revision = opened["revision"]
        weakref.finalize(self, engine.release, opened["handle"]).atexit = False
        _roots[id(self._root)] = self._root
        engine.note_memory(opened["megabytes"])

    def note_field(self, field: Field) -> None:
        self._edited_fields.add(field)

    def note_element(self, element: Node, *, is_gone: bool) -> None:
        self._edited_elements[element.model_path()] = None if is_gone else element

    def fetch(self, field: Field) -> list[Data]:
        assert self._twin
        engine, handle = self._twin
        if not engine.is_alive:
            raise EngineError("the engine that held this model has stopped; open the model again")
        return cast("list[Data]", engine.call("fetch", handle=handle, field=field.wire))

    @contextlib.contextmanager
    def synchronised(self) -> Generator[tuple[_engine.Engine, int]]:
        """Sends the edits, lends the twin, and then takes on whatever the engine changed in it."""
        with _engine.lock:
            twin = self.push()
            try:
                yield twin
            except Exception:
                if twin[0].is_alive:
                    self.pull()
                raise
            self.pull()

    def call(self, method: str, /, **arguments: object) -> Any:
        with self.synchronised() as (engine, handle):
            return engine.call(method, handle=handle, **arguments)

    def push(self) -> tuple[_engine.Engine, int]:
        """Brings the twin up to date, or makes one if there is none, and gives it."""
        if self._twin is None or not self._twin[0].is_alive:
            self._root._fetch_all()
            self.was_reopened = self._twin is not None
            engine = _engine.current()
            self.attach(engine, self._reopen(engine))
            self._edited_fields.update(self._root._struct.fields)
        assert self._twin
        engine, handle = self._twin
        fields, elements = self._edited_fields, self._edited_elements
        if fields or elements:
            self._edited_fields, self._edited_elements = set(), {}
            try:
                changes = self._changes(fields, elements)
                self._revision = engine.call("push", handle=handle, since=self._revision, changes=changes)
            except BaseException:
                self._edited_fields |= fields
                self._edited_elements = elements
                raise
        return self._twin

    def pull(self) -> None:
        assert self._twin
        engine, handle = self._twin
        root = self._root
        wrapped = [wire for wire, held in root._data.items() if type(held) is KeyedList]
        news = engine.call("pull", handle=handle, since=self._revision, fetched=wrapped)
        for wire, data in news["fields"].items():
            root._struct.by_wire[wire].refresh(root, data)
        for wire, length in news["lengths"].items():
            root._data[wire] = Unfetched(length)
        for wire, edits in news["elements"].items():
            root._data[wire]._refresh_some(edits["changed"], edits["removed"])
        if news["revision"] != self._revision:
            root._targets.has_paths = True
        self._revision = news["revision"]

    def _changes(self, fields: set[Field], elements: dict[str, Node | None]) -> list[tuple[str, object]]:
        root = self._root
        whole = {field.wire for field in fields}
        single = [(path, node) for path, node in elements.items() if path.split("/")[1] not in whole]
        return [
            *((path, None) for path, node in single if node is None),
            *((path, node._export()) for path, node in single if node is not None),
            *(
                (f"/{field.wire}", field.export(root) if field.wire in root._data else None)
                for field in root._struct.fields
                if field in fields
            ),
        ]


def _fetch_everything() -> None:
    """A forked process cannot share the engine, so it has to inherit its models whole."""
    for root in list(_roots.values()):
        with contextlib.suppress(OsteonError):
            root._fetch_all()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_fetch_everything)
