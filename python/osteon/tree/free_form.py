"""The type `any`: a YAML value of no fixed shape. src/tree/free-form.ts defines its plain data."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn, TypeAlias, cast

from osteon.tree.scalars import LARGEST_JSON_INTEGER, Scalar, float_data, shortest_digits

FreeForm: TypeAlias = "bool | int | float | str | Sequence[FreeForm] | Mapping[str, FreeForm] | None"

_NUMBER_KEY = "$number"
_DEEPEST = 100
_MOST_BITS = 1024


def _refuse_change(*arguments: object, **keywords: object) -> NoReturn:
    raise TypeError("free-form data cannot be changed in place: assign a changed copy")


class _FrozenDict(dict[str, Any]):
    """An edit of it could not reach the model, so it is refused. Its copies are ordinary."""

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class _FrozenList(list[Any]):
    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


for _name in ("__setitem__", "__delitem__", "__ior__", "clear", "pop", "popitem", "setdefault", "update"):
    setattr(_FrozenDict, _name, _refuse_change)
for _name in ("__setitem__", "__delitem__", "__iadd__", "__imul__", "append", "clear", "extend", "insert"):
    setattr(_FrozenList, _name, _refuse_change)
for _name in ("pop", "remove", "reverse", "sort"):
    setattr(_FrozenList, _name, _refuse_change)


class FreeFormType(Scalar):
    zero = None
    is_plain = False

    def dump(self, value: Any) -> Any:
        return _plain_data(value, 0)

    def load(self, data: Any) -> Any:
        if isinstance(data, list):
            return _FrozenList(map(self.load, cast("list[object]", data)))
        if not isinstance(data, dict):
            return data
        mapping = cast("dict[str, object]", data)
        if (text := _number_text(mapping)) is not None:
            special = text.replace(".inf", "inf").replace(".nan", "nan")
            return float(special) if "." in text else int(text)
        return _FrozenDict({key: self.load(part) for key, part in mapping.items()})


def _number_text(mapping: Mapping[Any, object]) -> str | None:
    text = mapping.get(_NUMBER_KEY)
    return text if isinstance(text, str) and len(mapping) == 1 else None


def _plain_data(value: object, depth: int) -> object:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int):
        return _integer_data(int(value))
    if isinstance(value, float):
        return _float_data(float(value))
    if depth >= _DEEPEST:
        raise ValueError(f"free-form data nests more than {_DEEPEST} deep")
    kind = type(value).__name__
    if isinstance(value, Sequence) and not isinstance(value, bytes | bytearray | memoryview):
        return [_plain_data(item, depth + 1) for item in cast("Sequence[object]", value)]
    if not isinstance(value, Mapping):
        raise TypeError(f"free-form data cannot hold a {kind}")
    mapping = cast("Mapping[Any, object]", value)
    if not all(isinstance(key, str) for key in mapping):
        raise TypeError("the keys of free-form data must be str")
    if _number_text(mapping) is not None:
        raise ValueError(f"a mapping whose only key is {_NUMBER_KEY!r} is reserved for large numbers")
    return {str.__str__(key): _plain_data(mapping[key], depth + 1) for key in sorted(mapping)}


def _integer_data(value: int) -> object:
    if value.bit_length() > _MOST_BITS:
        raise ValueError(f"an integer in free-form data has at most {_MOST_BITS} bits")
    return value if abs(value) <= LARGEST_JSON_INTEGER else {_NUMBER_KEY: str(value)}


def _float_data(value: float) -> object:
    data = float_data(value)
    if isinstance(data, str):
        return {_NUMBER_KEY: data}
    if abs(value) <= LARGEST_JSON_INTEGER:
        # JavaScript has one kind of number, so 2.0 would come back as 2.
        return int(value) if value == math.floor(value) else value
    digits, exponent = shortest_digits(value)
    return {_NUMBER_KEY: f"{'-' if value < 0 else ''}{digits[0]}.{digits[1:] or 0}e+{exponent}"}
