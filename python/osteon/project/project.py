from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import (
    TYPE_CHECKING,
    Concatenate,
    Generic,
    Literal,
    Never,
    ParamSpec,
    Self,
    TypedDict,
    Unpack,
    cast,
    overload,
)

from osteon import _engine, _lending
from osteon.artifacts import Artifact, Listing, Options
from osteon.model.project import Binary
from osteon.plugins import Plugin
from osteon.project.edits import Edits
from osteon.project.session import Entity, Session
from osteon.steps import Step, StepReport
from osteon.store import ModelProject
from osteon.tree import Node, Root
from osteon.tree.node import Data
from osteon.tree.root import Path

if TYPE_CHECKING:
    from osteon.carry import Carried
    from osteon.cfg import ControlFlow
    from osteon.classes import Classes
    from osteon.code import Code
    from osteon.diff import Differences
    from osteon.disassembly import Disassembly
    from osteon.evidence import Evidence
    from osteon.match import Matching
    from osteon.regions import Regions
    from osteon.rows import FunctionRow, StringRow, XrefRow
    from osteon.syntax import Syntax

Entities = Entity | Iterable[Entity]
OnClass = ParamSpec("OnClass")
OnProject = ParamSpec("OnProject")


class OpenOptions(TypedDict, total=False):
    arch: str
    """The slice to take from a universal file, such as `x86_64`. By default, `arm64`."""
    member: str
    """The object to take from a static archive. By default, all are linked together."""
    raw: bool
    """Whether the file is bare code and data, for the architecture that `arch` names."""
    base: int
    """The address of a raw image's first byte. 0 by default."""
    entries: Sequence[int]
    """Addresses at which a raw image's code starts. Functions are searched for with or without them."""
    debug_info: bool
    """False ignores DWARF and separate debug files. True by default."""
    debug_directories: Sequence[Path]
    """Where to look for separate debug files, before the usual places."""
    libraries: Sequence[Path]
    """Archives, shared libraries, headers and projects, as for `--with`. An empty list forgets them."""
    jobs: int
    """The most threads for work on functions. By default, one for each core."""


def _engine_options(
    *,
    arch: str | None = None,
    member: str | None = None,
    raw: bool | None = None,
    base: int | None = None,
    entries: Sequence[int] | None = None,
    debug_info: bool | None = None,
    debug_directories: Sequence[Path] | None = None,
    libraries: Sequence[Path] | None = None,
    jobs: int | None = None,
) -> Data:
    if isinstance(libraries, str):
        libraries = [libraries]
    if isinstance(debug_directories, str):
        debug_directories = [debug_directories]
    folders = debug_directories and [_engine.path_for(folder) for folder in debug_directories]
    options = {
        "raw": raw,
        "base": None if base is None else str(base),
        "entries": None if entries is None else [str(entry) for entry in entries],
        "arch": arch,
        "member": member,
        "debugInfo": debug_info,
        "debugDirectories": folders,
        "libraries": libraries and [_engine.path_for(path) for path in libraries],
        "jobs": jobs,
    }
    return {name: value for name, value in options.items() if value is not None}


def _old_project(path: Path | None) -> Data:
    return {} if path is None else {"from": _engine.path_for(path)}


class _ClassOrProjectMethod(Generic[OnClass, OnProject]):
    """One name for two methods, as TypeScript has a static and an instance `analyze`."""

    def __init__(
        self,
        on_class: Callable[OnClass, Project],
        on_project: Callable[Concatenate[Project, OnProject], list[StepReport]],
    ) -> None:
        self._on_class = on_class
        self._on_project = on_project

    @overload
    def __get__(self, project: None, owner: object) -> Callable[OnClass, Project]: ...
    @overload
    def __get__(self, project: Project, owner: object) -> Callable[OnProject, list[StepReport]]: ...
    def __get__(self, project: Project | None, owner: object) -> Callable[..., object]:
        return self._on_class if project is None else functools.partial(self._on_project, project)


def _analyze_path(
    path: Path,
    *,
    output: Path | None = None,
    from_: Path | None = None,
    steps: Iterable[Step[Never]] = (),
    verify_each: bool = False,
    plugins: Iterable[Plugin] = (),
    **options: Unpack[OpenOptions],
) -> Project:
    """Analyses a binary into the folder `output`, or a project's folder again. Both keep the user's edits."""
    settings = {**_engine_options(**options), "verifyEach": verify_each, **_old_project(from_)}
    folder = {} if output is None else {"output": _engine.path_for(output)}
    with _lending.lending(steps) as described:
        return Project("analyzePath", path, {**settings, **folder}, plugins, steps=described)


def _analyze_again(
    project: Project,
    *,
    from_: Path | None = None,
    steps: Iterable[Step[Never]] = (),
    verify_each: bool = False,
    **options: Unpack[OpenOptions],
) -> list[StepReport]:
    """Analyses the binary again with every edit so far, and stores that. On an error nothing changes."""
    settings = {**_engine_options(**options), "verifyEach": verify_each, **_old_project(from_)}
    with _lending.lending(steps) as described:
        reports = project._store("analyze", options=settings, steps=described)
    project.reports = [StepReport(*report) for report in reports]
    return project.reports


