"""Calls to the TypeScript engine, and its calls back. src/project/protocol/ is the other end."""

import gc
import json
import os
import threading
from collections.abc import Callable
from importlib import import_module
from typing import Any

from osteon import errors
from osteon._engine.decoding import decode

Exchange = Callable[[str], str]

_ERRORS: dict[str, type[Exception]] = {
    "input": errors.InputError,
    "conflict": errors.ConflictError,
    "schedule": errors.ScheduleError,
    "verification": errors.VerificationError,
}
# The module of each method that the engine may call. Each has a function of that name.
_CALLBACKS = {
    "warn": "osteon._engine.warnings",
    "step_event": "osteon._scheduling",
    "load_file": "osteon._lending",
    "run_step": "osteon._lending",
    "rewrite": "osteon._lending",
    "produce": "osteon._lending",
}

_MEGABYTES_BETWEEN_COLLECTIONS = 128

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Engine:
    """One engine. Handles mean something only to the engine that gave them."""

    def __init__(self, exchange: Exchange) -> None:
        self.is_alive = True
        self._exchange = exchange
        self._released: list[int] = []
        self._collected_at = 0
        self._raised: BaseException | None = None

    def call(self, method: str, /, **arguments: object) -> Any:
        """Gives the method's result. What a callback raised meanwhile is raised again here."""
        with lock:
            released = [self._released.pop() for _ in range(len(self._released))]
            request = _encode({"method": method, "arguments": arguments, "released": released})
            reply = decode(self._exchange(request))
            raised, self._raised = self._raised, None
        if (error := reply.get("error")) is None:
            return reply.get("result")
        if error["kind"] == "callback" and raised is not None:
            raise raised
        raise _ERRORS.get(error["kind"], errors.EngineError)(error["message"])

    def release(self, handle: int) -> None:
        """Frees a handle with the next call. A finalizer may run at any time, so it cannot call itself."""
        self._released.append(handle)

    def note_memory(self, megabytes: int) -> None:
        """Only the collector frees a model, and it cannot see what one costs the engine."""
        if megabytes > self._collected_at + _MEGABYTES_BETWEEN_COLLECTIONS:
            self._collected_at = megabytes
            gc.collect()

    def answer(self, text: str) -> str:
        """Runs a request of the engine's. Never raises."""
        try:
            request = json.loads(text)
            callback = getattr(import_module(_CALLBACKS[request["method"]]), request["method"])
            return _encode({"result": callback(**request["arguments"])})
        except BaseException as error:
            self._raised = error
            return _encode({"error": {"kind": "callback", "message": _describe(error)}})


def _describe(error: BaseException) -> str:
    """The traceback, from the first line that is the user's."""
    import traceback

    package = os.path.dirname(os.path.dirname(__file__)) + os.sep
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith((package, "<frozen ")):
        frames = frames.tb_next
    if frames is None and isinstance(error, errors.InputError):
        return str(error)
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()


# Threads take turns. A callback runs on the thread that holds the lock, and may call in again.
lock = threading.RLock()
