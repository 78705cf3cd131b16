"""Reads a reply, and keeps the cycle collector from spending more on a large one than all else does."""

import gc
import json
from typing import Any

# About one object is made for so many characters of a reply, by the time that all of it has been read.
_CHARACTERS_PER_OBJECT = 12


def decode(text: str) -> Any:
    """JSON has no cycles for the collector to find."""
    _expect_survivors(len(text) // _CHARACTERS_PER_OBJECT)
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        return json.loads(text)
    finally:
        if was_enabled:
            gc.enable()


def _expect_survivors(count: int) -> None:
    """Lets that many objects be made between two full collections.

    Python makes one whenever the heap has grown by a quarter, which is a dozen times while a large model is
    read. Collections of young objects stay as they are.
    """
    young, middle, old = gc.get_threshold()
    if young and middle and (wanted := count // (young * middle)) > old:
        gc.set_threshold(young, middle, wanted)
