"""Decompiles with Ghidra's native decompiler. Reads sorted entries as JSON, and prints JSON."""

import json
import sys
from typing import Any

from elftools.elf.elffile import ELFFile
from flatline import DecompileRequest, DecompilerSession

CALL_SELF_THEN_RETURN = bytes.fromhex("e8fbffffffc3")
RETURN = bytes.fromhex("c3")


def memory_image(path: str) -> tuple[int, bytes]:
    with open(path, "rb") as file:
        loads = [
            (load["p_vaddr"], load["p_memsz"], load.data()) for load in ELFFile(file).iter_segments("PT_LOAD")
        ]
    base = loads[0][0]
    image = bytearray()
    for address, size, data in loads:
        image = image.ljust(address - base, b"\0") + data.ljust(size, b"\0")
    return base, bytes(image)


def main() -> None:
    entries: list[int] = json.load(sys.stdin)
    base, pristine = memory_image(sys.argv[1])

    # The decompiler has no function list, and would redo every tail-called function as part of its
    # caller. Hiding all functions but the current one behind a short stand-in spares it that work.
    hidden = bytearray(pristine)
    for index, entry in enumerate(entries):
        room = entries[index + 1] - entry if index + 1 < len(entries) else 0
        stand_in = CALL_SELF_THEN_RETURN if room >= len(CALL_SELF_THEN_RETURN) else RETURN
        hidden[entry - base : entry - base + len(stand_in)] = stand_in

    results: list[dict[str, Any]] = []
    with DecompilerSession() as session:
        for index, entry in enumerate(entries):
            start = entry - base
            end = (
                min(
                    [
                        entry + len(CALL_SELF_THEN_RETURN),
                        *entries[index + 1 : index + 2],
                    ]
                )
                - base
            )
            view = memoryview(hidden)
            image = b"".join((view[:start], pristine[start:end], view[end:]))
            request = DecompileRequest(image, base, entry, "x86:LE:64:default", "gcc")
            results.append(
                {
                    "entry": entry,
                    "code": session.decompile_function(request).c_code,
                    "claims": [],
                }
            )
    json.dump(results, sys.stdout)


main()