class Project(Edits, ModelProject[Binary]):
    """A binary with its model. Make one with `Project.open` or `Project.analyze`."""

    def __init__(
        self, method: str, path: Path, options: Data, plugins: Iterable[Plugin], **arguments: object
    ) -> None:
        loans = [_lending.Loan(plugin) for plugin in plugins]

        def call(engine: _engine.Engine, method: str, **arguments: object) -> Data:
            """The model keeps this function for a new engine, and with it the loans."""
            return cast(
                "Data",
                engine.call(method, options=options, plugins=[each.described for each in loans], **arguments),
            )

        engine = _engine.current()
        self._path = _engine.path_for(path)
        reply = call(engine, method, path=self._path, **arguments)
        self.directory: str | None = reply.get("directory")
        """The project's folder; None if it is only in memory."""
        self.reports = [StepReport(*report) for report in reply["reports"]]
        """What each step did in the last analysis by this object."""
        stored = options.get("output", self._path)
        model = Binary._opened(
            engine,
            reply["opened"],
            reopen=lambda other: call(other, "openProject", path=stored)["opened"],
        )
        super().__init__(model)
        self._session = Session(self.model)

    @staticmethod
    def open(path: Path, *, plugins: Iterable[Plugin] = (), **options: Unpack[OpenOptions]) -> Project:
        """Opens a project's folder or a model file, or analyses a binary in memory."""
        return Project("openProject", path, _engine_options(**options), plugins)

    analyze = _ClassOrProjectMethod(_analyze_path, _analyze_again)
    """`Project.analyze(binary, output=folder)` makes a project, and `project.analyze()` renews one.

    Each of `steps` runs last or, if it has `after`, right after that built-in step and on that step's model.
    `from_` is the project of another build, whose names, types and comments become edits of this one.
    """

    @property
    def carried(self) -> Carried | None:
        """What the last analysis by this object took from the project `from_`, and what it could not."""
        from osteon.carry import Carried

        data = self._session.call("carried")
        return None if data is None else Carried._wrap(data)

    def builtin_steps(self) -> list[Step[Root]]:
        """Fresh instances of the steps that `analyze` runs, for a schedule of one's own."""
        return [_BuiltInStep(self._session, described) for described in self._session.call("builtinSteps")]

    @overload
    def get_artifact(
        self, name: Literal["functions"], entities: Entities = (), **options: Unpack[Options]
    ) -> Listing[FunctionRow]: ...
    @overload
    def get_artifact(
        self, name: Literal["strings"], entities: Entities = (), **options: Unpack[Options]
    ) -> Listing[StringRow]: ...
    @overload
    def get_artifact(
        self, name: Literal["xrefs"], entities: Entities = (), **options: Unpack[Options]
    ) -> Listing[XrefRow]: ...
    @overload
    def get_artifact(
        self, name: Literal["code"], entities: Entities = (), **options: Unpack[Options]
    ) -> Artifact[Code]: ...
    @overload
    def get_artifact(
        self, name: Literal["syntax"], entities: Entities = (), **options: Unpack[Options]
    ) -> Artifact[Syntax]: ...
    @overload
    def get_artifact(
        self, name: Literal["disassemble"], entities: Entities = (), **options: Unpack[Options]
    ) -> Artifact[Disassembly]: ...
    @overload
    def get_artifact(
        self, name: Literal["classes"], entities: Entities = (), **options: Unpack[Options]
    ) -> Artifact[Classes]: ...
    @overload
    def get_artifact(
        self, name: Literal["cfg"], entities: Entities = (), **options: Unpack[Options]
    ) -> Artifact[ControlFlow]: ...
    @overload
    def get_artifact(
        self, name: Literal["regions"], entities: Entities = (), **options: Unpack[Options]
    ) -> Artifact[Regions]: ...
    @overload
    def get_artifact(
        self, name: Literal["evidence"], entities: Entities = (), **options: Unpack[Options]
    ) -> Artifact[Evidence]: ...
    @overload
    def get_artifact(
        self, name: str, entities: Entities = (), **options: Unpack[Options]
    ) -> Artifact[object]: ...
    def get_artifact(
        self, name: str, entities: Entities = (), **options: Unpack[Options]
    ) -> Artifact[object]:
        """An artifact of some entities or, with none, of the whole binary."""
        chosen = [entities] if isinstance(entities, Entity) else entities
        return self._session.artifact(name, chosen, options)

    def match(self, newer: Project) -> Matching:
        """Which of this project's functions, variables and types is which in a newer build."""
        from osteon.match import Matching

        return Matching._wrap(self._session.call("match", newer=newer._session.handle()))

    def diff(self, newer: Project, functions: Entities = ()) -> Differences:
        """What changed from this project's binary to a newer build, in some functions or in all."""
        from osteon.diff import Differences

        def spell(entity: Entity) -> tuple[str, str]:
            if not isinstance(entity, Node):
                return "either", self._session.spell(entity)
            if entity._top() is newer.model:
                return "new", newer._session.spell(entity)
            return "old", self._session.spell(entity)

        chosen = [spell(each) for each in ([functions] if isinstance(functions, Entity) else functions)]
        return Differences._wrap(
            self._session.call("diffBuilds", newer=newer._session.handle(), functions=chosen)
        )

    def close(self) -> None:
        """Stops the project's threads and frees their memory. The project stays usable."""
        self._session.call("close")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        """Closes the project. It does not commit."""
        if exception[0] is None:
            self.close()

    def __repr__(self) -> str:
        return f"Project({self.directory or self._path!r})"


class _BuiltInStep(Step[Root]):
    """Runs in the engine."""

    def __init__(self, session: Session, described: Data) -> None:
        self.name = described["name"]
        self.dependencies = described.get("dependencies", ())
        self.invalidates = described.get("invalidates", ())
        self._session = session
        self._id = described["id"]

    def run(self, model: Root) -> bool:
        return cast(
            "bool", model._linked().call("runBuiltinStep", project=self._session.handle(), step=self._id)
        )
