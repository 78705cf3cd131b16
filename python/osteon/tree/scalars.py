"""The scalar types: what each accepts, and how plain data and keys spell it."""

import binascii
import math
import operator
import re
from enum import StrEnum
from typing import Any, TypeVar

T = TypeVar("T")

LARGEST_JSON_INTEGER = 2**53 - 1
_SMALLEST_JSON_EXPONENT = 1e21
_SINGLE_OVERFLOW = float(2**128 - 2**103)
_SPECIAL_FLOATS = {".inf": math.inf, "-.inf": -math.inf, ".nan": math.nan, "-0.0": -0.0}
_FLOAT_SPELLINGS = {repr(value): text for text, value in _SPECIAL_FLOATS.items()}


def wrong_type(expected: str, value: object) -> TypeError:
    return TypeError(f"expected {expected}, not {'None' if value is None else type(value).__name__}")


def require(expected: type[T], value: object) -> T:
    """An argument, which a script that no type checker has seen may have got wrong."""
    if not isinstance(value, expected):
        raise wrong_type(expected.__name__, value)
    return value


def integer_data(value: int) -> int | str:
    return value if abs(value) <= LARGEST_JSON_INTEGER else str(value)


def float_data(value: float) -> float | str:
    return _FLOAT_SPELLINGS.get(repr(value), value)


def shortest_digits(value: float) -> tuple[str, int]:
    """The digits that identify a finite float beyond ±1, and the power of ten of the first."""
    mantissa, _, exponent = repr(abs(value)).partition("e")
    return mantissa.replace(".", "").rstrip("0"), int(exponent) if exponent else mantissa.index(".") - 1


class Scalar:
    """Text. The other scalar types refine it."""

    zero: Any = ""
    is_plain = True
    """Whether `load` changes nothing."""

    def dump(self, value: Any) -> Any:
        """A value's plain data. Raises `TypeError` or `ValueError` if it is not of this type."""
        if not isinstance(value, str):
            raise wrong_type("str", value)
        return str.__str__(value)

    def load(self, data: Any) -> Any:
        return data

    def order(self, data: Any) -> Any:
        """What a keyed list sorts by."""
        return self.load(data)

    def text(self, data: Any) -> str:
        """As a key spells it, before escaping."""
        return str(data)

    def parse(self, text: str) -> Any:
        """The value that a key spells so."""
        return text if self.zero.__class__ is str else self.load(text)

    def key_data(self, text: str) -> Any:
        """The plain data of a key that the engine spelled."""
        return text if self.zero.__class__ is str else self.dump(self.parse(text))

    def unconstrained(self) -> "Scalar":
        return self


class Binary(Scalar):
    """Plain data has bytes in base64."""

    is_plain = False

    def dump(self, value: Any) -> str:
        if not isinstance(value, bytes | bytearray):
            raise wrong_type("bytes", value)
        return binascii.b2a_base64(value, newline=False).decode()

    def load(self, data: Any) -> bytes:
        return binascii.a2b_base64(data)


class Boolean(Scalar):
    zero = False

    def dump(self, value: Any) -> bool:
        if not isinstance(value, bool):
            raise wrong_type("bool", value)
        return value

    def text(self, data: Any) -> str:
        return "true" if data else "false"

    def parse(self, text: str) -> bool:
        return text == "true"


class Integer(Scalar):
    zero = 0

    def __init__(self, name: str) -> None:
        bits = int(name.removeprefix("u").removeprefix("int").removesuffix("_t"))
        self._name = name
        self._lowest = 0 if name.startswith("u") else -(1 << (bits - 1))
        self._highest = self._lowest + (1 << bits) - 1
        self.is_plain = self._highest <= LARGEST_JSON_INTEGER

    def dump(self, value: Any) -> int | str:
        if isinstance(value, bool) or not hasattr(value, "__index__"):
            raise wrong_type("int", value)
        number = int(operator.index(value))
        if not self._lowest <= number <= self._highest:
            raise ValueError(f"{number} does not fit {self._name} ({self._lowest} to {self._highest})")
        return integer_data(number)

    def load(self, data: Any) -> int:
        return data if type(data) is int else int(data)


