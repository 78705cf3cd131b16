"""Steps and other plug-ins that the engine runs. src/project/protocol/lent-plugins.ts is the other end."""

import contextlib
import itertools
import os
import weakref
from collections.abc import Generator, Iterable
from typing import Any

from osteon import _engine, _scheduling, plugins
from osteon.errors import InputError
from osteon.tree import Root
from osteon.tree.node import Data
from osteon.tree.packages import root_class

_numbers = itertools.count()
_loans: "weakref.WeakValueDictionary[int, Loan]" = weakref.WeakValueDictionary()
_from_files: "list[Loan]" = []
# The last model of each schema stays linked, so that what one step holds is still valid in the next.
_models: dict[type[Root], tuple[tuple[_engine.Engine, int], Root]] = {}


class Loan:
    """The engine can run the plug-in for as long as this lives."""

    def __init__(self, plugin: object) -> None:
        self.plugin: Any = plugin
        self.described: Data = {**_describe(plugin), "id": next(_numbers)}
        _loans[self.described["id"]] = self


@contextlib.contextmanager
def lending(steps: Iterable[object]) -> Generator[list[Data]]:
    """Lets the engine run these steps for a while, and gives their descriptions."""
    with _engine.lock:
        loans = [Loan(step) for step in steps]
        try:
            yield [loan.described for loan in loans]
        finally:
            _models.clear()


def load_file(file: str, source: str) -> list[Data]:
    """Called by the engine."""
    from osteon._host.script import import_from

    import_from(os.path.dirname(file))
    loans = [Loan(plugin) for plugin in plugins._defined_in(file, source)]
    _from_files.extend(loans)
    return [loan.described for loan in loans]


def run_step(plugin: int, handed: Data) -> bool:
    """Called by the engine."""
    with _mirrored(handed) as model:
        return bool(_loans[plugin].plugin.run(model))


def rewrite(plugin: int, handed: Data, rewriter: int, path: str) -> None:
    """Called by the engine."""
    with _mirrored(handed) as model:
        _loans[plugin].plugin.rewrite(plugins.Rewriter(rewriter, model._targets.value_at(path)))


def produce(plugin: int, handed: Data, paths: list[str]) -> object:
    """Called by the engine."""
    with _mirrored(handed) as model:
        made = _loans[plugin].plugin.produce(model, [model._targets.value_at(path) for path in paths])
    if not isinstance(made, plugins.Product):
        return made
    return {"text": made.text} if made.data is None else made._asdict()


@contextlib.contextmanager
def _mirrored(handed: Data) -> Generator[Root]:
    """The model behind a new handle. Its edits go back afterwards."""
    from osteon.model.project import Binary
    from osteon.project.session import Session

    root = Binary if handed["hasEngine"] else root_class(handed["structs"], handed["layer"])
    engine = _engine.current()
    known, model = _models.get(root, (None, None))
    if model is not None and known == (engine, handed["identity"]):
        engine.release(handed["opened"]["handle"])
        model._linked().pull()
    else:
        model = root._opened(engine, handed["opened"])
        if handed["hasEngine"]:
            Session(model)
        _models[root] = ((engine, handed["identity"]), model)
    yield model
    model._linked().push()


def _describe(plugin: object) -> Data:
    """Values of a wrong type go as they are, for the engine to refuse."""
    method: object
    if isinstance(plugin, plugins.Producer):
        kind, method, attributes = "artifact", plugin.produce, ["name", "doc", "on", "format"]
    elif isinstance(plugin, plugins.Pass):
        kind, method, attributes = "pass", plugin.rewrite, ["name", "doc"]
    else:
        return {**_scheduling.describe(plugin), "kind": "step"}
    described = {name: getattr(plugin, name, None) for name in attributes}
    if _scheduling.returns_early(method):
        raise InputError(
            f'cannot add {kind} "{described["name"]}": its method is async or a generator, '
            "and nothing waits for it"
        )
    return {**described, "kind": kind}
