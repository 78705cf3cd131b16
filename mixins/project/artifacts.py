"""How a project's model reaches its project."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, Unpack, overload

from osteon.artifacts import Artifact, Listing, Options
from osteon.project.session import session_of
from osteon.store import project_of
from osteon.tree import Node

if TYPE_CHECKING:
    from osteon.cfg import ControlFlow
    from osteon.classes import Classes
    from osteon.code import Code
    from osteon.disassembly import Disassembly
    from osteon.evidence import Evidence
    from osteon.regions import Regions
    from osteon.rows import EditRow, FunctionRow, StringRow, XrefRow
    from osteon.syntax import Syntax


class ArtifactMixin(Node):
    @overload
    def get_artifact(self, name: Literal["code"], **options: Unpack[Options]) -> Artifact[Code]: ...
    @overload
    def get_artifact(self, name: Literal["syntax"], **options: Unpack[Options]) -> Artifact[Syntax]: ...
    @overload
    def get_artifact(
        self, name: Literal["disassemble"], **options: Unpack[Options]
    ) -> Artifact[Disassembly]: ...
    @overload
    def get_artifact(self, name: Literal["classes"], **options: Unpack[Options]) -> Artifact[Classes]: ...
    @overload
    def get_artifact(self, name: Literal["cfg"], **options: Unpack[Options]) -> Artifact[ControlFlow]: ...
    @overload
    def get_artifact(self, name: Literal["regions"], **options: Unpack[Options]) -> Artifact[Regions]: ...
    @overload
    def get_artifact(self, name: Literal["evidence"], **options: Unpack[Options]) -> Artifact[Evidence]: ...
    @overload
    def get_artifact(
        self, name: Literal["functions"], **options: Unpack[Options]
    ) -> Listing[FunctionRow]: ...
    @overload
    def get_artifact(self, name: Literal["strings"], **options: Unpack[Options]) -> Listing[StringRow]: ...
    @overload
    def get_artifact(self, name: Literal["xrefs"], **options: Unpack[Options]) -> Listing[XrefRow]: ...
    @overload
    def get_artifact(self, name: Literal["edits"], **options: Unpack[Options]) -> Listing[EditRow]: ...
    @overload
    def get_artifact(self, name: str, **options: Unpack[Options]) -> Artifact[object]: ...
    def get_artifact(self, name: str, **options: Unpack[Options]) -> Artifact[object]:
        """An artifact of this entity, as the model now stands, committed or not."""
        return session_of(self).artifact(name, [] if self is self._top() else [self], options)


class TransactionMixin(Node):
    def commit(self) -> None:
        """Verifies the model and stores it."""
        project_of(self).commit()

    def revert(self) -> None:
        """Drops every change since the last commit."""
        project_of(self).revert()