class Float(Scalar):
    zero = 0
    is_plain = False

    def __init__(self, name: str) -> None:
        self._name = name
        self._limit = _SINGLE_OVERFLOW if name == "float" else math.inf

    def dump(self, value: Any) -> float | str:
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise wrong_type("float", value)
        if self._limit <= abs(value) < math.inf:
            raise ValueError(f"{value} does not fit {self._name}")
        if LARGEST_JSON_INTEGER < abs(value) < _SMALLEST_JSON_EXPONENT:
            # So the engine's JSON spells it, and equal values must have equal data.
            digits, exponent = shortest_digits(float(value))
            return int(digits.ljust(exponent + 1, "0")) * (-1 if value < 0 else 1)
        return float_data(float(value))

    def load(self, data: Any) -> float:
        return _SPECIAL_FLOATS[data] if data in _SPECIAL_FLOATS else float(data)


class Address(Scalar):
    _FORM = re.compile(r"(0[xX][0-9a-fA-F]+|[1-9][0-9]*|0):([A-Za-z]\w*(?::[0-9]+){0,2})", re.ASCII)

    def dump(self, value: Any) -> str:
        if not isinstance(value, str):
            raise wrong_type('an address such as "0x9000:Generic64"', value)
        if value in ("", ":Invalid"):
            return ""
        if not (parts := self._FORM.fullmatch(value)):
            raise ValueError(f'{value!r} is not an address such as "0x9000:Generic64"')
        number = int(parts[1], 0)
        if number >> 64:
            raise ValueError(f"the address {value!r} does not fit 64 bits")
        return f"{number:#x}:{parts[2]}"

    def order(self, data: Any) -> tuple[int, str]:
        number, _, kind = data.partition(":")
        return (int(number, 16) if number else -1, kind)


class Choice(Scalar):
    """An enum. It also accepts a member's name."""

    zero = "Invalid"
    is_plain = False

    def __init__(self, enum: type[StrEnum]) -> None:
        self._enum = enum
        self._members = {member.value: member for member in enum}
        self._ranks = {name: rank for rank, name in enumerate(self._members)}

    def dump(self, value: Any) -> str:
        if type(value) not in (str, self._enum):
            raise wrong_type(self._enum.__name__, value)
        if value not in self._members:
            raise ValueError(f"{self._enum.__name__} has no {value!r}; it has {', '.join(self._members)}")
        return str(value)

    def load(self, data: Any) -> StrEnum:
        return self._members[data]

    def order(self, data: Any) -> int:
        return self._ranks[data]


class Constrained(Scalar):
    """A type with only those of its values that meet a field's `minimum`, `maximum` and `pattern`."""

    def __init__(self, scalar: Scalar, described: dict[str, Any]) -> None:
        self._scalar = scalar
        self._described = described
        self._low, self._high = (
            scalar.load(described[bound]) if bound in described else None for bound in ("minimum", "maximum")
        )
        self._matcher = re.compile(described["regex"], re.ASCII) if "regex" in described else None
        self.zero = scalar.zero
        self.is_plain = scalar.is_plain

    def dump(self, value: Any) -> Any:
        data = self._scalar.dump(value)
        # The comparisons are negated so that NaN fails them.
        if self._low is not None and not value >= self._low:
            raise ValueError(f"{value} is below the minimum of {self._described['minimum']}")
        if self._high is not None and not value <= self._high:
            raise ValueError(f"{value} is above the maximum of {self._described['maximum']}")
        if self._matcher is not None and not self._matcher.search(data):
            raise ValueError(f"{value!r} does not match {self._described['pattern']}")
        return data

    def load(self, data: Any) -> Any:
        return self._scalar.load(data)

    def unconstrained(self) -> Scalar:
        return self._scalar


def built_in(name: str) -> Scalar:
    if name == "bytes":
        return Binary()
    if name == "string":
        return Scalar()
    if name == "bool":
        return Boolean()
    return Float(name) if name in ("float", "double") else Integer(name)
