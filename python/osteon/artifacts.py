"""What a project makes of its model: headers, C, listings and pictures."""

import base64
import html
import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, Literal, TypedDict, TypeVar, cast

from osteon.tree.packages import root_class

Model = TypeVar("Model", covariant=True)
Row = TypeVar("Row")


class Options(TypedDict, total=False):
    optimisation: Sequence[str]
    """Flags that choose the passes, such as `-Os` or `-Oconfig=FILE`. The default is `-O`."""
    call_tree: bool
    """Whether each function that is asked for brings all that it calls, at any depth."""
    addresses: bool
    """Whether each line of C shows the address that it comes from."""
    cleanups: bool
    """Whether C shows all that an exception runs, in place of `try` and `catch`."""
    assertions: bool
    """Whether a header asserts every size and offset at compile time."""
    reasons: bool
    """Whether `evidence` tells why parameters share a type, for which it analyses the whole binary again."""
    colour: bool
    """Whether C is coloured for a terminal."""
    audit: bool
    """Whether `decompile` verifies each function after each of its passes."""
    timings: bool
    """Whether `decompile` gives, as its `data`, the time of each pass on each function."""
    dumps: bool
    """As `timings`, and each row has the function's `text` if the pass changed that."""
    hide: Sequence[str]
    """Tags, such as `library`, whose functions an artifact of the whole binary leaves out."""
    path: str | os.PathLike[str]
    """Where you will save it. `debug-elf` looks for its C there, and `ghidra-script` is named after it."""


class Artifact(Generic[Model]):
    """Prints as its text, and shows itself in Jupyter."""

    def __init__(self, reply: dict[str, Any], session: object = None) -> None:
        self._session = session
        self.name: str = reply["name"]
        self.format: Literal["c", "text", "yaml", "svg", "html", "java", "elf"] = reply["format"]
        self.text: str = reply["text"]
        """For an ELF file, its C."""
        self._bytes: str | None = reply.get("bytes")
        self.data: object = reply.get("data")
        """The rows of a list, or a model's plain data."""
        self._structs: list[str] | None = reply.get("structs")

    @cached_property
    def model(self) -> Model:
        """The typed model, for the artifacts that are one. For the others it is None."""
        root = (
            root_class(self._structs)._wrap(cast("dict[str, object]", self.data)) if self._structs else None
        )
        if root is not None:
            vars(root)["_session"] = self._session
        return cast("Model", root)

    @cached_property
    def bytes(self) -> bytes:
        """The content of its file: an ELF file itself, or else the text as UTF-8."""
        return self.text.encode() if self._bytes is None else base64.b64decode(self._bytes)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<artifact {self.name}: {self.format}, {len(self.text):,} characters>"

    def _repr_svg_(self) -> str | None:
        return self.text if self.format == "svg" else None

    def _repr_html_(self) -> str | None:
        if self.format == "svg":
            return None
        if self.format == "html":
            # A page of its own, whose styles and scripts must not reach the notebook's.
            style = "width: 100%; height: 80vh; border: 0"
            return (
                f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self.text)}"></iframe>'
            )
        return f"<pre>{html.escape(self.text)}</pre>"


if TYPE_CHECKING:

    class Listing(Artifact[None], Generic[Row]):
        """An artifact whose `data` is a list of rows."""

        data: list[Row]  # pyright: ignore[reportIncompatibleVariableOverride]

else:
    Listing = Artifact
