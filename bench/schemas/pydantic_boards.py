"""The schema of examples/boards as a user of pydantic would write it. References stay paths."""

from pathlib import Path
from typing import Annotated, Literal, Self

import yaml
from pydantic import Base64Bytes, BaseModel, ConfigDict, Field, JsonValue
from pydantic.alias_generators import to_pascal


class Struct(BaseModel):
    model_config = ConfigDict(alias_generator=to_pascal, extra="forbid", validate_assignment=True)


class Point(Struct):
    x: float = Field(default=0, ge=0)
    y: float = Field(default=0, ge=0)


class Part(Struct):
    name: str = Field(pattern="^[A-Z]+[0-9]+$")
    number: str
    position: Point | None = None
    side: Literal["Top", "Bottom"] = "Top"


class Resistor(Part):
    kind: Literal["Resistor"]
    ohms: int | None = Field(default=None, ge=0)


class Chip(Part):
    kind: Literal["Chip"]
    firmware: Base64Bytes = b""


class Hole(Struct):
    id: int = Field(alias="ID", ge=0)
    diameter: float = Field(default=0.3, ge=0.1)


class Via(Hole):
    kind: Literal["Via"]
    is_tented: bool = False


class Mount(Hole):
    kind: Literal["Mount"]
    screw: str = ""


class Net(Struct):
    name: str
    route: list[str] = []
    vias: list[str] = []
    length: float | None = None


class Board(Struct):
    version: int
    title: str
    layers: int = Field(default=2, ge=1, le=16)
    author: str = ""
    notes: JsonValue = None
    prices: dict[str, int] = {}
    parts: list[Annotated[Resistor | Chip, Field(discriminator="kind")]] = []
    holes: list[Annotated[Via | Mount, Field(discriminator="kind")]] = []
    nets: list[Net] = []

    @classmethod
    def load(cls, path: str) -> Self:
        return cls.model_validate(yaml.load(Path(path).read_bytes(), yaml.CSafeLoader))

    def save(self, path: str) -> None:
        data = self.model_dump(mode="json", by_alias=True, exclude_defaults=True)
        Path(path).write_text(yaml.dump(data, Dumper=yaml.CSafeDumper, sort_keys=False))
