"""The engine as a child process: a message to a line, `>` before a request and `<` before a reply."""

import atexit
import os
import subprocess
import weakref

from osteon._engine.calls import Engine, lock
from osteon._engine.locate import engine_command
from osteon.errors import EngineError

# The engine refuses any other number. src/project/protocol/engine.entry.ts has its own.
_PROTOCOL_VERSION = 1
_READ_BYTES = 1 << 20
_ABANDONED = b'<{"error":{"kind":"callback","message":"interrupted"}}\n'

_children: "weakref.WeakSet[ChildEngine]" = weakref.WeakSet()


class ChildEngine(Engine):
    def __init__(self) -> None:
        super().__init__(self._round_trip)
        # In a session of its own, the engine outlives a Ctrl-C that the script or a notebook survives.
        self._process = subprocess.Popen(
            [*engine_command(), str(_PROTOCOL_VERSION), str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert self._process.stdin and self._process.stdout
        self._to_engine, self._from_engine = self._process.stdin, self._process.stdout
        self._received = bytearray()
        self._unwanted_replies = 0
        _children.add(self)

    def stop(self) -> None:
        if self.is_alive:
            self.disown()
            self._process.kill()
            self._process.wait()

    def disown(self) -> None:
        """Lets go of the process without ending it."""
        self.is_alive = False
        self._to_engine.close()
        self._from_engine.close()

    def _round_trip(self, request: str) -> str:
        if not self.is_alive:
            raise EngineError("the engine has stopped")
        self._send(">", request)
        while True:
            try:
                line = self._receive()
            except BaseException:
                self._unwanted_replies += 1
                raise
            if line.startswith("<"):
                return line[1:]
            self._send("<", self.answer(line[1:]))

    def _send(self, mark: str, message: str) -> None:
        # A call that Ctrl-C cut short runs to its end first, so that open models stay usable.
        while self._unwanted_replies:
            if self._receive().startswith("<"):
                self._unwanted_replies -= 1
            else:
                self._write(_ABANDONED)
        self._write(f"{mark}{message}\n".encode())

    def _write(self, line: bytes) -> None:
        rest = memoryview(line)
        try:
            while rest:
                rest = rest[self._to_engine.write(rest) :]
        except (OSError, ValueError):
            raise self._death() from None
        except BaseException:
            # Nothing can follow half a line.
            self.stop()
            raise

    def _receive(self) -> str:
        searched = 0
        while (end := self._received.find(b"\n", searched)) < 0:
            searched = len(self._received)
            chunk = self._from_engine.read(_READ_BYTES)
            if not chunk:
                raise self._death()
            self._received += chunk
        line = self._received[:end].decode()
        del self._received[: end + 1]
        return line

    def _death(self) -> EngineError:
        self.disown()
        code = self._process.wait()
        cause = f"signal {-code}" if code < 0 else f"exit code {code}"
        return EngineError(f"the engine died ({cause}); the next project or model starts another")


@atexit.register
def _stop_all() -> None:
    for child in list(_children):
        child.stop()


def _leave_engines_to_parent() -> None:
    for child in list(_children):
        child.disown()
        # The process is not this one's child, so there is nothing to wait for.
        child._process.returncode = 0
    lock._at_fork_reinit()  # type: ignore[attr-defined]  # pyright: ignore


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_engines_to_parent)
