"""Times one library from a model's YAML file to having read every field: `visit.py LIBRARY FILE`.

Each library gives a loader, and the attributes of a class with whether to descend into each. Prints JSON:
the seconds, the fields read, and the peak memory in MB where Python can tell.
"""

import dataclasses
import json
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

Attributes = Callable[[Any], list[tuple[str, bool]] | None]
Library = tuple[Callable[[str], Any], Attributes]


def osteon() -> Library:
    from osteon.model import Binary
    from osteon.tree import Node

    def attributes(kind: Any) -> list[tuple[str, bool]] | None:
        if not issubclass(kind, Node):
            return None
        # Reading a reference finds its target, which the peers do not do.
        return [(field.attribute, field not in kind._struct.references) for field in kind._struct.fields]

    return Binary.load, attributes


def revng() -> Library:
    from revng.model import Binary

    def load(path: str) -> Any:
        with open(path) as stream:
            return Binary.deserialize(stream.read())

    def attributes(kind: Any) -> list[tuple[str, bool]] | None:
        if not dataclasses.is_dataclass(kind) or kind.__name__ == "MetaAddress":
            return None
        return [(field.name, True) for field in dataclasses.fields(kind)]

    return load, attributes


def msgspec() -> Library:
    """Typed structs for our own schema, as a user of msgspec would write them."""
    import msgspec

    from osteon.model import Binary

    structs = Binary._schema._structs
    described = {each["name"]: each for each in Binary._schema.descriptor["structs"]}

    def annotation(field: dict[str, str]) -> str:
        name, shape = field["type"], field.get("shape")
        if name in structs and shape != "reference":
            name = " | ".join(structs[name].concrete)
        elif name != "bool":
            name = "int" if name.endswith("_t") else "str"
        return f"list[{name}] | None" if shape in ("keyed", "positional") else f"{name} | None"

    for name, struct in structs.items():
        parent = described[struct.parent.name]["fields"] if struct.parent else []
        fields = [each for each in parent + described[name]["fields"] if not parent or each["name"] != "Kind"]
        globals()[name] = msgspec.defstruct(
            name,
            [(field["name"], annotation(field), None) for field in fields],
            module=__name__,
            **({"tag_field": "Kind", "tag": name} if parent else {}),
        )

    def load(path: str) -> Any:
        with open(path, "rb") as stream:
            return msgspec.yaml.decode(stream.read(), type=globals()["Binary"])

    def attributes(kind: Any) -> list[tuple[str, bool]] | None:
        return [(name, True) for name in kind.__struct_fields__] if issubclass(kind, msgspec.Struct) else None

    return load, attributes


def visit(root: Any, attributes: Attributes) -> int:
    """Spends as little as it can itself, so that the time is the library's."""
    leaves = {str, int, bool, type(None)}
    plans: dict[type, list[tuple[str, bool]] | None] = {}
    count = 0
    pending = [root]
    while pending:
        value = pending.pop()
        kind = type(value)
        if kind not in plans:
            plans[kind] = attributes(kind)
            if not plans[kind] and (issubclass(kind, str) or not issubclass(kind, Sequence)):
                leaves.add(kind)
        if fields := plans[kind]:
            count += len(fields)
            for name, descends in fields:
                held = getattr(value, name)
                if descends and type(held) not in leaves:
                    pending.append(held)
        elif kind not in leaves:
            pending.extend(value)
    return count


def peak_megabytes() -> float | None:
    """Of this process and its engine together."""
    if sys.platform != "linux":
        return None
    with open("/proc/thread-self/children") as stream:
        processes = ["self", *stream.read().split()]
    total = 0
    for process in processes:
        with open(f"/proc/{process}/status") as stream:
            total += next(int(line.split()[1]) for line in stream if line.startswith("VmHWM"))
    return total / 1024


load, attributes = {"osteon": osteon, "revng": revng, "msgspec": msgspec}[sys.argv[1]]()
started = time.perf_counter()
count = visit(load(sys.argv[2]), attributes)
print(json.dumps({"seconds": time.perf_counter() - started, "fields": count, "megabytes": peak_megabytes()}))
